package warehouse

import (
	"cmp"
	"slices"
)

const maxExclusiveSalesPerSKU = 100

// SetAside ties a stocked SKU to an exclusive sale, each unit of which takes Units of it.
type SetAside struct {
	Sale  Name  `json:"sale"`
	Units int64 `json:"units"`
}

// setAside is what exclusive sales keep from an order. A sale's own orders yield only to the sales that came before it.
func (tx *Tx) setAside(sku SKU, asking Name) (units int64) {
	for _, claim := range sku.SetAside {
		if claim.Sale == asking {
			break
		}
		if sale, _ := get(tx, Sale{ID: claim.Sale}); tx.now < sale.EndTime {
			units += min(sale.Remaining()*claim.Units, maxQuantity*MaxWarehouses)
		}
	}
	return units
}

func (s Sale) setsAside(now Time) bool { return s.Exclusive && now < s.EndTime }

// claim ties a sale to the parts that one of its units takes, and unties it from those of quantity 0.
// A sale that is tied already keeps its place among the others.
func (tx *Tx) claim(sale Sale, parts []Line) error {
	for _, line := range parts {
		part, _ := get(tx, SKU{Code: line.SKU})
		claims, own := slices.Clone(part.SetAside), SetAside{sale.ID, line.Quantity}
		if i := slices.IndexFunc(claims, func(claim SetAside) bool { return claim.Sale == sale.ID }); i >= 0 {
			claims[i] = own
		} else {
			claims = append(claims, own)
		}
		part.SetAside = slices.DeleteFunc(claims, func(claim SetAside) bool {
			claimant, _ := get(tx, Sale{ID: claim.Sale})
			return claim.Units == 0 || !claimant.setsAside(tx.now)
		})
		if len(part.SetAside) > maxExclusiveSalesPerSKU {
			return Refuse(TooLarge, "%q has %d exclusive sales that have not ended, which is the limit: end one first", part.Code, maxExclusiveSalesPerSKU)
		}
		tx.put(part)
	}
	return nil
}

// exclusiveSales returns the SKU's own that have not ended. Any one of its parts knows them all.
func (tx *Tx) exclusiveSales(sku SKU) (own []Sale) {
	part, _ := get(tx, SKU{Code: sku.recipe()[0].SKU})
	for _, claim := range part.SetAside {
		if sale, _ := get(tx, Sale{ID: claim.Sale}); sale.SKU == sku.Code && sale.setsAside(tx.now) {
			own = append(own, sale)
		}
	}
	return own
}

// moveClaims makes a SKU's exclusive sales follow a change of its recipe.
func (tx *Tx) moveClaims(before, after SKU) (failure error) {
	for _, sale := range tx.exclusiveSales(before) {
		var parts tally
		for _, line := range before.recipe() {
			parts.add(line.SKU, 0, 1)
		}
		for _, line := range after.recipe() {
			parts.add(line.SKU, line.Quantity, 1)
		}
		failure = cmp.Or(failure, tx.claim(sale, parts.lines))
	}
	return failure
}
