package server

import (
	"math"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

func each[A, B any](values []A, convert func(A) B) []B {
	if len(values) == 0 {
		return nil
	}
	converted := make([]B, len(values))
	for i, value := range values {
		converted[i] = convert(value)
	}
	return converted
}

func texts[B, A ~string](values []A) []B { return each(values, func(value A) B { return B(value) }) }

// units shows a sum that is too large for its field as the field's limit.
func units(quantity int64) int32 { return int32(min(max(quantity, math.MinInt32), math.MaxInt32)) }

// word returns the rules' name for an enum value, which is the proto's own. Unspecified is the empty word.
func word[W ~string, E interface {
	~int32
	String() string
}](value E) W {
	if value == 0 {
		return ""
	}
	return W(value.String())
}

// enum is the reverse of word.
func enum[E ~int32, W ~string](values map[string]int32, name W) E { return E(values[string(name)]) }

func timeOf(stamp *timestamppb.Timestamp) warehouse.Time {
	if stamp == nil {
		return 0
	}
	// gRPC can carry seconds that would overflow, and a time that was given must not read as none.
	const firstSecond, lastSecond = -62135596800, 253402300799
	seconds := min(max(stamp.GetSeconds(), firstSecond), lastSecond)
	if at := warehouse.TimeOf(time.Unix(seconds, int64(stamp.GetNanos()))); at != 0 {
		return at
	}
	return -1
}

func showTime(t warehouse.Time) *timestamppb.Timestamp {
	if t == 0 {
		return nil
	}
	return timestamppb.New(t.Time())
}

func showDuration(d time.Duration) *durationpb.Duration {
	if d == 0 {
		return nil
	}
	return durationpb.New(d)
}

func showNothing(warehouse.Nothing) *emptypb.Empty { return &emptypb.Empty{} }

func linesOf(lines []*pb.Line) []warehouse.Line {
	return each(lines, func(line *pb.Line) warehouse.Line {
		return warehouse.Line{SKU: warehouse.Name(line.GetSku()), Quantity: int64(line.GetQuantity())}
	})
}

func receiptOf(lines []*pb.ReceiptLine) []warehouse.ReceiptLine {
	return each(lines, func(line *pb.ReceiptLine) warehouse.ReceiptLine {
		return warehouse.ReceiptLine{SKU: warehouse.Name(line.GetSku()), Quantity: int64(line.GetQuantity()), Damaged: int64(line.GetDamaged())}
	})
}

func showLine(line warehouse.Line) *pb.Line {
	return &pb.Line{Sku: string(line.SKU), Quantity: units(line.Quantity)}
}
