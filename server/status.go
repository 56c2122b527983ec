package server

import (
	"context"
	"errors"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/protoadapt"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/wire"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

var codeOfReason = map[warehouse.Reason]codes.Code{
	warehouse.Invalid:           codes.InvalidArgument,
	warehouse.TooLarge:          codes.InvalidArgument,
	warehouse.IDReused:          codes.InvalidArgument,
	warehouse.Unauthenticated:   codes.Unauthenticated,
	warehouse.Forbidden:         codes.PermissionDenied,
	warehouse.NotFound:          codes.NotFound,
	warehouse.InsufficientStock: codes.FailedPrecondition,
	warehouse.QuantityExceeded:  codes.FailedPrecondition,
	warehouse.WrongState:        codes.FailedPrecondition,
	warehouse.SuspiciousReport:  codes.FailedPrecondition,
	warehouse.SaleNotOpen:       codes.FailedPrecondition,
	warehouse.SoldOut:           codes.FailedPrecondition,
	warehouse.BuyerLimit:        codes.FailedPrecondition,
	warehouse.VersionConflict:   codes.Aborted,
	warehouse.RateLimited:       codes.ResourceExhausted,
	warehouse.Unavailable:       codes.Unavailable,
}

var errFault = &warehouse.Refusal{Reason: warehouse.Unavailable, Message: "the service could not complete the call, and has logged why: repeat it with the same id"}

// statusOf turns an error into what the caller may see. Anything unforeseen is logged, and its text kept back.
func (s *Server) statusOf(method string, err error) error {
	if err == nil {
		return nil
	}
	if shared, ok := errors.AsType[*wire.SharedError](err); ok {
		return shared
	}
	refusal, foreseen := errors.AsType[*warehouse.Refusal](err)
	if !foreseen {
		if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
			return status.FromContextError(err).Err()
		}
		if _, isStatus := status.FromError(err); isStatus {
			return err
		}
		s.log.Error("a call failed", "method", method, "error", err)
		refusal = errFault
	}
	return statusOfRefusal(refusal).Err()
}

// prepareRefusal makes a refusal's status once, for all the calls that will get it.
func prepareRefusal(err error) error {
	if refusal, ok := errors.AsType[*warehouse.Refusal](err); ok {
		return &wire.SharedError{Cause: refusal, Status: statusOfRefusal(refusal)}
	}
	return err
}

func statusOfRefusal(refusal *warehouse.Refusal) *status.Status {
	details := []protoadapt.MessageV1{&errdetails.ErrorInfo{Reason: string(refusal.Reason), Domain: pb.ErrorDomain, Metadata: refusal.Metadata}}
	if len(refusal.Shortages) > 0 {
		details = append(details, &pb.Shortages{Lines: each(refusal.Shortages, func(short warehouse.Shortage) *pb.Shortage {
			return &pb.Shortage{Sku: string(short.SKU), Wanted: units(short.Wanted), Have: units(short.Have)}
		})})
	}
	plain := status.New(codeOfReason[refusal.Reason], refusal.Message)
	if detailed, err := plain.WithDetails(details...); err == nil {
		return detailed
	}
	return plain
}
