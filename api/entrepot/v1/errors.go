// Package entrepotv1 is Entrepot's gRPC API.
package entrepotv1

import (
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/status"
)

// ErrorDomain is the domain of the ErrorInfo that every refusal carries.
const ErrorDomain = "entrepot"

// ErrorInfo returns the reason and metadata of a call's refusal, or nil if err is none. Its getters work on nil.
func ErrorInfo(err error) *errdetails.ErrorInfo {
	for _, detail := range status.Convert(err).Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok {
			return info
		}
	}
	return nil
}
