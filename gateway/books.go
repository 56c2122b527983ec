package gateway

import (
	"net/http"

	"google.golang.org/grpc"
)

func mountBooks(*http.ServeMux, grpc.ClientConnInterface) {}
