package warehouse

import "cmp"

// ScanAction is what a scan is for.
type ScanAction string

// The actions of a scan.
const (
	ScanLookup  ScanAction = "LOOKUP"
	ScanReceive ScanAction = "RECEIVE"
	ScanPick    ScanAction = "PICK"
	ScanShip    ScanAction = "SHIP"
	ScanIn      ScanAction = "IN"
	ScanOut     ScanAction = "OUT"
	ScanCount   ScanAction = "COUNT"
)

// Barcode is what the text of a scan means under GS1's rules. It is zero for plain text.
type Barcode struct {
	// Carton is the serial code of a carton or pallet.
	Carton Name
	// Spellings are the ways in which a catalogue may have written the trade item's number.
	Spellings []Name
	// Count is how many of the trade item the label states, or 0.
	Count int64
	// Fault says how the text breaks the rules, if it looks like a GS1 code and is none.
	Fault string
}

// Scan books what a scanned code stands for. As a query it only looks the code up.
type Scan struct {
	Warehouse Name
	Code      Name
	Barcode   Barcode `digest:"-"`
	Action    ScanAction
	Quantity  *int64
	Reference ID
	OccurTime Time
}

// Scanned answers a Scan.
type Scanned struct {
	SKU   SKU
	Units int64
	// Level is nil for a bundle.
	Level *LevelStock
	// Counted is all that the scan's count has found of the SKU.
	Counted int64
}

// Answer implements Query.
func (c Scan) Answer(tx *Tx) (Scanned, error) {
	place, scanned, err := c.read(tx)
	if err == nil && !scanned.SKU.IsBundle() {
		scanned.Level = new(tx.levelStock(place))
	}
	if err == nil && c.Action == ScanCount {
		line, _ := get(tx, CountLine{Reference: c.Reference, SKU: place.SKU})
		scanned.Counted = line.Quantity
	}
	return scanned, err
}

// read returns the place and the units that the scan is about.
func (c Scan) read(tx *Tx) (Place, Scanned, error) {
	home, err := tx.workplace(c.Warehouse)
	if err != nil {
		return Place{}, Scanned{}, err
	}
	sku, units, quantity, err := c.identify(tx, home.ID)
	if c.Quantity != nil {
		quantity = *c.Quantity
	}
	least := int64(1)
	if c.Action == ScanCount {
		least = -maxQuantity
	}
	if err := cmp.Or(err, checkQuantity("quantity", quantity, least)); err != nil {
		return Place{}, Scanned{}, err
	}
	return Place{sku.Code, home.ID}, Scanned{SKU: sku, Units: quantity * units}, checkQuantity("quantity times the alias's units", quantity*units, least)
}

// identify returns the SKU, the units that one of the code stands for, and how many of the code the label states.
// The text is tried as it is first, since a seller's own code may look like a GS1 one.
func (c Scan) identify(tx *Tx, warehouse Name) (sku SKU, units, quantity int64, err error) {
	// A label's count is of the trade item. It must not multiply an alias for the whole label or carton.
	wholes := []Name{c.Code, c.Barcode.Carton}
	for i, code := range append(wholes, c.Barcode.Spellings...) {
		if code.Check("code") != nil {
			continue
		}
		if sku, units, found := tx.resolve(code, warehouse); found && i < len(wholes) {
			return sku, units, 1, nil
		} else if found {
			return sku, units, cmp.Or(c.Barcode.Count, 1), nil
		}
	}
	unknown := cmp.Or(c.Barcode.Carton, c.Code.trimmed())
	if len(c.Barcode.Spellings) > 0 {
		unknown = c.Barcode.Spellings[0]
	}
	if c.Barcode.Fault != "" && unknown != "" {
		return SKU{}, 0, 0, Refuse(Invalid, "code is a %.300s: scan it again, or add it to a SKU as an alias", c.Barcode.Fault)
	}
	return SKU{}, 0, 0, cmp.Or(unknown.Check("code"),
		Refuse(NotFound, "code %q is no SKU or alias in warehouse %q: add it to its SKU as an alias", unknown, warehouse))
}

// Decide implements Command.
func (c Scan) Decide(tx *Tx) error {
	err := checkOneOf("action", c.Action, ScanLookup, ScanReceive, ScanPick, ScanShip, ScanIn, ScanOut, ScanCount)
	if err != nil || c.Action == ScanLookup {
		return err
	}
	if c.Reference != "" || c.Action != ScanIn && c.Action != ScanOut {
		err = c.Reference.Check("reference")
	}
	place, scanned, readErr := c.read(tx)
	if err := cmp.Or(tx.requireRequestID(), err, readErr); err != nil {
		return err
	}
	handling := Handling{GetReservation{c.Reference}, place.Warehouse, []Line{{place.SKU, scanned.Units}}, c.OccurTime}
	switch c.Action {
	case ScanReceive:
		return c.receive(tx, place, scanned.Units)
	case ScanPick:
		return Pick{Handling: handling}.Decide(tx)
	case ScanShip:
		return Ship{handling}.Decide(tx)
	case ScanCount:
		return cmp.Or(scanned.SKU.checkStocked(), c.addToCount(tx, place, scanned.Units))
	case ScanOut:
		scanned.Units = -scanned.Units
	}
	return Adjust{
		GetLevel: GetLevel{place.Warehouse, place.SKU}, Delta: scanned.Units, Reason: cmp.Or(c.Reference.Key(), "scan"), OccurTime: c.OccurTime,
	}.Decide(tx)
}

func (c Scan) receive(tx *Tx, place Place, units int64) error {
	receipt := Receive{GetInbound: GetInbound{c.Reference}, Lines: []ReceiptLine{{SKU: place.SKU, Quantity: units}}, OccurTime: c.OccurTime}
	inbound, err := receipt.Answer(tx)
	if err != nil {
		return err
	}
	if inbound.Warehouse != place.Warehouse {
		return Refuse(Invalid, "inbound %q is bound for warehouse %q, not %q: check the reference", inbound.ID, inbound.Warehouse, place.Warehouse)
	}
	if err = receipt.Decide(tx); ReasonOf(err) != QuantityExceeded {
		return err
	}
	if _, listed := inbound.positions()[place.SKU]; !listed {
		return Refuse(QuantityExceeded, "inbound %q does not list %q: check the item and the reference", inbound.ID, place.SKU)
	}
	// The way out that it names is no field of a scan.
	return Refuse(QuantityExceeded, "%v in a call to receive the inbound", err)
}
