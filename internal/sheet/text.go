package sheet

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"iter"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// separatorLine is the first line by which a file tells Excel its separator.
var separatorLine = regexp.MustCompile(`^"?(?i:sep)=([[:punct:]\t])"?[,;\t]*(?:\r\n|\r|\n)`)

func namedEncoding(name string) (encoding.Encoding, error) {
	named, err := htmlindex.Get(cmp.Or(name, "UTF-8"))
	if err != nil {
		return nil, Invalidf("--encoding %.40q is unknown: use a name such as utf-8, gb18030, big5, shift_jis or windows-1252", name)
	}
	return named, nil
}

func textViews(file io.ReaderAt, size int64, encodingName string) ([]view, error) {
	encodingName = cmp.Or(encodingName, "UTF-8")
	named, err := namedEncoding(encodingName)
	if err != nil {
		return nil, err
	}
	// Decoders put U+FFFD in place of bytes that they cannot read. UTF-8 needs none, and may hold that character.
	valid := func(line []byte) bool { return !bytes.ContainsRune(line, utf8.RuneError) }
	if named == textunicode.UTF8 {
		named, valid = encoding.Nop, utf8.Valid
	}
	decode := func() *bufio.Reader {
		return bufio.NewReader(transform.NewReader(io.NewSectionReader(file, 0, size), textunicode.BOMOverride(named.NewDecoder())))
	}
	separators, skip := []byte(",\t;|"), 0
	start, _ := decode().Peek(256) // a failure to read comes up again with the rows
	if line := separatorLine.FindSubmatch(start); line != nil {
		separators, skip = line[1], len(line[0])
	}
	views := make([]view, len(separators))
	for i, separator := range separators {
		views[i] = view{separator: separator, rows: func(yield func(Row, error) bool) {
			text := decode()
			_, _ = text.Discard(skip)
			textRows(text, separator, encodingName, valid)(yield)
		}}
	}
	return views, nil
}

func textRows(text io.Reader, separator byte, encodingName string, valid func([]byte) bool) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		splitter := splitter{separator: separator}
		scanner := bufio.NewScanner(text)
		scanner.Buffer(make([]byte, 64<<10), MaxRowBytes)
		scanner.Split(splitter.split)
		number := 1
		for ; scanner.Scan(); number++ {
			if bytes.IndexByte(scanner.Bytes(), 0) >= 0 {
				yield(Row{}, Invalidf("row %d contains a NUL byte: remove it or, if the file is UTF-16, say so with --encoding utf-16le", number))
				return
			}
			if !valid(scanner.Bytes()) {
				yield(Row{}, Invalidf("row %d is not valid %s text: name the file's encoding with --encoding, such as gb18030, shift_jis or windows-1252, or save it as UTF-8", number, encodingName))
				return
			}
			if row := (Row{number, splitter.cells}); row.filled() > 0 && !yield(row, nil) {
				return
			}
		}
		switch err := scanner.Err(); {
		case errors.Is(err, bufio.ErrTooLong):
			yield(Row{}, TooLargef("row %d is longer than %d MiB: look for a quote that is never closed", number, MaxRowBytes>>20))
		case errors.Is(err, errOpenQuote):
			yield(Row{}, Invalidf(`row %d opens a quote that is not closed at the end of a cell: close it, or write "" for a quote inside quotes`, number))
		case err != nil:
			yield(Row{}, err)
		}
	}
}

var errOpenQuote = errors.New("open quote")

// A splitter cuts text into rows of cells. encoding/csv will not do: it knows no CR line ends, drops the empty lines
// that row numbers count, and either refuses a bare quote or lets it swallow the rows that follow.
type splitter struct {
	separator byte
	cells     []string // of the latest row
}

// split is a bufio.SplitFunc.
func (s *splitter) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if len(data) == 0 {
		return 0, nil, nil
	}
	cells := make([]string, 0, min(len(s.cells), 64))
	for end := 0; ; end++ {
		cell, length, err := s.cell(data[end:], atEOF)
		if err != nil {
			return 0, nil, err
		}
		// The byte after the cell's end is needed too, to tell CR from CRLF.
		if end += length; end+1 >= len(data) && !atEOF {
			return 0, nil, nil
		}
		cells = append(cells, unguard(trim(cell)))
		if end < len(data) && data[end] == s.separator {
			continue
		}
		if s.cells = cells; bytes.HasPrefix(data[end:], []byte("\r\n")) {
			end++
		}
		return min(end+1, len(data)), data[:end], nil
	}
}

// cell returns the first cell in data and the bytes it takes up: all of them, if it may go on.
func (s *splitter) cell(data []byte, atEOF bool) (text string, length int, err error) {
	if quoted, opens := bytes.CutPrefix(bytes.TrimLeft(data, " "), []byte(`"`)); opens {
		inside, after, closes := cutAtClosingQuote(quoted)
		after = bytes.TrimLeft(after, " ")
		spansLines := bytes.ContainsAny(inside, "\r\n")
		// TSV is often written with no quoting at all, so there a quote that would join rows is just a character.
		bare := s.separator == '\t' && spansLines && bytes.IndexByte(inside, '\t') >= 0
		switch {
		case bare:
		case !closes && !atEOF:
			return "", len(data), nil
		case closes && (len(after) == 0 || s.ends(after[0])):
			return strings.ReplaceAll(string(inside), `""`, `"`), len(data) - len(after), nil
		case s.separator != '\t' && (spansLines || !closes):
			return "", 0, errOpenQuote
		}
	}
	for length < len(data) && !s.ends(data[length]) {
		length++
	}
	return string(data[:length]), length, nil
}

func (s *splitter) ends(next byte) bool { return next == s.separator || next == '\n' || next == '\r' }

func cutAtClosingQuote(data []byte) (inside, after []byte, found bool) {
	for i := 0; i < len(data); i++ {
		if data[i] == '"' {
			if i++; i == len(data) || data[i] != '"' {
				return data[:i-1], data[i:], true
			}
		}
	}
	return data, nil, false
}

// trim also drops the invisible characters that pasting and joining files leave behind.
func trim(cell string) string {
	return strings.TrimFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' })
}

// guardedStarts are the characters that start a formula, and the apostrophe that guards against one.
const guardedStarts = "=+-@'"

func guard(text string) string {
	if trimmed := trim(text); trimmed != "" && strings.IndexByte(guardedStarts, trimmed[0]) >= 0 {
		return "'" + trimmed
	}
	return text
}

// unguard undoes the two ways to keep a cell as text in a spreadsheet: '01234 and ="01234".
func unguard(cell string) string {
	switch {
	case len(cell) > 1 && cell[0] == '\'' && strings.IndexByte(guardedStarts+"0123456789", cell[1]) >= 0:
		return cell[1:]
	case strings.HasPrefix(cell, `="`) && strings.HasSuffix(cell, `"`) && strings.Count(cell, `"`) == 2:
		return trim(cell[2 : len(cell)-1])
	}
	return cell
}
