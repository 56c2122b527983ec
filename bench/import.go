package main

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/sheet"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/internal/wire"
)

const (
	importRows = 100_000
	// Shoppers come at their own pace. Callers that never pause would measure the processor's share, not the waiting.
	shoppers, shopperPause = 8, 20 * time.Millisecond
)

func init() {
	scenarios["import"] = func(ctx context.Context, b *bench) error {
		rows := b.scaled(importRows)
		found, err := b.compare(ctx,
			b.insertingInBulk("plain bulk insert", rows),
			b.importing("import of new SKUs", rows, false),
			b.importing("import that changes a tenth", rows, true),
		)
		if err == nil {
			ratio("the time of a plain bulk insert, for new SKUs", found[1].p50, found[0].p50)
			ratio("the time of a plain bulk insert, for the next hour's file", found[2].p50, found[0].p50)
		}
		return err
	}
	scenarios["import-million"] = func(ctx context.Context, b *bench) error {
		rows := b.scaled(importRows)
		found, err := b.compare(ctx, b.importing(fmt.Sprint(rows, " rows"), rows, false), b.importing(fmt.Sprint(10*rows, " rows"), 10*rows, false))
		if err == nil {
			ratio("the time for a tenth of the rows", found[1].p50, found[0].p50)
		}
		return err
	}
	scenarios["import-beside-orders"] = func(ctx context.Context, b *bench) error {
		found, err := b.compare(ctx, b.shopping("orders alone", 0), b.shopping("orders during an import", b.scaled(importRows)))
		if err == nil {
			ratio("the usual p99 of an order", found[1].p99, found[0].p99)
		}
		return err
	}
	scenarios["import-oversized-workbook"] = func(ctx context.Context, b *bench) error {
		workbook, err := oversizedWorkbook()
		if err != nil {
			return err
		}
		found, err := b.compare(ctx, b.importing("import of 1,000 rows", 1000, false), b.refusing("refusal of a workbook that unpacks past the limit", workbook))
		if err == nil {
			ratio("the time of a short import", found[1].p50, found[0].p50)
		}
		return err
	}
}

// stockRows yields every row's SKU and quantity in no order, as a warehouse's file has them. Each hour changes a tenth.
func stockRows(rows, hour int) func(func(string, int) bool) {
	order := rand.New(rand.NewPCG(1, 2)).Perm(rows)
	return func(yield func(string, int) bool) {
		for _, n := range order {
			quantity := 1 + n%500
			if n%10 == 0 {
				quantity += hour
			}
			if !yield(fmt.Sprintf("ITEM-%07d", n), quantity) {
				return
			}
		}
	}
}

func stockFile(rows, hour int) []byte {
	file := []byte("sku,quantity\n")
	for sku, quantity := range stockRows(rows, hour) {
		file = fmt.Appendf(file, "%s,%d\n", sku, quantity)
	}
	return file
}

func timedRows(rows int, elapsed time.Duration, memory int64) sample {
	return sample{calls: 1, rate: float64(rows) / elapsed.Seconds(), p50: elapsed, p99: elapsed, memory: memory}
}

// insertingInBulk puts the rows in one keyed table, in one transaction, with the driver and settings of Entrepot's writer.
func (b *bench) insertingInBulk(name string, rows int) contender {
	return contender{name, func(ctx context.Context) (sample, error) {
		path, remove, err := b.newSQLite()
		if err != nil {
			return sample{}, err
		}
		defer remove()
		db, err := sql.Open("sqlite", store.SQLiteWriterDSN(path))
		if err != nil {
			return sample{}, err
		}
		defer func() { _ = db.Close() }()
		if _, err := db.ExecContext(ctx, "CREATE TABLE stock (sku TEXT, warehouse TEXT, quantity INTEGER, PRIMARY KEY (sku, warehouse))"); err != nil {
			return sample{}, err
		}
		all, start := stockRows(rows, 0), time.Now()
		tx, err := db.BeginTx(ctx, nil)
		if err != nil {
			return sample{}, err
		}
		defer func() { _ = tx.Rollback() }()
		insert, err := tx.Prepare("INSERT INTO stock VALUES (?, ?, ?)")
		if err != nil {
			return sample{}, err
		}
		for sku, quantity := range all {
			if _, err := insert.Exec(sku, "sz", quantity); err != nil {
				return sample{}, err
			}
		}
		err = tx.Commit()
		return timedRows(rows, time.Since(start), 0), err
	}}
}

