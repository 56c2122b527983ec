- selector: entrepot.v1.LedgerService.ListMovements
  get: /v1/movements
- selector: entrepot.v1.LedgerService.GetMovement
  get: /v1/movements/{sequence}
- selector: entrepot.v1.LedgerService.VerifyLedger
  post: /v1/ledger:verify
  body: "*"
