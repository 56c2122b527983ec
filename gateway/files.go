package gateway

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/grpc-ecosystem/grpc-gateway/v2/utilities"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/wire"
)

const (
	uploadPartBytes = 64 << 10
	maxFileBytes    = 256 << 20
)

// checkUpload refuses, before any of it is sent, a body that the service would refuse at its end.
func checkUpload(r *http.Request) error {
	if strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/") {
		return refusal(codes.InvalidArgument, "INVALID", "the body must be the file itself, not a form: with curl, use --data-binary @FILE")
	}
	if r.ContentLength > maxFileBytes {
		return refusal(codes.InvalidArgument, "TOO_LARGE", "the file is larger than %d MiB: split it, or leave out columns", maxFileBytes>>20)
	}
	return nil
}

func mountFiles(mux *http.ServeMux, conn grpc.ClientConnInterface) {
	files := pb.NewFileServiceClient(conn)
	mux.Handle("POST /v1/files:import", importFile(files))
	mux.Handle("GET /v1/files:export", exportFile(files))
}

func parseFileQuery(message proto.Message, query url.Values) error {
	if err := (strictQuery{}).Parse(message, query, utilities.NewDoubleArray(nil)); err != nil {
		return refusal(codes.InvalidArgument, "INVALID", "%.500v", err)
	}
	return nil
}

// importOptions reads a query, in which the fields of the settings stand beside the options.
func importOptions(query url.Values) (options *pb.ImportOptions, progress bool, err error) {
	if progress, err = strconv.ParseBool(cmp.Or(query.Get("progress"), "false")); err != nil {
		return nil, false, refusal(codes.InvalidArgument, "INVALID", "progress is %.20q: use true or false", query.Get("progress"))
	}
	query.Del("progress")
	options, settings := &pb.ImportOptions{Settings: &pb.FileSettings{}}, url.Values{}
	fields := options.GetSettings().ProtoReflect().Descriptor().Fields()
	for name, values := range query {
		if fields.ByTextName(name) != nil || fields.ByJSONName(name) != nil {
			settings[name] = values
			delete(query, name)
		}
	}
	return options, progress, cmp.Or(parseFileQuery(options, query), parseFileQuery(options.GetSettings(), settings))
}

// importFile passes the body on as it arrives. With ?progress=true it answers in server-sent events.
func importFile(files pb.FileServiceClient) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		// Cancelling is what keeps a body that was cut short from being taken for the whole file.
		ctx, cancel := context.WithCancel(callContext(r))
		defer cancel()
		options, progress, err := importOptions(r.URL.Query())
		err = cmp.Or(checkUpload(r), err)
		var stream pb.FileService_ImportFileClient
		if err == nil {
			stream, err = files.ImportFile(ctx)
		}
		if err == nil {
			err = sendBody(w, r, stream, options)
		}
		if err != nil {
			writeError(w, err)
			return
		}
		relayImport(w, stream, progress)
	}
}

// sendBody stops without an error if the service has answered already, for its answer says why.
func sendBody(w http.ResponseWriter, r *http.Request, stream pb.FileService_ImportFileClient, options *pb.ImportOptions) error {
	control := http.NewResponseController(w)
	for part := (&pb.ImportFileRequest{Options: options}); stream.Send(part) == nil; {
		_ = control.SetReadDeadline(time.Now().Add(transferTimeout))
		content, err := io.ReadAll(io.LimitReader(r.Body, uploadPartBytes))
		if err != nil {
			return refusal(codes.InvalidArgument, "INVALID", "the file did not arrive whole, so nothing was applied: send it again")
		}
		// Left in place, the deadline would cancel a long import.
		_ = control.SetReadDeadline(time.Time{})
		if part = (&pb.ImportFileRequest{Content: content}); len(content) == 0 {
			return stream.CloseSend()
		}
	}
	return nil
}

func relayImport(w http.ResponseWriter, stream pb.FileService_ImportFileClient, progress bool) {
	for began := false; ; began = progress {
		news, err := stream.Recv()
		event, message := "event: progress", proto.Message(news.GetProgress())
		if news.GetResult() != nil {
			event, message = "event: result", news.GetResult()
		}
		switch {
		case err != nil && began:
			_, _, text := describe(err)
			_ = sendEvent(w, "event: error", text)
		case err != nil:
			writeError(w, err)
		case progress:
			w.Header().Set("Content-Type", "text/event-stream")
			w.Header().Set("X-Accel-Buffering", "no")
			var text []byte
			if text, err = wire.Marshal(message); err == nil {
				err = sendEvent(w, event, text)
			}
		case news.GetResult() != nil:
			writeMessage(w, message)
		}
		if err != nil || news.GetResult() != nil {
			return
		}
	}
}

func exportFile(files pb.FileServiceClient) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var (
			request = &pb.ExportFileRequest{}
			stream  pb.FileService_ExportFileClient
			part    *pb.ExportFileResponse
		)
		err := parseFileQuery(request, r.URL.Query())
		if err == nil {
			stream, err = files.ExportFile(callContext(r), request)
		}
		if err == nil {
			part, err = stream.Recv()
		}
		if err != nil {
			writeError(w, err)
			return
		}
		asOf := part.GetAsOf().AsTime()
		w.Header().Set("Last-Modified", asOf.Format(http.TimeFormat))
		w.Header().Set("Entrepot-As-Of", asOf.Format(time.RFC3339Nano))
		sendFile(w, part.GetName(), part, stream, (*pb.ExportFileResponse).GetContent)
	}
}
