- selector: entrepot.v1.SaleService.PutSale
  put: /v1/sales/{id}
  body: "*"
- selector: entrepot.v1.SaleService.GetSale
  get: /v1/sales/{id}
- selector: entrepot.v1.SaleService.ListSales
  get: /v1/sales
- selector: entrepot.v1.SaleService.ListSaleBuyers
  get: /v1/sales/{id}/buyers
- selector: entrepot.v1.SaleService.BarBuyer
  put: /v1/barred-buyers/{buyer}
  body: "*"
- selector: entrepot.v1.SaleService.UnbarBuyer
  delete: /v1/barred-buyers/{buyer}
- selector: entrepot.v1.SaleService.ListBarredBuyers
  get: /v1/barred-buyers
