package inbox

import (
	"context"
	"fmt"
	"time"

	"github.com/entrepot-inventory/entrepot/internal/ali1688"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// read puts a stored message in the terms of the rules.
func read(ctx context.Context, callback warehouse.Callback, aliases *offerAliases) (warehouse.Push, error) {
	push := warehouse.Push{Key: callback.Key}
	message, err := ali1688.Parse(callback.Body)
	if err == nil {
		err = warehouse.ID(message.ID).Check("msgId")
	}
	if err != nil {
		push.Fault = fmt.Sprintf("%.500s", err)
		return push, nil
	}
	if order := message.Order; order != nil {
		push.Order = &warehouse.OrderNews{ID: warehouse.ID(order.OrderID), Step: order.Step, Time: timeOf(message.Time)}
	}
	for _, level := range message.Stock {
		pushed := warehouse.PushedLevel{Code: warehouse.Name(level.OfferID), Quantity: level.Level, Time: timeOf(level.Time)}
		if level.SKUID != "" {
			pushed.Code += warehouse.Name(":" + level.SKUID)
		}
		known, err := aliases.of(ctx, level.OfferID)
		if err != nil {
			return push, err
		}
		pushed.Warehouses = known.warehouses[pushed.Code]
		push.Levels = append(push.Levels, pushed)
	}
	for _, offer := range message.TakenDown {
		known, err := aliases.of(ctx, offer)
		if err != nil {
			return push, err
		}
		if len(known.codes) == 0 {
			push.Levels = append(push.Levels, warehouse.PushedLevel{Code: warehouse.Name(offer)})
		}
		for _, code := range known.codes {
			push.Levels = append(push.Levels, warehouse.PushedLevel{Code: code, Time: timeOf(message.Time), Warehouses: known.warehouses[code]})
		}
	}
	return push, nil
}

func timeOf(t time.Time) warehouse.Time {
	if t.IsZero() {
		return 0
	}
	return warehouse.TimeOf(t)
}

// offerAliases searches once for the aliases of each offer.
type offerAliases struct {
	store *store.Store
	known map[string]offer
}

// offer is the codes that stand for an offer or its variants, and the warehouses that each holds in.
type offer struct {
	codes      []warehouse.Name
	warehouses map[warehouse.Name][]warehouse.Name
}

func (o *offerAliases) of(ctx context.Context, id string) (offer, error) {
	if found, searched := o.known[id]; searched {
		return found, nil
	}
	aliases, err := o.store.OfferAliases(ctx, id)
	found := offer{warehouses: map[warehouse.Name][]warehouse.Name{}}
	for _, alias := range aliases {
		if found.warehouses[alias.Code] == nil {
			found.codes = append(found.codes, alias.Code)
		}
		found.warehouses[alias.Code] = append(found.warehouses[alias.Code], alias.Warehouse)
	}
	if o.known == nil {
		o.known = map[string]offer{}
	}
	o.known[id] = found
	return found, err
}
