package loaders

import (
	"errors"
	"io"
	"strings"
	"testing"
)

// wireFiles were written by ClickHouse 26.7, as were the same rows in a .tsv beside each.
var wireFiles = map[string]string{
	"wire_scalars.native": "Native", "wire_nested.native": "Native", "wire_dynamic.native": "Native",
	"wire_scalars.rowbinary": "RowBinaryWithNamesAndTypes", "wire_nested.rowbinary": "RowBinaryWithNamesAndTypes",
}

func transcode(input, from, to string) (string, error) {
	r, err := NewReader(from, strings.NewReader(input), ReadOptions{})
	if err != nil {
		return "", err
	}
	defer r.Close()
	var out strings.Builder
	w, err := NewWriter(to, &out, r.Header(), WriteOptions{})
	for err == nil {
		block, readErr := r.Next()
		if errors.Is(readErr, io.EOF) {
			err = w.Close(Statistics{})
			break
		} else if err = readErr; err == nil {
			err = w.Write(block)
		}
	}
	return out.String(), err
}

func TestWireFormatsMatchClickHouse(t *testing.T) {
	for name, format := range wireFiles {
		input, stem := fixture(t, name), name[:strings.Index(name, ".")]
		for to, want := range map[string]string{format: input, "TSV": fixture(t, stem+".tsv")} {
			if got, err := transcode(input, format, to); got != want || err != nil {
				t.Errorf("%s as %s: %v\n got %q\nwant %q", name, to, err, got, want)
			}
		}
		if _, err := transcode(input[:len(input)-1], format, "Null"); err == nil {
			t.Errorf("%s was read without its last byte", name)
		}
	}
}

func TestWireInput(t *testing.T) {
	o := into(t, "a UInt32, s Nullable(String)")
	expect(t, "RowBinary", o,
		"\x1f\x8b\x08\x00\x01", "(559903,NULL)", // starts like gzip
		"\x01\x00\x00\x00\x01\x02\x00", "!row 2, column a: the RowBinary input is cut short",
		"\x01\x00\x00\x00\x00\xff\xff\xff\xff\x7f", "!row 1, column s: the RowBinary input claims a block larger")
	expect(t, "RowBinaryWithDefaults", o, "\x01\x00\x01\x00\x07\x00\x00\x00\x01", "(_,NULL)(7,_)")
	expect(t, "RowBinaryWithNames", o, "\x01\x01s\x00\x01x", "(_,'x')")
	expect(t, "Native", o, "", "",
		"\x01\x02\x01a\x05UInt8\x01\x02\x01\x01\x01s\x06String\x01x", "(1,_)(2,_)(_,'x')",
		"\x01\x01\x01a\x0cEnum8('a'=1)\x02", "!row 1, column a: 2 is not a value",
		"\x01\xff\xff\xff\xff\x01\x01a\x06UInt64", "!row 1, column a: the Native input claims a block larger")
}

func FuzzWire(f *testing.F) {
	for name, format := range wireFiles {
		f.Add(format == "Native", fixture(f, name))
	}
	f.Fuzz(func(t *testing.T, isNative bool, input string) {
		format := map[bool]string{true: "Native", false: "RowBinaryWithNamesAndTypes"}[isNative]
		want, err := transcode(input, format, "TSV")
		if err != nil || want == "" {
			return
		}
		again, err := transcode(input, format, format)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := transcode(again, format, "TSV"); err != nil || strings.Count(got, "\n") != strings.Count(want, "\n") {
			t.Errorf("written again, %q became %q: %v", want, got, err)
		}
	})
}
