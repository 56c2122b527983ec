package warehouse_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/entrepot-inventory/entrepot/internal/warehousetest"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// requireBooksBalanced checks that each level's layers, figures, entries and quantities agree, and returns the sum of
// all entries.
func requireBooksBalanced(t require.TestingT, ledger *warehousetest.Ledger) (total warehouse.Figures) {
	entered := map[warehouse.Place]warehouse.Figures{}
	for _, voucher := range warehousetest.All[warehouse.Voucher](ledger) {
		for _, entry := range voucher.Entries {
			entered[entry.Place], total = entered[entry.Place].With(entry), total.With(entry)
		}
	}
	for _, level := range warehousetest.All[warehouse.Level](ledger) {
		holding, _ := ledger.Rows[warehouse.Holding{Place: level.Place}.Address()].(warehouse.Holding)
		holding.Layers = holding.Unpaged(ledger.Rows)
		closing := entered[level.Place].Closing
		if !closing.Equal(holding.Figures.Closing) || !closing.Equal(holding.Layers.Balance()) {
			require.Fail(t, "the books of a level do not add up", "%v\nentries %v\nfigures %v\nlayers %v", level.Place, closing, holding.Figures.Closing, holding.Layers.Balance())
		}
		if level.Warehouse == "ali" {
			level.Quantities = warehouse.Quantities{}
		}
		require.Equal(t, level.OnHand()+level.Damaged+level.InTransit, closing.Held.Quantity, level.Place)
		require.Equal(t, level.InTransit, closing.InTransit.Quantity, level.Place)
		for _, layer := range slices.Concat(holding.Layers.Shelf, holding.Layers.InTransit) {
			for _, leg := range layer.Legs {
				lot := ledger.Rows[warehouse.Lot{Inbound: leg.Inbound, SKU: level.SKU}.Address()].(warehouse.Lot)
				require.True(t, lot.Share().Equal(leg.Share), "a layer of %v has missed a cost of %s", level.Place, leg.Inbound)
				require.True(t, slices.ContainsFunc(lot.Spans, func(span warehouse.Span) bool {
					return span.Warehouse == level.Warehouse && !span.Gone && span.First <= leg.First && leg.First+layer.Units <= span.End
				}), "%s has lost track of a layer in %v", leg.Inbound, level.Place)
			}
		}
	}
	require.True(t, total.Transferred.IsZero(), "transfers made or lost %v", total.Transferred)
	return total
}

// money draws an amount that few numbers divide.
func (s *shopper) money() warehouse.Money {
	return warehouse.MoneyOf(decimal.New(rapid.Int64Range(1, 999_999).Draw(s.T, "")*7919%999_983+1, -4))
}

// attempt runs a command that may be refused, but must not fail.
func attempt[A any](s *shopper, command warehouse.Command[A]) {
	s.requests++
	_, err := warehousetest.Run(s.ledger, warehouse.Envelope{RequestID: warehouse.ID(fmt.Sprint(s.requests))}, command)
	require.True(s, err == nil || warehouse.ReasonOf(err) != "", "%+v: %v", command, err)
}

