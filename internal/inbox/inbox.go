// Package inbox keeps 1688's messages until they are applied.
//
// 1688 gives up after about three tries, so a message is stored without the ledger's lock and answered at once.
// The command that applies it also records its outcome, so a kill at any point neither loses nor repeats it.
package inbox

import (
	"context"
	"log/slog"

	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// Orders wait for the command before them, so one takes no more messages once it has this many, or this many levels.
const (
	messagesAtOnce = 64
	levelsAtOnce   = 500
)

// Inbox is the messages in one database. Any number of nodes may apply them at the same time.
type Inbox struct {
	Store     *store.Store
	Committer *committer.Committer
	Log       *slog.Logger
}

// ApplyPending applies the messages that wait, in the order of their arrival.
func (i Inbox) ApplyPending(ctx context.Context) error {
	for {
		pending, err := i.Store.PendingCallbacks(ctx, messagesAtOnce)
		if err != nil || len(pending) == 0 {
			return err
		}
		var (
			pushes  []warehouse.Push
			levels  int
			aliases = offerAliases{store: i.Store}
		)
		for _, callback := range pending {
			push, err := read(ctx, callback, &aliases)
			if err != nil {
				return err
			}
			pushes, levels = append(pushes, push), levels+len(push.Levels)
			if levels >= levelsAtOnce {
				break
			}
		}
		if err := i.apply(ctx, pushes); err != nil {
			return err
		}
	}
}

// apply sets a message that breaks its command aside, so that it cannot hold up those behind it for ever.
func (i Inbox) apply(ctx context.Context, pushes []warehouse.Push) error {
	_, err := committer.Submit(ctx, i.Committer, warehouse.Envelope{}, warehouse.ApplyPushes{Pushes: pushes})
	if err == nil || ctx.Err() != nil || warehouse.ReasonOf(err) != "" {
		return err
	}
	if half := len(pushes) / 2; half > 0 {
		if err := i.apply(ctx, pushes[:half]); err != nil {
			return err
		}
		return i.apply(ctx, pushes[half:])
	}
	i.Log.Error("a 1688 message could not be applied", "callback", pushes[0].Key, "error", err)
	broken := warehouse.Push{Key: pushes[0].Key, Fault: "the service could not apply the message, and has logged why"}
	_, err = committer.Submit(ctx, i.Committer, warehouse.Envelope{}, warehouse.ApplyPushes{Pushes: []warehouse.Push{broken}})
	return err
}

// ApplyAgain applies what was left of a message. One that still waits keeps its turn.
func (i Inbox) ApplyAgain(ctx context.Context, callback warehouse.Callback) error {
	if callback.Key != warehouse.CallbackKey(warehouse.PushSender, callback.MessageID) {
		return warehouse.Refuse(warehouse.WrongState, "callback %q is a Standard Webhook, whose sender was told the outcome: have it sent again", callback.Key)
	}
	if callback.Outcome == warehouse.CallbackPending {
		return nil
	}
	push, err := read(ctx, callback, &offerAliases{store: i.Store})
	if err == nil {
		_, err = committer.Submit(ctx, i.Committer, warehouse.Envelope{}, warehouse.ApplyPushes{Pushes: []warehouse.Push{push}, Again: true})
	}
	return err
}
