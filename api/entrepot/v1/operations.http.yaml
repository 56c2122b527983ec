- selector: entrepot.v1.OperationsService.ListOrderCounts
  get: /v1/order-counts
