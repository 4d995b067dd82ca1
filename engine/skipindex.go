package engine

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"sort"

	"github.com/zeebo/xxh3"

	"searchd/engine/column"
	"searchd/engine/part"
	"searchd/engine/types"
	"searchd/internal/blob"
)

// skipIndexTypes are the indexes that only rule rows out. Those that get no file are just kept in the schema.
var skipIndexTypes = []string{"minmax", "set", "bloom_filter", "tokenbf_v1", "ngrambf_v1"}

// A granule's Bloom filter has 16 bits for each row, and a value sets 4 bits of one word: 0.5% of
// absent values pass.
const (
	filterWords = part.GranuleRows / 4
	maxProbes   = 64 // with more values than this, too few granules are ruled out
)

// skipFile is the file of a skip index, and is itself a part of one column. A Bloom filter holds the
// words of each granule's filter. A minmax holds least and greatest values: of each granule for an
// expression, and of the whole part for a bare column, which has marks. A single row says that the
// expression fails for some row, and rules nothing out.
type skipFile struct {
	id, index string
	column    ColumnRef
	bloom     bool
}

func newSkipFile(index IndexDef, ref ColumnRef) (_ skipFile, useful bool) {
	f := skipFile{fmt.Sprintf("skip/%d/%d", index.ID, ref.ID), index.Name, ref, index.Type.Name != "minmax"}
	if ref.Derived != nil {
		f.id = fmt.Sprintf("skip/%d/%s", index.ID, ref.Derived)
	}
	// Floats have values that are equal and yet differ in their bytes.
	t := ref.Type.Plain().NotNull()
	return f, t.Kind == types.KindString || t.Bytes() > 0 && (!t.IsFloat() || !f.bloom && ref.Derived != nil)
}

func (db *DB) compileSkipFiles(s *Schema) {
	for _, index := range s.Indexes {
		if ref, ok := s.SkipColumn(db.options.Compiler, index); ok {
			if f, useful := newSkipFile(index, ref); useful {
				s.skipFiles = append(s.skipFiles, f)
			}
		}
	}
}

func planSkipFiles(s *Schema) (files []IndexFile, err error) {
	for _, f := range s.skipFiles {
		files = append(files, IndexFile{ID: f.id, Index: f.index, Build: f.build, Open: f.open})
	}
	return files, nil
}

func (f skipFile) contents() ColumnRef {
	if f.bloom {
		return ColumnRef{ID: 1, Type: types.UInt64}
	}
	return ColumnRef{ID: 1, Type: f.column.Type.Plain()}
}

func (f skipFile) summarize(ctx context.Context, p PartView) (column.Flat, error) {
	summary := column.New(f.contents().Type)
	for from := 0; from < p.Rows() && ctx.Err() == nil; from += part.GranuleRows {
		values, err := p.Read(f.column, from, min(from+part.GranuleRows, p.Rows()))
		switch {
		case err != nil && f.column.Derived != nil:
			return column.Flatten(column.Defaults(f.contents().Type, 1)), nil
		case err != nil:
			return nil, err
		case f.bloom:
			summary.Append(column.VectorOf(bloomFilter(values)...))
		case f.column.Derived != nil:
			summary.Append(extremes(column.Flatten(values)))
		default:
			summary.Append(values)
			summary = extremes(summary)
		}
	}
	return summary, nil
}

func (f skipFile) build(ctx context.Context, w io.Writer, p PartView, _ []Source) error {
	summary, err := f.summarize(ctx, p)
	if err != nil {
		return err
	}
	out := part.NewWriter(nil, f.id, 0, []part.Column{{ColumnRef: f.contents()}})
	defer out.Abort()
	if err := out.Append(0, summary); err != nil {
		return err
	}
	image, err := out.Finish()
	if err != nil {
		return err
	}
	if _, err = w.Write(image.Image()); err != nil {
		return err
	}
	return ctx.Err()
}

func (f skipFile) open(data blob.Reader, _ PartView) (any, error) {
	image, err := data.Range(0, data.Size())
	if err != nil {
		return nil, err
	}
	stored, err := part.OpenImage(f.id, image)
	if err != nil {
		return nil, err
	}
	summary, err := stored.Read(f.contents(), 0, stored.Rows())
	if err != nil {
		return nil, err
	}
	return column.Flatten(summary), nil
}

func extremes(values column.Flat) column.Flat {
	compare, least, greatest := column.Compare(values, values, column.SortKey{}), 0, 0
	for row := range values.Len() {
		if compare(row, least) < 0 {
			least = row
		} else if compare(row, greatest) > 0 {
			greatest = row
		}
	}
	return column.Flatten(values.Take([]uint32{uint32(least), uint32(greatest)}))
}

// probe is where a value lies in a filter.
type probe struct {
	word int
	mask uint64
}

