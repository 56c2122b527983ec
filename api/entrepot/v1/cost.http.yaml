- selector: entrepot.v1.CostService.CreateCost
  post: /v1/costs
  body: "*"
- selector: entrepot.v1.CostService.GetCost
  get: /v1/costs/{id}
- selector: entrepot.v1.CostService.ListCosts
  get: /v1/costs
- selector: entrepot.v1.CostService.GetReservationCost
  get: /v1/reservations/{id}/cost
- selector: entrepot.v1.CostService.GetMovementCost
  get: /v1/movements/{sequence}/cost
- selector: entrepot.v1.CostService.GetInboundCost
  get: /v1/inbounds/{id}/cost
- selector: entrepot.v1.CostService.SendBack
  post: /v1/inbounds/{id}:return
  body: "*"
- selector: entrepot.v1.CostService.RevalueStock
  post: /v1/stock:revalue
  body: "*"
