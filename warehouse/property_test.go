package warehouse_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/entrepot-inventory/entrepot/internal/warehousetest"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// Property tests run from a fixed seed. Pass -rapid.seed and -rapid.checks to search further.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1111")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// requireBalanced checks what must hold after any command: the chain is whole, and each level equals its movements,
// its open reservations and its open inbounds.
func requireBalanced(t require.TestingT, ledger *warehousetest.Ledger) {
	moved, open := map[warehouse.Place]warehouse.Quantities{}, map[warehouse.Place]warehouse.Quantities{}
	var previous warehouse.Hash
	for i, m := range ledger.Movements {
		sum := moved[m.Place]
		sum.Apply(m.From, m.To, m.Quantity)
		if m.Sequence != int64(i+1) || m.Quantity <= 0 || m.AvailableAfter != sum.Available || m.Hash != m.Chain(previous) {
			require.Fail(t, "a movement does not follow from those before it", "%+v", m)
		}
		moved[m.Place], previous = sum, m.Hash
	}
	add := func(place warehouse.Place, state warehouse.State, units int64) {
		require.GreaterOrEqual(t, units, int64(0))
		sum := open[place]
		sum.Apply(warehouse.Outside, state, units)
		open[place] = sum
	}
	for _, reservation := range warehousetest.All[warehouse.Reservation](ledger) {
		for _, a := range reservation.Allocations {
			add(a.Place, warehouse.Reserved, a.Reserved)
			add(a.Place, warehouse.Committed, a.Committed)
			add(a.Place, warehouse.Picking, a.Picking)
			require.LessOrEqual(t, a.Returned, a.Shipped)
		}
	}
	for _, inbound := range warehousetest.All[warehouse.Inbound](ledger) {
		for _, line := range inbound.Lines {
			if inbound.State == warehouse.InboundOpen {
				add(warehouse.Place{SKU: line.SKU, Warehouse: inbound.Warehouse}, warehouse.InTransit, line.Owed())
			}
		}
	}
	for _, level := range warehousetest.All[warehouse.Level](ledger) {
		owed := open[level.Place]
		owed.Available, owed.Damaged = level.Available, level.Damaged
		if level.Quantities != moved[level.Place] || level.Quantities != owed || level.Damaged < 0 {
			require.Fail(t, "a level does not add up", "%+v\nmovements %+v\ndocuments %+v", level, moved[level.Place], owed)
		}
	}
}

// shopper draws commands of every kind over a few names, so that they meet each other often.
type shopper struct {
	*rapid.T
	ledger   *warehousetest.Ledger
	requests int
}

func oneOf[V any](s *shopper, choices ...V) V { return rapid.SampledFrom(choices).Draw(s.T, "") }

func (s *shopper) flip() bool          { return rapid.Bool().Draw(s.T, "") }
func (s *shopper) units() int64        { return rapid.Int64Range(1, 6).Draw(s.T, "") }
func (s *shopper) sku() warehouse.Name { return oneOf[warehouse.Name](s, "MUG", "mug", "CUP", "SET") }
func (s *shopper) site() warehouse.Name {
	return oneOf[warehouse.Name](s, "sz", "ali", "us")
}
func (s *shopper) maybeSite() warehouse.Name { return oneOf(s, "", "", s.site()) }
func (s *shopper) when() warehouse.Time      { return oneOf(s, 0, 0, s.ledger.Now.Add(-time.Minute)) }

func (s *shopper) level() warehouse.GetLevel {
	return warehouse.GetLevel{Warehouse: s.site(), SKU: oneOf[warehouse.Name](s, "MUG", "CUP")}
}

func (s *shopper) order() warehouse.GetReservation {
	return warehouse.GetReservation{ID: oneOf[warehouse.ID](s, "o1", "o2", "o3", "o4")}
}

func (s *shopper) inbound() warehouse.GetInbound {
	return warehouse.GetInbound{ID: oneOf[warehouse.ID](s, "i1", "i2")}
}

func (s *shopper) lines(least int) (lines []warehouse.Line) {
	for range rapid.IntRange(least, 2).Draw(s.T, "") {
		lines = append(lines, warehouse.Line{SKU: s.sku(), Quantity: s.units()})
	}
	return lines
}

