package main

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/reconciler"
	"github.com/entrepot-inventory/entrepot/internal/store"
)

const noReconciler = "--no-reconciler"

func init() {
	scenarios["reconciler"] = func(ctx context.Context, b *bench) error {
		// A turn must hold several of the reconciler's windows, or it would measure none of its work.
		long := *b
		long.Duration = 5 * b.Duration
		for _, skus := range []int{1, b.scaled(manySKUs)} {
			var lag time.Duration
			found, err := long.compare(ctx,
				long.reserving(fmt.Sprintf("reconciler off, %d SKUs", skus), onSQLite, skus, b.Callers, noReconciler),
				contender{fmt.Sprintf("reconciler on, %d SKUs", skus), func(ctx context.Context) (sample, error) { return long.reserveReconciled(ctx, skus, &lag) }},
			)
			if err != nil {
				return err
			}
			ratio("the rate with the reconciler off", found[1].rate, found[0].rate)
			fmt.Printf("%6.1f s  the most that it was behind the head\n", lag.Seconds())
		}
		return nil
	}
}

// reserveReconciled is a turn with the reconciler on. It raises lag to the most that the reconciler was behind.
func (b *bench) reserveReconciled(ctx context.Context, skus int, lag *time.Duration) (sample, error) {
	n, err := b.startNode(ctx, "")
	if err != nil {
		return sample{}, err
	}
	defer n.close()
	names := skuNames(skus)
	if err := n.buy(ctx, names, ample, "12.50"); err != nil {
		return sample{}, err
	}
	var over atomic.Bool
	watched := make(chan error)
	go func() {
		watched <- watchLag(ctx, n.db, func(now time.Duration) bool {
			*lag = max(*lag, now)
			return !over.Load()
		})
	}()
	measured, err := b.placeOrders(ctx, n.storefrontKey, names, b.Callers, n.conn)
	measured.memory = n.peakMemory()
	over.Store(true)
	if err := errors.Join(err, <-watched); err != nil {
		return measured, err
	}
	mismatches, err := pb.NewIncidentServiceClient(n.conn).ListIncidents(asAdmin(ctx), &pb.ListIncidentsRequest{Kind: pb.Incident_LEDGER_MISMATCH})
	if len(mismatches.GetIncidents()) > 0 {
		err = fmt.Errorf("a healthy ledger raised an incident: %s", mismatches.GetIncidents()[0].GetSummary())
	}
	return measured, errors.Join(err, n.check(ctx, measured.calls))
}

// awaitReconciler waits until the reconciler has checked every batch, for five minutes at most.
func (n *node) awaitReconciler(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	if err := watchLag(ctx, n.db, func(lag time.Duration) bool { return lag > 0 }); err != nil {
		return fmt.Errorf("waiting for the reconciler: %w", err)
	}
	return nil
}

// watchLag tells the age of the oldest batch that the reconciler has not checked, again and again while goOn says so.
func watchLag(ctx context.Context, path string, goOn func(lag time.Duration) bool) error {
	db, err := store.OpenExisting(ctx, path)
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	for {
		time.Sleep(100 * time.Millisecond)
		cursor, _, err := db.Cursor(ctx, reconciler.Name)
		if err != nil {
			return err
		}
		unchecked, err := db.Entries(ctx, cursor.Position, 1)
		if err != nil {
			return err
		}
		var lag time.Duration
		if len(unchecked) > 0 {
			lag = time.Since(unchecked[0].Time.Time())
		}
		if !goOn(lag) {
			return nil
		}
	}
}