func TestAnyCommandsKeepTheBooksBalanced(t *testing.T) {
	t.Parallel()
	seen := map[warehouse.Cause]bool{}
	rapid.Check(t, func(t *rapid.T) {
		s := &shopper{T: t, ledger: newShop(t)}
		recount := func() {
			level := s.level()
			attempt(s, warehouse.Recount{Place: warehouse.Place{SKU: level.SKU, Warehouse: level.Warehouse}, Quantity: 2*s.units() - 2, UnitCost: oneOf(s, "", s.money())})
		}
		cost := func(terms warehouse.CostTerms) {
			terms.Kind, terms.Spread = oneOf(s, warehouse.Freight, warehouse.PriceChange), oneOf(s, warehouse.ByQuantity, warehouse.ByValue)
			terms.Amount = oneOf[warehouse.Money](s, "", "", "-") + s.money()
			attempt(s, warehouse.AddCost{GetCost: warehouse.GetCost{ID: warehouse.ID(fmt.Sprint(s.requests))}, CostTerms: terms})
		}
		sell := func() {
			order := s.order()
			attempt(s, warehouse.Reserve{GetReservation: order, Lines: s.lines(1), AllowOversell: s.flip()})
			attempt(s, warehouse.Ship{Handling: warehouse.Handling{GetReservation: order, OccurTime: s.when()}})
		}
		bring := func() {
			inbound, line := s.inbound(), warehouse.Line{SKU: s.level().SKU, Quantity: s.units()}
			attempt(s, warehouse.CreateInbound{
				GetInbound: inbound, Warehouse: s.site(), FromWarehouse: s.maybeSite(),
				Lines: []warehouse.PurchaseLine{{Line: line, UnitCost: oneOf(s, s.money(), "")}},
			})
			attempt(s, warehouse.Receive{GetInbound: inbound, Lines: []warehouse.ReceiptLine{{SKU: line.SKU, Quantity: s.units()}}, AllowExcess: true})
		}
		steps := []func(){
			recount, recount, sell, sell, bring, bring,
			func() {
				attempt(s, warehouse.Return{GetReservation: s.order(), Warehouse: s.maybeSite(), Lines: s.receipt(), OccurTime: s.when()})
			},
			func() {
				attempt(s, warehouse.Receive{GetInbound: s.inbound(), Lines: s.receipt(), AllowExcess: true, OccurTime: s.when()})
			},
			func() { attempt(s, warehouse.CloseInbound{GetInbound: s.inbound(), ReturnToSource: s.flip()}) },
			func() { attempt(s, warehouse.Adjust{GetLevel: s.level(), Delta: s.units() - 4, OccurTime: s.when()}) },
			func() {
				attempt(s, warehouse.Move{GetLevel: s.level(), Quantity: 1, From: oneOf(s, warehouse.Available, warehouse.Damaged), To: oneOf(s, warehouse.Damaged, warehouse.Outside)})
			},
			func() { cost(warehouse.CostTerms{Inbound: s.inbound().ID}) },
			func() { cost(warehouse.CostTerms{Inbound: s.inbound().ID}) },
			func() { cost(warehouse.CostTerms{Reservation: s.order().ID}) },
			func() {
				attempt(s, warehouse.SendBack{GetInbound: s.inbound(), Lines: s.receipt(), OccurTime: s.when()})
			},
			func() { attempt(s, warehouse.Revalue{SKU: s.sku(), UnitCost: s.money(), OnlyUnknown: s.flip()}) },
			func() { s.ledger.Now = s.ledger.Now.Add(11 * 24 * time.Hour) },
		}
		for range 4 {
			recount()
		}
		if rapid.Uint64().Draw(t, "deep")%8 == 7 {
			buyLayers(t, s.ledger, 160)
		}
		for range 40 {
			steps[rapid.Uint64().Draw(t, "step")*0x9E3779B97F4A7C15>>40%uint64(len(steps))]()
			requireBooksBalanced(t, s.ledger)
		}
		for _, voucher := range warehousetest.All[warehouse.Voucher](s.ledger) {
			for _, entry := range voucher.Entries {
				seen[entry.Cause] = true
			}
		}
	})
	requireReached(t, seen, "SHIP", "RETURN", "TRANSFER", "RECEIVE", "CLOSE", "CORRECT", "SEND_BACK", "FREIGHT", "PRICE_CHANGE", "REVALUE", "SETTLE")
}

// A trade is a drawn history that can be played twice. Each cost is due once its inbound exists.
type trade struct {
	steps []func(*warehousetest.Ledger) error
	// costs holds the costs by the number of the step that creates their inbound.
	costs map[int]warehouse.AddCost
}

func addStep[A any](history *trade, command warehouse.Command[A]) {
	envelope := warehouse.Envelope{RequestID: warehouse.ID(fmt.Sprint(len(history.steps)))}
	history.steps = append(history.steps, func(ledger *warehousetest.Ledger) error {
		_, err := warehousetest.Run(ledger, envelope, command)
		return err
	})
}

