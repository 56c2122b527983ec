package audit

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"
)

// count returns how many figures of each kind a type has, however deep they lie.
func count(of reflect.Type) (numbers, amounts int) {
	switch {
	case of == reflect.TypeFor[decimal.Decimal]():
		return 0, 1
	case of.Kind() != reflect.Struct:
		return 1, 0
	}
	for field := range of.Fields() {
		n, a := count(field.Type)
		numbers, amounts = numbers+n, amounts+a
	}
	return numbers, amounts
}

func TestATotalIsPackedWithEveryFigure(t *testing.T) {
	var full total
	numbers, amounts := count(reflect.TypeFor[total]())
	require.Len(t, full.numbers(), numbers)
	require.Len(t, full.amounts(), amounts)
	for i, number := range full.numbers() {
		*number = int64(i-10) << (2 * i)
	}
	for i, amount := range full.amounts() {
		*amount = decimal.RequireFromString(fmt.Sprint(i-4, "23456789012345678901.0001"))
	}
	unpacked := unpack(full.pack())
	for i, number := range unpacked.numbers() {
		require.Equal(t, int64(i-10)<<(2*i), *number)
	}
	for i, amount := range unpacked.amounts() {
		require.True(t, amount.Equal(decimal.RequireFromString(fmt.Sprint(i-4, "23456789012345678901.0001"))))
	}
}
