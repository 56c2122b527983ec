- selector: entrepot.v1.CatalogService.GetShop
  get: /v1/shop
- selector: entrepot.v1.CatalogService.PutWarehouse
  put: /v1/warehouses/{id}
  body: "*"
- selector: entrepot.v1.CatalogService.GetWarehouse
  get: /v1/warehouses/{id}
- selector: entrepot.v1.CatalogService.ListWarehouses
  get: /v1/warehouses
- selector: entrepot.v1.CatalogService.DeleteWarehouse
  delete: /v1/warehouses/{id}
- selector: entrepot.v1.CatalogService.PutSku
  put: /v1/skus/{sku}
  body: "*"
- selector: entrepot.v1.CatalogService.GetSku
  get: /v1/skus/{sku}
- selector: entrepot.v1.CatalogService.ListSkus
  get: /v1/skus
- selector: entrepot.v1.CatalogService.DeleteSku
  delete: /v1/skus/{sku}
- selector: entrepot.v1.CatalogService.PutChannel
  put: /v1/channels/{id}
  body: "*"
- selector: entrepot.v1.CatalogService.GetChannel
  get: /v1/channels/{id}
- selector: entrepot.v1.CatalogService.ListChannels
  get: /v1/channels
- selector: entrepot.v1.CatalogService.DeleteChannel
  delete: /v1/channels/{id}
