- selector: entrepot.v1.FeedService.CreateSubscription
  post: /v1/subscriptions
  body: "*"
- selector: entrepot.v1.FeedService.GetSubscription
  get: /v1/subscriptions/{id}
- selector: entrepot.v1.FeedService.ListSubscriptions
  get: /v1/subscriptions
- selector: entrepot.v1.FeedService.PauseSubscription
  post: /v1/subscriptions/{id}:pause
  body: "*"
- selector: entrepot.v1.FeedService.ResumeSubscription
  post: /v1/subscriptions/{id}:resume
  body: "*"
- selector: entrepot.v1.FeedService.DeleteSubscription
  delete: /v1/subscriptions/{id}
- selector: entrepot.v1.FeedService.ListDeliveries
  get: /v1/subscriptions/{subscription}/deliveries
- selector: entrepot.v1.FeedService.ReplayDeliveries
  post: /v1/subscriptions/{subscription}/deliveries:replay
  body: "*"
