- selector: entrepot.v1.InboundService.CreateInbound
  post: /v1/inbounds
  body: "*"
- selector: entrepot.v1.InboundService.GetInbound
  get: /v1/inbounds/{id}
- selector: entrepot.v1.InboundService.ListInbounds
  get: /v1/inbounds
- selector: entrepot.v1.InboundService.ReceiveInbound
  post: /v1/inbounds/{id}:receive
  body: "*"
- selector: entrepot.v1.InboundService.CloseInbound
  post: /v1/inbounds/{id}:close
  body: "*"
