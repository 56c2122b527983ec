package barcode

import (
	"fmt"
	"slices"
	"strings"
)

const (
	gtinLength = 14
	ssccLength = 18
)

var gtinLengths = []int{gtinLength, 13, 12, 8}

func isGTINLength(length int) bool { return slices.Contains(gtinLengths, length) }

func fromGTIN(digits string) (Code, error) {
	if !isDigits(digits) || !isGTINLength(len(digits)) {
		return Code{}, fmt.Errorf("a GTIN has 8, 12, 13 or 14 digits, unlike %q", digits)
	}
	var code Code
	// UPC-E goes first: an EAN-8 that starts with 0 is only for use inside one company.
	if len(digits) == 8 && digits[0] == '0' {
		if expanded := expandUPCE(digits); verifyCheckDigit(expanded) == nil {
			code.addReading(expanded)
		}
	}
	if err := verifyCheckDigit(digits); err == nil {
		code.addReading(digits)
	} else if code.GTIN == "" {
		return Code{}, err
	}
	return code, nil
}

func fromEAN8(digits string) (Code, error) {
	if !isDigits(digits) || len(digits) != 8 {
		return Code{}, fmt.Errorf("an EAN-8 has 8 digits, unlike %q", digits)
	}
	var code Code
	code.addReading(digits)
	return code, verifyCheckDigit(digits)
}

func (code *Code) addReading(digits string) {
	gtin := pad(digits)
	if code.GTIN == "" {
		code.GTIN = gtin
	}
	for _, spelling := range spellings(gtin) {
		if !slices.Contains(code.Spellings, spelling) {
			code.Spellings = append(code.Spellings, spelling)
		}
	}
}

func pad(digits string) string { return strings.Repeat("0", gtinLength-len(digits)) + digits }

// spellings lists the forms of a 14-digit GTIN, longest first.
func spellings(gtin string) []string {
	var forms []string
	for _, length := range gtinLengths {
		if short := gtin[gtinLength-length:]; pad(short) == gtin {
			forms = append(forms, short)
		}
	}
	if short, ok := compressUPCE(gtin); ok && !slices.Contains(forms, short) {
		forms = append(forms, short)
	}
	return forms
}

// expandUPCE restores the zeros that UPC-E leaves out of a 12-digit GTIN. The digit before the
// check digit says where they go.
func expandUPCE(short string) string {
	switch short[6] {
	case '0', '1', '2':
		return short[:3] + short[6:7] + "0000" + short[3:6] + short[7:]
	case '3':
		return short[:4] + "00000" + short[4:6] + short[7:]
	case '4':
		return short[:5] + "00000" + short[5:6] + short[7:]
	default:
		return short[:6] + "0000" + short[6:]
	}
}

func compressUPCE(gtin string) (string, bool) {
	long, ok := strings.CutPrefix(gtin, "00")
	if !ok || long[0] != '0' {
		return "", false
	}
	for _, short := range []string{
		long[:3] + long[8:11] + long[3:4] + long[11:],
		long[:4] + long[9:11] + "3" + long[11:],
		long[:5] + long[10:11] + "4" + long[11:],
		long[:6] + long[10:],
	} {
		if expandUPCE(short) == long {
			return short, true
		}
	}
	return "", false
}

func verifyCheckDigit(digits string) error {
	last := len(digits) - 1
	sum := 0
	for index, weight := last-1, 3; index >= 0; index, weight = index-1, 4-weight {
		sum += weight * int(digits[index]-'0')
	}
	if want := (10 - sum%10) % 10; int(digits[last]-'0') != want {
		return fmt.Errorf("the check digit of %s should be %d", digits, want)
	}
	return nil
}
