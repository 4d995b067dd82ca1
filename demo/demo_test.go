package demo

import (
	"bytes"
	"testing"
)

func TestParquetIsWholeAndCarriesItsLicence(t *testing.T) {
	magic := []byte("PAR1")
	if !bytes.HasPrefix(Parquet, magic) || !bytes.HasSuffix(Parquet, magic) {
		t.Error("the embedded file does not start and end as Parquet does")
	}
	if !bytes.Contains(Parquet, []byte("WordNet 3.0 Copyright 2006 by Princeton University")) {
		t.Error("the embedded file lacks WordNet's licence")
	}
}
