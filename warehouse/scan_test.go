package warehouse_test

import (
	"fmt"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

func init() {
	command("scan", warehouse.Scan{}, func(s warehouse.Scanned) string {
		return fmt.Sprint(s.SKU.Code, " ", figures("units", s.Units, "counted", s.Counted))
	})
	command("advance-count", warehouse.AdvanceCount{}, func(c warehouse.ShelfCount) string {
		return fmt.Sprintf("%s is %s: %s", c.Reference, c.State, figures("skus", c.SKUs, "units", c.Units, "scans", c.Scans))
	})
}
