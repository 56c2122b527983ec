- selector: entrepot.v1.IncidentService.ListIncidents
  get: /v1/incidents
- selector: entrepot.v1.IncidentService.GetIncident
  get: /v1/incidents/{id}
- selector: entrepot.v1.IncidentService.AcknowledgeIncident
  post: /v1/incidents/{id}:acknowledge
  body: "*"
- selector: entrepot.v1.IncidentService.FreezeLevel
  post: /v1/warehouses/{warehouse}/levels/{sku}:freeze
  body: "*"
- selector: entrepot.v1.IncidentService.RebuildLevel
  post: /v1/warehouses/{warehouse}/levels/{sku}:rebuild
  body: "*"
- selector: entrepot.v1.IncidentService.RecordShopEvents
  post: /v1/events
  body: "*"