func probesOf(values column.Column) []probe {
	values, _ = column.SplitNulls(column.Flatten(values))
	keys := column.Keys([]column.Column{values}, values.Len())
	probes := make([]probe, keys.Len())
	for i := range probes {
		h := xxh3.Hash(keys.At(i))
		probes[i] = probe{int(h >> 32 % filterWords), 1<<(h&63) | 1<<(h>>6&63) | 1<<(h>>12&63) | 1<<(h>>18&63)}
	}
	return probes
}

func bloomFilter(values column.Column) []uint64 {
	words := make([]uint64, filterWords)
	for _, p := range probesOf(values) {
		words[p.word] |= p.mask
	}
	return words
}

// points returns the values that the intervals consist of, or nil unless they are a few, none of them NULL.
func (v intervals) points() column.Column {
	if v.count > maxProbes || v.count == 0 || v.low.Value == nil || v.high.Value == nil {
		return nil
	}
	low, high := column.Flatten(v.low.Value), column.Flatten(v.high.Value)
	if _, nulls := column.SplitNulls(low); slices.Contains(nulls, 1) ||
		column.Compare(nullableLike(low, high), nullableLike(high, low), column.SortKey{})(0, 0) != 0 {
		return nil
	}
	return low
}

func (p pruner) bySkipFiles(ranges []RowRange, c *Condition, wanted intervals) []RowRange {
	for _, f := range p.schema.skipFiles {
		if f.column.ID == c.Column.ID {
			opened, _ := p.Index(f.id) // a file that cannot be read rules nothing out
			ranges = f.narrow(ranges, opened, wanted)
		}
	}
	if p.trial != nil && p.trial.column.ID == c.Column.ID {
		return p.trial.narrow(ranges, p.trial.opened, wanted)
	}
	return ranges
}

func (f skipFile) narrow(ranges []RowRange, opened any, wanted intervals) []RowRange {
	summary, ok := opened.(column.Flat)
	if !ok || summary.Len() < 2 {
		return ranges
	}
	if !f.bloom && f.column.Derived != nil {
		return byMarks(ranges, summary, wanted)
	}
	if !f.bloom {
		below, above := wanted.against(summary)
		if i := sort.Search(wanted.count, func(i int) bool { return !above(0, i) }); i == wanted.count || below(1, i) {
			return nil
		}
	} else if points := wanted.points(); points != nil {
		return byFilters(ranges, column.Values[uint64](summary), probesOf(points))
	}
	return ranges
}

// trialFile is a skip index that exists only in memory.
type trialFile struct {
	skipFile
	opened any
}

// PruneWith is Prune as it would be if the table had one more skip index, whose SkipColumn is ref. It builds that in memory.
func (t *TableView) PruneWith(ctx context.Context, partIndex int, c Condition, index IndexDef, ref ColumnRef) ([]RowRange, error) {
	ranges := t.Prune(partIndex, c)
	f, useful := newSkipFile(index, ref)
	if !useful || len(ranges) == 0 {
		return ranges, nil
	}
	summary, err := f.summarize(ctx, t.Parts[partIndex])
	if err = cmp.Or(err, context.Cause(ctx)); err != nil {
		return nil, err
	}
	return pruner{t.Schema, &t.Parts[partIndex], &trialFile{f, summary}}.narrow(ranges, &c), nil
}

func byFilters(ranges []RowRange, words []uint64, probes []probe) (kept []RowRange) {
	for _, r := range ranges {
		eachGranule(r, func(piece RowRange) {
			filter := words[piece.From/part.GranuleRows*filterWords:]
			if slices.ContainsFunc(probes, func(p probe) bool { return filter[p.word]&p.mask == p.mask }) {
				kept = part.AppendRange(kept, piece)
			}
		})
	}
	return kept
}

// AllIndexes returns the declared indexes, and the minmax indexes that the table's settings ask for.
// Those need no files, since the columns have marks.
func (s *Schema) AllIndexes() []IndexDef {
	all := slices.Clone(s.Indexes)
	for i, c := range s.Columns {
		family := ""
		switch t := c.Type; {
		case t.IsNumeric():
			family = "numeric"
		case t.Kind == types.KindString || t.Kind == types.KindFixedString:
			family = "string"
		case t.IsDate() || t.Kind == types.KindDateTime || t.Kind == types.KindDateTime64:
			family = "temporal"
		}
		declared := slices.ContainsFunc(s.Indexes, func(index IndexDef) bool { return index.Type.Name == "minmax" && s.bareColumn(index.Expr) == i })
		if !declared && s.setting("add_minmax_index_for_"+family+"_columns", false) {
			all = append(all, IndexDef{Name: "auto_minmax_index_" + c.Name, Expr: c.Name, Type: Call{Name: "minmax"}, Granularity: 1})
		}
	}
	return all
}
