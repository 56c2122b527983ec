package main

import (
	"context"
	"fmt"
	"math/rand/v2"

	"golang.org/x/sync/errgroup"
)

// A caller with more open orders than this finishes the oldest.
const openOrders = 1

// caller is a storefront and a back office in one.
type caller struct {
	*load
	name   uint64
	random *rand.Rand
	turns  int
	held   []call
}

func (c *caller) takeTurn(ctx context.Context) error {
	c.turns++
	next := call{ID: fmt.Sprintf("%d-%d", c.name, c.turns), SKU: pick(c.random, ordinarySKUs), Units: 1 + c.random.Int32N(3)}
	node := c.random.IntN(len(c.nodes))
	switch choice := c.random.IntN(100); {
	case len(c.held) > openOrders:
		return c.finishOrder(ctx)
	case choice < 45:
		next.Verb = reserve
	case choice < 65:
		next.Verb, next.SKU, next.Units, next.Buyer = enterSale, pick(c.random, saleSKUs), 1, fmt.Sprint("buyer-", c.random.IntN(saleBuyers))
	case choice < 75:
		next.Verb, next.Units = adjust, pick(c.random, []int32{-2, -1, 1, 2, 3, 4})
	case choice < 80:
		return c.restock(ctx, next)
	default:
		next = call{Verb: read, SKU: pick(c.random, homeSKUs)}
	}
	done, err := c.settle(ctx, next, node)
	if err != nil || !done.changed() {
		return err
	}
	if done.Verb != adjust {
		c.held = append(c.held, next)
	}
	// The node that has acknowledged a change must show it.
	if done.repeated() || c.random.IntN(4) == 0 {
		_, err = c.settle(ctx, call{Verb: read, SKU: done.SKU}, done.last().Node)
	}
	return err
}

// endings are the ways in which an order ends. The calls of one step race with each other.
var endings = [][][]verb{
	{{release}},
	{{commit, release}},
	{{commit}, {release}},
	{{commit}, {ship, release}},
	{{commit}, {ship}},
	{{commit}, {ship}},
}

// A sale's orders never ship, so that it keeps selling out and reopening.
var saleEndings = endings[:3]

func (c *caller) finishOrder(ctx context.Context) error {
	order, ending := c.held[0], pick(c.random, endings)
	if c.held = c.held[1:]; order.Verb == enterSale {
		ending = pick(c.random, saleEndings)
	}
	for _, step := range ending {
		var race errgroup.Group
		for _, v := range step {
			node := c.random.IntN(len(c.nodes))
			race.Go(func() error {
				_, err := c.settle(ctx, call{Verb: v, SKU: order.SKU, ID: order.ID, Units: order.Units}, node)
				return err
			})
		}
		if err := race.Wait(); err != nil {
			return err
		}
	}
	return nil
}

// restock buys twice what it receives, so that a receipt has room to apply twice.
func (c *caller) restock(ctx context.Context, of call) error {
	for _, step := range []call{{Verb: purchase, Units: 2 * of.Units}, {Verb: receive, Units: of.Units}, {Verb: cancel, Units: of.Units}} {
		step.SKU, step.ID = of.SKU, of.ID
		if _, err := c.settle(ctx, step, c.random.IntN(len(c.nodes))); err != nil {
			return err
		}
	}
	return nil
}

func pick[T any](random *rand.Rand, among []T) T { return among[random.IntN(len(among))] }
