- selector: entrepot.v1.CallbackService.GetCallback
  get: /v1/callbacks/{id}
- selector: entrepot.v1.CallbackService.ListCallbacks
  get: /v1/callbacks
- selector: entrepot.v1.CallbackService.ApplyCallback
  post: /v1/callbacks/{id}:apply
  body: "*"
