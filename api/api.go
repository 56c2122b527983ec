// Package api holds the OpenAPI document. The protos and the gRPC clients are in entrepot/v1.
package api

import _ "embed"

// OpenAPI describes the REST routes.
//
//go:embed entrepot.swagger.json
var OpenAPI []byte
