package simulation

import (
	"fmt"
	"slices"
	"time"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

var (
	sites = []warehouse.Name{"sz", "ali", "us"}
	goods = []warehouse.Name{"MUG", "CUP"}
)

// opening sets up the shop.
func (w *world) opening() []*request {
	requests := []*request{command(warehouse.OpenShop{TimeZone: "UTC"})}
	for _, site := range sites {
		requests = append(requests, w.putWarehouse(site))
		for _, sku := range goods {
			requests = append(requests, command(warehouse.Adjust{GetLevel: warehouse.GetLevel{Warehouse: site, SKU: sku}, Delta: 6, UnitCost: "2"}))
		}
	}
	return append(requests,
		command(warehouse.PutSKU{GetSKU: warehouse.GetSKU{Code: "RARE"}}),
		command(warehouse.PutSKU{GetSKU: warehouse.GetSKU{Code: "SET"}, Components: []warehouse.Line{{SKU: "MUG", Quantity: 2}, {SKU: "CUP", Quantity: 1}}}),
		command(warehouse.PutSKU{GetSKU: warehouse.GetSKU{Code: "MUG"}, Aliases: []warehouse.Alias{{Code: "1:1", Warehouse: "ali", Units: 1}}}),
	)
}

// draw makes a command of a kind. Most would be refused if they were drawn blindly, so it looks for one that is not.
func (w *world) draw(kind func() *request) (r *request) {
	for range pick(w, 1, 60, 60, 60, 60, 60) {
		r = kind()
		tx := warehouse.Begin(&w.model.Ledger, w.model.Head, now())
		if _, err := warehouse.Run(tx, warehouse.Envelope{RequestID: "trial"}, &attempt{request: r, on: &node{drafts: map[warehouse.Hash]draft{}}}); err == nil && changesSomething(tx.Finish()) {
			break
		}
	}
	return r
}

func now() warehouse.Time { return warehouse.TimeOf(time.Now()) }

// Names come from small pools, so that commands meet each other often.
func (w *world) id(prefix string, pool int) warehouse.ID {
	return warehouse.ID(fmt.Sprint(prefix, w.IntN(pool)))
}

func (w *world) flip() bool                { return w.IntN(2) == 0 }
func (w *world) units() int64              { return 1 + w.Int64N(4) }
func (w *world) site() warehouse.Name      { return pick(w, sites...) }
func (w *world) maybeSite() warehouse.Name { return pick(w, "", "", w.site()) }
func (w *world) when() warehouse.Time      { return pick(w, 0, 0, now().Add(-time.Minute)) }
func (w *world) money() warehouse.Money    { return pick[warehouse.Money](w, "1.5", "20", "99") }
func (w *world) buyer() warehouse.ID       { return w.id("buyer", 4) }

func (w *world) place() warehouse.Place {
	return warehouse.Place{SKU: pick(w, goods...), Warehouse: w.site()}
}

func (w *world) level() warehouse.GetLevel {
	return warehouse.GetLevel{SKU: pick(w, goods...), Warehouse: w.site()}
}

// among names one of the rows of a type, or one that has yet to be made.
func among[R warehouse.Row](w *world, prefix string) warehouse.ID {
	var blank R
	return w.id(prefix, len(w.model.keys[blank.Address().Table])+2)
}

func (w *world) order() warehouse.GetReservation {
	return warehouse.GetReservation{ID: among[warehouse.Reservation](w, "o")}
}

func (w *world) inbound() warehouse.GetInbound {
	return warehouse.GetInbound{ID: among[warehouse.Inbound](w, "i")}
}

// existing returns the key of some row of a type.
func existing[R warehouse.Row](w *world) warehouse.ID {
	var blank R
	return pick(w, append([]warehouse.ID{"none"}, w.model.keys[blank.Address().Table]...)...)
}

func (w *world) lines(least int) (lines []warehouse.Line) {
	for range least + w.IntN(2) {
		lines = append(lines, warehouse.Line{SKU: pick[warehouse.Name](w, "MUG", "mug", "CUP", "SET"), Quantity: pick[int64](w, 1, 1, 2)})
	}
	return lines
}

func (w *world) receipt(least int) (lines []warehouse.ReceiptLine) {
	for _, line := range w.lines(least) {
		lines = append(lines, warehouse.ReceiptLine{SKU: line.SKU, Quantity: line.Quantity, Damaged: pick[int64](w, 0, 0, 1)})
	}
	return lines
}

func (w *world) handling() warehouse.Handling {
	return warehouse.Handling{GetReservation: w.order(), Warehouse: w.maybeSite(), Lines: w.lines(0), OccurTime: w.when()}
}

func (w *world) putWarehouse(id warehouse.Name) *request {
	settings := warehouse.WarehouseSettings{Priority: w.units(), MaxSellable: pick[int64](w, 0, 0, 5)}
	if id == "ali" {
		settings.Kind = warehouse.Supplier
	}
	return command(warehouse.PutWarehouse{GetWarehouse: warehouse.GetWarehouse{ID: id}, WarehouseSettings: settings, Sync: &warehouse.SyncSource{Folder: "drop"}})
}

// oversell takes a paid order that only a compensation can settle.
func (w *world) oversell() *request {
	return command(warehouse.Reserve{
		GetReservation: warehouse.GetReservation{ID: warehouse.ID(fmt.Sprint("o", len(w.model.keys[warehouse.Reservation{}.Address().Table])))},
		Lines:          []warehouse.Line{{SKU: "RARE", Quantity: 1}}, Routing: warehouse.Routing{Warehouse: "us"}, Commit: true, Amount: "20", AllowOversell: true,
	})
}

// kinds holds a way to draw each kind of command.
func (w *world) kinds() []func() *request {
	return slices.Concat(w.catalogueKinds(), w.stockKinds(), w.orderKinds(), w.orderKinds(), w.supplyKinds(), w.recoveryKinds(), w.operatorKinds())
}

func (w *world) catalogueKinds() []func() *request {
	return []func() *request{
		func() *request { return command(warehouse.OpenShop{Currency: pick(w, "CNY", "USD")}) },
		func() *request { return w.putWarehouse(pick(w, "spare", w.site())) },
		func() *request { return command(warehouse.DeleteWarehouse{ID: "spare"}) },
		func() *request {
			return command(warehouse.PutChannel{GetChannel: warehouse.GetChannel{ID: pick[warehouse.Name](w, "home", "spare")}, Warehouses: []warehouse.Name{w.site()}})
		},
		func() *request { return command(warehouse.DeleteChannel{ID: "spare"}) },
		func() *request {
			return command(warehouse.PutSKU{GetSKU: warehouse.GetSKU{Code: pick[warehouse.Name](w, "SET", "SPARE")}, Components: w.lines(1)})
		},
		func() *request {
			return command(warehouse.DescribeSKUs{Descriptions: []warehouse.Description{{SKU: pick[warehouse.Name](w, "CUP", "SPARE"), UnitCost: w.money()}}})
		},
		func() *request { return command(warehouse.DeleteSKU{Code: "SPARE"}) },
	}
}

func (w *world) stockKinds() []func() *request {
	return []func() *request{
		func() *request { return command(warehouse.PutLevel{GetLevel: w.level(), SafetyStock: w.Int64N(2)}) },
		func() *request {
			return command(warehouse.Adjust{GetLevel: w.level(), Delta: 3 * w.units(), UnitCost: w.money()})
		},
		func() *request {
			return command(warehouse.Adjust{GetLevel: w.level(), Delta: -2 * w.units(), OccurTime: w.when()})
		},
		func() *request {
			from, to := pick(w, warehouse.Available, warehouse.Damaged), pick(w, warehouse.Available, warehouse.Damaged, warehouse.Outside)
			return command(warehouse.Move{GetLevel: w.level(), Quantity: w.units(), From: from, To: to})
		},
		func() *request {
			var counts []warehouse.Count
			report := warehouse.Report{Warehouse: w.site(), AsOf: now().Add(-time.Second), Basis: warehouse.OnHand}
			lines := []warehouse.ReportLine{{Code: "MUG", Quantity: w.Int64N(9)}, {Code: "CUP", Quantity: w.Int64N(9)}}
			if resolved, err := warehouse.Ask(&w.model.Ledger, now(), warehouse.Caller{}, warehouse.ResolveLines{Report: report, Lines: lines}); err == nil {
				counts, _ = warehouse.SumCounts(resolved.Counts)
			}
			return command(warehouse.ReportSlice{Record: report.Record(w.id("report", 1000), ""), Counts: counts, Last: w.flip()})
		},
		func() *request {
			record := warehouse.ReportRecord{ID: "late", Warehouse: w.site(), AsOf: now(), CreateTime: now(), Basis: warehouse.OnHand}
			return command(warehouse.CountLatecomers{Record: record, SKUs: []warehouse.Name{pick(w, goods...)}})
		},
		func() *request {
			action := pick(w, warehouse.ScanIn, warehouse.ScanOut, warehouse.ScanPick, warehouse.ScanShip, warehouse.ScanReceive)
			return command(warehouse.Scan{Warehouse: w.site(), Code: pick(w, goods...), Action: action, Reference: pick(w, w.order().ID, w.inbound().ID)})
		},
		func() *request {
			return command(warehouse.Scan{Warehouse: "sz", Code: pick(w, goods...), Action: warehouse.ScanCount, Reference: among[warehouse.ShelfCount](w, "count")})
		},
		func() *request {
			to := pick(w, warehouse.CountSubmitting, warehouse.CountSubmitted, warehouse.CountDiscarded)
			return command(warehouse.AdvanceCount{GetCount: warehouse.GetCount{Reference: existing[warehouse.ShelfCount](w)}, To: to})
		},
		func() *request { return command(warehouse.Revalue{SKU: pick(w, goods...), UnitCost: w.money()}) },
	}
}

func (w *world) orderKinds() []func() *request {
	reserve := func() *request {
		return command(warehouse.Reserve{
			GetReservation: w.order(), Lines: w.lines(1), TTL: time.Minute, Commit: w.flip(), Amount: w.money(), AllowOversell: w.flip(),
			Routing: warehouse.Routing{Channel: pick[warehouse.Name](w, "", "home"), Warehouse: w.maybeSite(), Strategy: pick(w, warehouse.PreferSingle, warehouse.ByPriority, warehouse.Single)},
		})
	}
	return []func() *request{
		reserve, reserve, reserve,
		func() *request {
			order := warehouse.Reserve{GetReservation: w.order(), Lines: []warehouse.Line{{SKU: "MUG", Quantity: 1}}, Sale: "noon", Buyer: w.buyer(), TTL: time.Second}
			return command(warehouse.EnterSale{Reserve: order, Outwaited: pick[int64](w, 0, 1000)})
		},
		func() *request { return command(warehouse.Expire{IDs: []warehouse.ID{w.order().ID}}) },
		func() *request {
			return command(warehouse.Extend{GetReservation: w.order(), TTL: time.Microsecond << w.IntN(27)})
		},
		func() *request { return command(warehouse.Amend{GetReservation: w.order(), Lines: w.lines(1)}) },
		func() *request { return command(warehouse.Commit{GetReservation: w.order()}) },
		func() *request { return command(warehouse.Release{GetReservation: w.order(), Lines: w.lines(0)}) },
		func() *request {
			return command(warehouse.Pick{Handling: w.handling(), SupplierOrder: pick(w, "", w.id("so", 3))})
		},
		func() *request { return command(warehouse.Unpick{Handling: w.handling(), Missing: w.flip()}) },
		func() *request { return command(warehouse.Ship{Handling: w.handling()}) },
		func() *request { return command(warehouse.Return{GetReservation: w.order(), Lines: w.receipt(1)}) },
	}
}

func (w *world) supplyKinds() []func() *request {
	callback := func() warehouse.Callback {
		id := among[warehouse.Callback](w, "m")
		return warehouse.Callback{Key: warehouse.CallbackKey(warehouse.PushSender, id), MessageID: id, Outcome: warehouse.CallbackPending}
	}
	file := func() warehouse.SyncedFile {
		return warehouse.SyncedFile{Time: now(), Hash: warehouse.Hash(w.id("file", 9))}
	}
	return []func() *request{
		func() *request {
			return command(warehouse.CreateInbound{
				GetInbound: w.inbound(), Warehouse: w.site(), FromWarehouse: w.maybeSite(), SupplierOrder: pick(w, "", w.id("so", 3)),
				Lines: []warehouse.PurchaseLine{{Line: warehouse.Line{SKU: pick(w, goods...), Quantity: 3 * w.units()}, UnitCost: pick(w, "", w.money())}},
			})
		},
		func() *request {
			return command(warehouse.Receive{GetInbound: w.inbound(), Lines: w.receipt(0), AllowExcess: w.flip(), OccurTime: w.when()})
		},
		func() *request { return command(warehouse.SendBack{GetInbound: w.inbound(), Lines: w.receipt(1)}) },
		func() *request {
			return command(warehouse.CloseInbound{GetInbound: w.inbound(), ReturnToSource: w.flip()})
		},
		func() *request {
			terms := pick(w, warehouse.CostTerms{Inbound: w.inbound().ID}, warehouse.CostTerms{Reservation: w.order().ID})
			terms.Kind, terms.Amount = pick(w, warehouse.Freight, warehouse.PriceChange), w.money()
			return command(warehouse.AddCost{GetCost: warehouse.GetCost{ID: among[warehouse.Cost](w, "cost")}, CostTerms: terms})
		},
		func() *request { return command(warehouse.NoteCallback{Callback: callback()}) },
		func() *request { return command(warehouse.NoteChecks{Checked: []warehouse.Callback{callback()}}) },
		func() *request {
			push := pick(w,
				warehouse.Push{Levels: []warehouse.PushedLevel{{Code: "1:1", Quantity: w.Int64N(9), Warehouses: []warehouse.Name{"ali"}}}},
				warehouse.Push{Order: &warehouse.OrderNews{ID: w.id("so", 3), Step: pick(w, warehouse.StepShipped, warehouse.StepSucceeded, warehouse.StepDeclined)}})
			push.Key = callback().Key
			return command(warehouse.ApplyPushes{Pushes: []warehouse.Push{push}})
		},
		func() *request {
			return command(warehouse.RememberFileSettings{Warehouse: w.site(), Settings: warehouse.FileSettings{Sheet: pick(w, "", "Stock")}})
		},
		func() *request { return command(warehouse.NoteFetched{Warehouse: w.site(), File: file()}) },
		func() *request { return command(warehouse.NoteSync{Warehouse: w.site(), Applied: file()}) },
	}
}

func (w *world) recoveryKinds() []func() *request {
	fault := func() warehouse.Fault { return warehouse.Fault{Kind: warehouse.Oversold, Place: w.place()} }
	return []func() *request{
		func() *request {
			return command(warehouse.NoteFaults{Seen: []warehouse.Sighting{{Fault: fault(), Gap: w.units(), Time: now()}}, Gone: []warehouse.Fault{fault()}})
		},
		func() *request {
			return command(warehouse.Acknowledge{GetIncident: warehouse.GetIncident{ID: existing[warehouse.Incident](w)}})
		},
		func() *request {
			return command(warehouse.Freeze{GetLevel: warehouse.GetLevel{Warehouse: "us", SKU: "CUP"}})
		},
		func() *request {
			return command(warehouse.Rebuild{Place: warehouse.Place{Warehouse: "us", SKU: "CUP"}, Time: now()})
		},
		func() *request {
			id := w.order().ID
			event := warehouse.ShopEvent{ID: id, Type: pick(w, warehouse.OrderCreated, warehouse.OrderPaid), SKU: "MUG", Reservation: id, Quantity: 1, OccurTime: now()}
			return command(warehouse.CatchUp{Account: warehouse.OrderAccount{ID: id, Events: []warehouse.ShopEvent{event}}})
		},
		func() *request {
			return command(warehouse.WorkOff{Place: w.place(), Policy: policy, Cancel: []warehouse.ID{w.order().ID}})
		},
		// Nothing sends the step that this one claims, as if its node had died.
		func() *request {
			return command(warehouse.Advance{ID: existing[warehouse.Compensation](w), Policy: policy})
		},
		func() *request {
			verdict := pick(w, warehouse.Approve, warehouse.Approve, warehouse.Reject, warehouse.Retry)
			return command(warehouse.Judge{GetCompensation: warehouse.GetCompensation{ID: existing[warehouse.Compensation](w)}, Verdict: verdict})
		},
	}
}

func (w *world) operatorKinds() []func() *request {
	return []func() *request{
		func() *request {
			terms := warehouse.SaleTerms{SKU: "MUG", Quantity: 2 * w.units(), PerBuyer: w.units(), StartTime: 1, EndTime: now().Add(time.Hour), Exclusive: w.flip()}
			return command(warehouse.PutSale{GetSale: warehouse.GetSale{ID: "noon"}, SaleTerms: terms})
		},
		func() *request { return command(warehouse.BarBuyer{Buyer: w.buyer()}) },
		func() *request { return command(warehouse.UnbarBuyer{Buyer: w.buyer()}) },
		func() *request {
			return command(warehouse.IssueKey{Key: warehouse.Key{ID: among[warehouse.Key](w, "key"), Name: "shop", Role: warehouse.Storefront}})
		},
		func() *request {
			return command(warehouse.RevokeKey{GetKey: warehouse.GetKey{ID: existing[warehouse.Key](w)}})
		},
		func() *request {
			return command(warehouse.Subscribe{Subscription: warehouse.Subscription{ID: w.id("hook", 3), URL: "https://shop.example"}})
		},
		func() *request {
			return command(warehouse.PauseSubscription{GetSubscription: warehouse.GetSubscription{ID: w.id("hook", 3)}, Paused: w.flip()})
		},
		func() *request { return command(warehouse.Unsubscribe{ID: w.id("hook", 3)}) },
	}
}
