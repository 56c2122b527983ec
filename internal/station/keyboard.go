package station

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

// A line that starts with this steers the station. Such lines can be printed as barcodes.
const orderPrefix = "!"

// Keyboard turns the lines that a scanner types into scans.
type Keyboard struct {
	Warehouse string
	action    pb.ScanRequest_Action
	reference string
	// quantity holds for the next scan alone.
	quantity *int32
}

// Switch sets what the following scans are for.
func (k *Keyboard) Switch(action, reference string) error {
	// After a mistyped switch, scans must not go on being booked as the work before it.
	k.action, k.reference, k.quantity = pb.ScanRequest_LOOKUP, "", nil
	switch chosen := pb.ScanRequest_Action(pb.ScanRequest_Action_value[strings.ToUpper(action)]); {
	case chosen == pb.ScanRequest_ACTION_UNSPECIFIED:
		return fmt.Errorf("%q is no action: use lookup, receive, pick, ship, in, out or count", action)
	case reference == "" && chosen != pb.ScanRequest_LOOKUP && chosen != pb.ScanRequest_IN && chosen != pb.ScanRequest_OUT:
		return fmt.Errorf("%s needs a reference: name the inbound, reservation or count after it", action)
	default:
		k.action, k.reference = chosen, reference
		return nil
	}
}

// read returns the scan that a line stands for, or nil if it is empty or steers the station.
func (k *Keyboard) read(line string) (*pb.ScanRequest, error) {
	if !utf8.ValidString(line) {
		return nil, errors.New("the line is not UTF-8: set the scanner's keyboard encoding")
	}
	line = strings.TrimFunc(line, func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' })
	order, isOrder := strings.CutPrefix(line, orderPrefix)
	if !isOrder {
		if line == "" {
			return nil, nil
		}
		scan := &pb.ScanRequest{
			RequestId: rand.Text(), Warehouse: k.Warehouse, Code: line, Action: k.action,
			Reference: k.reference, Quantity: k.quantity, OccurTime: timestamppb.Now(),
		}
		k.quantity = nil
		return scan, nil
	}
	if quantity, err := strconv.ParseInt(strings.TrimSpace(order), 10, 32); err == nil {
		k.quantity = new(int32(quantity))
		return nil, nil
	}
	action, reference, _ := strings.Cut(strings.TrimSpace(order), " ")
	if err := k.Switch(action, strings.TrimSpace(reference)); err != nil {
		return nil, fmt.Errorf("%w; until then, scans are only looked up", err)
	}
	return nil, nil
}

// splitScans is a bufio.SplitFunc for scanners, which end a scan with a return, a line feed or a tab.
func splitScans(data []byte, atEnd bool) (advance int, scan []byte, err error) {
	if i := bytes.IndexAny(data, "\r\n\t"); i >= 0 {
		return i + 1, data[:i], nil
	}
	if atEnd && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}
