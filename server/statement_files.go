package server

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"

	"github.com/shopspring/decimal"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/sheet"
	"github.com/entrepot-inventory/entrepot/internal/statement"
	"github.com/entrepot-inventory/entrepot/internal/stockfile"
)

// ExportStatement writes the file to disk first, so that a slow caller holds no database connection, and a failure
// comes before the first byte.
func (s statementService) ExportStatement(r *pb.ExportStatementRequest, stream pb.StatementService_ExportStatementServer) (err error) {
	ctx := stream.Context()
	leave, err := s.exports.enter(ctx)
	if err != nil {
		return err
	}
	defer leave()
	query, err := s.queryOf(ctx, r.GetMonth(), r.GetSku(), r.GetWarehouse())
	if err != nil {
		return err
	}
	query.ByWarehouse = r.GetByWarehouse()
	file, err := os.CreateTemp("", "entrepot-statement-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close(), os.Remove(file.Name())) }()
	format := cmp.Or(sheet.Format(strings.ToLower(r.GetFormat())), sheet.CSV)
	if err := s.withBooks(ctx, func(books statement.Books) error { return books.Write(ctx, query, file, format) }); err != nil {
		return refusalOfFile(err)
	}
	_, err = io.Copy(statementSender{stream}, io.NewSectionReader(file, 0, math.MaxInt64))
	return err
}

type statementSender struct {
	stream pb.StatementService_ExportStatementServer
}

func (s statementSender) Write(data []byte) (int, error) {
	return len(data), s.stream.Send(&pb.ExportStatementResponse{Data: bytes.Clone(data)})
}

// figuresReceiver reads the file that a stream carries.
type figuresReceiver struct {
	stream pb.StatementService_CompareStatementServer
	unread []byte
}

func (f *figuresReceiver) Read(into []byte) (int, error) {
	for len(f.unread) == 0 {
		piece, err := receivePart(f.stream.Context(), f.stream.Recv)
		if err != nil {
			return 0, err
		}
		f.unread = piece.GetData()
	}
	n := copy(into, f.unread)
	f.unread = f.unread[n:]
	return n, nil
}

func (s statementService) CompareStatement(stream pb.StatementService_CompareStatementServer) error {
	ctx := stream.Context()
	leave, err := s.comparisons.enter(ctx)
	if err != nil {
		return err
	}
	defer leave()
	first, err := receivePart(ctx, stream.Recv)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	query, err := s.queryOf(ctx, first.GetMonth(), "", first.GetWarehouse())
	if err != nil {
		return err
	}
	options := sheet.Options{Encoding: first.GetEncoding(), Sheet: first.GetSheet(), DecimalMark: first.GetDecimalMark()}
	figures, err := stockfile.ReadFigures(&figuresReceiver{stream, first.GetData()}, options)
	if err != nil {
		return refusalOfFile(err)
	}
	var comparison *statement.Comparison
	if err := s.withBooks(ctx, func(books statement.Books) (err error) {
		comparison, err = books.Compare(ctx, query, figures)
		return err
	}); err != nil {
		return err
	}
	warnings := figures.Warnings
	if figures.MoreWarnings > 0 {
		warnings = append(warnings, fmt.Sprintf("and %d more", figures.MoreWarnings))
	}
	return stream.SendAndClose(&pb.StatementComparison{
		Agrees: comparison.Differing == 0, Compared: int32(comparison.Compared), Differing: int32(comparison.Differing),
		Differences: each(comparison.Differences, showStatementDifference), Figures: comparison.Figures, Warnings: warnings,
	})
}

func showStatementDifference(d *statement.Difference) *pb.StatementDifference {
	return &pb.StatementDifference{
		Sku: string(d.SKU), Row: int32(d.Row), InBooks: d.InBooks, EntryCount: units(int64(d.EntryCount)),
		Entries: each(d.Entries, func(suspect statement.Suspect) *pb.BookEntry { return showBookEntry(suspect.Entry) }),
		Figures: each(d.Figures, func(f statement.FigureDifference) *pb.FigureDifference {
			show := decimal.Decimal.String
			if f.IsMoney {
				show = showMoney
			}
			return &pb.FigureDifference{Figure: f.Figure, Books: show(f.Books), Finance: show(f.Finance), Difference: show(f.Difference)}
		}),
	}
}
