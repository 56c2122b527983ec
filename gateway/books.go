package gateway

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

// statementRoutes carry files to and from the streams of the statement service.
type statementRoutes struct{ client pb.StatementServiceClient }

func mountBooks(mux *http.ServeMux, conn grpc.ClientConnInterface) {
	routes := statementRoutes{pb.NewStatementServiceClient(conn)}
	mux.HandleFunc("GET /v1/statements/{month}/file", routes.download)
	mux.HandleFunc("POST /v1/statements/{month}/comparison", routes.compare)
}

// parse fills a request from the query parameters and the path's month.
func (statementRoutes) parse(r *http.Request, request proto.Message) error {
	values := r.URL.Query()
	values.Set("month", r.PathValue("month"))
	return parseFileQuery(request, values)
}

func (s statementRoutes) download(w http.ResponseWriter, r *http.Request) {
	var (
		request = &pb.ExportStatementRequest{}
		stream  grpc.ServerStreamingClient[pb.ExportStatementResponse]
		piece   *pb.ExportStatementResponse
	)
	err := s.parse(r, request)
	if err == nil {
		stream, err = s.client.ExportStatement(callContext(r), request)
	}
	if err == nil {
		piece, err = stream.Recv()
	}
	if err != nil {
		writeError(w, err)
		return
	}
	format := cmp.Or(strings.ToLower(request.GetFormat()), "csv")
	sendFile(w, "statement-"+request.GetMonth()+"."+format, piece, stream, (*pb.ExportStatementResponse).GetData)
}

func (s statementRoutes) compare(w http.ResponseWriter, r *http.Request) {
	if comparison, err := s.upload(w, r); err != nil {
		writeError(w, err)
	} else {
		writeMessage(w, comparison)
	}
}

func (s statementRoutes) upload(w http.ResponseWriter, r *http.Request) (*pb.StatementComparison, error) {
	piece := &pb.CompareStatementRequest{}
	if err := s.parse(r, piece); err != nil {
		return nil, err
	}
	if err := checkUpload(r); err != nil {
		return nil, err
	}
	stream, err := s.client.CompareStatement(callContext(r))
	if err != nil {
		return nil, err
	}
	control := http.NewResponseController(w)
	// A send fails once the service has refused the call, and its answer says why.
	for whole := false; stream.Send(piece) == nil && !whole; {
		_ = control.SetReadDeadline(time.Now().Add(transferTimeout))
		data := make([]byte, uploadPartBytes)
		n, err := r.Body.Read(data)
		if whole = errors.Is(err, io.EOF); err != nil && !whole {
			return nil, refusal(codes.InvalidArgument, "INVALID", "the file stopped arriving before its end: send it again")
		}
		piece = &pb.CompareStatementRequest{Data: data[:n]}
	}
	_ = control.SetReadDeadline(time.Time{})
	return stream.CloseAndRecv()
}
