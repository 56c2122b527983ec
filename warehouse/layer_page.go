package warehouse

import (
	"slices"
	"strconv"
)

// A holding keeps at most three times this many layers of its shelf in its own row.
const layersInPage = 50

var layerPages = &Table{Name: "layer_pages"}

// LayerPage is layers from the middle of a deep shelf. Units leave at one end of a shelf and arrive at the other, so
// neither reads or writes the pages between.
type LayerPage struct {
	Key    string `json:"id"`
	Layers Pile   `json:"layers"`
}

// Address implements Row.
func (p LayerPage) Address() Address { return Address{layerPages, p.Key} }

// PageStub is what a holding knows of a page without reading it.
type PageStub struct {
	Number   int64 `json:"n"`
	Units    int64 `json:"units"`
	Uncosted int64 `json:"uncosted,omitempty"`
}

func (h *Holding) page(stub PageStub, layers Pile) LayerPage {
	return LayerPage{h.Key() + keySeparator + strconv.FormatInt(stub.Number, 10), layers}
}

// PageAddresses returns the addresses of the holding's pages, oldest first.
func (h Holding) PageAddresses() (addresses []Address) {
	for _, stub := range h.Layers.Pages {
		addresses = append(addresses, h.page(stub, nil).Address())
	}
	return addresses
}

// Unpaged returns the holding's layers with the whole of its shelf in Shelf. rows must hold its pages.
func (h Holding) Unpaged(rows map[Address]Row) Layers {
	whole := h.Layers
	whole.Shelf, whole.Pages, whole.Newest = slices.Clone(whole.Shelf), nil, nil
	for _, address := range h.PageAddresses() {
		page, _ := rows[address].(LayerPage)
		whole.Shelf = append(whole.Shelf, page.Layers...)
	}
	whole.Shelf = append(whole.Shelf, h.Layers.Newest...)
	return whole
}

// shelve makes layers the newest on the shelf.
func (l *Layers) shelve(layers ...Layer) {
	if len(l.Pages)+len(l.Newest) == 0 {
		l.Shelf.add(layers...)
	} else {
		l.Newest.add(layers...)
	}
}

func (tx *Tx) putPage(h *Holding, number int64, layers Pile) PageStub {
	stub := PageStub{number, unitsIn(layers), uncostedUnits(layers)}
	tx.put(h.page(stub, slices.Clone(layers)))
	return stub
}

// pageIn makes Shelf hold more than some units, or all that there are. It goes by the stubs, so that every page that
// it needs is loaded in one round.
func (tx *Tx) pageIn(h *Holding, units int64) {
	layers := &h.Layers
	for units -= unitsIn(layers.Shelf); units >= 0 && len(layers.Pages) > 0; layers.Pages = layers.Pages[1:] {
		page, _ := get(tx, h.page(layers.Pages[0], nil))
		tx.remove(page)
		layers.Shelf, units = append(layers.Shelf, page.Layers...), units-layers.Pages[0].Units
	}
	if len(layers.Pages) == 0 {
		layers.Shelf, layers.Newest = append(layers.Shelf, layers.Newest...), nil
	}
}

// pageOut leaves the holding with the two ends of its shelf.
func (tx *Tx) pageOut(h *Holding) {
	tx.pageIn(h, 0)
	layers := &h.Layers
	newPage := func(pile Pile) PageStub {
		layers.LastPage++
		return tx.putPage(h, layers.LastPage, pile)
	}
	for len(layers.Shelf) > 2*layersInPage {
		kept := len(layers.Shelf) - layersInPage
		layers.Shelf, layers.Pages = layers.Shelf[:kept], slices.Insert(layers.Pages, 0, newPage(layers.Shelf[kept:]))
	}
	for len(layers.Newest) > layersInPage {
		layers.Newest, layers.Pages = layers.Newest[layersInPage:], append(layers.Pages, newPage(layers.Newest[:layersInPage]))
	}
}

// editShelf shows edit each part of a shelf, in the order of a pick, and stores the pages that it says it has changed.
func (tx *Tx) editShelf(h *Holding, newestFirst bool, edit func(*Pile) (changed bool)) {
	layers := &h.Layers
	first, last, stubs := &layers.Shelf, &layers.Newest, slices.All(layers.Pages)
	if newestFirst {
		first, last, stubs = last, first, slices.Backward(layers.Pages)
	}
	edit(first)
	for i, stub := range stubs {
		page, _ := get(tx, h.page(stub, nil))
		switch pile := slices.Clone(page.Layers); {
		case !edit(&pile):
		case len(pile) == 0:
			tx.remove(page)
			layers.Pages[i].Units = 0
		default:
			layers.Pages[i] = tx.putPage(h, stub.Number, pile)
		}
	}
	edit(last)
	layers.Pages = slices.DeleteFunc(layers.Pages, func(stub PageStub) bool { return stub.Units == 0 })
}

// pickFromShelf takes up to some units from anywhere on a shelf, and returns them with the number that was missing.
func (tx *Tx) pickFromShelf(h *Holding, units int64, pick pick) (taken []Layer, missing int64) {
	tx.editShelf(h, pick.newest, func(pile *Pile) bool {
		var some []Layer
		some, units = pile.take(units, pick)
		taken = append(taken, some...)
		return len(some) > 0
	})
	return taken, units
}
