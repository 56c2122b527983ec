package gateway

import (
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/genproto/googleapis/rpc/code"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/wire"
)

// refusal makes the status that the API itself would give, for a request that does not reach it.
func refusal(grpcCode codes.Code, reason, format string, arguments ...any) error {
	detailed, err := status.Newf(grpcCode, format, arguments...).WithDetails(&errdetails.ErrorInfo{Reason: reason, Domain: pb.ErrorDomain})
	if err != nil {
		return err
	}
	return detailed.Err()
}

type errorBody struct {
	Code    int               `json:"code"`
	Status  string            `json:"status"`
	Reason  string            `json:"reason"`
	Message string            `json:"message"`
	Details []json.RawMessage `json:"details"`
}

// describe returns the HTTP form of an error.
func describe(err error) (httpCode int, retryAfter string, text []byte) {
	var failure wire.Failure
	if shared, ok := errors.AsType[*wire.SharedError](err); ok {
		failure = shared.Failure(failureOf)
	} else {
		failure = failureOf(err)
	}
	return failure.Code, failure.RetryAfter, failure.Body
}

func failureOf(err error) wire.Failure {
	failure, info := status.Convert(err), pb.ErrorInfo(err)
	if info == nil {
		// Only the generated routes' parsing, and calls that were cut short, give errors without a reason.
		if failure.Code() == codes.InvalidArgument {
			return failureOf(refusal(codes.InvalidArgument, "INVALID", "%.500s", failure.Message()))
		}
		return failureOf(refusal(codes.Unavailable, "UNAVAILABLE", "the call was cut short: repeat it with the same id"))
	}
	body := errorBody{runtime.HTTPStatusFromCode(failure.Code()), code.Code(failure.Code()).String(), info.GetReason(), failure.Message(), nil}
	retryAfter := info.GetMetadata()["retryAfterSeconds"]
	switch {
	case failure.Code() == codes.FailedPrecondition:
		body.Code = http.StatusConflict
	case failure.Code() == codes.Unavailable && retryAfter == "":
		retryAfter = "1"
	case body.Reason == "TOO_LARGE":
		body.Code = http.StatusRequestEntityTooLarge
	case body.Reason == "ID_REUSED":
		body.Code = http.StatusUnprocessableEntity
	}
	for _, detail := range failure.Proto().GetDetails() {
		if text, err := wire.Marshal(detail); err == nil {
			body.Details = append(body.Details, text)
		}
	}
	text, _ := json.Marshal(map[string]errorBody{"error": body})
	return wire.Failure{Code: body.Code, RetryAfter: retryAfter, Body: text}
}

func writeError(w http.ResponseWriter, err error) {
	httpCode, retryAfter, text := describe(err)
	if retryAfter != "" {
		w.Header().Set("Retry-After", retryAfter)
	}
	if httpCode == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	// With its length, a refusal is whole as soon as it is sent, though the request may still be draining.
	w.Header()["Content-Length"] = []string{strconv.Itoa(len(text))}
	writeJSON(w, httpCode, text)
}

func writeMessage(w http.ResponseWriter, message proto.Message) {
	text, err := wire.Marshal(message)
	if err != nil {
		writeError(w, err)
		return
	}
	writeJSON(w, http.StatusOK, text)
}

var jsonContentType = []string{"application/json"}

func writeJSON(w http.ResponseWriter, httpCode int, text []byte) {
	w.Header()["Content-Type"] = jsonContentType
	limitWrite(w)
	w.WriteHeader(httpCode)
	_, _ = w.Write(text)
}

// limitWrite keeps a peer that has stopped reading from holding an answer in memory.
func limitWrite(w http.ResponseWriter) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(transferTimeout))
}
