package warehouse

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

const (
	maxComponents      = 200
	maxBundlesPerSKU   = 5000
	maxListedInMessage = 20
)

var skus = watchedTable("skus")

// SKU is a product. With components it is a bundle, which holds no stock of its own.
type SKU struct {
	Code       Name    `json:"code"`
	Name       string  `json:"name"`
	UnitCost   Money   `json:"unit_cost"`
	Aliases    []Alias `json:"aliases"`
	Components []Line  `json:"components"`
	// The rest points at the rows that depend on this SKU, so that a rule never has to search for them.
	Warehouses []Name     `json:"warehouses"`
	Bundles    []Name     `json:"bundles"`
	SetAside   []SetAside `json:"set_aside"`
}

// Address implements Row.
func (s SKU) Address() Address { return Address{skus, s.Code.Key()} }

// IsBundle says whether the SKU is made of others.
func (s SKU) IsBundle() bool { return len(s.Components) > 0 }

// recipe is the stocked SKUs that one unit of this one takes.
func (s SKU) recipe() []Line {
	if s.IsBundle() {
		return s.Components
	}
	return []Line{{s.Code, 1}}
}

func (s SKU) checkStocked() error {
	if s.IsBundle() {
		return Refuse(Invalid, "sku %q is a bundle, which holds no stock: name its components instead", s.Code)
	}
	return nil
}

func (tx *Tx) sku(code Name) (SKU, error) {
	if err := code.Check("sku"); err != nil {
		return SKU{}, err
	}
	sku, found := get(tx, SKU{Code: code})
	if !found {
		return SKU{}, refuseUnknown("SKU", code)
	}
	return sku, nil
}

// skuOrNew returns the SKU, and creates it if it is unknown.
func (tx *Tx) skuOrNew(code Name) (SKU, error) {
	if err := code.Check("sku"); err != nil {
		return SKU{}, err
	}
	sku, found := get(tx, SKU{Code: code.trimmed()})
	if found {
		return sku, nil
	}
	if alias, taken := get(tx, Alias{Code: code}); taken {
		return SKU{}, Refuse(Invalid, "sku %q is an alias of %q: name that SKU, or remove the alias", sku.Code, alias.SKU)
	}
	tx.put(sku)
	return sku, nil
}

// refuseUnknownSKUs returns nil if there are none.
func refuseUnknownSKUs(codes []Name) error {
	if len(codes) == 0 {
		return nil
	}
	var listed []string
	for _, code := range codes[:min(len(codes), maxListedInMessage)] {
		listed = append(listed, strconv.Quote(string(code.trimmed())))
	}
	if more := len(codes) - len(listed); more > 0 {
		listed = append(listed, "and "+strconv.Itoa(more)+" more")
	}
	return Refuse(NotFound, "there is no SKU %s: check the spelling, or create it first", strings.Join(listed, ", "))
}

// GetSKU is the query for one SKU.
type GetSKU struct{ Code Name }

// Answer implements Query.
func (q GetSKU) Answer(tx *Tx) (SKU, error) { return tx.sku(q.Code) }

// PutSKU creates a SKU or replaces its description.
type PutSKU struct {
	GetSKU
	Name       string
	UnitCost   Money
	Aliases    []Alias
	Components []Line
}

// Decide implements Command.
func (c PutSKU) Decide(tx *Tx) error {
	unitCost, err := c.UnitCost.Checked("unit_cost")
	if err := cmp.Or(err,
		checkText("name", c.Name),
		checkEach("aliases", c.Aliases, 0, maxAliases, Alias.check),
		checkEach("components", c.Components, 0, maxComponents, Line.check),
	); err != nil {
		return err
	}
	sku, err := tx.skuOrNew(c.Code)
	if err != nil {
		return err
	}
	before := sku
	sku.Name, sku.UnitCost = c.Name, unitCost
	err = cmp.Or(tx.setAliases(&sku, c.Aliases), tx.setComponents(&sku, c.Components))
	tx.put(sku)
	return cmp.Or(err, tx.moveClaims(before, sku))
}

func (tx *Tx) setComponents(bundle *SKU, wanted []Line) error {
	switch {
	case len(wanted) == 0:
	case len(bundle.Warehouses) > 0:
		return Refuse(WrongState, "%q has levels, and a bundle holds no stock: give the bundle a SKU of its own", bundle.Code)
	case len(bundle.Bundles) > 0:
		return Refuse(WrongState, "%q is part of bundle %q, and a bundle contains no bundle: change that one first", bundle.Code, bundle.Bundles[0])
	}
	for _, line := range bundle.Components {
		part, _ := get(tx, SKU{Code: line.SKU})
		part.Bundles = without(part.Bundles, bundle.Code)
		tx.put(part)
	}
	var (
		parts   tally
		unknown []Name
	)
	for _, line := range wanted {
		part, found := get(tx, SKU{Code: line.SKU})
		switch {
		case !found:
			unknown = append(unknown, line.SKU)
			continue
		case part.IsBundle() || part.Code == bundle.Code:
			return Refuse(Invalid, "components names the bundle %q, and a bundle contains no bundle: list its parts instead", part.Code)
		case len(part.Bundles) >= maxBundlesPerSKU:
			return Refuse(TooLarge, "%q is part of %d bundles, which is the limit: delete one first", part.Code, maxBundlesPerSKU)
		case !slices.Contains(part.Bundles, bundle.Code):
			part.Bundles = append(slices.Clip(part.Bundles), bundle.Code)
			tx.put(part)
		}
		parts.add(part.Code, line.Quantity, 1)
	}
	bundle.Components = parts.lines
	return cmp.Or(refuseUnknownSKUs(unknown), parts.check())
}

// DeleteSKU removes a SKU that has no levels, is in no bundle and has no exclusive sale to come.
type DeleteSKU struct {
	Nothing
	Code Name
}

// Decide implements Command.
func (c DeleteSKU) Decide(tx *Tx) error {
	sku, err := tx.sku(c.Code)
	switch {
	case err != nil:
		return err
	case len(sku.Warehouses) > 0:
		return Refuse(WrongState, "%q has levels, which the ledger must keep: adjust them to zero instead", sku.Code)
	case len(sku.Bundles) > 0:
		return Refuse(WrongState, "%q is part of bundle %q: change that one first", sku.Code, sku.Bundles[0])
	}
	if running := tx.exclusiveSales(sku); len(running) > 0 {
		return Refuse(WrongState, "exclusive sale %q sets stock aside for %q: end that sale first", running[0].ID, sku.Code)
	}
	err = cmp.Or(tx.setAliases(&sku, nil), tx.setComponents(&sku, nil))
	tx.remove(sku)
	return err
}
