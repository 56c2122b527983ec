package reporter_test

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/cache"
	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/internal/reporter"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const levels = reporter.AtomicLevels + 200

var anHourAgo = warehouse.TimeOf(time.Now().Add(-time.Hour))

type shop struct {
	reporter.Reporter
	t *testing.T
}

func openShop(t *testing.T) shop {
	t.Parallel()
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "test.db"))
	require.NoError(t, err)
	s, stopped := shop{reporter.Reporter{Store: db, Committer: committer.New(db, slog.Default())}, t}, make(chan struct{})
	go func() { s.Committer.Run(t.Context()); close(stopped) }()
	t.Cleanup(func() { <-stopped; require.NoError(t, db.Close()) })
	submit(s, "", warehouse.OpenShop{TimeZone: "UTC"})
	submit(s, "", warehouse.PutWarehouse{GetWarehouse: warehouse.GetWarehouse{ID: "us"}})
	return s
}

func submit[A any](s shop, id warehouse.ID, command warehouse.Command[A]) A {
	answer, err := committer.Submit(s.t.Context(), s.Committer, warehouse.Envelope{RequestID: id}, command)
	require.NoError(s.t, err)
	return answer
}

func (s shop) available(sku warehouse.Name) int64 {
	level, err := cache.Read(s.t.Context(), s.Store, warehouse.Head{}, warehouse.Caller{}, warehouse.GetLevel{Warehouse: "us", SKU: sku})
	require.NoError(s.t, err)
	return level.Available
}

func (s shop) apply(id warehouse.ID, report warehouse.Report) reporter.Result {
	results, err := s.Apply(s.t.Context(), warehouse.Envelope{RequestID: id}, []warehouse.Report{report}, nil)
	require.NoError(s.t, err)
	return results[0]
}

// interrupt stops a report after its first slice.
func (s shop) interrupt(id warehouse.ID, report warehouse.Report) {
	ctx, cancel := context.WithCancel(s.t.Context())
	defer cancel()
	_, err := s.Apply(ctx, warehouse.Envelope{RequestID: id}, []warehouse.Report{report}, func(progress reporter.Progress) {
		if progress.Applying {
			cancel()
		}
	})
	require.ErrorIs(s.t, err, context.Canceled)
}

func sku(n int) warehouse.Name { return warehouse.Name(fmt.Sprintf("S%05d", n)) }

func reportOf(lines ...warehouse.ReportLine) warehouse.Report {
	return warehouse.Report{Warehouse: "us", AsOf: anHourAgo, CreateSKUs: true, Lines: slices.Values(lines)}
}

func long(count int, quantity int64, more ...warehouse.ReportLine) warehouse.Report {
	lines := make([]warehouse.ReportLine, count)
	for n := range lines {
		lines[n] = warehouse.ReportLine{Code: sku(n), Quantity: quantity}
	}
	return reportOf(append(lines, more...)...)
}

func TestAnInterruptedReportFinishesWhenSentAgain(t *testing.T) {
	for _, id := range []warehouse.ID{"", "r1"} {
		t.Run("id="+string(id), func(t *testing.T) {
			s := openShop(t)
			s.interrupt(id, long(levels, 5))
			submit(s, "sale", warehouse.Adjust{GetLevel: warehouse.GetLevel{Warehouse: "us", SKU: sku(0)}, Delta: -1})
			result := s.apply(id, long(levels, 5))
			require.True(t, result.Finished)
			require.EqualValues(t, levels, result.Changed+result.Unchanged)
			require.EqualValues(t, 4, s.available(sku(0)))
			require.EqualValues(t, 5, s.available(sku(levels-1)))
		})
	}
}

func TestAResumedReportAsOfNowKeepsItsFirstTime(t *testing.T) {
	s := openShop(t)
	report := long(levels, 5)
	report.Undated = true
	s.interrupt("r1", report)
	submit(s, "found", warehouse.Adjust{GetLevel: warehouse.GetLevel{Warehouse: "us", SKU: sku(levels - 1)}, Delta: 2, OccurTime: anHourAgo + 1})
	report.AsOf = report.AsOf.Add(time.Minute)
	s.apply("r1", report)
	require.EqualValues(t, 7, s.available(sku(levels-1)))
}

