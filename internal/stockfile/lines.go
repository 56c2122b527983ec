package stockfile

import (
	"iter"
	"strings"

	"github.com/entrepot-inventory/entrepot/internal/sheet"
)

// Line is one quantity in a stock file.
type Line struct {
	Row       int
	Warehouse string // an id or a name, as written; empty if the file gives none
	Code      string // a SKU or an alias
	Quantity  int32
	UnitCost  string // a decimal number, or empty
}

// Lines is a list of Line that takes 20 bytes a line beside its text. It grows by blocks, so it is never copied whole.
type Lines struct {
	blocks     []*block
	count      int
	textBytes  int
	warehouses []string
	indexOf    map[string]uint32
}

const blockLines = 1024

type block struct {
	text  strings.Builder // each line's code and then its cost
	lines [blockLines]packedLine
}

type packedLine struct {
	row, quantity               int32
	warehouse, codeEnd, costEnd uint32
}

// Len returns the number of lines.
func (l *Lines) Len() int { return l.count }

// At returns a line by its index, which must be less than Len.
func (l *Lines) At(index int) Line {
	block, index := l.blocks[index/blockLines], index%blockLines
	line, text, start := block.lines[index], block.text.String(), uint32(0)
	if index > 0 {
		start = block.lines[index-1].costEnd
	}
	return Line{
		Row: int(line.row), Warehouse: l.warehouses[line.warehouse], Quantity: line.quantity,
		Code: text[start:line.codeEnd], UnitCost: text[line.codeEnd:line.costEnd],
	}
}

// SwapQuantities exchanges those of two lines.
func (l *Lines) SwapQuantities(i, j int) {
	a, b := &l.blocks[i/blockLines].lines[i%blockLines], &l.blocks[j/blockLines].lines[j%blockLines]
	a.quantity, b.quantity = b.quantity, a.quantity
}

// All yields the lines in the file's order. It may be ranged over more than once.
func (l *Lines) All() iter.Seq[Line] {
	return func(yield func(Line) bool) {
		for index := range l.count {
			if !yield(l.At(index)) {
				return
			}
		}
	}
}

// Warehouses returns each spelling of Line.Warehouse once, in order of first appearance.
func (l *Lines) Warehouses() []string { return l.warehouses }

func (l *Lines) add(line Line) error {
	if l.count == sheet.MaxRows || l.textBytes > sheet.MaxBytes {
		return sheet.TooLargef("the file has more than %d quantities or %d MiB of codes: split it", sheet.MaxRows, sheet.MaxBytes>>20)
	}
	warehouse, known := l.indexOf[line.Warehouse]
	if !known {
		warehouse = uint32(len(l.warehouses))
		l.indexOf[line.Warehouse], l.warehouses = warehouse, append(l.warehouses, line.Warehouse)
	}
	if l.count%blockLines == 0 {
		l.blocks = append(l.blocks, &block{})
	}
	last := l.blocks[len(l.blocks)-1]
	last.text.WriteString(line.Code)
	codeEnd := uint32(last.text.Len())
	last.text.WriteString(line.UnitCost)
	last.lines[l.count%blockLines] = packedLine{int32(line.Row), line.Quantity, warehouse, codeEnd, uint32(last.text.Len())}
	l.count++
	l.textBytes += len(line.Code) + len(line.UnitCost)
	return nil
}
