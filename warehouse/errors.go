package warehouse

import (
	"errors"
	"fmt"
	"strings"
)

// Reason is the stable name of a refusal.
type Reason string

// The reasons that callers see.
const (
	Invalid           Reason = "INVALID"
	Unauthenticated   Reason = "UNAUTHENTICATED"
	Forbidden         Reason = "FORBIDDEN"
	NotFound          Reason = "NOT_FOUND"
	InsufficientStock Reason = "INSUFFICIENT_STOCK"
	QuantityExceeded  Reason = "QUANTITY_EXCEEDED"
	WrongState        Reason = "WRONG_STATE"
	SuspiciousReport  Reason = "SUSPICIOUS_REPORT"
	SaleNotOpen       Reason = "SALE_NOT_OPEN"
	SoldOut           Reason = "SOLD_OUT"
	BuyerLimit        Reason = "BUYER_LIMIT"
	VersionConflict   Reason = "VERSION_CONFLICT"
	TooLarge          Reason = "TOO_LARGE"
	IDReused          Reason = "ID_REUSED"
	RateLimited       Reason = "RATE_LIMITED"
	Unavailable       Reason = "UNAVAILABLE"
)

// Refusal is an error that is meant for the caller. Its message names the cause and the way out.
type Refusal struct {
	Reason  Reason
	Message string
	// Metadata repeats the figures that a program needs in order to act.
	Metadata map[string]string
	// Shortages lists every short line of an InsufficientStock refusal.
	Shortages []Shortage
}

// Shortage is a SKU of which more was wanted than can be had.
type Shortage struct {
	SKU          Name
	Wanted, Have int64
}

func (r *Refusal) Error() string { return r.Message }

// Refuse makes a Refusal.
func Refuse(reason Reason, format string, arguments ...any) error {
	return &Refusal{Reason: reason, Message: fmt.Sprintf(format, arguments...)}
}

// ReasonOf returns the reason of a Refusal, and "" for any other error.
func ReasonOf(err error) Reason {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal.Reason
	}
	return ""
}

// refuseShortages returns nil if nothing is short. state says which units count, such as "sellable".
func refuseShortages(shortages []Shortage, state, advice string) error {
	if len(shortages) == 0 {
		return nil
	}
	parts := make([]string, len(shortages))
	for i, short := range shortages {
		parts[i] = fmt.Sprintf("%q: %d wanted, %d %s", short.SKU, short.Wanted, short.Have, state)
	}
	return &Refusal{
		Reason:    InsufficientStock,
		Message:   "not enough stock (" + strings.Join(parts, "; ") + "): " + advice,
		Shortages: shortages,
	}
}

// checkVersion is the optimistic lock. A caller that names no version takes no lock.
func checkVersion(what string, given *int64, current int64) error {
	if given == nil || *given == current {
		return nil
	}
	return &Refusal{
		Reason:   VersionConflict,
		Message:  fmt.Sprintf("version is %d, but the %s is at version %d: read it again and repeat the call", *given, what, current),
		Metadata: map[string]string{"currentVersion": fmt.Sprint(current)},
	}
}
