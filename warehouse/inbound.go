package warehouse

import (
	"cmp"

	"github.com/shopspring/decimal"
)

// InboundState says whether an inbound still owes units.
type InboundState string

// The states of an inbound.
const (
	InboundOpen     InboundState = "OPEN"
	InboundReceived InboundState = "RECEIVED"
	InboundClosed   InboundState = "CLOSED"
)

var inbounds = &Table{Name: "inbounds"}

// Inbound is units on their way to a warehouse: a purchase or, with FromWarehouse, a transfer.
type Inbound struct {
	ID            ID            `json:"id"`
	State         InboundState  `json:"state"`
	Warehouse     Name          `json:"warehouse"`
	FromWarehouse Name          `json:"from_warehouse"`
	Lines         []InboundLine `json:"lines"`
	Currency      string        `json:"currency"`
	Rate          Money         `json:"rate"`
	ArrivalTime   Time          `json:"arrival_time"`
	SupplierOrder ID            `json:"supplier_order"`
	// Version counts changes to the inbound alone, so a supplier can know it.
	Version    int64 `json:"version"`
	CreateTime Time  `json:"create_time"`
	UpdateTime Time  `json:"update_time"`
	Digest     int64 `json:"digest"`
}

// Address implements Row.
func (i Inbound) Address() Address { return Address{inbounds, i.ID.Key()} }

// InboundLine is one SKU of an inbound. Its amounts are in the inbound's currency.
type InboundLine struct {
	Line
	Received int64 `json:"received,omitempty"`
	Damaged  int64 `json:"damaged,omitempty"`
	SentBack int64 `json:"sent_back,omitempty"`
	UnitCost Money `json:"unit_cost,omitempty"`
	// Value is the exact price of all Quantity, where UnitCost is an average of repeated lines or a carton's share.
	Value Money `json:"value,omitempty"`
}

// Owed is what an open inbound has yet to deliver.
func (l InboundLine) Owed() int64 { return max(0, l.Quantity-l.Received-l.Damaged) }

// positions returns where each SKU is among the lines.
func (i Inbound) positions() map[Name]int {
	positions := make(map[Name]int, len(i.Lines))
	for at, line := range i.Lines {
		positions[line.SKU] = at
	}
	return positions
}

// why describes a movement of one of the inbound's lines.
func (i Inbound) why(cause Cause, line InboundLine, occurred Time) why {
	return why{cause: cause, reference: i.ID, occurred: occurred, unitCost: line.UnitCost.times(i.Rate.Decimal())}
}

// GetInbound is the query for one inbound.
type GetInbound struct{ ID ID }

// Answer implements Query.
func (q GetInbound) Answer(tx *Tx) (Inbound, error) {
	if err := q.ID.Check("id"); err != nil {
		return Inbound{}, err
	}
	inbound, found := get(tx, Inbound{ID: q.ID})
	if !found {
		return Inbound{}, refuseUnknown("inbound", q.ID)
	}
	if tx.confine(inbound.Warehouse) != nil {
		return Inbound{}, tx.refuseForeign("inbound", q.ID)
	}
	return inbound, nil
}

// PurchaseLine is a line of a new inbound.
type PurchaseLine struct {
	Line
	UnitCost Money
}

func (l PurchaseLine) check() error {
	_, err := l.UnitCost.Checked("unit_cost")
	return cmp.Or(l.Line.check(), err)
}

// CreateInbound puts units in transit. A transfer takes them from what is available at its source.
type CreateInbound struct {
	GetInbound
	Warehouse, FromWarehouse Name
	Lines                    []PurchaseLine
	Currency                 string
	Rate                     Money
	ArrivalTime, OccurTime   Time
	SupplierOrder            ID
}

