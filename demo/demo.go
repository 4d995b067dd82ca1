// Package demo holds the small data set that "searchd serve --demo" loads.
//
// README.md credits its sources, and make.py rebuilds it.
package demo

import _ "embed" // for go:embed

// Parquet is a Parquet file of WordNet definitions with the columns id (uint64, from 1),
// text (string) and embedding (384 float32 from all-MiniLM-L6-v2, to be compared by cosine).
//
//go:embed passages.parquet
var Parquet []byte
