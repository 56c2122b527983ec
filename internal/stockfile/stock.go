package stockfile

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/entrepot-inventory/entrepot/internal/sheet"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// StockOptions say how to read a stock file. The zero value recognises it by its header.
type StockOptions struct {
	sheet.Options
	Layout  string // one of Layouts, to accept no other
	Columns StockColumns
	// Currency is the ISO code of the books'. Costs that are marked as another's are left out.
	Currency string
	// ListBlanks keeps the lines whose quantity is blank, in Stock.Blanks.
	ListBlanks bool
}

// StockColumns are the headers of columns that the user names. Those left empty go by their usual names.
type StockColumns struct {
	SKU, Quantity, Warehouse, UnitCost string
}

// Stock is the content of a stock file.
type Stock struct {
	Summary
	Layout string
	Basis  warehouse.Basis
	Lines  *Lines
	Blanks *Lines
	// Repeats maps the index of each line that repeats a stock to that of the line which has its quantity.
	Repeats map[int]int
}

// ReadStock reads a stock file in any known layout, or by the columns that the user names.
//
// Of Amazon's rows, those that are unsellable or repeat an earlier row's FNSKU give a line of 0. To leave them out would
// let a SKU keep an earlier report's figure for units that are now counted elsewhere.
func ReadStock(file io.Reader, options StockOptions) (*Stock, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	table, err := sheet.Open(file, options.Options, sheet.Header{Wanted: options.wanted(), Matches: func(cells []string) bool {
		_, found := recognise(newHeader(cells), options)
		return found
	}})
	if err != nil {
		return nil, err
	}
	stock := &Stock{Lines: &Lines{indexOf: map[string]uint32{}}, Blanks: &Lines{indexOf: map[string]uint32{}}, Repeats: map[int]int{}}
	err = read(table, &stock.Summary, func(r *reading) error {
		r.costs.books = options.Currency
		layout, _ := recognise(r.header, options)
		stock.Layout, stock.Basis = layout.name, layout.basis
		s := stockReading{reading: r, lines: stock.Lines, firstLineOf: map[string]int32{}, repeats: stock.Repeats}
		if options.ListBlanks {
			s.blanks = stock.Blanks
		}
		if err := s.bindLayout(layout); err != nil {
			return err
		}
		return r.eachSKU(s.sku, s.readRow)
	})
	if err != nil {
		return nil, err
	}
	return stock, nil
}

// Check refuses options that no file could be read by.
func (o StockOptions) Check() error {
	if o.Layout != "" && !slices.Contains(Layouts(), o.Layout) {
		return sheet.Invalidf("the layout %.40q is unknown: use one of %s", o.Layout, strings.Join(Layouts(), ", "))
	}
	return o.Options.Check()
}

func (o StockOptions) wanted() string {
	columns := []string{cmp.Or(o.Columns.SKU, "sku"), cmp.Or(o.Columns.Quantity, "quantity"), o.Columns.Warehouse, o.Columns.UnitCost}
	if o.Layout != "" {
		return fmt.Sprintf("the columns of the layout %s: export the file again, or choose another layout", o.Layout)
	}
	return fmt.Sprintf("the columns %q: rename yours, or say which column is which with --sku-column and --quantity-column", slices.DeleteFunc(columns, func(name string) bool { return name == "" }))
}

type stockReading struct {
	*reading
	lines, blanks *Lines
	firstLineOf   map[string]int32 // by FNSKU
	repeats       map[int]int

	sku, quantityColumn, warehouse, cost, recount, unavailable, fnsku, condition int
	warehouseColumns                                                             []int
}

func (s *stockReading) bindLayout(l layout) error {
	err := s.bindAll([]binding{
		{&s.sku, SKU, l.sku}, {&s.quantityColumn, Quantity, l.quantity}, {&s.recount, Quantity, l.recount},
		{&s.warehouse, Warehouse, l.warehouse}, {&s.cost, UnitCost, l.unitCost},
		{&s.unavailable, "unavailable", l.unavailable}, {&s.fnsku, "fnsku", l.fnsku}, {&s.condition, "condition", l.condition},
	})
	s.warehouseColumns = l.warehouseColumns(s.header)
	for _, column := range s.warehouseColumns {
		s.use(Quantity, column)
	}
	return err
}

func (s *stockReading) readRow(row sheet.Row, sku string) error {
	for _, column := range s.warehouseColumns {
		if err := s.readLine(row, column, Line{Code: sku, Warehouse: s.table.Header.Cell(column)}); err != nil {
			return err
		}
	}
	if s.warehouseColumns != nil {
		return nil
	}
	if err := s.checkLength(row, s.warehouse); err != nil {
		return err
	}
	column := s.quantityColumn
	if !isBlank(row.Cell(s.recount)) {
		column = s.recount
	}
	return s.readLine(row, column, Line{Code: sku, Warehouse: row.Cell(s.warehouse)})
}

func (s *stockReading) readLine(row sheet.Row, column int, line Line) (err error) {
	line.Row = row.Number
	if isBlank(row.Cell(column)) {
		s.summary.Skipped.BlankQuantity++
		if s.blanks == nil || strings.EqualFold(row.Cell(column), notStocked) {
			return nil
		}
		return s.blanks.add(line)
	}
	if line.Quantity, err = s.quantity(row, column); err != nil {
		return err
	}
	if line.UnitCost, err = s.unitCost(row, s.cost); err != nil {
		return err
	}
	if units := row.Cell(s.unavailable); !isBlank(units) && units != "0" {
		s.warn("row %d: the quantity of %q includes %.20s units that the file calls unavailable", row.Number, line.Code, units)
	}
	if condition := row.Cell(s.condition); condition != "" && !strings.EqualFold(condition, "SELLABLE") || s.repeatsFNSKU(row, line.Code) {
		line.Quantity = 0
	}
	return s.lines.add(line)
}

func (s *stockReading) repeatsFNSKU(row sheet.Row, sku string) bool {
	fnsku := strings.ToUpper(row.Cell(s.fnsku))
	if isBlank(fnsku) {
		return false
	}
	identity := fnsku + "\x00" + row.Cell(s.warehouse)
	first, repeats := s.firstLineOf[identity]
	if repeats {
		s.repeats[s.lines.Len()] = int(first)
		s.warn("row %d: %q shares the FNSKU %.40s with row %d, so their stock is counted once", row.Number, sku, fnsku, s.lines.At(int(first)).Row)
	} else {
		s.firstLineOf[identity] = int32(s.lines.Len())
	}
	return repeats
}
