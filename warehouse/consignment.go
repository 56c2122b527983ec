package warehouse

import "slices"

// Consignment is the units of an allocation that are being picked under one order at a supplier.
type Consignment struct {
	SupplierOrder ID    `json:"supplier_order"`
	Units         int64 `json:"units"`
}

// consign puts units that have just been picked under a supplier order.
func (a *Allocation) consign(id ID, units int64) {
	units += a.unconsign(id)
	a.SupplierOrder, a.Consignments = id, append(slices.Clip(a.Consignments), Consignment{id, units})
}

// unconsign forgets a supplier order, and returns the units that were under it.
func (a *Allocation) unconsign(id ID) (units int64) {
	if i := slices.IndexFunc(a.Consignments, func(c Consignment) bool { return c.SupplierOrder == id }); i >= 0 {
		units, a.Consignments = a.Consignments[i].Units, slices.Concat(a.Consignments[:i], a.Consignments[i+1:])
	}
	return units
}

// trimConsignments follows a step that took units out of picking without naming their supplier order.
// Those under none are taken to have gone first, and then the oldest.
func (a *Allocation) trimConsignments() {
	var kept []Consignment
	left := a.Picking
	for _, consignment := range slices.Backward(a.Consignments) {
		if consignment.Units = min(consignment.Units, left); consignment.Units > 0 {
			kept, left = append(kept, consignment), left-consignment.Units
		}
	}
	slices.Reverse(kept)
	a.Consignments = kept
}

func (a *Allocation) latestConsigned() ID {
	if len(a.Consignments) == 0 {
		return ""
	}
	return a.Consignments[len(a.Consignments)-1].SupplierOrder
}
