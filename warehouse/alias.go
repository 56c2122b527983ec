package warehouse

import "cmp"

const maxAliases = 1000

var aliases = watchedTable("aliases")

// Alias is another code for a SKU. It holds in one warehouse or, without one, everywhere.
type Alias struct {
	Code      Name `json:"code"`
	Warehouse Name `json:"warehouse"`
	SKU       Name `json:"sku"`
	// Units is how many of the SKU one of this code stands for.
	Units int64 `json:"units"`
}

// Address implements Row. The code comes first, so that the aliases of one code or offer lie together.
func (a Alias) Address() Address {
	return Address{aliases, pairKey(a.Code, a.Warehouse)}
}

func (a Alias) check() error {
	return cmp.Or(a.Code.Check("code"), checkOptional("warehouse", a.Warehouse), checkQuantity("units", a.Units, 0))
}

func (tx *Tx) setAliases(sku *SKU, wanted []Alias) (failure error) {
	for _, alias := range sku.Aliases {
		tx.remove(alias)
	}
	sku.Aliases = nil
	for _, alias := range wanted {
		failure = cmp.Or(failure, tx.addAlias(sku, alias))
	}
	return failure
}

func (tx *Tx) addAlias(sku *SKU, given Alias) error {
	alias := Alias{Code: given.Code.trimmed(), SKU: sku.Code, Units: cmp.Or(given.Units, 1)}
	if given.Warehouse != "" {
		home, err := tx.warehouse("warehouse", given.Warehouse)
		if err != nil {
			return err
		}
		alias.Warehouse = home.ID
	} else if other, found := get(tx, SKU{Code: alias.Code}); found && other.Code != sku.Code {
		return Refuse(Invalid, "alias %q is the code of another SKU: choose another, or limit it to one warehouse", alias.Code)
	}
	switch earlier, taken := get(tx, alias); {
	case !taken:
		sku.Aliases = append(sku.Aliases, alias)
		tx.put(alias)
	case earlier.SKU != alias.SKU || earlier.Units != alias.Units:
		return Refuse(Invalid, "alias %q already stands for %d of %q: remove it there first", alias.Code, earlier.Units, earlier.SKU)
	}
	return nil
}

// resolve reads a code as a warehouse means it: its own alias, else a SKU, else an alias that holds everywhere.
func (tx *Tx) resolve(code, warehouse Name) (sku SKU, units int64, found bool) {
	alias, local := get(tx, Alias{Code: code, Warehouse: warehouse})
	if !local {
		if sku, found = get(tx, SKU{Code: code}); found {
			return sku, 1, true
		}
		if alias, found = get(tx, Alias{Code: code}); !found {
			return SKU{}, 0, false
		}
	}
	sku, found = get(tx, SKU{Code: alias.SKU})
	return sku, alias.Units, found
}

// lineSKU reads the code on a line of an order or inbound, where only outsiders speak in aliases.
func (tx *Tx) lineSKU(code Name) (sku SKU, units int64, found bool) {
	if caller := tx.envelope.Caller; caller.Outsider {
		return tx.resolve(code, caller.Warehouse)
	}
	sku, found = get(tx, SKU{Code: code})
	return sku, 1, found
}
