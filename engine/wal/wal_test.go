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
	data, readErr := fs.ReadLog("log")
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
			if end += sealBytes + prefixBytes + len(record); end <= size {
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

func TestDamageIsReportedUnlessItIsToASeal(t *testing.T) {
	data := sampleLog(t)
	seals := []int{headerBytes}
	for i, record := range records {
		seals = append(seals, seals[i]+sealBytes+prefixBytes+len(record))
	}
	for at := range data {
		data[at] ^= 2
		want := errcode.ChecksumDoesntMatch
		if 4 <= at && at < 8 {
			want = errcode.UnknownFormatVersion
		}
		log, err := Parse("log", data)
		if slices.ContainsFunc(seals, func(seal int) bool { return seal <= at && at < seal+sealBytes }) {
			if err != nil || !slices.EqualFunc(log.Records, records, bytes.Equal) {
				t.Errorf("byte %d, of a seal: %v, %v", at, log, err)
			}
		} else if !errors.Is(err, want) {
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
