package warehouse

import "slices"

// MaxSubscriptions limits how many endpoints are sent webhooks.
const MaxSubscriptions = 100

var subscriptions = watchedTable("subscriptions")

// Subscription is an endpoint that is told of some kinds of event.
type Subscription struct {
	ID          ID          `json:"id"`
	URL         string      `json:"url"`
	Secret      string      `json:"secret" digest:"-"`
	Events      []EventKind `json:"events"`
	Paused      bool        `json:"paused"`
	PauseReason string      `json:"pause_reason"`
	// StartPosition is the last batch before it was created. Nothing up to there concerns it.
	StartPosition int64 `json:"start_position"`
	CreateTime    Time  `json:"create_time"`
}

// Address implements Row.
func (s Subscription) Address() Address { return Address{subscriptions, s.ID.Key()} }

// Wants says whether the subscription is to be told of an event that happened at some time.
func (s Subscription) Wants(kind EventKind, at Time) bool {
	return at > s.CreateTime && slices.Contains(s.Events, kind)
}

// GetSubscription is the query for one subscription.
type GetSubscription struct{ ID ID }

// Answer implements Query.
func (q GetSubscription) Answer(tx *Tx) (Subscription, error) {
	if err := q.ID.Check("id"); err != nil {
		return Subscription{}, err
	}
	subscription, found := get(tx, Subscription{ID: q.ID})
	if !found {
		return Subscription{}, refuseUnknown("subscription", q.ID)
	}
	return subscription, nil
}

// Subscribe stores a subscription. One that names no events gets them all.
type Subscribe struct {
	Subscription Subscription
	// Others is how many subscriptions there were a moment ago.
	Others int `digest:"-"`
}

// Decide implements Command.
func (c Subscribe) Decide(tx *Tx) error {
	subscription := c.Subscription
	if _, found := get(tx, subscription); found {
		return nil
	}
	if c.Others >= MaxSubscriptions {
		return Refuse(TooLarge, "there are %d subscriptions, which is the limit: delete one, or fan out from Kafka", c.Others)
	}
	for _, kind := range subscription.Events {
		if err := checkOneOf("events", kind, eventKinds...); err != nil {
			return err
		}
	}
	subscription.Events = slices.DeleteFunc(slices.Clone(eventKinds), func(kind EventKind) bool {
		return len(subscription.Events) > 0 && !slices.Contains(subscription.Events, kind)
	})
	subscription.StartPosition, subscription.CreateTime = tx.head.Position, tx.now
	tx.put(subscription)
	return nil
}

// Answer implements Query.
func (c Subscribe) Answer(tx *Tx) (Subscription, error) {
	return GetSubscription{c.Subscription.ID}.Answer(tx)
}

// PauseSubscription pauses a subscription, or resumes it.
type PauseSubscription struct {
	GetSubscription
	Paused bool
	Reason string
}

// Decide implements Command.
func (c PauseSubscription) Decide(tx *Tx) error {
	subscription, err := c.Answer(tx)
	if err == nil && subscription.Paused != c.Paused {
		subscription.Paused, subscription.PauseReason = c.Paused, c.Reason
		tx.put(subscription)
	}
	return err
}

// Unsubscribe deletes a subscription.
type Unsubscribe struct {
	Nothing
	ID ID
}

// Decide implements Command.
func (c Unsubscribe) Decide(tx *Tx) error {
	subscription, err := GetSubscription{c.ID}.Answer(tx)
	if err == nil {
		tx.remove(subscription)
	}
	return err
}
