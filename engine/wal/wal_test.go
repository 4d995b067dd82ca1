package wal

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"searchd/engine/vfs"
	"searchd/internal/errcode"
)

var records = [][]byte{[]byte("first"), []byte("the second"), []byte("third")}

func sampleLog(t testing.TB) []byte {
	fs := vfs.NewMem()
	w, err := Create(fs, "log", 7)
	for _, record := range records {
		err = errors.Join(err, w.Append(record[:2], record[2:]))
	}
	data, readErr := fs.Crash(nil).ReadLog("log")
	if err := errors.Join(err, readErr, w.Close()); err != nil {
		t.Fatal(err)
	}
	return data
}

func TestACutLogKeepsItsWholeRecords(t *testing.T) {
	data := sampleLog(t)
	for size := range len(data) + 1 {
		whole, end := 0, headerBytes
		for _, record := range records {
			if end += prefixBytes + len(record); end <= size {
				whole++
			}
		}
		log, err := Parse("log", data[:size])
		if err != nil || (log == nil) != (size < headerBytes) ||
			log != nil && (log.FirstCommit != 7 || !slices.EqualFunc(log.Records, records[:whole], bytes.Equal)) {
			t.Errorf("%d bytes: %v, %v", size, log, err)
		}
	}
}

func TestDamageBeforeTheLastRecordIsReported(t *testing.T) {
	data := sampleLog(t)
	for at := range len(data) - prefixBytes - len(records[2]) {
		data[at] ^= 2
		want := errcode.ChecksumDoesntMatch
		if 4 <= at && at < 8 {
			want = errcode.UnknownFormatVersion
		}
		if _, err := Parse("log", data); !errors.Is(err, want) {
			t.Errorf("byte %d: %v", at, err)
		}
		data[at] ^= 2
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sampleLog(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		if log, _ := Parse("log", data); log != nil && len(slices.Concat(log.Records...)) > len(data) {
			t.Error("the records are larger than the log")
		}
	})
}