func TestARepeatDoesNotUndoALaterReportOfTheSameTime(t *testing.T) {
	s := openShop(t)
	s.interrupt("r1", long(levels, 5))
	s.apply("r2", reportOf(warehouse.ReportLine{Code: sku(0), Quantity: 7}, warehouse.ReportLine{Code: sku(levels - 1), Quantity: 7}))
	for _, repeated := range []bool{false, true} {
		result := s.apply("r1", long(levels, 5))
		require.Equal(t, repeated, result.Repeated)
		require.Equal(t, warehouse.Tally{Changed: levels - 1, Outdated: 1}, result.Tally)
		require.Equal(t, []int64{7, 5, 7}, []int64{s.available(sku(0)), s.available(sku(levels - 2)), s.available(sku(levels - 1))})
	}
	_, err := s.Apply(t.Context(), warehouse.Envelope{RequestID: "r1"}, []warehouse.Report{long(levels, 5, warehouse.ReportLine{Code: "Z"})}, nil)
	require.Equal(t, warehouse.IDReused, warehouse.ReasonOf(err))
}

func TestLinesAreSummedAcrossAliasesAndSlices(t *testing.T) {
	s := openShop(t)
	submit(s, "", warehouse.PutSKU{GetSKU: warehouse.GetSKU{Code: sku(0)}, Aliases: []warehouse.Alias{{Code: "carton", Units: 12}}})
	result := s.apply("", long(reporter.MaxListed+50, 5, warehouse.ReportLine{Code: "CARTON", Quantity: 2}, warehouse.ReportLine{Code: "s00000", Quantity: 1}))
	require.EqualValues(t, reporter.MaxListed+50, result.Changed)
	require.Len(t, result.Changes, reporter.MaxListed)
	require.Equal(t, warehouse.Change{SKU: sku(0), After: 30}, result.Changes[0])
}

func TestAShortReportIsOneCommandAndABadLineChangesNothing(t *testing.T) {
	s := openShop(t)
	before, err := s.Store.Head(t.Context())
	require.NoError(t, err)
	_, err = s.Apply(t.Context(), warehouse.Envelope{}, []warehouse.Report{long(1500, 5, warehouse.ReportLine{Code: "Z", UnitCost: "dear"})}, nil)
	require.ErrorContains(t, err, "lines[1500].unit_cost")
	s.apply("", long(reporter.AtomicLevels, 5))
	after, err := s.Store.Head(t.Context())
	require.NoError(t, err)
	require.Equal(t, before.Position+1, after.Position)
	require.EqualValues(t, reporter.AtomicLevels, after.Sequence)
}

func TestALongReportIsCheckedInTheOrderOfItsLines(t *testing.T) {
	s := openShop(t)
	lines := slices.Collect(long(3500, 5).Lines)
	report := reportOf(lines...)
	report.CreateSKUs = false
	result := s.apply("", report)
	require.EqualValues(t, len(lines), result.UnknownCodes)
	require.Equal(t, []warehouse.Name{sku(0), sku(reporter.MaxListed - 1)}, []warehouse.Name{result.Unknown[0], result.Unknown[reporter.MaxListed-1]})

	lines[1999].UnitCost, lines[2000].UnitCost = "dear", "dear"
	_, err := s.Apply(t.Context(), warehouse.Envelope{}, []warehouse.Report{report}, nil)
	require.ErrorContains(t, err, "lines[1999].unit_cost")
}

func TestACompleteReportCoversALevelMadeWhileItRuns(t *testing.T) {
	s := openShop(t)
	report, once := long(levels, 5), true
	report.Complete = true
	_, err := s.Apply(t.Context(), warehouse.Envelope{}, []warehouse.Report{report}, func(progress reporter.Progress) {
		if progress.Applying && once {
			once = false
			submit(s, "late", warehouse.Adjust{GetLevel: warehouse.GetLevel{Warehouse: "us", SKU: "LATE"}, Delta: 3, OccurTime: anHourAgo - 1})
			require.EqualValues(t, 3, s.available("LATE"))
		}
	})
	require.NoError(t, err)
	require.Zero(t, s.available("LATE"))
}

