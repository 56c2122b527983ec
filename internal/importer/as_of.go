package importer

import (
	"cmp"
	"strings"
	"time"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

func location(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	if err != nil || name == "Local" {
		return nil, warehouse.Refuse(warehouse.Invalid, "the time zone %.50q is not known: use an IANA name such as America/Los_Angeles", name)
	}
	return zone, nil
}

func isNow(text string) bool { return strings.EqualFold(strings.TrimSpace(text), "now") }

// The year comes first in all of them, since 03/04 is another day in each country.
var timeLayouts = []string{"2006-1-2 15:04:05Z07:00", "2006-1-2 15:04:05 Z0700", "2006-1-2 15:04Z07:00", "2006-1-2 15:04:05", "2006-1-2 15:04"}

// asOf reads the request's time. One without a zone is in the warehouse's.
func (i Importer) asOf(r Request, home warehouse.Warehouse) (warehouse.Time, error) {
	if isNow(r.AsOf) {
		return warehouse.TimeOf(r.Now), nil
	}
	zone, err := location(cmp.Or(r.Settings.Over(home.FileSettings).TimeZone, i.TimeZone))
	if err != nil {
		return 0, err
	}
	text := strings.NewReplacer("T", " ", "/", "-").Replace(strings.ToUpper(strings.TrimSpace(r.AsOf)))
	for _, layout := range timeLayouts {
		if at, err := time.ParseInLocation(layout, text, zone); err == nil {
			return warehouse.TimeOf(at), nil
		}
	}
	return 0, warehouse.Refuse(warehouse.Invalid,
		`as_of is %.50q: give the day and time of the count, such as "2026-11-11 08:00" or "2026-11-11T00:00:00Z", or "now"`, r.AsOf)
}
