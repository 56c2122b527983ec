- selector: entrepot.v1.KeyService.CreateKey
  post: /v1/keys
  body: "*"
- selector: entrepot.v1.KeyService.GetKey
  get: /v1/keys/{id}
- selector: entrepot.v1.KeyService.ListKeys
  get: /v1/keys
- selector: entrepot.v1.KeyService.RevokeKey
  delete: /v1/keys/{id}
