package store

import (
	"context"
	"time"

	"github.com/entrepot-inventory/entrepot/ent"
	"github.com/entrepot-inventory/entrepot/ent/lease"
)

// Lease takes or renews the right to run a job, and says whether holder has it.
// It goes by the node's clock, so a job must stay safe if two holders overlap.
func (s *Store) Lease(ctx context.Context, job, holder string, term time.Duration) (bool, error) {
	now := time.Now()
	until, leases := now.Add(term).UnixMicro(), s.writer.client.Lease
	current, err := s.client.Lease.Get(ctx, job)
	if ent.IsNotFound(err) {
		err = leases.Create().SetID(job).SetHolder(holder).SetExpireTime(until).Exec(ctx)
		if ent.IsConstraintError(err) {
			return false, nil
		}
		return err == nil, err
	}
	if err != nil || current.Holder != holder && current.ExpireTime > now.UnixMicro() {
		return false, err
	}
	taken, err := leases.Update().Where(lease.ID(job), lease.Holder(current.Holder), lease.ExpireTime(current.ExpireTime)).
		SetHolder(holder).SetExpireTime(until).Save(ctx)
	return taken == 1, err
}
