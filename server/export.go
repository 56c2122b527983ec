package server

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/cache"
	"github.com/entrepot-inventory/entrepot/internal/sheet"
	"github.com/entrepot-inventory/entrepot/internal/stockfile"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const downloadPartBytes = 64 << 10

var stockHeader = texts[string]([]stockfile.Field{stockfile.Warehouse, stockfile.SKU, stockfile.Quantity, stockfile.UnitCost})

func (s fileService) ExportFile(r *pb.ExportFileRequest, stream pb.FileService_ExportFileServer) error {
	ctx := stream.Context()
	given := s.filters(ctx)
	home := given.warehouse(r.GetWarehouse())
	head, err := s.store.Head(ctx)
	if err := cmp.Or(given.err, err); err != nil {
		return err
	}
	asOf, format := max(head.Time, warehouse.TimeOf(time.Now())), sheet.Format(strings.ToLower(cmp.Or(r.GetFormat(), string(sheet.CSV))))
	name, header, fill := "stock", stockHeader, func(table sheet.Writer) error { return s.exportStock(ctx, table, home, head, asOf) }
	if r.GetCatalogue() {
		if home != "" {
			return warehouse.Refuse(warehouse.Invalid, "the catalogue is the same in every warehouse: leave warehouse out")
		}
		name, header, fill = "catalogue", stockfile.CatalogueHeader, func(table sheet.Writer) error { return s.exportCatalogue(ctx, table) }
	}
	leave, err := s.exports.enter(ctx)
	if err != nil {
		return err
	}
	defer leave()
	first := &pb.ExportFileResponse{AsOf: showTime(asOf), Name: name + asOf.Time().Format("-20060102T150405Z.") + string(format)}
	file := bufio.NewWriterSize(&download{stream, first}, downloadPartBytes)
	if format != sheet.XLSX {
		// Without a byte order mark, Excel reads the text in the machine's own code page.
		_, _ = file.WriteString("\ufeff")
	}
	table, err := sheet.NewWriter(file, format, header...)
	if err != nil {
		return refusalOfFile(err)
	}
	if err := errors.Join(fill(table), table.Close()); err != nil {
		return refusalOfFile(err)
	}
	return file.Flush()
}

// exportStock writes what was on hand at one instant, however long the writing takes and whatever ships meanwhile.
func (s fileService) exportStock(ctx context.Context, table sheet.Writer, home warehouse.Name, head warehouse.Head, asOf warehouse.Time) error {
	for page := (store.Page{Size: maxPageSize}); ; {
		places, err := s.store.Places(ctx, home, 0, page)
		if err != nil {
			return err
		}
		lines, err := cache.Read(ctx, s.store, head, warehouse.Caller{}, warehouse.ReportLevels{Places: places.Rows, AsOf: asOf})
		for i, line := range lines {
			if stockfile.Misreads(string(line.Code)) {
				line.Code = line.Code.AsOwnCode()
			}
			err = cmp.Or(err, table.Write(sheet.Text(string(places.Rows[i].Warehouse)), sheet.Text(string(line.Code)), sheet.Integer(line.Quantity), costCell(line.UnitCost)))
		}
		if page.After = places.Next; err != nil || page.After == "" {
			return err
		}
	}
}

func (s fileService) exportCatalogue(ctx context.Context, table sheet.Writer) error {
	for page := (store.Page{Size: maxPageSize}); ; {
		skus, err := s.store.SKUs(ctx, "", page)
		for _, sku := range skus.Rows {
			code, name, cost := sheet.Text(string(sku.Code)), sheet.Text(sku.Name), costCell(sku.UnitCost)
			if len(sku.Aliases) == 0 {
				err = cmp.Or(err, table.Write(code, name, cost, sheet.Cell{}, sheet.Cell{}, sheet.Cell{}))
			}
			for _, alias := range sku.Aliases {
				err = cmp.Or(err, table.Write(code, name, cost, sheet.Text(string(alias.Code)), sheet.Integer(alias.Units), sheet.Text(string(alias.Warehouse))))
			}
		}
		if page.After = skus.Next; err != nil || page.After == "" {
			return err
		}
	}
}

func costCell(cost warehouse.Money) sheet.Cell {
	if cost == "" {
		return sheet.Cell{}
	}
	return sheet.Number(cost.Decimal())
}

// download sends what is written to it as the parts of a stream.
type download struct {
	stream pb.FileService_ExportFileServer
	next   *pb.ExportFileResponse
}

func (d *download) Write(content []byte) (int, error) {
	for some := range slices.Chunk(content, downloadPartBytes) {
		part := d.next
		// gRPC may keep a message after Send, and the caller keeps content.
		part.Content, d.next = slices.Clone(some), &pb.ExportFileResponse{}
		stalled := time.AfterFunc(fileStall, func() { endStream(d.stream.Context(), errUnread) })
		err := d.stream.Send(part)
		if stalled.Stop(); err != nil {
			return 0, err
		}
	}
	return len(content), nil
}

var errUnread = warehouse.Refuse(warehouse.Unavailable, "the file was not read for %v: ask for it again", fileStall)
