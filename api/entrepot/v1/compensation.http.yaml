- selector: entrepot.v1.CompensationService.GetCompensation
  get: /v1/compensations/{id}
- selector: entrepot.v1.CompensationService.ListCompensations
  get: /v1/compensations
- selector: entrepot.v1.CompensationService.ApproveCompensation
  post: /v1/compensations/{id}:approve
  body: "*"
- selector: entrepot.v1.CompensationService.RejectCompensation
  post: /v1/compensations/{id}:reject
  body: "*"
- selector: entrepot.v1.CompensationService.RetryCompensation
  post: /v1/compensations/{id}:retry
  body: "*"