func (s *shopper) drawTrade() *trade {
	history := &trade{costs: map[int]warehouse.AddCost{}}
	own := func() warehouse.Name { return oneOf[warehouse.Name](s, "sz", "us") }
	inbound := func(to, from warehouse.Name, scale int64) {
		id := warehouse.GetInbound{ID: warehouse.ID(fmt.Sprint("i", len(history.steps)))}
		history.costs[len(history.steps)] = warehouse.AddCost{GetCost: warehouse.GetCost(id), CostTerms: warehouse.CostTerms{
			Kind: oneOf(s, warehouse.Freight, warehouse.Duty), Inbound: id.ID, Amount: s.money(), Currency: "USD", Rate: "7.1234567",
		}}
		addStep(history, warehouse.CreateInbound{GetInbound: id, Warehouse: to, FromWarehouse: from, Lines: []warehouse.PurchaseLine{
			{Line: warehouse.Line{SKU: "MUG", Quantity: scale*s.units() + 1}, UnitCost: s.money()},
			{Line: warehouse.Line{SKU: "CUP", Quantity: scale * s.units()}, UnitCost: s.money()},
		}})
		addStep(history, warehouse.Receive{GetInbound: id, Lines: []warehouse.ReceiptLine{{SKU: "MUG", Quantity: 1}}})
		if from != "" && s.flip() {
			addStep(history, warehouse.CloseInbound{GetInbound: id, ReturnToSource: s.flip()})
		} else {
			addStep(history, warehouse.Receive{GetInbound: id})
		}
	}
	inbound("sz", "", 7)
	var orders []warehouse.GetReservation
	for range 20 {
		sku := oneOf[warehouse.Name](s, "MUG", "CUP")
		switch oneOf(s, "sell", "transfer", "return", "lose", "buy", "sell") {
		case "buy":
			inbound(own(), "", 3)
		case "transfer":
			route := oneOf(s, [2]warehouse.Name{"us", "sz"}, [2]warehouse.Name{"sz", "us"})
			inbound(route[0], route[1], 1)
		case "sell":
			order := warehouse.GetReservation{ID: warehouse.ID(fmt.Sprint("o", len(orders)))}
			orders = append(orders, order)
			addStep(history, warehouse.Reserve{GetReservation: order, Lines: []warehouse.Line{{SKU: sku, Quantity: s.units()}}})
			addStep(history, warehouse.Ship{Handling: warehouse.Handling{GetReservation: order}})
		case "return":
			if orders != nil {
				addStep(history, warehouse.Return{GetReservation: oneOf(s, orders...), Warehouse: own(), Lines: []warehouse.ReceiptLine{{SKU: sku, Quantity: 1}}})
			}
		case "lose":
			addStep(history, warehouse.Adjust{GetLevel: warehouse.GetLevel{Warehouse: own(), SKU: sku}, Delta: -1})
		}
	}
	return history
}

// play returns the books after the history, with its costs as early or as late as they can be.
func (history *trade) play(t require.TestingT, early bool) (*warehousetest.Ledger, warehouse.Figures) {
	ledger := newShop(t)
	var due []warehouse.AddCost
	for i, step := range history.steps {
		err := step(ledger)
		require.True(t, err == nil || warehouse.ReasonOf(err) != "", err)
		if cost, has := history.costs[i]; has && err == nil {
			due = append(due, cost)
		}
		for ; len(due) > 0 && (early || i == len(history.steps)-1); due = due[1:] {
			_, err := warehousetest.Run(ledger, warehouse.Envelope{}, due[0])
			require.NoError(t, err)
		}
	}
	return ledger, requireBooksBalanced(t, ledger)
}

