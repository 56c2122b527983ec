package console

import (
	"cmp"
	"strings"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

func subscriptionsPage(v *visit) page {
	found := get(v, v.feed().ListSubscriptions, &pb.ListSubscriptionsRequest{PageSize: pageSize, PageToken: v.query("page")})
	t := tableOf(found.GetSubscriptions(), "No subscriptions yet. A subscription sends events to a URL of yours.", []phrase{"URL", "Events", "Status", "Created"},
		func(s *pb.Subscription) []cell {
			return []cell{{Text: s.GetUrl(), Link: address("subscription", "id", s.GetId()), Unwrap: true}, v.events(s), subscriptionStatus(s), v.when(s.GetCreateTime())}
		})
	return v.settings("subscriptions", []form{{Label: "Add a subscription", Submit: "Save", Call: pb.FeedService_CreateSubscription_FullMethodName, Primary: true, Fields: []field{
		input("url", "URL", "").required(),
		{Name: "events", Label: "Events", Type: "checkboxes", Options: optionsOf(pb.Subscription_INCIDENT), Hint: "With none chosen, all are sent."},
	}}}, block{Table: v.paged(t, found.GetNextPageToken())})
}

func (v *visit) events(s *pb.Subscription) cell {
	return text(strings.Join(each(s.GetEvents(), func(e pb.Subscription_Event) string { return v.translate(word(e).Label) }), ", "))
}

func subscriptionStatus(s *pb.Subscription) cell {
	if s.GetPaused() {
		return mark("Paused", warning)
	}
	return mark("Sending", good)
}

func subscriptionPage(v *visit) page {
	s := get(v, v.feed().GetSubscription, &pb.GetSubscriptionRequest{Id: v.query("id")})
	found := get(v, v.feed().ListDeliveries, &pb.ListDeliveriesRequest{Subscription: s.GetId(), Failing: v.query("failing") != "", PageSize: pageSize, PageToken: v.query("page")})
	replay := func(label phrase, id string) form {
		return form{Label: label, Call: pb.FeedService_ReplayDeliveries_FullMethodName, Fields: []field{hidden("subscription", s.GetId()), hidden("webhook_id", id)}}
	}
	pause := form{Label: "Pause", Note: "Events are kept until it is resumed.", Call: pb.FeedService_PauseSubscription_FullMethodName, Fields: []field{hidden("id", s.GetId())}}
	if s.GetPaused() {
		pause.Label, pause.Note, pause.Call = "Resume", "", pb.FeedService_ResumeSubscription_FullMethodName
	}
	remove := deletion(s.GetId(), pb.FeedService_DeleteSubscription_FullMethodName, "Its deliveries are deleted with it.")
	remove.Next = address("subscriptions")
	t := tableOf(found.GetDeliveries(), "No deliveries here.", []phrase{"When", "Event", "State", "Failed tries", "Next try", ""}, func(d *pb.Delivery) []cell {
		return []cell{
			v.when(d.GetCreateTime()), word(d.GetEvent()), badge(d.GetState()).over(d.GetFailure()), number(d.GetAttempts()), v.when(d.GetDueTime()),
			v.buttons(replay("Send again", d.GetWebhookId())),
		}
	})
	return page{
		Section: "warehouses", Title: s.GetUrl(), Subtitle: cmp.Or(s.GetPauseReason(), v.events(s).Text), Badges: []cell{subscriptionStatus(s)}, Poll: 5,
		Actions: []form{remove, pause, replay("Send the failures again", "")}, Tabs: v.tabs("failing", []option{{Label: "All"}, {Value: "true", Label: "Failed"}}),
		Blocks: []block{{Table: v.paged(t, found.GetNextPageToken())}},
	}
}