func (s *shopper) receipt() (lines []warehouse.ReceiptLine) {
	for _, line := range s.lines(0) {
		lines = append(lines, warehouse.ReceiptLine{SKU: line.SKU, Quantity: line.Quantity - 1, Damaged: oneOf[int64](s, 0, 1)})
	}
	return lines
}

func (s *shopper) handling() warehouse.Handling {
	return warehouse.Handling{GetReservation: s.order(), Warehouse: s.maybeSite(), Lines: s.lines(0), OccurTime: s.when()}
}

// try runs a command. A refusal must leave no trace, and a repeat must change nothing.
func try[A any](s *shopper, command warehouse.Command[A]) {
	s.requests++
	envelope := warehouse.Envelope{RequestID: warehouse.ID(fmt.Sprint(s.requests))}
	// Printed rather than cloned, so that a rule that changes a shared slice in place is caught too.
	rows := fmt.Sprint(s.ledger.Rows)
	_, err := warehousetest.Run(s.ledger, envelope, command)
	s.Logf("%T%+v: %v", command, command, err)
	if err != nil {
		require.NotEmpty(s, warehouse.ReasonOf(err), err)
		require.Equal(s, rows, fmt.Sprint(s.ledger.Rows))
		return
	}
	head := s.ledger.Head
	_, err = warehousetest.Run(s.ledger, envelope, command)
	require.NoError(s, err)
	require.Equal(s, head, s.ledger.Head)
}

func (s *shopper) steps() []func() {
	reserve := func() {
		before := s.shortfalls()
		command := warehouse.Reserve{
			GetReservation: s.order(), Lines: s.lines(1), TTL: time.Minute, Commit: s.flip(), AllowOversell: oneOf(s, false, false, false, true),
			Routing: warehouse.Routing{
				Channel: oneOf[warehouse.Name](s, "", "home"), Warehouse: s.maybeSite(), Country: oneOf(s, "", "US"),
				Strategy: oneOf(s, warehouse.PreferSingle, warehouse.ByPriority, warehouse.Single),
			},
		}
		if try(s, command); !command.AllowOversell {
			require.Equal(s, before, s.shortfalls(), "an order was oversold")
		}
	}
	return []func(){
		reserve, reserve, reserve,
		func() {
			try(s, warehouse.Adjust{GetLevel: s.level(), Delta: s.units() * oneOf[int64](s, 2, -1), OccurTime: s.when()})
		},
		func() {
			from, to := oneOf(s, warehouse.Available, warehouse.Damaged), oneOf(s, warehouse.Available, warehouse.Damaged, warehouse.Outside)
			try(s, warehouse.Move{GetLevel: s.level(), Quantity: s.units(), From: from, To: to})
		},
		func() { try(s, warehouse.PutLevel{GetLevel: s.level(), SafetyStock: s.units() - 1}) },
		func() {
			settings := warehouse.WarehouseSettings{Paused: s.flip(), Priority: s.units(), MaxSellable: oneOf[int64](s, 0, 3), StaleAfter: oneOf(s, 0, 2*time.Minute)}
			try(s, warehouse.PutWarehouse{GetWarehouse: warehouse.GetWarehouse{ID: s.site()}, WarehouseSettings: settings})
		},
		func() { try(s, warehouse.PutSKU{GetSKU: warehouse.GetSKU{Code: "SET"}, Components: s.lines(1)}) },
		func() { try(s, warehouse.Commit{GetReservation: s.order()}) },
		func() { try(s, warehouse.Release{GetReservation: s.order(), Lines: s.lines(0)}) },
		func() { try(s, warehouse.Amend{GetReservation: s.order(), Lines: s.lines(1)}) },
		func() { try(s, warehouse.Extend{GetReservation: s.order(), TTL: 2 * time.Minute}) },
		func() { try(s, warehouse.Pick{Handling: s.handling()}) },
		func() { try(s, warehouse.Unpick{Handling: s.handling(), Missing: s.flip()}) },
		func() {
			whole := warehouse.Handling{GetReservation: s.order()}
			try(s, warehouse.Pick{Handling: whole})
			try(s, warehouse.Unpick{Handling: whole, Missing: s.flip()})
		},
		func() { try(s, warehouse.Ship{Handling: s.handling()}) },
		func() {
			try(s, warehouse.Return{GetReservation: s.order(), Warehouse: s.maybeSite(), Lines: s.receipt()})
		},
		func() {
			s.ledger.Now = s.ledger.Now.Add(time.Minute)
			try(s, warehouse.Expire{IDs: []warehouse.ID{s.order().ID}})
		},
		func() {
			command := warehouse.CreateInbound{GetInbound: s.inbound(), Warehouse: s.site(), FromWarehouse: s.maybeSite(), ArrivalTime: s.when()}
			for _, line := range s.lines(1) {
				command.Lines = append(command.Lines, warehouse.PurchaseLine{Line: line, UnitCost: oneOf[warehouse.Money](s, "", "1.5")})
			}
			try(s, command)
		},
		func() {
			try(s, warehouse.Receive{GetInbound: s.inbound(), Lines: s.receipt(), AllowExcess: s.flip(), OccurTime: s.when()})
		},
		func() { try(s, warehouse.CloseInbound{GetInbound: s.inbound(), ReturnToSource: s.flip()}) },
	}
}