// Decide implements Command.
func (c CreateInbound) Decide(tx *Tx) error {
	occurred, err := tx.past("occur_time", c.OccurTime)
	if err := cmp.Or(
		c.ID.Check("id"), checkEach("lines", c.Lines, 1, maxLines, PurchaseLine.check),
		checkOptional("supplier_order", c.SupplierOrder), err,
	); err != nil {
		return err
	}
	inbound := Inbound{
		ID: c.ID.trimmed(), State: InboundOpen, ArrivalTime: c.ArrivalTime, SupplierOrder: c.SupplierOrder.trimmed(),
		Version: 1, CreateTime: tx.now, UpdateTime: tx.now, Digest: digest(c),
	}
	if earlier, found := get(tx, inbound); found {
		return checkRepeat("id", c.ID, earlier.Digest, inbound.Digest)
	}
	if inbound.Warehouse, inbound.FromWarehouse, err = c.route(tx); err != nil {
		return err
	}
	if inbound.Currency, inbound.Rate, err = tx.exchange(c.Currency, c.Rate); err != nil {
		return err
	}
	if inbound.Lines, err = c.readLines(tx); err != nil {
		return err
	}
	tx.put(inbound)
	if inbound.SupplierOrder != "" {
		err = tx.linkSupplierOrder(inbound.SupplierOrder, Link{Inbound: inbound.ID, Warehouse: inbound.Warehouse})
	}
	return cmp.Or(err, tx.dispatch(inbound, occurred))
}

func (c CreateInbound) route(tx *Tx) (to, from Name, err error) {
	destination, err := tx.workplace(c.Warehouse)
	if err != nil || c.FromWarehouse == "" {
		return destination.ID, "", err
	}
	source, err := tx.warehouse("from_warehouse", c.FromWarehouse)
	if source.ID == destination.ID {
		return "", "", Refuse(Invalid, "from_warehouse and warehouse are both %q: a transfer needs two", source.ID)
	}
	return destination.ID, source.ID, cmp.Or(err, tx.confine(source.ID))
}

// readLines sums the lines by SKU. Repeated lines share their average price.
func (c CreateInbound) readLines(tx *Tx) ([]InboundLine, error) {
	var (
		units, priced tally
		values        = map[Name]decimal.Decimal{}
		unknown       []Name
		failure       error
	)
	for _, line := range c.Lines {
		sku, per, found := tx.lineSKU(line.SKU)
		if !found && tx.envelope.Caller.Outsider {
			unknown = append(unknown, line.SKU)
			continue
		}
		if !found {
			var err error
			sku, err = tx.skuOrNew(line.SKU)
			failure = cmp.Or(failure, err)
		}
		failure = cmp.Or(failure, sku.checkStocked())
		units.add(sku.Code, line.Quantity, per)
		if unitCost, _ := line.UnitCost.Checked("unit_cost"); unitCost != "" {
			priced.add(sku.Code, line.Quantity, per)
			values[sku.Code] = values[sku.Code].Add(unitCost.Decimal().Mul(decimal.NewFromInt(line.Quantity)))
		}
	}
	lines := make([]InboundLine, len(units.lines))
	for i, line := range units.lines {
		lines[i].Line = line
		if pricedUnits := priced.of(line.SKU); pricedUnits > 0 {
			value := MoneyOf(values[line.SKU])
			lines[i].UnitCost = value.per(pricedUnits)
			lines[i].Value = value.times(decimal.NewFromInt(line.Quantity)).per(pricedUnits)
		}
	}
	return lines, cmp.Or(failure, refuseUnknownSKUs(unknown), units.check())
}

func (tx *Tx) dispatch(inbound Inbound, occurred Time) error {
	var short []Shortage
	for _, line := range inbound.Lines {
		why := inbound.why(CausePurchase, line, occurred)
		if inbound.FromWarehouse != "" {
			why.cause = CauseTransfer
			source := tx.level(Place{line.SKU, inbound.FromWarehouse})
			// If a report has seen the units leave, they are no longer among the available.
			if source.Available < line.Quantity && !source.hasCounted(occurred) {
				short = append(short, Shortage{line.SKU, line.Quantity, max(0, source.Available)})
			}
			tx.move(source.Place, Available, Outside, line.Quantity, why)
		}
		place := Place{line.SKU, inbound.Warehouse}
		tx.move(place, Outside, InTransit, line.Quantity, why)
		tx.expect(place, inbound.ArrivalTime, line.Quantity)
	}
	return refuseShortages(short, "available in "+string(inbound.FromWarehouse), "transfer fewer")
}
