package detector

import (
	"math"
	"time"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	recentWindows = 100
	// A baseline of fewer windows than this has no opinion.
	leastWindows = 30
	pastDays     = 7
	hoursInDay   = 24
)

// moments is enough of some windows to give their mean and deviation.
type moments struct {
	Count   float64 `json:"n,omitempty"`
	Sum     float64 `json:"s,omitempty"`
	Squares float64 `json:"q,omitempty"`
}

func (m *moments) add(value float64) {
	m.Count, m.Sum, m.Squares = m.Count+1, m.Sum+value, m.Squares+value*value
}

// bar is the most that is still usual: three deviations above the mean or, if nothing ever varied, one unit.
func (m moments) bar() (bar float64, known bool) {
	if m.Count < leastWindows {
		return 0, false
	}
	const rounding = 1e-9
	mean := m.Sum / m.Count
	if variance := m.Squares/m.Count - mean*mean; variance > rounding*(1+mean*mean) {
		return mean + 3*math.Sqrt(variance), true
	}
	return mean + 1, true
}

// series is the latest windows, oldest first. Unusual ones enter it too, which is how it follows a lasting shift.
type series []float32

func (s *series) add(value float64) {
	if len(*s) == recentWindows {
		*s = append((*s)[:0], (*s)[1:]...)
	}
	*s = append(*s, float32(value))
}

func (s series) bar() (float64, bool) {
	var m moments
	for _, value := range s {
		m.add(float64(value))
	}
	return m.bar()
}

// hour is the windows of one hour, which Number counts from 1970.
type hour struct {
	Number int64 `json:"h,omitempty"`
	moments
}

// History is what has been learnt about one SKU. Its JSON is what survives a restart.
type History struct {
	SKU   warehouse.Name `json:"sku"`
	Rates series         `json:"rates"`
	Gaps  series         `json:"gaps"`
	// Hours holds the rates of today and of the days before, as a ring.
	Hours [(pastDays + 1) * hoursInDay]hour `json:"hours"`
	// ActiveTime is when the SKU last sold or had a gap.
	ActiveTime warehouse.Time `json:"active_time"`

	savedTime warehouse.Time
	gap       int64
	// These count the windows running in which the gap widened, the rate was unusual, and it was not.
	widening, surging, calm int
}

func hourOf(t warehouse.Time) int64 { return int64(t) / time.Hour.Microseconds() }

func (h *History) hour(number int64) *hour { return &h.Hours[number%int64(len(h.Hours))] }

// rateBar is the higher of the recent bar and that of this time of day, so a daily peak is no surprise.
func (h *History) rateBar(now warehouse.Time) (float64, bool) {
	var daily moments
	for day := range int64(pastDays) {
		number := hourOf(now) - (day+1)*hoursInDay
		if past := h.hour(number); past.Number == number {
			daily = moments{daily.Count + past.Count, daily.Sum + past.Sum, daily.Squares + past.Squares}
		}
	}
	recent, known := h.Rates.bar()
	usual, _ := daily.bar()
	return max(recent, usual), known
}

func (h *History) addRate(now warehouse.Time, rate float64) {
	h.Rates.add(rate)
	current := h.hour(hourOf(now))
	if current.Number != hourOf(now) {
		*current = hour{Number: hourOf(now)}
	}
	current.add(rate)
}
