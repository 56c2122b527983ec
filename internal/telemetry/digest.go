package telemetry

import (
	"context"
	"log/slog"
	"sync/atomic"
)

// LinesInDigest is how many lines a Digest keeps between two flushes.
const LinesInDigest = 10

// Digest logs one message about many things. It never makes its caller wait for the log, and in a storm only counts.
type Digest struct {
	log     *slog.Logger
	level   slog.Level
	message string
	lines   chan []slog.Attr
	omitted atomic.Int64
}

// NewDigest returns an empty digest.
func NewDigest(log *slog.Logger, level slog.Level, message string) *Digest {
	return &Digest{log: log, level: level, message: message, lines: make(chan []slog.Attr, LinesInDigest)}
}

// Add keeps a line for the next flush, if there is room.
func (d *Digest) Add(attributes ...slog.Attr) {
	select {
	case d.lines <- attributes:
	default:
		d.omitted.Add(1)
	}
}

// Flush logs the lines that were kept, and the number of the others. Only one goroutine may call it at a time.
func (d *Digest) Flush(ctx context.Context) {
	for range len(d.lines) {
		d.log.LogAttrs(ctx, d.level, d.message, <-d.lines...)
	}
	if omitted := d.omitted.Swap(0); omitted > 0 {
		d.log.LogAttrs(ctx, d.level, d.message, slog.Int64("more", omitted))
	}
}
