package console

import (
	"slices"
	"strings"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

// settings is a page among the settings.
func (v *visit) settings(name string, actions []form, blocks ...block) page {
	all := []option{
		{Value: "warehouses", Label: "Warehouses"}, {Value: "channels", Label: "Channels"}, {Value: "aliases", Label: "Aliases"},
		{Value: "keys", Label: "Keys"}, {Value: "subscriptions", Label: "Subscriptions"}, {Value: "callbacks", Label: "Callbacks"},
	}
	all = slices.DeleteFunc(all, func(o option) bool { return o.Value == "subscriptions" && !v.among(nil) })
	return page{Section: "warehouses", Title: v.say("Settings"), Actions: actions, Blocks: blocks, Tabs: siblings(name, all)}
}

func deletion(id, call string, note phrase) form {
	return form{Label: "Delete", Subject: id, Note: note, Call: call, Danger: true, Fields: []field{hidden("id", id)}}
}

func channelsPage(v *visit) page {
	found, warehouses := get(v, v.catalog().ListChannels, &pb.ListChannelsRequest{PageSize: pageSize, PageToken: v.query("page")}), v.warehouses()
	t := tableOf(found.GetChannels(), "No channels yet. A channel is a storefront that sells from some warehouses only.", []phrase{"Channel", "Sells from", ""},
		func(c *pb.Channel) []cell {
			remove := deletion(c.GetId(), pb.CatalogService_DeleteChannel_FullMethodName, "Its open orders stay, but can take no more stock.")
			return []cell{heading(c.GetId()), text(strings.Join(c.GetWarehouses(), ", ")), v.buttons(channelForm(c, warehouses), remove)}
		})
	return v.settings("channels", []form{channelForm(nil, warehouses)}, block{Table: v.paged(t, found.GetNextPageToken())})
}

func channelForm(c *pb.Channel, warehouses []*pb.Warehouse) form {
	sources := warehouseChoice("warehouses", "Sells from", "", warehouses)
	sources.Type = "checkboxes"
	for i, o := range sources.Options {
		sources.Options[i].Checked = slices.Contains(c.GetWarehouses(), o.Value)
	}
	f := form{Label: "Edit", Subject: c.GetId(), Submit: "Save", Call: pb.CatalogService_PutChannel_FullMethodName, Edits: c != nil, Fields: []field{hidden("id", c.GetId()), sources}}
	if c == nil {
		f.Label, f.Primary, f.Fields = "Add a channel", true, []field{input("id", "Code", "").required(), sources, hidden("new", "true")}
	}
	return f
}

func aliasesPage(v *visit) page {
	found := get(v, v.catalog().ListSkus, &pb.ListSkusRequest{Search: v.query("search"), PageSize: pageSize / 2, PageToken: v.query("page")})
	warehouses := v.warehouses()
	t := tableOf(found.GetSkus(), "No SKU matches.", []phrase{"SKU", "Aliases", ""}, func(sku *pb.Sku) []cell {
		return []cell{link("sku", sku.GetSku()).over(sku.GetName()), summary(v, sku.GetAliases(), describeAlias), v.buttons(skuForm(sku, warehouses))}
	})
	if v.query("search") == "" {
		t.Empty = "No SKUs yet. Import a file, or add one."
	}
	p := v.settings("aliases", nil, block{Table: v.paged(t, found.GetNextPageToken())})
	p.Filters = []field{v.search("search", "Name, code or barcode")}
	return p
}

func describeAlias(a *pb.Alias) string {
	description := a.GetCode()
	if a.GetUnits() > 1 {
		description += printer.Sprintf(" × %d", a.GetUnits())
	}
	if a.GetWarehouse() != "" {
		description += " (" + a.GetWarehouse() + ")"
	}
	return description
}

func keysPage(v *visit) page {
	found := get(v, v.keys().ListKeys, &pb.ListKeysRequest{PageSize: pageSize, PageToken: v.query("page")})
	t := tableOf(found.GetKeys(), "", []phrase{"Name", "Role", "Warehouse", "Created", ""}, func(k *pb.Key) []cell {
		name, revoke := heading(k.GetName()).over(k.GetId()), deletion(k.GetId(), pb.KeyService_RevokeKey_FullMethodName, "It stops working at once, for good.")
		if revoke.Label, revoke.Subject = "Revoke", k.GetName(); k.GetId() == v.shop.GetCaller().GetId() {
			name.Marks, revoke.Note = []cell{mark("You", notice)}, "You are signed in with this key, so revoking it signs you out. Make sure that you have another."
		}
		return []cell{name, badge(k.GetRole()), text(k.GetWarehouse()), v.when(k.GetCreateTime()), v.buttons(revoke)}
	})
	return v.settings("keys", []form{keyForm(v.warehouses())}, block{Table: v.paged(t, found.GetNextPageToken())})
}

func keyForm(warehouses []*pb.Warehouse) form {
	return form{Label: "Make a key", Call: pb.KeyService_CreateKey_FullMethodName, Primary: true, Fields: []field{
		input("name", "Name", "").required().hint("Who uses it. The ledger records this name."),
		choice("role", "Role", pb.Key_STOREFRONT.String(), optionsOf(pb.Key_ADMIN)...),
		warehouseChoice("warehouse", "Warehouse", "", warehouses).or("None").hint("Only for a scanner."),
	}}
}
