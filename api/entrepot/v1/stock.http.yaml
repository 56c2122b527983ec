- selector: entrepot.v1.StockService.GetStock
  get: /v1/stock/{sku}
- selector: entrepot.v1.StockService.ListStock
  get: /v1/stock
- selector: entrepot.v1.StockService.WatchStock
  get: /v1/stock:watch
- selector: entrepot.v1.StockService.AdjustStock
  post: /v1/stock:adjust
  body: "*"
- selector: entrepot.v1.StockService.MoveStock
  post: /v1/stock:move
  body: "*"
- selector: entrepot.v1.StockService.PutLevel
  put: /v1/warehouses/{warehouse}/levels/{sku}
  body: "*"
- selector: entrepot.v1.StockService.GetLevel
  get: /v1/warehouses/{warehouse}/levels/{sku}
- selector: entrepot.v1.StockService.ListLevels
  get: /v1/levels
