package warehouse

import "cmp"

var shops = watchedTable("shops")

// Shop is the one row of facts about the whole ledger.
type Shop struct {
	// Ledger tells this ledger from any other that shares a cache or a topic with it.
	Ledger     string `json:"ledger"`
	Currency   string `json:"currency"`
	TimeZone   string `json:"time_zone"`
	Warehouses []Name `json:"warehouses"`
	Channels   []Name `json:"channels"`
	CreateTime Time   `json:"create_time"`
}

// Address implements Row.
func (Shop) Address() Address { return Address{shops, "shop"} }

func (tx *Tx) shop() Shop {
	shop, _ := get(tx, Shop{})
	return shop
}

// OpenShop fixes the books' currency and time zone the first time. Later it refuses any attempt to change them.
type OpenShop struct {
	Ledger, Currency, TimeZone string
}

// Decide implements Command.
func (c OpenShop) Decide(tx *Tx) error {
	currency, err := letterCode("currency", c.Currency, "CNY")
	if err != nil {
		return err
	}
	shop, found := get(tx, Shop{})
	switch {
	case !found:
		tx.put(Shop{Ledger: c.Ledger, Currency: cmp.Or(currency, "CNY"), TimeZone: cmp.Or(c.TimeZone, "Asia/Shanghai"), CreateTime: tx.now})
	case currency != "" && currency != shop.Currency:
		return Refuse(WrongState, "the books are kept in %s, which was fixed at the first start, so the currency cannot be %s", shop.Currency, currency)
	case c.TimeZone != "" && c.TimeZone != shop.TimeZone:
		return Refuse(WrongState, "the books follow %s, which was fixed at the first start, so the time zone cannot be %s", shop.TimeZone, c.TimeZone)
	}
	return nil
}

// Answer implements Query.
func (OpenShop) Answer(tx *Tx) (Shop, error) { return tx.shop(), nil }
