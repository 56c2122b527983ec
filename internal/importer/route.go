package importer

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/entrepot-inventory/entrepot/internal/stockfile"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// directory holds the warehouses by the keys of their ids and names. An id hides the same name.
type directory map[string][]*warehouse.Warehouse

func (i Importer) directory(ctx context.Context) (directory, error) {
	all, err := i.Store.Warehouses(ctx, "", store.Page{Size: warehouse.MaxWarehouses})
	known := directory{}
	for _, home := range all.Rows {
		if key := warehouse.Name(home.Name).Key(); key != "" {
			known[key] = append(known[key], &home)
		}
	}
	for _, home := range all.Rows {
		known[home.ID.Key()] = []*warehouse.Warehouse{&home}
	}
	return known, err
}

func (d directory) find(text string) (*warehouse.Warehouse, error) {
	switch found := d[warehouse.Name(text).Key()]; len(found) {
	case 0:
		return nil, warehouse.Refuse(warehouse.NotFound, "no warehouse has the id or name %.130q: create it, or give one of yours that name", text)
	case 1:
		return found[0], nil
	default:
		return nil, warehouse.Refuse(warehouse.Invalid, "warehouses %q and %q are both named %.130q: use an id, or rename one", found[0].ID, found[1].ID, text)
	}
}

func atRow(row int, err error) error {
	return warehouse.Refuse(warehouse.ReasonOf(err), "row %d: %v", row, err)
}

// router decides which warehouse each line of a file is about.
type router struct {
	known directory
	// only is the warehouse that the user named, if any.
	only         *warehouse.Warehouse
	ignoreColumn bool
	// mixed says that some rows name other warehouses than only, so one that names none could be anyone's.
	mixed bool
}

// share is the indexes of one warehouse's lines.
type share struct {
	home          *warehouse.Warehouse
	lines, blanks []int32
}

// split returns a share for each warehouse, and how many lines are of none because the user asked for another.
func (r router) split(stock *stockfile.Stock) (shares []*share, skipped int, err error) {
	if r.only != nil && !r.ignoreColumn {
		if r.ignoreColumn, err = r.isAllOurs(stock.Lines.Warehouses()); err != nil {
			return nil, 0, err
		}
		r.mixed = !r.ignoreColumn && slices.ContainsFunc(stock.Lines.Warehouses(), func(text string) bool { return text != "" && !r.isOurs(text) })
	}
	byID, byText := map[warehouse.Name]*share{}, map[string]*share{}
	shareOf := func(home *warehouse.Warehouse) *share {
		if home != nil && byID[home.ID] == nil {
			byID[home.ID] = &share{home: home}
			shares = append(shares, byID[home.ID])
		}
		return byID[cmp.Or(home, &warehouse.Warehouse{}).ID]
	}
	shareOf(r.only)
	for index := range stock.Lines.Len() {
		line := stock.Lines.At(index)
		ours, seen := byText[line.Warehouse]
		if !seen {
			home, err := r.home(line.Warehouse)
			if err != nil {
				return nil, 0, atRow(line.Row, err)
			}
			ours = shareOf(home)
			byText[line.Warehouse] = ours
		}
		if ours == nil {
			skipped++
		} else {
			ours.lines = append(ours.lines, int32(index))
		}
	}
	// A blank changes no level, so it may be anyone's.
	r.mixed = false
	for index := range stock.Blanks.Len() {
		// A row without a quantity is skipped, so its warehouse need not be known.
		if home, _ := r.home(stock.Blanks.At(index).Warehouse); home != nil && byID[home.ID] != nil {
			byID[home.ID].blanks = append(byID[home.ID].blanks, int32(index))
		}
	}
	return shares, skipped, nil
}

// home returns nil for the line of another warehouse than the user's.
func (r router) home(text string) (*warehouse.Warehouse, error) {
	switch {
	case r.only == nil && text == "":
		return nil, warehouse.Refuse(warehouse.Invalid, `no warehouse is named: pass --warehouse, or fill in a column "warehouse"`)
	case r.mixed && text == "":
		return nil, warehouse.Refuse(warehouse.Invalid, "no warehouse is named, and other rows name others than %q: fill in every row, merged cells too", r.only.ID)
	case r.only == nil:
		return r.known.find(text)
	case r.ignoreColumn || text == "" || r.isOurs(text):
		return r.only, nil
	}
	return nil, nil
}

func (r router) isOurs(text string) bool {
	home, err := r.known.find(text)
	return err == nil && home.ID == r.only.ID
}

// isAllOurs says whether a file calls the user's warehouse by a name of its own. It refuses one that may be about others.
func (r router) isAllOurs(texts []string) (bool, error) {
	texts = slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return text == "" })
	if len(texts) == 0 || slices.ContainsFunc(texts, r.isOurs) {
		return false, nil
	}
	first := warehouse.Name(texts[0]).Key()
	if r.known[first] == nil && !slices.ContainsFunc(texts, func(text string) bool { return warehouse.Name(text).Key() != first }) {
		return true, nil
	}
	const listed = 3
	return false, warehouse.Refuse(warehouse.Invalid,
		"the file's rows name warehouses such as %.60q, and none names %q: leave --warehouse out or, if they are all places within it, add --warehouse-column=-",
		texts[:min(len(texts), listed)], r.only.ID)
}

func linesAt(lines *stockfile.Lines, indexes []int32) iter.Seq[warehouse.ReportLine] {
	return func(yield func(warehouse.ReportLine) bool) {
		for _, index := range indexes {
			line := lines.At(int(index))
			if !yield(warehouse.ReportLine{Code: warehouse.Name(line.Code), Quantity: int64(line.Quantity), UnitCost: warehouse.Money(line.UnitCost), Row: line.Row}) {
				return
			}
		}
	}
}
