package warehouse

import "time"

// A sender's clock may run this far ahead; such a time is read as now.
const maxClockSkew = 5 * time.Minute

// Time counts microseconds since 1970, which every database stores exactly. Zero means none.
type Time int64

// TimeOf converts from the standard library's time.
func TimeOf(t time.Time) Time { return Time(t.UnixMicro()) }

// Time converts to the standard library's time, in UTC.
func (t Time) Time() time.Time { return time.UnixMicro(int64(t)).UTC() }

// Add returns the time d later.
func (t Time) Add(d time.Duration) Time { return t + Time(d.Microseconds()) }

// Sub returns how long after earlier t is.
func (t Time) Sub(earlier Time) time.Duration { return t.Time().Sub(earlier.Time()) }

func (t Time) String() string { return t.Time().Format(time.RFC3339Nano) }

// past checks a time that a caller says something happened at. None stays none.
func (tx *Tx) past(field string, t Time) (Time, error) {
	switch {
	case t < 0:
		return 0, Refuse(Invalid, "%s is %s: give the time at which it happened", field, t)
	case t > tx.now.Add(maxClockSkew):
		return 0, Refuse(Invalid, "%s is %s, but it is only %s: check the sender's clock and time zone", field, t, tx.now)
	}
	return min(t, tx.now), nil
}

func checkDuration(field string, d, limit time.Duration) error {
	if d < 0 || d > limit {
		return Refuse(Invalid, "%s is %.0fs: use a duration between 0s and %.0fs", field, d.Seconds(), limit.Seconds())
	}
	return nil
}
