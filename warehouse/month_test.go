package warehouse_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

func TestAMonthIsNotClosedWhileABatchOfItMayBeInFlight(t *testing.T) {
	shop := warehouse.Shop{TimeZone: "Asia/Shanghai"}
	end := warehouse.TimeOf(time.Date(2026, time.November, 30, 16, 0, 0, 0, time.UTC))
	require.False(t, shop.Closed(202611, end.Add(-time.Second), end.Add(time.Second)))
	require.True(t, shop.Closed(202611, end, end.Add(time.Second)))
	require.True(t, shop.Closed(202611, end.Add(-time.Hour), end.Add(time.Minute)))
}
