package committer

import (
	"context"
	"fmt"

	"github.com/entrepot-inventory/entrepot/internal/cache"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// decide runs the jobs in order, as many as fit in a batch, and returns their effects and their number.
//
// It guesses that each row that is not in memory does not exist, then loads all such rows at once. The commands
// before the first wrong guess stand, and the rest run again. A new order's only guess is that its id is unused,
// so a batch of them is decided once and needs one query.
func decide(ctx context.Context, batch store.Batch, view *cache.View, jobs []*job) (warehouse.Effects, int, error) {
	type guess struct {
		before warehouse.Mark
		// misses counts those of this job and of the ones before it in the round.
		misses int
	}
	head := batch.Head()
	tx := warehouse.Begin(view, head, batch.Now())
	tx.Grow(len(jobs), len(jobs))
	decided, guesses := 0, make([]guess, 0, len(jobs))
	hasRoom := func() bool { return tx.Mark().Size() < maxBatchChanges }

	for rounds := 1; decided < len(jobs) && hasRoom(); rounds++ {
		guesses = guesses[:0]
		view.Use(func() {
			for _, j := range jobs[decided:] {
				if !hasRoom() {
					break
				}
				before := tx.Mark()
				if j.err, j.repeatOf = j.run(tx), nil; tx.Mark() == before {
					j.repeatOf = &head
				}
				guesses = append(guesses, guess{before, view.Misses()})
			}
		})
		right, err := view.Load(ctx, batch)
		if err != nil {
			return warehouse.Effects{}, 0, err
		}
		for _, g := range guesses {
			if g.misses > right {
				tx.Undo(g.before)
				break
			}
			decided, rounds = decided+1, 0
		}
		if rounds >= cache.MaxRounds {
			jobs[decided].err = fmt.Errorf("a command still lacked rows after %d loads", rounds)
			decided, rounds = decided+1, 0
		}
	}
	return tx.Finish(), decided, nil
}
