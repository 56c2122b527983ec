package reconciler

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/entrepot-inventory/entrepot/internal/audit"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	// Each window in which something moved counts the latest movements, and as many of the older ones in turn.
	countedAtOnce = 100_000

	movementPrefix               = "movement "
	rewindReference warehouse.ID = "ledger"
)

func movementReference(sequence int64) warehouse.ID {
	return warehouse.ID(movementPrefix + strconv.FormatInt(sequence, 10))
}

func chainSighting(finding audit.Finding) warehouse.Sighting {
	fault := warehouse.Fault{Kind: warehouse.LedgerMismatch, Place: finding.Place, Reference: movementReference(finding.Sequence)}
	return sightingOf(fault, 0, []audit.Finding{finding})
}

// checkHistory looks for movements that were deleted after they had been checked, and for those that are back.
func (w *window) checkHistory(ctx context.Context) error {
	for _, incident := range w.found.Unresolved {
		if incident.Kind != warehouse.LedgerMismatch {
			continue
		}
		if incident.Reference == rewindReference && incident.State == warehouse.IncidentAcknowledged {
			// Lost history does not come back. All that can happen is that a person learns of it.
			w.clear(incident.Fault())
		}
		if sequence, err := strconv.ParseInt(strings.TrimPrefix(string(incident.Reference), movementPrefix), 10, 64); err == nil {
			broken, err := audit.Stretch(ctx, w.Store.Reader, sequence, sequence)
			if err != nil {
				return err
			}
			if len(broken) == 0 || broken[0].Sequence != sequence {
				w.clear(incident.Fault())
			}
		}
	}
	if w.found.Deducted == nil {
		return nil
	}
	latest := max(0, w.head.Sequence-countedAtOnce)
	if w.countedUpTo >= latest {
		w.countedUpTo = 0
	}
	older := w.countedUpTo
	w.countedUpTo = min(older+countedAtOnce, latest)
	for _, stretch := range [][2]int64{{older, w.countedUpTo}, {latest, w.head.Sequence}} {
		gaps, err := audit.Gaps(ctx, w.Store.Reader, stretch[0], stretch[1])
		if err != nil {
			return err
		}
		for _, gap := range gaps {
			w.see(chainSighting(gap))
		}
	}
	return nil
}

// rewound says whether a ledger that ends at head has lost a head that it once had.
func rewound(ctx context.Context, reader *store.Reader, known, head warehouse.Head) (bool, error) {
	if known.Position >= head.Position || known.Position == 0 {
		return known.Position != 0 && known != head, nil
	}
	entries, err := reader.Entries(ctx, known.Position-1, 1)
	// An entry that has been pruned is no evidence either way.
	return len(entries) > 0 && entries[0].Position == known.Position && entries[0].Head != known, err
}

func rewindSighting(lost, head warehouse.Head) warehouse.Sighting {
	return warehouse.Sighting{
		Fault: warehouse.Fault{Kind: warehouse.LedgerMismatch, Reference: rewindReference}, Severity: warehouse.P0,
		Summary: fmt.Sprintf("the ledger was restored, rewound or rewritten: what it held at %s, through movement %d, is no longer its history, "+
			"and it now ends with movement %d; have the shop repeat its calls since the loss, then acknowledge this incident",
			lost.Time, lost.Sequence, head.Sequence),
	}
}

// NoticeRewind raises an incident if the ledger has lost what this node has seen or acknowledged. A stored cursor is
// restored along with the ledger, so every node runs this from its own memory.
func (r *Reconciler) NoticeRewind(ctx context.Context) error {
	missed := r.missed.Load()
	if missed == nil {
		return nil
	}
	head, err := r.Store.Head(ctx)
	if err != nil {
		return err
	}
	lost, err := rewound(ctx, r.Store.Reader, *missed, head)
	if lost {
		err = r.note(ctx, head, nil, warehouse.NoteFaults{Seen: []warehouse.Sighting{rewindSighting(*missed, head)}})
	}
	if err == nil {
		r.missed.CompareAndSwap(missed, nil)
	}
	return err
}

// Witness is the handler by which a node's follower tells NoticeRewind what it has missed.
type Witness struct{ Reconciler *Reconciler }

// Apply implements follower.Handler.
func (Witness) Apply(context.Context, warehouse.Head, []warehouse.Entry) error { return nil }

// Rebuild implements follower.Handler.
func (w Witness) Rebuild(_ context.Context, lost, _ warehouse.Head) error {
	w.Reconciler.missed.Store(&lost)
	return nil
}
