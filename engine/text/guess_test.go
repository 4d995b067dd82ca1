package text

import (
	"testing"
	"time"
)

func FuzzGuessTime(f *testing.F) {
	want := time.Date(2024, 3, 5, 14, 7, 0, 0, time.UTC)
	for _, s := range []string{
		"2024-03-05T16:07:00+02:00", "5/3/24 2:07 PM", "Tue, 05 Mar 2024 14:07:00 GMT", "1709647620", "20240305140700", "March 5th 2024 17:07 MSK", "20240305 1407",
	} {
		if got, ok := GuessTime([]byte(s), time.UTC, false); !ok || !got.Equal(want) {
			f.Errorf("%q reads as %v, %v", s, got, ok)
		}
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if got, ok := GuessTime([]byte(s), time.UTC, false); ok && (got.Year() < -1 || got.Year() > 10000) {
			t.Errorf("%q reads as %v", s, got)
		}
	})
}
