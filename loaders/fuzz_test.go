package loaders

import (
	"strings"
	"testing"
	"testing/iotest"
)

// fuzzFormat checks that where the reads of a stream end makes no difference to its rows.
func fuzzFormat(f *testing.F, format string, destinations []ReadOptions, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		for _, o := range destinations {
			o.MaxBytes = 1 << 20
			whole := show(NewReader(format, strings.NewReader(input), o))
			if bytewise := show(NewReader(format, iotest.OneByteReader(strings.NewReader(input)), o)); whole != bytewise && (!isError(whole) || !isError(bytewise)) || strings.Contains(whole, "internal error") {
				t.Errorf("read whole: %.300s\nby bytes: %.300s", whole, bytewise)
			}
		}
	})
}

func isError(shown string) bool { return strings.HasPrefix(shown, "!") }

func FuzzNpy(f *testing.F) {
	fuzzFormat(f, "Npy", []ReadOptions{{}, into(f, "v Array(Float32)")}, fixture(f, "half.npy"))
}

func FuzzHandmade(f *testing.F) {
	fuzzFormat(f, "TSV", []ReadOptions{handmade(f, ""), handmade(f, "x Float64, s String, d Date")},
		"T\n\tx\ts\td\r\n0\t1.200,5\t\"a\n\"\"\"\t13/01/2024\n", "x;s\n−1;\\q\n", "\"x\"\t\"s\"\r\"1\"\t\"n/a\"")
}
