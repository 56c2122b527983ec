package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

const runAgain = "run it again with the same file to finish it"

// followImport reads an import's events up to its result, and shows its progress if anyone is watching.
func followImport(events io.Reader, screen io.Writer) (*pb.ImportResult, error) {
	if file, is := screen.(*os.File); !is || !term.IsTerminal(int(file.Fd())) {
		screen = io.Discard
	}
	var (
		lines = bufio.NewReader(events)
		event string
		shown *pb.ImportProgress
		bar   *progressbar.ProgressBar
	)
	endBar := func() {
		if bar != nil {
			_ = bar.Clear()
		}
	}
	defer endBar()
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return nil, errors.New("the import was cut short, and may be partly applied: " + runAgain)
		}
		field, data, _ := bytes.Cut(bytes.TrimSpace(line), []byte(": "))
		switch {
		case string(field) == "event":
			event = string(data)
		case string(field) != "data":
		case event == "result":
			result := &pb.ImportResult{}
			return result, decode(data, result)
		case event == "error":
			var answer struct{ Error refusal }
			if err := json.Unmarshal(data, &answer); err != nil {
				return nil, err
			}
			if answer.Error.Reason == "UNAVAILABLE" {
				// The service's advice is to repeat an id, which an import need not have.
				answer.Error.Message = strings.Split(answer.Error.Message, ": repeat it")[0] + ": " + runAgain
			}
			return nil, &answer.Error
		case event == "progress":
			progress := &pb.ImportProgress{}
			if err := decode(data, progress); err != nil {
				return nil, err
			}
			if bar == nil || progress.GetStage() != shown.GetStage() || progress.GetTotal() != shown.GetTotal() {
				endBar()
				shown, bar = progress, newBar(progress, screen)
			}
			_ = bar.Set(int(progress.GetDone()))
		}
	}
}

// newBar returns a spinner while the file is still being read, and its length unknown.
func newBar(progress *pb.ImportProgress, screen io.Writer) *progressbar.ProgressBar {
	const unknown = -1
	return progressbar.NewOptions(cmp.Or(int(progress.GetTotal()), unknown), progressbar.OptionSetWriter(screen),
		progressbar.OptionSetDescription(strings.ToLower(progress.GetStage().String())),
		progressbar.OptionShowCount(), progressbar.OptionClearOnFinish(), progressbar.OptionSetSpinnerChangeInterval(0))
}
