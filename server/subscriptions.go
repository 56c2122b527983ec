package server

import (
	"cmp"
	"context"
	"net/url"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/emptypb"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/outbound"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	maxSubscriptionURLLength = 2000
	subscriptionIDLength     = 16
)

func (s feedService) CreateSubscription(ctx context.Context, r *pb.CreateSubscriptionRequest) (*pb.Subscription, error) {
	address := strings.TrimSpace(r.GetUrl())
	if err := s.checkEndpoint(address); err != nil {
		return nil, err
	}
	others, err := s.store.AllSubscriptions(ctx)
	if err != nil {
		return nil, err
	}
	subscription := warehouse.Subscription{
		ID: warehouse.ID("sub_" + s.newID(ctx, r)[:subscriptionIDLength]), URL: address,
		Secret: outbound.NewSecret(), Events: each(r.GetEvents(), word[warehouse.EventKind, pb.Subscription_Event]),
	}
	return submit(ctx, s.Server, r, warehouse.Subscribe{Subscription: subscription, Others: len(others)}, func(stored warehouse.Subscription) *pb.Subscription {
		shown := showSubscription(stored)
		if stored.Secret == subscription.Secret {
			shown.Secret = stored.Secret
		}
		return shown
	})
}

// checkEndpoint never quotes the URL, which may hold a credential.
func (s feedService) checkEndpoint(address string) error {
	if len(address) > maxSubscriptionURLLength {
		return warehouse.Refuse(warehouse.Invalid, "url has %d characters: use at most %d", len(address), maxSubscriptionURLLength)
	}
	if err := outbound.CheckURL(address); err != nil {
		return warehouse.Refuse(warehouse.Invalid, "url cannot be used: %v", err)
	}
	if parsed, _ := url.Parse(address); !s.config.AllowPrivateAddresses && outbound.PlainlyPrivate(parsed) {
		return warehouse.Refuse(warehouse.Invalid, "url cannot be used, since %v: use a public one, or start the service with --allow-private-addresses", outbound.ErrPrivateAddress)
	}
	return nil
}

func subscriptionNamed(id string) warehouse.GetSubscription {
	return warehouse.GetSubscription{ID: warehouse.ID(id)}
}

func (s feedService) GetSubscription(ctx context.Context, r *pb.GetSubscriptionRequest) (*pb.Subscription, error) {
	return read(ctx, s.Server, subscriptionNamed(r.GetId()), subscriptionViewOf(ctx))
}

func (s feedService) ListSubscriptions(ctx context.Context, r *pb.ListSubscriptionsRequest) (*pb.ListSubscriptionsResponse, error) {
	rows, next, err := list(r, func(page store.Page) (store.Listing[warehouse.Subscription], error) {
		return s.store.Subscriptions(ctx, page)
	})
	return &pb.ListSubscriptionsResponse{Subscriptions: each(rows, subscriptionViewOf(ctx)), NextPageToken: next}, err
}

func (s feedService) PauseSubscription(ctx context.Context, r *pb.PauseSubscriptionRequest) (*pb.Subscription, error) {
	return submit(ctx, s.Server, r, warehouse.PauseSubscription{GetSubscription: subscriptionNamed(r.GetId()), Paused: true}, showSubscription)
}

func (s feedService) ResumeSubscription(ctx context.Context, r *pb.ResumeSubscriptionRequest) (*pb.Subscription, error) {
	return submit(ctx, s.Server, r, warehouse.PauseSubscription{GetSubscription: subscriptionNamed(r.GetId())}, showSubscription)
}

func (s feedService) DeleteSubscription(ctx context.Context, r *pb.DeleteSubscriptionRequest) (*emptypb.Empty, error) {
	id := warehouse.ID(r.GetId())
	answer, err := submit(ctx, s.Server, r, warehouse.Unsubscribe{ID: id}, showNothing)
	if err != nil {
		return nil, err
	}
	// Any that this misses are never sent, and are pruned by age.
	return answer, s.store.DeleteDeliveries(ctx, warehouse.ID(id.Key()))
}

func (s feedService) ListDeliveries(ctx context.Context, r *pb.ListDeliveriesRequest) (*pb.ListDeliveriesResponse, error) {
	subscription, err := ask(ctx, s.Server, subscriptionNamed(r.GetSubscription()))
	if err != nil {
		return nil, err
	}
	rows, next, err := list(r, func(page store.Page) (store.Listing[store.Delivery], error) {
		return s.store.Deliveries(ctx, subscription.ID, r.GetFailing(), page)
	})
	return &pb.ListDeliveriesResponse{Deliveries: each(rows, showDelivery), NextPageToken: next}, err
}

func (s feedService) ReplayDeliveries(ctx context.Context, r *pb.ReplayDeliveriesRequest) (*pb.ReplayDeliveriesResponse, error) {
	subscription, err := ask(ctx, s.Server, subscriptionNamed(r.GetSubscription()))
	given := s.filters(ctx)
	webhookID := given.id("webhook_id", r.GetWebhookId())
	if err := cmp.Or(err, given.err); err != nil {
		return nil, err
	}
	replayed, err := s.store.ReplayDeliveries(ctx, subscription.ID, string(webhookID), warehouse.TimeOf(time.Now()))
	if err == nil && webhookID != "" && replayed == 0 {
		return nil, warehouse.Refuse(warehouse.NotFound, "subscription %q has no delivery %q: check it against the list of deliveries", subscription.ID, webhookID)
	}
	return &pb.ReplayDeliveriesResponse{Replayed: units(int64(replayed))}, err
}

func showEventKind(kind warehouse.EventKind) pb.Subscription_Event {
	return enum[pb.Subscription_Event](pb.Subscription_Event_value, kind)
}

func showSubscription(subscription warehouse.Subscription) *pb.Subscription {
	// It was checked before it was stored.
	address, _ := url.Parse(subscription.URL)
	return &pb.Subscription{
		Id: string(subscription.ID), Url: address.Redacted(), Events: each(subscription.Events, showEventKind),
		Paused: subscription.Paused, PauseReason: subscription.PauseReason, CreateTime: showTime(subscription.CreateTime),
	}
}

// subscriptionViewOf shows a reader only the host of a URL, whose other parts may hold a credential.
func subscriptionViewOf(ctx context.Context) func(warehouse.Subscription) *pb.Subscription {
	if callerOf(ctx).Role == warehouse.Admin {
		return showSubscription
	}
	return func(subscription warehouse.Subscription) *pb.Subscription {
		address, _ := url.Parse(subscription.URL)
		subscription.URL = (&url.URL{Scheme: address.Scheme, Host: address.Host}).String()
		return showSubscription(subscription)
	}
}

func showDelivery(d store.Delivery) *pb.Delivery {
	return &pb.Delivery{
		WebhookId: d.WebhookID, Event: showEventKind(d.Event), Body: d.Body, State: enum[pb.Delivery_State](pb.Delivery_State_value, d.State),
		Attempts: units(d.Attempts), Failure: d.Failure, DueTime: showTime(d.DueTime), CreateTime: showTime(d.CreateTime),
	}
}
