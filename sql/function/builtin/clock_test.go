package builtin

import (
	"math/rand/v2"
	"testing"
	"time"

	"searchd/engine/types"
)

func TestCalendarAgreesWithGo(t *testing.T) {
	for d := dayOf(0, 1, 1); d <= dayOf(9999, 12, 31); d += 11 {
		want, m := time.Unix(d.midnight(), 0).UTC(), moment{local: d.midnight()}
		year, month, day := d.date()
		isoYear, isoWeek := want.ISOWeek()
		if int(year) != want.Year() || time.Month(month) != want.Month() || int(day) != want.Day() || dayOf(year, month, day) != d ||
			int(m.dayOfYear()) != want.YearDay() || int(m.isoYear()) != isoYear || int(m.isoWeek()) != isoWeek || time.Weekday(m.weekday()%7) != want.Weekday() {
			t.Fatalf("day %d is %v, not %d-%d-%d in week %d", d, want, year, month, day, m.isoWeek())
		}
	}
}

func TestClockAgreesWithGo(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"UTC", "America/New_York", "Australia/Lord_Howe", "America/Sao_Paulo"} {
		zone, err := types.LoadZone(name)
		if err != nil {
			t.Fatal(err)
		}
		c := &clock{zone: zone}
		for unix := int64(0); unix < 3e9; unix += r.Int64N(40_000) {
			_, offset := time.Unix(unix, 0).In(zone).Zone()
			m := c.at(unix, 0)
			if first := c.showing(m.local, 0).unix; m.offset() != int64(offset) || first > unix || c.at(first, 0).local != m.local {
				t.Fatalf("in %s, %d has offset %d and first shows at %d; want offset %d", name, unix, m.offset(), first, offset)
			}
		}
	}
}

func FuzzPatterns(f *testing.F) {
	f.Add("%F %T.%f%z", "2024-03-05 14:07:09.5+0100")
	f.Add("EEE d MMMM ''yy 'at' hh:mm a z", "Tue 5 March '24 at 02:07 PM UTC")
	f.Fuzz(func(t *testing.T, pattern, s string) {
		for _, syntax := range []patternSyntax{mysqlPattern, jodaPattern} {
			items, _ := syntax(pattern)
			if m, ok := readPattern(items, []byte(s), clockOf(types.DateTime)); ok && (m.nanos < 0 || m.nanos >= nanosPerSecond) {
				t.Errorf("%q by %q has %d nanoseconds", s, pattern, m.nanos)
			}
		}
	})
}
