package barcode_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/barcode"
)

type fields = map[string]string

const item = "09520123456788"

var wellFormed = []struct {
	scan, gtin, sscc string
	count            int64
	fields           fields
}{
	{scan: "]E402345673", gtin: "00000002345673"},
	{scan: "416000336108", gtin: "00416000336108"},
	{scan: "]E00416000336108", gtin: "00416000336108"},
	{scan: "]E02112345678900", gtin: "02112345678900"},
	{scan: "24012345678905", gtin: "24012345678905"},
	{scan: "]I124012345678905\t", gtin: "24012345678905"},
	{scan: "6901234567892\r\n", gtin: "06901234567892"},
	{scan: "16901234567899", gtin: "16901234567899"},
	{scan: "04252614", gtin: "00042100005264"},
	{scan: "952012345678912345", sscc: "952012345678912345"},

	{scan: "]C1011231231231233310ABC123\x1d99TESTING", gtin: "12312312312333", fields: fields{"01": "12312312312333", "10": "ABC123", "99": "TESTING"}},
	{scan: "]d2011231231231233310ABC123\x1d99TESTING", gtin: "12312312312333", fields: fields{"01": "12312312312333", "10": "ABC123", "99": "TESTING"}},
	{scan: "]Q3011231231231233310ABC123\x1d99TESTING", gtin: "12312312312333", fields: fields{"01": "12312312312333", "10": "ABC123", "99": "TESTING"}},
	{scan: "]d201095201234567881718042610ABC1\x1d2112345", gtin: item, fields: fields{"01": item, "17": "180426", "10": "ABC1", "21": "12345"}},
	{
		scan: "]C10095201234567891234502095201234567883725\x1d10ABC123", gtin: item, sscc: "952012345678912345", count: 25,
		fields: fields{"00": "952012345678912345", "02": item, "37": "25", "10": "ABC123"},
	},
	{scan: "00952012345678912345", sscc: "952012345678912345", fields: fields{"00": "952012345678912345"}},
	{scan: "010952012345678810ABC117270131", gtin: item, fields: fields{"01": item, "10": "ABC117270131"}},
	{scan: "\x1d0109520123456788\x1d310300125010A\x1d\r", gtin: item, fields: fields{"01": item, "3103": "001250", "10": "A"}},

	{
		scan: "(01)09520123456788(11)260115(15)270200(30)12(400)PO-77", gtin: item, count: 12,
		fields: fields{"01": item, "11": "260115", "15": "270200", "30": "12", "400": "PO-77"},
	},
	{scan: "(02) 0 9520123 45678 8 (37) 025", gtin: item, count: 25, fields: fields{"02": item, "37": "025"}},
	{scan: "]C1(01)09520123456788(10)A(B)", gtin: item, fields: fields{"01": item, "10": "A(B)"}},
	{scan: "(01)16901234567899(02)09520123456788(37)6", gtin: item, count: 6, fields: fields{"01": "16901234567899", "02": item, "37": "6"}},

	{scan: "https://id.gs1.org/01/09520123456788/10/ABC1/21/12345?17=180426", gtin: item, fields: fields{"01": item, "17": "180426", "10": "ABC1", "21": "12345"}},
	{scan: "https://brand.example.com/some-extra/pathinfo/01/9520123456788", gtin: item, fields: fields{"01": item}},
	{scan: "]Q1HTTP://ID.EXAMPLE/01/1/01/09520123456788/10/A%2FB/21/01?from=box&30=4#top", gtin: item, count: 4, fields: fields{"01": item, "10": "A/B", "21": "01", "30": "4"}},
	{scan: "https://id.example/00/952012345678912345", sscc: "952012345678912345", fields: fields{"00": "952012345678912345"}},

	{scan: "X002IKXWV7"},
	{scan: "01234"},
	{scan: "杯子-红"},
	{scan: "https://shop.example/2026/01/mugs"},
	{scan: "https://"},
}

