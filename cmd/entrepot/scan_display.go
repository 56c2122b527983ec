package main

import (
	"errors"
	"fmt"
	"os"
	"sync"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/wire"
)

// scanDisplay prints a line for each scan, and rings the bell at one that needs a person.
type scanDisplay struct {
	terminal
	command scanCommand
	mutex   sync.Mutex
	failed  bool
}

func (d *scanDisplay) Answered(scan *pb.ScanRequest, answer *pb.ScanResponse) error {
	if refused := answer.GetRefusal(); refused != nil {
		d.Refused(scan.GetCode(), &refusal{refused.GetReason(), refused.GetMessage()})
		if err := d.keepRefused(scan, refused); err != nil {
			return err
		}
	}
	var line string
	switch level := answer.GetLevel(); {
	case d.command.JSON:
		text, err := wire.Marshal(answer)
		if err != nil {
			return err
		}
		line = string(text)
	case answer.GetRefusal() != nil:
		return nil
	case scan.GetAction() == pb.ScanRequest_COUNT:
		line = fmt.Sprintf("COUNT %d × %s: %d counted", answer.GetUnits(), answer.GetSku(), answer.GetCounted())
	case level == nil:
		line = fmt.Sprintf("%s %d × %s", scan.GetAction(), answer.GetUnits(), answer.GetSku())
	default:
		line = fmt.Sprintf("%s %d × %s: %d on hand, %d available", scan.GetAction(), answer.GetUnits(), answer.GetSku(), level.GetOnHand(), level.GetAvailable())
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	_, err := fmt.Fprintln(d.out, line)
	// A station dates its scans, and the service takes a dated loss of any size.
	if onHand := answer.GetLevel().GetOnHand(); scan.GetAction() == pb.ScanRequest_OUT && onHand < 0 {
		_, _ = fmt.Fprintf(d.err, "\awarning: booked %d × %s out, which leaves %d on hand: if that is a mistake, scan them in again\n",
			answer.GetUnits(), printable(answer.GetSku()), onHand)
	}
	return err
}

// keepRefused writes a refused scan down, because nobody may be watching when a queue is sent.
func (d *scanDisplay) keepRefused(scan *pb.ScanRequest, refused *pb.ScanResponse_Refusal) error {
	if scan.GetAction() == pb.ScanRequest_LOOKUP {
		return nil
	}
	request, requestErr := wire.Marshal(scan)
	cause, causeErr := wire.Marshal(refused)
	if err := errors.Join(requestErr, causeErr); err != nil {
		return err
	}
	file, err := os.OpenFile(d.command.Queue+".refused", os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, "{\"scan\":%s,\"refusal\":%s}\n", request, cause)
	return errors.Join(err, file.Sync(), file.Close())
}

func (d *scanDisplay) Refused(line string, cause error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.failed = true
	_, _ = fmt.Fprintf(d.err, "\arefused %.200q: %v\n", line, cause)
}

func (d *scanDisplay) Offline(cause error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	_, _ = fmt.Fprintf(d.err, "offline, so scans wait in %s: %v\n", d.command.Queue, cause)
}

func (d *scanDisplay) verdict() error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.failed {
		return errReported
	}
	return nil
}
