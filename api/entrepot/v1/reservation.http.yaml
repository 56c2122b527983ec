- selector: entrepot.v1.ReservationService.CreateReservation
  post: /v1/reservations
  body: "*"
- selector: entrepot.v1.ReservationService.GetReservation
  get: /v1/reservations/{id}
- selector: entrepot.v1.ReservationService.ListReservations
  get: /v1/reservations
- selector: entrepot.v1.ReservationService.CommitReservation
  post: /v1/reservations/{id}:commit
  body: "*"
- selector: entrepot.v1.ReservationService.ReleaseReservation
  post: /v1/reservations/{id}:release
  body: "*"
- selector: entrepot.v1.ReservationService.PickReservation
  post: /v1/reservations/{id}:pick
  body: "*"
- selector: entrepot.v1.ReservationService.UnpickReservation
  post: /v1/reservations/{id}:unpick
  body: "*"
- selector: entrepot.v1.ReservationService.ShipReservation
  post: /v1/reservations/{id}:ship
  body: "*"
- selector: entrepot.v1.ReservationService.ReturnReservation
  post: /v1/reservations/{id}:return
  body: "*"
- selector: entrepot.v1.ReservationService.AmendReservation
  post: /v1/reservations/{id}:amend
  body: "*"
- selector: entrepot.v1.ReservationService.ExtendReservation
  post: /v1/reservations/{id}:extend
  body: "*"