var malformed = map[string]string{
	"]E02112345678901":                     "should be 0",
	"6901234567891":                        "should be 2",
	"]E402345674":                          "should be 3",
	"]E4123":                               "8 digits",
	"]E0MUG":                               "8, 12, 13 or 14 digits",
	"]C1010952012345678817210229":          "210229 is not a date",
	"(17)271300":                           "271300 is not a date",
	"]C1":                                  "empty",
	" \r":                                  "empty",
	"]C1\x1d":                              "only separators",
	"]C101095201":                          "(01) takes 14 digits",
	"]C1010952012345678810":                "(10) has no value",
	"]C10109520123456788551":               `"551" does not start with`,
	"(55)1":                                "(55) is not a GS1 application identifier",
	"(10)A(10)B":                           `both "A" and "B"`,
	"(10)批":                                "ASCII",
	"(02)09520123456788(37)0":              "count is 0",
	"0209520123456788372510ABC123":         "GS separator",
	"(10)123456789012345678901":            "longer than 20",
	"https://id.example/01/9520123456788/": "slash",
	"https://id.example/01/9520123456789":  "should be 8",
	"https://a/01/9520123456788/10/%zz":    "escape",
}

func TestWellFormedScans(t *testing.T) {
	for _, want := range wellFormed {
		t.Run(want.scan, func(t *testing.T) {
			code, err := barcode.Parse(want.scan)
			require.NoError(t, err)
			require.Equal(t, want.gtin, code.GTIN)
			require.Equal(t, want.sscc, code.SSCC)
			require.Equal(t, want.count, code.Count)
			require.Equal(t, want.fields, code.Fields)
		})
	}
}

func TestMalformedScansNameTheCause(t *testing.T) {
	for scan, cause := range malformed {
		_, err := barcode.Parse(scan)
		require.ErrorIs(t, err, barcode.ErrMalformed, scan)
		require.ErrorContains(t, err, cause, scan)
	}
	_, err := barcode.Parse(strings.Repeat("A", 8193))
	require.ErrorContains(t, err, "the limit is 8192")
}

func TestTextIsCleanedEvenWhenMalformed(t *testing.T) {
	for scan, text := range map[string]string{
		"X002IKXWV7\r": "X002IKXWV7", "]C0Red mug\t": "Red mug", "]E06901234567891\r\n": "6901234567891",
	} {
		code, _ := barcode.Parse(scan)
		require.Equal(t, barcode.Code{Text: text}, code)
	}
}

func TestSpellings(t *testing.T) {
	for scan, want := range map[string]string{
		"16901234567899":     "16901234567899",
		"(02)06901234567892": "06901234567892 6901234567892",
		"416000336108":       "00416000336108 0416000336108 416000336108",
		"96385074":           "00000096385074 0000096385074 000096385074 96385074",
		"]E402345673":        "00000002345673 0000002345673 000002345673 02345673",
		// Each of the four ways in which UPC-E drops zeros.
		"042100005264": "00042100005264 0042100005264 042100005264 04252614",
		"012300000451": "00012300000451 0012300000451 012300000451 01234531",
		"012340000053": "00012340000053 0012340000053 012340000053 01234543",
		"012345000065": "00012345000065 0012345000065 012345000065 01234565",
		// Valid both as UPC-E and as EAN-8.
		"01234565": "00012345000065 0012345000065 012345000065 01234565 00000001234565 0000001234565 000001234565",
	} {
		code, err := barcode.Parse(scan)
		require.NoError(t, err, scan)
		require.Equal(t, strings.Fields(want), code.Spellings, scan)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range wellFormed {
		f.Add(seed.scan)
	}
	for scan := range malformed {
		f.Add(scan)
	}
	f.Fuzz(func(t *testing.T, scan string) {
		code, err := barcode.Parse(scan)
		require.Contains(t, scan, code.Text)
		if err != nil {
			require.ErrorIs(t, err, barcode.ErrMalformed)
			require.Equal(t, barcode.Code{Text: code.Text}, code)
			return
		}
		require.GreaterOrEqual(t, code.Count, int64(0))
		if code.GTIN == "" {
			return
		}
		require.Len(t, code.GTIN, 14)
		require.Equal(t, code.GTIN, code.Spellings[0])
		// Whichever spelling is printed on the item, scanning it finds the same one.
		padded, err := barcode.Parse(code.GTIN)
		require.NoError(t, err)
		for _, spelling := range padded.Spellings {
			again, err := barcode.Parse(spelling)
			require.NoError(t, err)
			require.Contains(t, again.Spellings, code.GTIN)
		}
	})
}
