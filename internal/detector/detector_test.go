package detector_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/detector"
	"github.com/entrepot-inventory/entrepot/internal/warehousetest"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// shop sells one SKU, and keeps its incidents by the real rules.
type shop struct {
	*detector.Detector
	t      *testing.T
	ledger *warehousetest.Ledger
	step   time.Duration
	onSale bool
}

func newShop(t *testing.T) *shop {
	return &shop{Detector: detector.New(), t: t, ledger: warehousetest.New(), step: 5 * time.Second}
}

func (s *shop) unresolved() map[string]warehouse.Incident {
	found := map[string]warehouse.Incident{}
	for _, incident := range warehousetest.All[warehouse.Incident](s.ledger) {
		if incident.State != warehouse.IncidentResolved {
			found[incident.Fault().Key()] = incident
		}
	}
	return found
}

var (
	mismatch = warehouse.Fault{Kind: warehouse.LedgerMismatch, Place: warehouse.Place{SKU: "MUG", Warehouse: "sz"}}
	surge    = warehouse.Fault{Kind: warehouse.UnusualRate, Place: warehouse.Place{SKU: "MUG"}}
)

// run passes some windows with a rate and a gap, and returns the severity of a fault's incident, if it has one.
func (s *shop) run(windows int, rate float64, gap int64, fault warehouse.Fault) warehouse.Severity {
	for range windows {
		s.ledger.Now = s.ledger.Now.Add(s.step)
		window := detector.Window{
			End: s.ledger.Now, Unresolved: s.unresolved(),
			Deducted: map[warehouse.Name]float64{"MUG": rate}, OnSale: map[warehouse.Name]bool{"MUG": s.onSale},
		}
		if window.Gone = []warehouse.Fault{mismatch}; gap > 0 {
			window.NoteFaults = warehouse.NoteFaults{Seen: []warehouse.Sighting{{Fault: mismatch, Gap: gap}}}
		}
		faults := s.Judge(window)
		for i := range faults.Seen {
			faults.Seen[i].Time = s.ledger.Now
		}
		_, err := warehousetest.Run(s.ledger, warehouse.Envelope{}, faults)
		require.NoError(s.t, err)
	}
	return s.unresolved()[fault.Key()].Severity
}

func TestAGapIsAP0OnlyIfTheDetectorAgrees(t *testing.T) {
	for _, c := range []struct {
		name    string
		windows int
		rate    float64
		gap     int64
		want    warehouse.Severity
	}{
		{"too little history", 29, 20, 50, warehouse.Notice},
		{"one unit where there never was a gap", 30, 20, 1, warehouse.Notice},
		{"two units where there never was a gap", 30, 20, 2, warehouse.P0},
		{"one unit while the rate is unusual", 30, 22, 1, warehouse.P0},
	} {
		s := newShop(t)
		s.run(c.windows, 20, 0, mismatch)
		require.Equal(t, c.want, s.run(1, c.rate, c.gap, mismatch), c.name)
	}
}

func TestANoisyGapMustPassThreeDeviations(t *testing.T) {
	// Gaps of 4 and 0 in turn have a mean of 2 and a deviation of 2.
	for gap, want := range map[int64]warehouse.Severity{8: warehouse.Notice, 9: warehouse.P0} {
		s := newShop(t)
		for range 50 {
			s.run(1, 1, 4, mismatch)
			s.run(1, 1, 0, mismatch)
		}
		require.Equal(t, want, s.run(1, 1, gap, mismatch))
	}
}

func TestAGapThatWidensThreeWindowsRunningIsAP0WithoutHistory(t *testing.T) {
	s := newShop(t)
	for _, gap := range []int64{1, 2, 2, 3, 4} {
		require.Equal(t, warehouse.Notice, s.run(1, 1, gap, mismatch))
	}
	require.Equal(t, warehouse.P0, s.run(1, 1, 5, mismatch))
}

func TestALastingShiftIsReportedAndThenFollowed(t *testing.T) {
	s := newShop(t)
	s.run(100, 5, 0, surge)
	require.Empty(t, s.run(1, 50, 0, surge))
	require.Equal(t, warehouse.Notice, s.run(1, 50, 0, surge))
	require.Empty(t, s.run(30, 50, 0, surge))
}

func TestASaleIsExpectedAndHidesNothingAfterIt(t *testing.T) {
	s := newShop(t)
	s.run(100, 5, 0, surge)
	s.onSale = true
	require.Empty(t, s.run(5, 5000, 0, surge))
	s.onSale = false
	require.Equal(t, warehouse.Notice, s.run(2, 50, 0, surge))
}

func TestADailyPeakIsExpectedFromItsSecondDayEvenAfterARestart(t *testing.T) {
	s := newShop(t)
	s.step = time.Minute
	for _, want := range []warehouse.Severity{warehouse.Notice, ""} {
		s.run(20*60-1, 5, 0, surge)
		require.Equal(t, want, s.run(2, 80, 0, surge))
		s.run(58, 80, 0, surge)
		s.run(3*60+1, 5, 0, surge)

		document, err := json.Marshal(s.Unsaved(s.ledger.Now, time.Minute, 10))
		require.NoError(t, err)
		require.Empty(t, s.Unsaved(s.ledger.Now.Add(time.Hour), time.Minute, 10))
		var saved []detector.History
		require.NoError(t, json.Unmarshal(document, &saved))
		s.Detector = detector.New(saved...)
	}
	require.Equal(t, warehouse.Notice, s.run(2, 80, 0, surge), "the same rate at midnight")
}

func TestOnlySoManySKUsAreWatchedAndIdleOnesGiveWay(t *testing.T) {
	d, many := detector.New(), map[warehouse.Name]float64{}
	for i := range detector.MaxSKUs + 10 {
		many[warehouse.Name(fmt.Sprint(i))] = 1
	}
	d.Judge(detector.Window{End: warehousetest.Start, Deducted: many})
	require.Len(t, d.Unsaved(warehousetest.Start, 0, 2*detector.MaxSKUs), detector.MaxSKUs)
	later := warehousetest.Start.Add(2 * time.Hour)
	d.Judge(detector.Window{End: later, Deducted: map[warehouse.Name]float64{"MUG": 1}})
	require.Len(t, d.Unsaved(later, 0, 10), 1)
}
