package warehouse

import "fmt"

// The causes of entries that no movement and no cost makes.
const (
	causeRevalue Cause = "REVALUE"
	causeSettle  Cause = "SETTLE"
)

// BookEntry is what one step did to the books of one level.
type BookEntry struct {
	Place
	// Cause is that of the movement with this Sequence or, without one, the kind of a cost, REVALUE or SETTLE.
	Cause     Cause `json:"cause"`
	Reference ID    `json:"reference,omitempty"`
	Sequence  int64 `json:"sequence,omitempty"`
	Turnover
	// InTransit and Uncosted are the changes to those parts of the balance.
	InTransit Amount `json:"in_transit,omitzero"`
	Uncosted  int64  `json:"uncosted,omitempty"`
	// Layers is the units that moved, unless the movement's unit cost or its order says all there is to say.
	Layers []Layer `json:"layers,omitempty"`
}

var vouchers = &Table{Name: "vouchers"}

// Voucher is all that one command entered in the books, in one row however many lines it had. It never changes.
type Voucher struct {
	CreateTime Time   `json:"create_time"`
	Actor      string `json:"actor"`
	Reason     string `json:"reason"`
	// SKUs holds the VoucherMark of each entry, so that a search need not read the entries.
	SKUs    string      `json:"skus"`
	Entries []BookEntry `json:"entries"`
}

// Address implements Row. Keys sort by time.
func (v Voucher) Address() Address { return Address{vouchers, fmt.Sprintf("%019d", v.CreateTime)} }

// VoucherMark returns the text by which a SKU's vouchers are found.
func VoucherMark(sku Name) string { return keySeparator + string(sku) + keySeparator }
