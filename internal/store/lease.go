package store

import (
	"context"
	"time"

	"github.com/entrepot-inventory/entrepot/ent"
	"github.com/entrepot-inventory/entrepot/ent/lease"
)

// Lease takes or renews the right to run a job, and says whether holder has it.
// A term of zero gives it up. A holder may freeze and wake after its term, so a job must stay safe if two overlap.
func (s *Store) Lease(ctx context.Context, job, holder string, term time.Duration) (bool, error) {
	now, err := s.Now(ctx)
	if err != nil {
		return false, err
	}
	until, leases := int64(now.Add(term)), s.writer.client.Lease
	current, err := s.client.Lease.Get(ctx, job)
	if ent.IsNotFound(err) {
		err = leases.Create().SetID(job).SetHolder(holder).SetExpireTime(until).Exec(ctx)
		if ent.IsConstraintError(err) {
			return false, nil
		}
		return err == nil, err
	}
	if err != nil || current.Holder != holder && current.ExpireTime > int64(now) {
		return false, err
	}
	taken, err := leases.Update().Where(lease.ID(job), lease.Holder(current.Holder), lease.ExpireTime(current.ExpireTime)).
		SetHolder(holder).SetExpireTime(until).Save(ctx)
	return taken == 1, err
}

// Served says whether any node holds a lease, as one does for as long as any is running.
func (s *Store) Served(ctx context.Context) (bool, error) {
	now, err := s.Now(ctx)
	if err != nil {
		return false, err
	}
	return s.client.Lease.Query().Where(lease.ExpireTimeGT(int64(now))).Exist(ctx)
}
