- selector: entrepot.v1.StatementService.GetStatement
  get: /v1/statements/{month}
- selector: entrepot.v1.StatementService.ListBookEntries
  get: /v1/statements/{month}/entries
- selector: entrepot.v1.StatementService.GetValuation
  get: /v1/valuation