func TestValueIsConservedAndALateCostEndsLikeAnEarlyOne(t *testing.T) {
	t.Parallel()
	same := func(t require.TestingT, what string, want, got decimal.Decimal) {
		require.Equal(t, want.String(), got.String(), what)
	}
	rapid.Check(t, func(t *rapid.T) {
		history := (&shopper{T: t}).drawTrade()
		_, early := history.play(t, true)
		ledger, late := history.play(t, false)
		same(t, "closing value", early.Closing.Held.Value, late.Closing.Held.Value)
		same(t, "cost of sales", early.Sold.Value, late.Sold.Value)

		var paid decimal.Decimal
		for _, inbound := range warehousetest.All[warehouse.Inbound](ledger) {
			for _, line := range inbound.Lines {
				if inbound.FromWarehouse == "" {
					paid = paid.Add(line.UnitCost.Decimal().Mul(decimal.NewFromInt(line.Quantity)))
				}
			}
		}
		for _, cost := range warehousetest.All[warehouse.Cost](ledger) {
			paid = paid.Add(cost.Amount.Decimal().Mul(cost.Rate.Decimal()).Round(4))
		}
		same(t, "what was paid is held, sold or lost", paid, late.Closing.Held.Value.Add(late.Sold.Value).Sub(late.Adjusted.Value))
		same(t, "the orders' whole costs are the cost of sales", late.Sold.Value, costOfOrders(t, ledger))
	})
}

func TestGoodsThatAReportShowsFirstCostTheSameOnceReceived(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		prompt, late := &shopper{T: t, ledger: newShop(t)}, &shopper{T: t, ledger: newShop(t)}
		place := warehouse.Place{SKU: "MUG", Warehouse: "us"}
		var (
			unconfirmed []warehouse.Receive
			onHand      int64
		)
		for step := range 30 {
			id, units := warehouse.ID(fmt.Sprint(step)), prompt.units()
			switch oneOf(prompt, "arrive", "sell", "sell", "confirm") {
			case "arrive":
				inbound := warehouse.GetInbound{ID: id}
				lines := []warehouse.PurchaseLine{{Line: warehouse.Line{SKU: place.SKU, Quantity: 2 * units}, UnitCost: prompt.money()}}
				for _, s := range []*shopper{prompt, late} {
					attempt(s, warehouse.CreateInbound{GetInbound: inbound, Warehouse: place.Warehouse, Lines: lines})
				}
				attempt(prompt, warehouse.Receive{GetInbound: inbound})
				onHand += 2 * units
				attempt(late, warehouse.Recount{Place: place, Quantity: onHand})
				half := warehouse.Receive{GetInbound: inbound, Lines: []warehouse.ReceiptLine{{SKU: place.SKU, Quantity: units}}}
				unconfirmed = append(unconfirmed, half, half)
			case "sell":
				order, sold := warehouse.GetReservation{ID: id}, min(units, onHand)
				for _, s := range []*shopper{prompt, late} {
					attempt(s, warehouse.Reserve{GetReservation: order, Lines: []warehouse.Line{{SKU: place.SKU, Quantity: sold}}})
					attempt(s, warehouse.Ship{Handling: warehouse.Handling{GetReservation: order}})
				}
				onHand -= sold
			case "confirm":
				if len(unconfirmed) > 0 {
					attempt(late, unconfirmed[0])
					unconfirmed = unconfirmed[1:]
				}
			}
		}
		for _, receipt := range unconfirmed {
			attempt(late, receipt)
		}
		want, got := requireBooksBalanced(t, prompt.ledger), requireBooksBalanced(t, late.ledger)
		require.Equal(t, want.String(), got.String())
		require.Equal(t, want.Sold.Value.String(), costOfOrders(t, late.ledger).String())
	})
}

func costOfOrders(t require.TestingT, ledger *warehousetest.Ledger) (sum decimal.Decimal) {
	for _, reservation := range warehousetest.All[warehouse.Reservation](ledger) {
		whole, err := warehousetest.Ask(ledger, warehouse.GetOrderCost{ID: reservation.ID})
		require.NoError(t, err)
		sum = sum.Add(whole.Goods)
	}
	return sum
}
