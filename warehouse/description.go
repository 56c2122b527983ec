package warehouse

import (
	"cmp"
	"reflect"
	"slices"
)

// Description is what a row of a catalogue says of a SKU. What it leaves empty stays as it is.
type Description struct {
	SKU      Name
	Name     string
	UnitCost Money
	Aliases  []Alias
	Row      int `digest:"-"`
}

// MergeDescriptions leaves one description for each SKU, and refuses rows that contradict each other. It works in place.
func MergeDescriptions(rows []Description) ([]Description, error) {
	type use struct {
		sku, row int
		units    int64
	}
	merged, indexOf, uses := rows[:0], make(map[string]int, len(rows)), map[Address]use{}
	for _, row := range rows {
		i, known := indexOf[row.SKU.Key()]
		if !known {
			i, indexOf[row.SKU.Key()] = len(merged), len(merged)
			merged = append(merged, Description{SKU: row.SKU, Row: row.Row})
		}
		first := &merged[i]
		first.Name, first.UnitCost = cmp.Or(first.Name, row.Name), cmp.Or(first.UnitCost, row.UnitCost)
		if cmp.Or(row.Name, first.Name) != first.Name || cmp.Or(row.UnitCost, first.UnitCost) != first.UnitCost {
			return nil, Refuse(Invalid, "row %d: %q has another name or cost than in an earlier row, from row %d on: make them agree", row.Row, row.SKU, first.Row)
		}
		for _, alias := range row.Aliases {
			switch earlier, used := uses[alias.Address()]; {
			case !used:
				uses[alias.Address()], first.Aliases = use{i, row.Row, alias.Units}, append(first.Aliases, alias)
			case earlier.sku != i || earlier.units != alias.Units:
				return nil, Refuse(Invalid, "row %d: alias %q stands for %d of %q in row %d: keep one of them", row.Row, alias.Code, earlier.units, merged[earlier.sku].SKU, earlier.row)
			}
		}
	}
	for i, description := range merged {
		if alias, used := uses[Alias{Code: description.SKU}.Address()]; used && alias.sku != i {
			return nil, Refuse(Invalid, "row %d: alias %q is the code of the SKU in row %d: choose another, or limit it to one warehouse", alias.row, description.SKU, description.Row)
		}
	}
	return merged, nil
}

// ChainDescriptions returns the fingerprint of some content that is followed by these descriptions.
func ChainDescriptions(previous Hash, descriptions []Description) Hash {
	return hashOf(appendContent(appendText(nil, previous), reflect.ValueOf(descriptions)))
}

// Described counts SKUs by what their descriptions did.
type Described struct{ Created, Changed, Unchanged int }

// DescribeSKUs creates SKUs, or adds to their descriptions. It removes no alias and no component.
type DescribeSKUs struct {
	Nothing
	// Content stands for the whole catalogue, when its request id is compared.
	Content      Hash
	Descriptions []Description `digest:"-"`
}

// Decide implements Command.
func (c DescribeSKUs) Decide(tx *Tx) error {
	_, err := tx.describeAll(c.Descriptions)
	return err
}

// PreviewDescriptions is the query for what DescribeSKUs would do.
type PreviewDescriptions struct{ Descriptions []Description }

// Answer implements Query.
func (q PreviewDescriptions) Answer(tx *Tx) (Described, error) {
	defer tx.Undo(tx.Mark())
	return tx.describeAll(q.Descriptions)
}

// CatalogueApplied is the query for whether a DescribeSKUs with this request id and content has been applied.
type CatalogueApplied struct {
	RequestID ID
	Content   Hash
}

// Answer implements Query.
func (q CatalogueApplied) Answer(tx *Tx) (bool, error) {
	defer tx.Undo(tx.Mark())
	tx.envelope.RequestID = q.RequestID
	return tx.claimRequest(DescribeSKUs{Content: q.Content})
}

func (tx *Tx) describeAll(descriptions []Description) (described Described, failure error) {
	for _, description := range descriptions {
		if err := tx.describe(description, &described); err != nil && failure == nil {
			failure = Refuse(ReasonOf(err), "row %d: %v", description.Row, err)
		}
	}
	return described, failure
}

func (tx *Tx) describe(given Description, described *Described) error {
	unitCost, err := given.UnitCost.Checked("unit_cost")
	if err := cmp.Or(err, checkText("name", given.Name), checkEach("aliases", given.Aliases, 0, maxAliases, Alias.check)); err != nil {
		return err
	}
	before, existed := get(tx, SKU{Code: given.SKU})
	sku, err := tx.skuOrNew(given.SKU)
	if err != nil {
		return err
	}
	sku.Name, sku.UnitCost, sku.Aliases = cmp.Or(given.Name, sku.Name), cmp.Or(unitCost, sku.UnitCost), slices.Clone(sku.Aliases)
	for _, alias := range given.Aliases {
		if own, found := get(tx, alias); found && own.SKU == sku.Code && own.Units != alias.Units {
			tx.remove(own)
			sku.Aliases = slices.DeleteFunc(sku.Aliases, func(other Alias) bool { return other == own })
		}
		err = cmp.Or(err, tx.addAlias(&sku, alias))
	}
	switch {
	case !existed:
		described.Created++
	case sku.Name == before.Name && sku.UnitCost == before.UnitCost && slices.Equal(sku.Aliases, before.Aliases):
		described.Unchanged++
		return err
	default:
		described.Changed++
	}
	tx.put(sku)
	return cmp.Or(err, checkCount("aliases", len(sku.Aliases), 0, maxAliases))
}