func (n *node) post(ctx context.Context, file []byte) (status int, answer []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, n.URL+"/v1/files:import?warehouse=sz&as_of=now", bytes.NewReader(file))
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Authorization", "Bearer "+adminKey)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, nil, err
	}
	answer, err = io.ReadAll(response.Body)
	return response.StatusCode, answer, errors.Join(err, response.Body.Close())
}

// upload imports a file, which must change so many levels.
func (n *node) upload(ctx context.Context, file []byte, changed int) error {
	_, answer, err := n.post(ctx, file)
	if result := (&pb.ImportResult{}); err == nil && (wire.Unmarshal(answer, result) != nil || int(result.GetReports()[0].GetChanged()) != changed) {
		return fmt.Errorf("the import should have changed %d levels: %.1000s", changed, answer)
	}
	return err
}

// importing is Entrepot taking a file over HTTP: the first, or the one after it.
func (b *bench) importing(name string, rows int, again bool) contender {
	return contender{name, func(ctx context.Context) (sample, error) {
		n, err := b.startNode(ctx, "")
		if err != nil {
			return sample{}, err
		}
		defer n.close()
		file, changed := stockFile(rows, 0), rows
		if again {
			if err := n.upload(ctx, file, rows); err != nil {
				return sample{}, err
			}
			// In an hour, the reconciler would have finished with the first file.
			if err := n.awaitReconciler(ctx); err != nil {
				return sample{}, err
			}
			file, changed = stockFile(rows, 1), (rows+9)/10
		}
		start := time.Now()
		if err := n.upload(ctx, file, changed); err != nil {
			return sample{}, err
		}
		return timedRows(rows, time.Since(start), n.peakMemory()), n.verify(ctx)
	}}
}

// shopping measures orders for as long as an import of so many rows takes or, with none, for the run's duration.
func (b *bench) shopping(name string, rows int) contender {
	return contender{name, func(ctx context.Context) (sample, error) {
		n, err := b.startNode(ctx, "")
		if err != nil {
			return sample{}, err
		}
		defer n.close()
		skus, file := skuNames(100), stockFile(rows, 0)
		if err := n.buy(ctx, skus, ample, "12.50"); err != nil {
			return sample{}, err
		}
		var (
			group     errgroup.Group
			over      atomic.Bool
			orders    atomic.Int64
			latencies = make([][]time.Duration, shoppers)
			start     = time.Now()
		)
		for shopper := range shoppers {
			group.Go(func() error {
				for ; !over.Load(); time.Sleep(rand.N(2 * shopperPause)) {
					sent := time.Now()
					if _, err := pb.NewReservationServiceClient(n.conn).CreateReservation(withKey(ctx, n.storefrontKey), &pb.CreateReservationRequest{
						Id: fmt.Sprintf("SO-%012d", orders.Add(1)), Lines: []*pb.Line{{Sku: skus[rand.IntN(len(skus))], Quantity: 1}},
					}); err != nil {
						return err
					}
					latencies[shopper] = append(latencies[shopper], time.Since(sent))
				}
				return nil
			})
		}
		if rows > 0 {
			err = n.upload(ctx, file, rows)
		} else {
			time.Sleep(b.Duration)
		}
		over.Store(true)
		if err := errors.Join(err, group.Wait()); err != nil {
			return sample{}, err
		}
		return sampleOf(slices.Concat(latencies...), time.Since(start)), n.check(ctx, orders.Load())
	}}
}

// oversizedWorkbook is about a megabyte, with a sheet that really unpacks to more than the limit.
func oversizedWorkbook() ([]byte, error) {
	var file bytes.Buffer
	archive, blanks := zip.NewWriter(&file), bytes.Repeat([]byte{' '}, 1<<20)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	part, err := archive.Create("xl/worksheets/sheet1.xml")
	for written := 0; err == nil && written <= sheet.MaxUnpackedBytes; written += len(blanks) {
		_, err = part.Write(blanks)
	}
	err = errors.Join(err, archive.Close())
	return file.Bytes(), err
}

func (b *bench) refusing(name string, file []byte) contender {
	return contender{name, func(ctx context.Context) (sample, error) {
		n, err := b.startNode(ctx, "")
		if err != nil {
			return sample{}, err
		}
		defer n.close()
		start := time.Now()
		status, answer, err := n.post(ctx, file)
		if err == nil && status != http.StatusRequestEntityTooLarge {
			err = fmt.Errorf("it should have been refused as too large: %.1000s", answer)
		}
		return timedRows(1, time.Since(start), n.peakMemory()), err
	}}
}
