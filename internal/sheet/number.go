package sheet

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
	"golang.org/x/text/unicode/norm"
)

// marks is a set of decimal marks.
type marks uint8

const (
	point marks = 1 << iota
	comma
)

const (
	maxNumberBytes = 80
	// spreadsheetDigits is how many significant digits a spreadsheet keeps. Any more are binary noise.
	spreadsheetDigits = 15
)

var (
	// pointNumber allows digits in groups of three, or in India's groups of two and three.
	pointNumber = regexp.MustCompile(`^(?:(?:\d+|[1-9]\d{0,2}(?:[, ']\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d*)?|\.\d+|\d+(?:\.\d+)?[eE][+-]?0?\d\d?)$`)
	typography  = strings.NewReplacer("−", "-", "–", "-", "’", "'")
	swapMarks   = strings.NewReplacer(".", ",", ",", ".")
	ungroup     = strings.NewReplacer(",", "", " ", "", "'", "")
)

// A numeral is what a cell means under each decimal mark that fits it.
type numeral struct {
	fits             marks
	ifPoint, ifComma string
}

func parseNumeral(cell string) (n numeral) {
	if len(cell) > maxNumberBytes {
		return n
	}
	if whole, fraction, found := strings.Cut(cell, "."); found && len(fraction) != 3 && isDigits(whole) && isDigits(fraction) {
		return numeral{fits: point, ifPoint: cell} // by far the most common, so it is spared the patterns
	}
	sign, digits := "", cell
	if strings.Trim(cell, "0123456789.,") != "" {
		sign, digits = cutSignAndCurrency(typography.Replace(norm.NFKC.String(cell)))
	}
	if pointNumber.MatchString(digits) {
		n.fits, n.ifPoint = point, sign+ungroup.Replace(digits)
	}
	if swapped := swapMarks.Replace(digits); pointNumber.MatchString(swapped) {
		n.fits, n.ifComma = n.fits|comma, sign+ungroup.Replace(swapped)
	}
	return n
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// cutSignAndCurrency takes -5, 5- and an accountant's (5), with a currency on either side of the sign.
func cutSignAndCurrency(text string) (sign, digits string) {
	first, last := strings.IndexAny(text, "0123456789.,"), strings.LastIndexAny(text, "0123456789.,")
	if first < 0 {
		return "", ""
	}
	around := currencyMark.ReplaceAllString(text[:first]+"#"+text[last+1:], "")
	switch strings.ReplaceAll(around, " ", "") {
	case "#", "+#":
		return "", text[first : last+1]
	case "-#", "#-", "(#)":
		return "-", text[first : last+1]
	}
	return "", ""
}

func (n numeral) ambiguous() bool { return n.fits == point|comma && n.ifPoint != n.ifComma }

// Number reads a cell as people write numbers: with thousands marks, a decimal point or comma, a currency or an
// accountant's brackets. Where it could mean two things, as 1.234 can, the file's other numbers decide or it is refused.
func (t *Table) Number(row Row, column int) (decimal.Decimal, error) {
	cell := row.Cell(column)
	if whole, err := strconv.ParseInt(cell, 10, 64); err == nil {
		return decimal.NewFromInt(whole), nil
	}
	n := parseNumeral(cell)
	if n.fits == 0 {
		return decimal.Zero, t.Invalidf(row, column, "is not a number: correct it, or leave the cell empty")
	}
	if n.ambiguous() {
		var err error
		if n.fits, err = t.decide(row, column); err != nil {
			return decimal.Zero, err
		}
		if n.fits != point && n.fits != comma {
			whole, fraction := n.ifPoint, n.ifComma
			if strings.Contains(whole, ".") {
				whole, fraction = fraction, whole
			}
			return decimal.Zero, t.Invalidf(row, column, "is ambiguous, and the file's other numbers do not settle it: write %s or %s0, or name the mark with --decimal-mark", whole, fraction)
		}
	}
	text := n.ifPoint
	if n.fits == comma {
		text = n.ifComma
	}
	value, err := decimal.NewFromString(text)
	if err != nil {
		return decimal.Zero, t.Invalidf(row, column, "is not a number: correct it, or leave the cell empty")
	}
	if t.Format == XLSX && text == cell && value.NumDigits() > spreadsheetDigits && value.Exponent() < -4 {
		value = value.Round(spreadsheetDigits - int32(value.NumDigits()) - value.Exponent())
	}
	return value, nil
}

// decide returns the decimal mark for an ambiguous cell. Neither or both mean that the file does not tell.
func (t *Table) decide(row Row, column int) (marks, error) {
	cell := row.Cell(column)
	stored := t.looksStored(cell)
	if t.decimalMark != 0 {
		if stored {
			return point, nil
		}
		return t.decimalMark, nil
	}
	if t.evidence == nil {
		if err := t.gatherEvidence(); err != nil {
			return 0, err
		}
	}
	var seen marks
	if column < len(t.evidence) {
		seen = t.evidence[column]
	}
	switch {
	case stored:
		return seen | point, nil
	case seen == 0 && t.Separator == "," && strings.Contains(cell, ","):
		return point, nil // where the comma is the decimal mark, spreadsheets separate cells by something else
	}
	return seen, nil
}

// looksStored reports whether a cell is spelt as a workbook stores a number: with a point, whatever the user's custom,
// and no trailing zero. Only numbers typed in as text tell of that custom.
func (t *Table) looksStored(cell string) bool {
	if t.Format != XLSX {
		return false
	}
	_, err := strconv.ParseFloat(cell, 64)
	return err == nil && !strings.HasSuffix(cell, "0")
}

// HoldsCodes tells Number to draw no conclusions from a column, where 1.5 would be a name and not a number.
func (t *Table) HoldsCodes(column int) { t.codeColumns = append(t.codeColumns, column) }

// gatherEvidence reads the table once more for numbers that only one decimal mark fits. A column with none of its own
// follows the columns that hold nothing but numbers.
func (t *Table) gatherEvidence() error {
	evidence, hasText := make([]marks, len(t.Header.Cells)), make([]bool, len(t.Header.Cells))
	for row, err := range t.Rows() {
		if err != nil {
			return err
		}
		for column, cell := range row.Cells[:min(len(row.Cells), len(evidence))] {
			if strings.Trim(cell, "0123456789-") == "" || t.looksStored(cell) || hasText[column] && !strings.ContainsAny(cell, ".,，．") {
				continue
			}
			switch fits := parseNumeral(cell).fits; fits {
			case 0:
				hasText[column] = true
			case point, comma:
				evidence[column] |= fits
			}
		}
	}
	var shared marks
	for column, seen := range evidence {
		if !hasText[column] && !slices.Contains(t.codeColumns, column) {
			shared |= seen
		}
	}
	for column, seen := range evidence {
		if seen == 0 {
			evidence[column] = shared
		}
	}
	t.evidence = evidence
	return nil
}
