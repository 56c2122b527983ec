package warehouse

import (
	"cmp"
	"slices"
)

const maxChannels = 1000

var channels = watchedTable("channels")

// Channel is a storefront that sells from some warehouses only.
type Channel struct {
	ID         Name   `json:"code"`
	Warehouses []Name `json:"warehouses"`
}

// Address implements Row.
func (c Channel) Address() Address { return Address{channels, c.ID.Key()} }

// sellsFrom is true of every warehouse for the zero Channel, which stands for none.
func (c Channel) sellsFrom(warehouse Name) bool {
	return c.ID == "" || slices.Contains(c.Warehouses, warehouse)
}

func (tx *Tx) optionalChannel(id Name) (Channel, error) {
	if id == "" {
		return Channel{}, nil
	}
	return tx.channel("channel", id)
}

func (tx *Tx) channel(field string, id Name) (Channel, error) {
	if err := id.Check(field); err != nil {
		return Channel{}, err
	}
	channel, found := get(tx, Channel{ID: id})
	if !found {
		return Channel{}, refuseUnknown("channel", id)
	}
	return channel, nil
}

// GetChannel is the query for one channel.
type GetChannel struct{ ID Name }

// Answer implements Query.
func (q GetChannel) Answer(tx *Tx) (Channel, error) { return tx.channel("id", q.ID) }

// PutChannel creates a channel or replaces its warehouses.
type PutChannel struct {
	GetChannel
	Warehouses []Name
}

// Decide implements Command.
func (c PutChannel) Decide(tx *Tx) error {
	if err := cmp.Or(c.ID.Check("id"), checkCount("warehouses", len(c.Warehouses), 1, MaxWarehouses)); err != nil {
		return err
	}
	channel, found := get(tx, Channel{ID: c.ID.trimmed()})
	channel.Warehouses = nil
	var failure error
	for _, id := range c.Warehouses {
		member, err := tx.warehouse("warehouses", id)
		failure = cmp.Or(failure, err)
		if !slices.Contains(channel.Warehouses, member.ID) {
			channel.Warehouses = append(channel.Warehouses, member.ID)
		}
	}
	if !found {
		shop := tx.shop()
		if len(shop.Channels) >= maxChannels {
			return Refuse(TooLarge, "there are %d channels, which is the limit: delete one first", maxChannels)
		}
		shop.Channels = append(slices.Clip(shop.Channels), channel.ID)
		tx.put(shop)
	}
	tx.put(channel)
	return failure
}

// DeleteChannel removes a channel. Its open orders stay as they are, but can take no more stock.
type DeleteChannel struct {
	Nothing
	ID Name
}

// Decide implements Command.
func (c DeleteChannel) Decide(tx *Tx) error {
	channel, err := tx.channel("id", c.ID)
	if err != nil {
		return err
	}
	shop := tx.shop()
	shop.Channels = without(shop.Channels, channel.ID)
	tx.put(shop)
	tx.remove(channel)
	return nil
}
