- selector: entrepot.v1.ReportService.ReportStock
  post: /v1/warehouses/{id}:report
  body: "*"
- selector: entrepot.v1.ReportService.ListReports
  get: /v1/reports
