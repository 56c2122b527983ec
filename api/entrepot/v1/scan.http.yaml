- selector: entrepot.v1.ScanService.Scan
  post: /v1/scans
  body: "*"
- selector: entrepot.v1.ScanService.GetCount
  get: /v1/counts/{reference}
- selector: entrepot.v1.ScanService.ListCounts
  get: /v1/counts
- selector: entrepot.v1.ScanService.ListCountLines
  get: /v1/counts/{reference}/lines
- selector: entrepot.v1.ScanService.DiscardCount
  post: /v1/counts/{reference}:discard
  body: "*"
- selector: entrepot.v1.ScanService.SubmitCount
  post: /v1/counts/{reference}:submit
  body: "*"
