- selector: entrepot.v1.CallbackService.GetCallback
  get: /v1/callbacks/{id}
- selector: entrepot.v1.CallbackService.ListCallbacks
  get: /v1/callbacks