func TestTheGuardCountsOnlyLevelsThatWouldBeEmptied(t *testing.T) {
	s := openShop(t)
	s.apply("", long(30, 5))
	_, err := s.Apply(t.Context(), warehouse.Envelope{}, []warehouse.Report{long(16, 0)}, nil)
	require.ErrorContains(t, err, "would empty 16 of the 30")
	outdated := long(30, 0)
	outdated.AsOf--
	require.EqualValues(t, 30, s.apply("", outdated).Outdated)
	require.EqualValues(t, 15, s.apply("", long(15, 0)).Changed)
	require.EqualValues(t, 10, s.apply("", long(25, 0)).Changed)
}

// After a restore, to go on would finish a report of which the first part is missing.
func TestASliceDoesNotGoOnWithAReportThatTheLedgerLacks(t *testing.T) {
	s := openShop(t)
	lost := warehouse.ReportRecord{ID: "lost", Warehouse: "us", AsOf: anHourAgo, CreateTime: anHourAgo, Reached: "s00031"}
	_, err := committer.Submit(t.Context(), s.Committer, warehouse.Envelope{}, warehouse.ReportSlice{Record: lost, Last: true})
	require.Equal(t, warehouse.Unavailable, warehouse.ReasonOf(err))
}

// Two slices may be queued at once, and the first may fail alone.
func TestASliceDoesNotApplyAfterOneThatFailed(t *testing.T) {
	s := openShop(t)
	s.interrupt("cut", long(5000, 7))
	records, err := s.Store.Reports(t.Context(), "us", store.Page{Size: 1})
	require.NoError(t, err)
	resolved, err := cache.Read(t.Context(), s.Store, warehouse.Head{}, warehouse.Caller{},
		warehouse.ResolveLines{Report: reportOf(), Lines: []warehouse.ReportLine{{Code: sku(4998), Quantity: 7}, {Code: sku(4999), Quantity: 7}}})
	require.NoError(t, err)
	counts, err := warehouse.SumCounts(resolved.Counts)
	require.NoError(t, err)
	_, err = committer.Submit(t.Context(), s.Committer, warehouse.Envelope{}, warehouse.ReportSlice{Record: records.Rows[0], After: counts[0], Counts: counts[1:], Last: true})
	require.ErrorContains(t, err, "a part of the report did not apply")
	require.EqualValues(t, 5000, s.apply("cut", long(5000, 7)).Changed)
}

func TestShortReportsShareACommit(t *testing.T) {
	s := openShop(t)
	const reports = 5
	var (
		callers sync.WaitGroup
		sizes   []int
	)
	s.Committer.OnCommit(func(commit committer.Commit) {
		if sizes = append(sizes, commit.Commands); len(sizes) > 1 {
			return
		}
		for n := range reports {
			callers.Go(func() { s.apply("", reportOf(warehouse.ReportLine{Code: sku(n), Quantity: 1})) })
		}
		for s.Committer.Waiting() < reports {
			runtime.Gosched()
		}
	})
	s.apply("", long(1, 2))
	callers.Wait()
	require.Equal(t, []int{1, reports}, sizes)
}

func TestUnknownCodesAreListedAsTheReportOrdersAndFirstSpellsThem(t *testing.T) {
	const codes = 2*reporter.MaxListed + 500
	var lines []warehouse.ReportLine
	for n := range codes {
		lines = append(lines, warehouse.ReportLine{Code: sku(codes - n)}, warehouse.ReportLine{Code: warehouse.Name(sku(codes - n).Key())})
	}
	report := reportOf(lines...)
	report.CreateSKUs = false
	result := openShop(t).apply("", report)
	require.EqualValues(t, codes, result.UnknownCodes)
	require.Len(t, result.Unknown, reporter.MaxListed)
	for n, code := range result.Unknown {
		require.Equal(t, sku(codes-n), code)
	}
}
