package gateway

import (
	"errors"
	"io"
	"mime"
	"net/http"
	"path"

	"google.golang.org/grpc"
)

var fileTypes = map[string]string{
	".csv":  "text/csv; charset=utf-8",
	".tsv":  "text/tab-separated-values; charset=utf-8",
	".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}

// sendFile answers with the parts of a stream. The first has come already, so that a refusal could still be told.
func sendFile[P any](w http.ResponseWriter, name string, first *P, rest grpc.ServerStreamingClient[P], content func(*P) []byte) {
	w.Header().Set("Content-Type", fileTypes[path.Ext(name)])
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	w.Header().Set("Cache-Control", "no-store")
	var err error
	for part := first; err == nil; {
		limitWrite(w)
		if _, err = w.Write(content(part)); err == nil {
			part, err = rest.Recv()
		}
	}
	if !errors.Is(err, io.EOF) {
		// Only a broken connection can still tell the client that the file is not whole.
		panic(http.ErrAbortHandler)
	}
}
