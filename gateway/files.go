package gateway

import (
	"net/http"

	"google.golang.org/grpc"
)

func mountFiles(*http.ServeMux, grpc.ClientConnInterface) {}