func (s *shopper) shortfalls() (units int64) {
	for _, level := range warehousetest.All[warehouse.Level](s.ledger) {
		units += level.Shortfall()
	}
	return units
}

// requireSellableIsReservable checks that what reads as N lets N be reserved, and not one more.
func (s *shopper) requireSellableIsReservable() {
	// Off the minute, so that no warehouse goes stale between the read and the order.
	s.ledger.Now = s.ledger.Now.Add(time.Millisecond)
	sku, channel := s.sku(), oneOf[warehouse.Name](s, "", "home")
	stock, err := warehousetest.Ask(s.ledger, warehouse.GetStock{SKU: sku, Channel: channel})
	require.NoError(s, err)
	reserve := func(units int64) error {
		_, err := warehousetest.Run(s.ledger, warehouse.Envelope{DryRun: true}, warehouse.Reserve{
			GetReservation: warehouse.GetReservation{ID: "probe"}, Lines: []warehouse.Line{{SKU: sku, Quantity: units}}, Routing: warehouse.Routing{Channel: channel},
		})
		return err
	}
	if stock.Sellable > 0 {
		require.NoError(s, reserve(stock.Sellable))
	}
	require.Equal(s, warehouse.InsufficientStock, warehouse.ReasonOf(reserve(stock.Sellable+1)))
}

func TestAnyCommandsKeepLevelsTrueAndSellableExact(t *testing.T) {
	seen := map[warehouse.Cause]bool{}
	rapid.Check(t, func(t *rapid.T) {
		s := &shopper{T: t, ledger: newShop(t)}
		for _, site := range []warehouse.Name{"sz", "ali", "us"} {
			for _, sku := range []warehouse.Name{"MUG", "CUP"} {
				try(s, warehouse.Adjust{GetLevel: warehouse.GetLevel{Warehouse: site, SKU: sku}, Delta: 2 * s.units()})
			}
		}
		try(s, warehouse.PutChannel{GetChannel: warehouse.GetChannel{ID: "home"}, Warehouses: []warehouse.Name{"sz", "ali"}})
		try(s, warehouse.PutSKU{GetSKU: warehouse.GetSKU{Code: "SET"}, Components: []warehouse.Line{{SKU: "MUG", Quantity: 2}, {SKU: "CUP", Quantity: 1}}})
		steps := s.steps()
		for range 60 {
			// Drawn integers favour small values, so the step is picked by a mix of the bits.
			steps[rapid.Uint64().Draw(t, "step")*0x9E3779B97F4A7C15>>40%uint64(len(steps))]()
			requireBalanced(t, s.ledger)
			s.requireSellableIsReservable()
		}
		for _, m := range s.ledger.Movements {
			seen[m.Cause] = true
		}
	})
	requireReached(t, seen,
		warehouse.CauseMove, warehouse.CauseCommit, warehouse.CauseRelease, warehouse.CauseExpire, warehouse.CauseReallocate, warehouse.CausePick,
		warehouse.CauseUnpick, warehouse.CauseMissing, warehouse.CauseShip, warehouse.CauseReturn, warehouse.CauseTransfer, warehouse.CauseReceive, warehouse.CauseClose,
	)
}

// requireReached keeps a property from holding only because nothing happened. With -short, too few commands are drawn for that.
func requireReached(t *testing.T, seen map[warehouse.Cause]bool, causes ...warehouse.Cause) {
	if !testing.Short() {
		require.Empty(t, slices.DeleteFunc(causes, func(cause warehouse.Cause) bool { return seen[cause] }), "the drawn commands never got as far as these")
	}
}
