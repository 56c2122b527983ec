package console

import (
	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

func warehousesPage(v *visit) page {
	labels := []phrase{"Warehouse", "Kind", "Country", "Priority", "Latest report", "Status", ""}
	return v.settings("warehouses", []form{warehouseForm(nil)}, block{Table: tableOf(v.warehouses(), "No warehouses yet.", labels, func(w *pb.Warehouse) []cell {
		remove := deletion(w.GetId(), pb.CatalogService_DeleteWarehouse_FullMethodName, "Only a warehouse that has never held stock can be deleted. Pause any other.")
		return []cell{
			heading(w.GetId()).over(w.GetName()), word(w.GetKind()), text(w.GetCountry()), number(w.GetPriority()), v.syncLag(w),
			warehouseStatus(w).over(w.GetSyncStatus().GetFailure()), v.buttons(warehouseForm(w), fetchForm(w), remove),
		}
	})})
}

// syncLag shows the age of a warehouse's latest report against its limit.
func (v *visit) syncLag(w *pb.Warehouse) cell {
	lag, limit := w.GetSyncLag().AsDuration(), w.GetStaleAfter().AsDuration()
	c := text(v.say("%s ago", v.span(lag)))
	if w.GetReportTime() == nil {
		c = cell{Text: v.say("None yet"), Tone: faint}
	}
	if limit > 0 {
		c.Meter, c.Detail = &meter{lag.Seconds(), limit.Seconds()}, v.say("The limit is %s", v.span(limit))
		c = c.toned(warning, lag > limit/4*3).toned(bad, w.GetStale())
	}
	return c
}

func warehouseStatus(w *pb.Warehouse) cell {
	switch {
	case w.GetPaused():
		return mark("Paused", "")
	case w.GetStale():
		return mark("Stale", bad)
	case w.GetSyncStatus().GetFailure() != "":
		return mark("Fetch failing", warning)
	}
	return mark("Selling", good)
}

// warehouseForm changes a warehouse or, given nil, adds one.
func warehouseForm(w *pb.Warehouse) form {
	f := form{Label: "Edit", Subject: w.GetId(), Submit: "Save", Call: pb.CatalogService_PutWarehouse_FullMethodName, Edits: w != nil, Fields: []field{
		hidden("id", w.GetId()), input("name", "Name", w.GetName()), choice("kind", "Kind", w.GetKind().String(), optionsOf(w.GetKind())...),
		input("country", "Country", w.GetCountry()).half().hint("Two letters, such as CN."),
		count("priority", "Priority", w.GetPriority()).hint("Orders go to the lowest first."),
		minutes("stale_after", "Stale after (minutes)", w.GetStaleAfter()).hint("It stops selling when its report is older."),
	}}
	if w == nil {
		f.Label, f.Primary = "Add a warehouse", true
		f.Fields[0], f.Fields[1] = input("id", "Code", "").required().half().hint("Short and permanent, such as shenzhen."), f.Fields[1].half()
		f.Fields = append(f.Fields, hidden("new", "true"))
		return f
	}
	f.Fields = append(f.Fields,
		count("max_sellable", "Most to offer per SKU", w.GetMaxSellable()), minutes("oversold_grace", "Shortfall grace (minutes)", w.GetOversoldGrace()),
		input("webhook_secret", "Callback secret", "").hint("Leave it empty to keep the present one."), checkbox("paused", "Paused: sell nothing from it", w.GetPaused()),
	)
	if w.GetHasWebhookSecret() {
		f.Fields = append(f.Fields, removal("webhook_secret", "Remove the callback secret"))
	}
	return f
}

// fetchForm sets where a warehouse's stock file comes from.
func fetchForm(w *pb.Warehouse) form {
	source := w.GetSync()
	link := input("sync.url", "URL", "")
	if link.Example = source.GetUrl(); link.Example != "" {
		link.Hint = "It may hold a secret, so enter it again in full."
	}
	f := form{
		Label: "File source", Subject: w.GetId(), Submit: "Save", Call: pb.CatalogService_PutWarehouse_FullMethodName, Edits: true,
		Note: "Give a URL or a folder to fetch its stock file from.", Fields: []field{
			hidden("id", w.GetId()), link, input("sync.folder", "Folder", source.GetFolder()).half(), minutes("sync.interval", "Every (minutes)", source.GetInterval()),
			checkbox("sync.complete", "Count what the file leaves out as 0", source.GetComplete()), checkbox("sync.create_skus", "Create unknown SKUs", source.GetCreateSkus()),
		},
	}
	if source != nil {
		f.Fields = append(f.Fields, removal("sync", "Stop fetching"))
	}
	return f
}
