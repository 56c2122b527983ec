package warehouse

import "strings"

// ownCodeMark, before a SKU in a report, gets past a warehouse's alias of the same code.
const ownCodeMark = "sku:"

// AsOwnCode returns the code by which a report names the SKU itself, however else it could be read.
func (n Name) AsOwnCode() Name { return ownCodeMark + n }

func (n Name) unmarked() Name { return Name(strings.TrimPrefix(string(n), ownCodeMark)) }

// resolveReported reads the code on a report's line.
func (tx *Tx) resolveReported(code, warehouse Name) (sku SKU, units int64, found bool) {
	if own := code.unmarked(); own != code {
		if sku, found = get(tx, SKU{Code: own}); found {
			return sku, 1, true
		}
	}
	return tx.resolve(code, warehouse)
}

// reportedCode returns a code that a report of the place's warehouse reads as one of its SKU.
func (tx *Tx) reportedCode(place Place) Name {
	alias, hides := get(tx, Alias{Code: place.SKU, Warehouse: place.Warehouse})
	if hides && (alias.SKU != place.SKU || alias.Units != 1) || place.SKU.unmarked() != place.SKU {
		return place.SKU.AsOwnCode()
	}
	return place.SKU
}
