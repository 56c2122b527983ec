package statement

import (
	"cmp"
	"context"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/entrepot-inventory/entrepot/internal/stockfile"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	maxDifferences          = 1000
	maxEntriesPerDifference = 10
	// Finance may have rounded to cents, but to nothing coarser.
	centPlaces = 2
	bookPlaces = 4
)

// Comparison is how finance's figures differ from the books.
type Comparison struct {
	// Figures names the columns that finance gave.
	Figures             []string
	Compared, Differing int
	// Differences holds the largest, largest first.
	Differences []*Difference
}

// Difference is a SKU on which the books and finance differ. Row is 0 if finance does not list it.
type Difference struct {
	SKU     warehouse.Name
	Row     int
	InBooks bool
	Figures []FigureDifference
	// Entries is the likeliest causes among the EntryCount entries that changed one of the Figures.
	Entries    []Suspect
	EntryCount int

	money, units decimal.Decimal
}

// FigureDifference is one figure that differs. Difference is Books less Finance.
type FigureDifference struct {
	Figure                     string
	IsMoney                    bool
	Books, Finance, Difference decimal.Decimal

	of func(*warehouse.Figures) decimal.Decimal
}

// Suspect is an entry that may explain a difference.
type Suspect struct {
	Entry
	// exact says that it is just the size of the difference.
	exact bool
	size  decimal.Decimal
}

// Compare compares a month's figures per SKU with finance's. A SKU that either side lacks has zeros there.
func (b Books) Compare(ctx context.Context, query Query, file *stockfile.Figures) (*Comparison, error) {
	theirs, comparison := sumBySKU(file.Lines), &Comparison{}
	var zeros []stockfile.Figure
	for _, c := range columns {
		if slices.ContainsFunc(file.Columns, func(given stockfile.Column) bool { return string(given.Field) == c.name }) {
			comparison.Figures, zeros = append(comparison.Figures, c.name), append(zeros, stockfile.Figure{Field: stockfile.Field(c.name)})
		}
	}
	for ours, err := range b.lines(ctx, query) {
		if err != nil {
			return nil, err
		}
		line, listed := theirs[ours.SKU.Key()]
		if delete(theirs, ours.SKU.Key()); !listed {
			line.Figures = zeros
		}
		comparison.add(&Difference{SKU: ours.SKU, Row: line.Row, InBooks: true}, &ours.Figures, line.Figures)
	}
	for _, line := range theirs {
		comparison.add(&Difference{SKU: warehouse.Name(line.SKU), Row: line.Row}, &warehouse.Figures{}, line.Figures)
	}
	comparison.keepLargest()
	return comparison, b.explain(ctx, query, comparison.Differences)
}

// sumBySKU adds up the rows of a SKU that finance lists once for each warehouse or batch.
func sumBySKU(lines []stockfile.FigureLine) map[string]stockfile.FigureLine {
	sums := make(map[string]stockfile.FigureLine, len(lines))
	for _, line := range lines {
		key := warehouse.Name(line.SKU).Key()
		sum, seen := sums[key]
		if !seen {
			sums[key] = line
			continue
		}
		sum.Figures = slices.Clone(sum.Figures)
		for i, figure := range line.Figures {
			sum.Figures[i].Value = sum.Figures[i].Value.Add(figure.Value)
		}
		sums[key] = sum
	}
	return sums
}

func (c *Comparison) add(found *Difference, ours *warehouse.Figures, theirs []stockfile.Figure) {
	c.Compared++
	for _, figure := range theirs {
		column := columns[slices.IndexFunc(columns, func(c column) bool { return c.name == string(figure.Field) })]
		// Spreadsheets leave noise far behind the point, beyond what the books keep.
		books, finance := column.of(ours), figure.Value.Round(bookPlaces)
		if finance.Equal(books) || finance.Equal(books.Round(centPlaces)) {
			continue
		}
		difference := books.Sub(finance)
		found.Figures = append(found.Figures, FigureDifference{column.name, column.isMoney, books, finance, difference, column.of})
		if column.isMoney {
			found.money = decimal.Max(found.money, difference.Abs())
		} else {
			found.units = decimal.Max(found.units, difference.Abs())
		}
	}
	if found.Figures == nil {
		return
	}
	c.Differing++
	if c.Differences = append(c.Differences, found); len(c.Differences) >= 2*maxDifferences {
		c.keepLargest()
	}
}

func (c *Comparison) keepLargest() {
	slices.SortFunc(c.Differences, func(a, b *Difference) int {
		return cmp.Or(b.money.Cmp(a.money), b.units.Cmp(a.units), cmp.Compare(a.SKU, b.SKU))
	})
	c.Differences = c.Differences[:min(len(c.Differences), maxDifferences)]
}

// explain finds the entries behind all the differences in one pass over the month.
func (b Books) explain(ctx context.Context, query Query, differences []*Difference) error {
	if len(differences) == 0 {
		return nil
	}
	bySKU := make(map[warehouse.Name]*Difference, len(differences))
	for _, difference := range differences {
		bySKU[difference.SKU] = difference
	}
	for entry, err := range b.entries(ctx, query, 0) {
		if err != nil {
			return err
		}
		if difference := bySKU[entry.SKU]; difference != nil {
			difference.consider(entry)
		}
	}
	return nil
}

func (d *Difference) consider(entry Entry) {
	suspect, change := Suspect{Entry: entry}, warehouse.Figures{}.With(entry.BookEntry)
	for _, figure := range d.Figures {
		size := figure.of(&change).Abs()
		suspect.size = decimal.Max(suspect.size, size)
		suspect.exact = suspect.exact || !size.IsZero() && size.Round(centPlaces).Equal(figure.Difference.Abs().Round(centPlaces))
	}
	if suspect.size.IsZero() {
		return
	}
	d.EntryCount++
	at := slices.IndexFunc(d.Entries, suspect.likelierThan)
	if at < 0 {
		at = len(d.Entries)
	}
	d.Entries = slices.Insert(d.Entries, at, suspect)
	d.Entries = d.Entries[:min(len(d.Entries), maxEntriesPerDifference)]
}

func (s Suspect) likelierThan(other Suspect) bool {
	if s.exact != other.exact {
		return s.exact
	}
	return s.size.GreaterThan(other.size)
}
