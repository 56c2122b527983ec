package warehouse

import (
	"fmt"
	"strings"
	"sync"
	"time"
)

// Month is a month of the books, such as 202611.
type Month int64

// ParseMonth reads a caller's month, such as 2026-11.
func ParseMonth(text string) (Month, error) {
	first, err := time.Parse("2006-1", strings.TrimSpace(text))
	if err != nil || first.Year() < 1900 {
		return 0, Refuse(Invalid, "month is %.20q: give a year and a month, such as 2026-11", text)
	}
	return monthOf(first), nil
}

func monthOf(t time.Time) Month { return Month(t.Year()*100 + int(t.Month())) }

func (m Month) String() string { return fmt.Sprintf("%04d-%02d", m/100, m%100) }

func (m Month) first(zone *time.Location) time.Time {
	return time.Date(int(m/100), time.Month(m%100), 1, 0, 0, 0, 0, zone)
}

// Next returns the month after.
func (m Month) Next() Month { return monthOf(m.first(time.UTC).AddDate(0, 1, 0)) }

// zones spares each command the parsing of a time zone's rules.
var zones sync.Map

func (s Shop) zone() *time.Location {
	if known, found := zones.Load(s.TimeZone); found {
		return known.(*time.Location)
	}
	zone, err := time.LoadLocation(s.TimeZone)
	if err != nil {
		panic(fmt.Sprintf("the books' time zone has become unknown: %v", err))
	}
	zones.Store(s.TimeZone, zone)
	return zone
}

// StartOf returns the first moment of a month in the books' time zone.
func (s Shop) StartOf(month Month) Time { return TimeOf(month.first(s.zone())) }

// Closed says whether a month can gain no more entries. Until the ledger's own time has passed its end, a batch that
// began in it may still be written, which takes less than a minute.
func (s Shop) Closed(month Month, ledger, now Time) bool {
	return max(ledger, now.Add(-time.Minute)) >= s.StartOf(month.Next())
}

// MonthOf returns the month of the books that a moment belongs to.
func (s Shop) MonthOf(t Time) Month {
	month := monthOf(t.Time().In(s.zone()))
	// Where clocks skip the midnight that begins a month, StartOf settles which side that hour is on.
	if t >= s.StartOf(month.Next()) {
		return month.Next()
	}
	return month
}
