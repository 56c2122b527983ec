package gateway

import (
	"net/http"

	"google.golang.org/grpc"
)

func mountFeed(*http.ServeMux, grpc.ClientConnInterface) {}
