package ali1688

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// scalar is the text of a JSON value that 1688 sends quoted in some messages and bare in others.
// It is empty for an absent or null value, and keeps the 19-digit ids that a float64 would round.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) != nil {
		return json.Unmarshal(data, (*json.Number)(s))
	}
	*s = scalar(strings.TrimSpace(text))
	return nil
}

func (s scalar) id(field string) (string, error) {
	if s == "" {
		return "", fmt.Errorf("%s is missing", field)
	}
	if strings.Trim(string(s), "0123456789") != "" {
		return "", fmt.Errorf("%s must be all digits, not %q", field, s)
	}
	return string(s), nil
}

func (s scalar) integer(field string) (int64, error) {
	if s == "" {
		return 0, fmt.Errorf("%s is missing", field)
	}
	number, err := strconv.ParseInt(string(s), 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%s must be a whole number, not %q", field, s)
	}
	return number, nil
}

var chinaTime = time.FixedZone("UTC+8", 8*60*60)

// time is zero for an absent value.
func (s scalar) time(field string) (time.Time, error) {
	if s == "" || s == "0" {
		return time.Time{}, nil
	}
	// 43 bits reach the year 2248, and keep a run of date digits from passing for an epoch.
	if milliseconds, err := strconv.ParseUint(string(s), 10, 43); err == nil {
		return time.UnixMilli(int64(milliseconds)).UTC(), nil
	}
	if moment, err := time.ParseInLocation(time.DateTime, string(s), chinaTime); err == nil {
		return moment.UTC(), nil
	}
	return time.Time{}, fmt.Errorf("%s must be epoch milliseconds or yyyy-MM-dd HH:mm:ss, not %q", field, s)
}

// decodeData reads a message's data, which is an object or a string that holds one.
func decodeData[Body any](data json.RawMessage) (body Body, err error) {
	var quoted string
	if json.Unmarshal(data, &quoted) == nil {
		data = []byte(quoted)
	}
	if len(data) == 0 {
		return body, errors.New("data is missing")
	}
	if err := json.Unmarshal(data, &body); err != nil {
		return body, fmt.Errorf("data: %w", err)
	}
	return body, nil
}
