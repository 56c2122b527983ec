package warehouse

import "slices"

// One order at a supplier may cover many of ours.
const maxLinks = 1000

var supplierOrders = Table{Name: "supplier_orders"}

// SupplierOrder finds our documents by the number under which a supplier knows them.
type SupplierOrder struct {
	ID    ID     `json:"id"`
	Links []Link `json:"links"`
}

// Link is an inbound, or the part of a reservation that one warehouse has picked.
type Link struct {
	Inbound     ID   `json:"inbound,omitempty"`
	Reservation ID   `json:"reservation,omitempty"`
	Warehouse   Name `json:"warehouse"`
}

// Address implements Row.
func (s SupplierOrder) Address() Address { return Address{supplierOrders, s.ID.Key()} }

func (tx *Tx) linkSupplierOrder(id ID, link Link) error {
	known, _ := get(tx, SupplierOrder{ID: id.trimmed()})
	if slices.Contains(known.Links, link) {
		return nil
	}
	if len(known.Links) >= maxLinks {
		return Refuse(TooLarge, "supplier_order %q already covers %d documents, which is the limit: use another", known.ID, maxLinks)
	}
	known.Links = append(slices.Clip(known.Links), link)
	tx.put(known)
	return nil
}
