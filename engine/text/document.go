package text

import (
	"bytes"
	"regexp"
	"slices"
	"sync"

	"searchd/engine/column"
	"searchd/engine/dynamic"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

// maxPathLength bounds a path, which every value below it repeats.
const maxPathLength = 1024

func documentPrinter(t *types.Type, c *column.Tuple, s Style) Printer {
	if !s.isJSON() {
		return AsString(documentPrinter(t, c, JSON), s)
	}
	entries := dynamic.EntriesOf(c)
	paths, cells := entries.AllPaths(t), dynamicPrinter(types.Dynamic, entries.Cells, s)
	typed := make([]Printer, len(t.TypedPaths()))
	for i := range typed {
		typed[i] = NewPrinter(t.Fields[i].Type, c.Fields[i], s)
	}
	return func(dst []byte, row int) []byte {
		var open []byte // the objects that the last path lay in, each with its dot
		dst = append(dst, '{')
		first := len(dst)
		entries.Walk(t, row, func(index int) {
			dst, open = appendKey(dst, open, paths.At(index), len(dst) > first)
			if index < len(typed) {
				dst = typed[index](dst, row)
			} else {
				dst = cells(dst, index-len(typed))
			}
		})
		for range 1 + bytes.Count(open, []byte(".")) {
			dst = append(dst, '}')
		}
		return dst
	}
}

// appendKey closes the open objects that path lies outside, opens those that it needs, and writes its last key.
func appendKey(dst, open, path []byte, comma bool) (_, nowOpen []byte) {
	for !bytes.HasPrefix(path, open) {
		dst, open = append(dst, '}'), open[:bytes.LastIndexByte(open[:len(open)-1], '.')+1]
	}
	if comma {
		dst = append(dst, ',')
	}
	for done := len(open); ; {
		key, _, more := bytes.Cut(path[done:], []byte("."))
		if dst = append(AppendString(dst, key, JSON), ':'); !more {
			return dst, path[:done]
		}
		dst, done = append(dst, '{'), done+len(key)+1
	}
}

// documentScanner reads JSON objects into a JSON column.
type documentScanner struct {
	t        *types.Type
	places   map[string]int // of the typed paths
	typed    []Scanner
	patterns []*regexp.Regexp
	cells    cellScanner
}

// draft is a document being read.
type draft struct {
	dst     *column.Tuple
	rows    int // before this one
	path    []byte
	data    []byte // the path and the cell of each entry
	entries []draftEntry
}

type draftEntry struct{ path, cell, end int }

var drafts = sync.Pool{New: func() any { return new(draft) }}

func (d dialect) documentScanner(t *types.Type) Scanner {
	d.style, d.cast, d.inDocument = JSON, false, true
	s := &documentScanner{t: t, places: map[string]int{}, cells: cellScanner{dialect: d}}
	for place, path := range t.TypedPaths() {
		s.places[path.Name], s.typed = place, append(s.typed, d.scanner(path.Type))
	}
	for _, pattern := range t.Options.SkipPatterns {
		s.patterns = append(s.patterns, regexp.MustCompile(pattern)) // types.Parse has checked it
	}
	return s.scan
}

func (s *documentScanner) scan(dst column.Flat, b []byte) (int, error) {
	doc := drafts.Get().(*draft)
	*doc = draft{dst.(*column.Tuple), dst.Len(), doc.path[:0], doc.data[:0], doc.entries[:0]}
	n, err := s.scanObject(doc, b, 0)
	if err == nil {
		err = s.finish(doc)
	}
	if err != nil {
		dst.Truncate(doc.rows)
		if !s.t.Equal(dynamic.Inner) {
			err = errcode.IncorrectData.Errorf("cannot read a JSON document: %s", err.Error())
		}
	}
	doc.dst = nil
	drafts.Put(doc)
	return n, err
}

func (s *documentScanner) scanObject(doc *draft, b []byte, depth int) (int, error) {
	prefix := len(doc.path)
	return ScanObject(b, func(key, rest []byte) (n int, err error) {
		doc.path = append(doc.path[:prefix], key...)
		place, isTyped := s.places[string(doc.path)]
		switch {
		case len(doc.path) > maxPathLength || depth > maxNesting:
			return 0, errcode.LimitExceeded.Errorf("a path has at most %d bytes and %d levels", maxPathLength, maxNesting)
		case NullLength(rest) > 0:
			return NullLength(rest), nil
		case isTyped && doc.dst.Fields[place].Len() > doc.rows:
			return 0, repeated(doc.path)
		case isTyped:
			if n, err = s.typed[place](doc.dst.Fields[place], rest); err != nil {
				return 0, errcode.IncorrectData.Errorf("at the path %s: %s", Excerpt(doc.path), err.Error())
			}
			return n, nil
		case s.skips(doc.path):
			if n = JSONLength(rest); n == 0 {
				return 0, Expected("a value", rest)
			}
			return n, nil
		case at(rest, 0, '{'):
			doc.path = append(doc.path, '.')
			return s.scanObject(doc, rest, depth+1)
		}
		start := len(doc.data)
		doc.data, n, err = s.cells.scan(append(doc.data, doc.path...), rest)
		doc.entries = append(doc.entries, draftEntry{start, start + len(doc.path), len(doc.data)})
		return n, err
	})
}

func repeated(path []byte) error {
	return errcode.IncorrectData.Errorf("the path %s is repeated", Excerpt(path))
}

func (s *documentScanner) skips(path []byte) bool {
	return slices.ContainsFunc(s.t.Options.Skip, func(skipped string) bool { return dynamic.Within(string(path), skipped) }) ||
		slices.ContainsFunc(s.patterns, func(pattern *regexp.Regexp) bool { return pattern.Match(path) })
}

// finish makes a row of the draft.
func (s *documentScanner) finish(doc *draft) error {
	pathOf := func(e draftEntry) []byte { return doc.data[e.path:e.cell] }
	slices.SortFunc(doc.entries, func(a, b draftEntry) int { return bytes.Compare(pathOf(a), pathOf(b)) })
	entries := dynamic.EntriesOf(doc.dst)
	for i, e := range doc.entries {
		if i > 0 && bytes.Equal(pathOf(doc.entries[i-1]), pathOf(e)) {
			return repeated(pathOf(e))
		}
		entries.Paths.Add(pathOf(e))
		entries.Cells.Add(doc.data[e.cell:e.end])
	}
	for place, path := range s.t.TypedPaths() {
		column.AppendDefaults(doc.dst.Fields[place], path.Type, doc.rows+1-doc.dst.Fields[place].Len())
	}
	doc.dst.Fields[len(s.typed)].(*column.Array).EndRow()
	return nil
}

func (d dialect) documentParser(t *types.Type) Parser {
	parse := wholeField(d.documentScanner(t))
	if d.style != Escaped {
		return parse
	}
	return func(dst column.Flat, field []byte) error { return parse(dst, Unescape(field)) }
}
