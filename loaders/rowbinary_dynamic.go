package loaders

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"

	"searchd/engine/column"
	"searchd/engine/dynamic"
	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

// dynamicRowWriter writes each value after its type. NULL is the type Nothing alone.
func (e *rowBinaryEncoder) dynamicRowWriter(c column.Column, t *types.Type) (_ spanWriter, err error) {
	groups := dynamic.Split(c, t)
	encoded, writers := make([]typeEncoder, len(groups)), make([]spanWriter, len(groups))
	for i, group := range groups {
		encoded[i].add(group.Type)
		if writers[i], err = e.rowWriter(group.Values, group.Type); err != nil || encoded[i].err != nil {
			return nil, cmp.Or(err, encoded[i].err)
		}
	}
	locations := dynamic.Locate(groups, c.Len())
	return eachRow(func(dst []byte, row int) []byte {
		at := locations[row]
		if at.Group < 0 {
			return append(dst, 0)
		}
		return writers[at.Group](append(dst, encoded[at.Group].buf...), int(at.Row), int(at.Row)+1)
	}), nil
}

// jsonRowWriter writes the number of paths, and then each path and its value.
func (e *rowBinaryEncoder) jsonRowWriter(c *column.Tuple, t *types.Type) (spanWriter, error) {
	if e.jsonAsString {
		return scalarWriter(textsOf(t, c), types.String), nil
	}
	typed, entries := t.TypedPaths(), dynamic.EntriesOf(c)
	cells, err := e.dynamicRowWriter(entries.Cells, types.Dynamic)
	writers := make([]spanWriter, len(typed))
	for i := 0; i < len(typed) && err == nil; i++ {
		writers[i], err = e.rowWriter(c.Fields[i], typed[i].Type)
	}
	return eachRow(func(dst []byte, row int) []byte {
		dst = appendCount(dst, len(typed)+entries.Offsets.Length(row))
		for i, write := range writers {
			dst = write(appendSized(dst, typed[i].Name), row, row+1)
		}
		for entry := entries.Offsets[row]; entry < entries.Offsets[row+1]; entry++ {
			dst = cells(appendSized(dst, entries.Paths.At(entry)), entry, entry+1)
		}
		return dst
	}), err
}

// textsOf returns the Raw text of each row.
func textsOf(t *types.Type, c column.Column) *column.Strings {
	value, texts := text.NewPrinter(t, c, text.Raw), column.StringsOf()
	for row := range c.Len() {
		texts.Data = value(texts.Data, row)
		texts.EndRow()
	}
	return texts
}

// appendCell reads a type and a value, and appends them as a row of a Dynamic holds them.
func (w *wire) appendCell(dst []byte) ([]byte, error) {
	defer func() { w.depth-- }()
	if w.depth++; w.depth > maxNesting {
		return dst, nestedTooDeep()
	}
	t, err := w.encodedType()
	if err = cmp.Or(err, w.reserve(1, 8)); err != nil || t.Kind == types.KindNothing {
		return dst, err
	}
	if t.IsNullable() || t.IsDynamic() {
		return dst, damaged(w.format, "a Dynamic cannot hold "+t.String())
	}
	value := column.New(t)
	if err := w.values(value, t, 1); err != nil {
		return dst, err
	}
	return dynamic.NewEncoder(value)(dynamic.AppendTag(dst, t), 0), nil
}

// document reads one value of a JSON type. Its paths may come in any order.
func (w *wire) document(dst *column.Tuple, t *types.Type) error {
	if w.jsonAsString {
		document, err := w.appendString(nil)
		if err != nil {
			return err
		}
		return cached(&w.parsers, t, func() text.Parser { return text.NewParser(t, text.Raw) })(dst, document)
	}
	var found []pathCell
	typed, row := t.TypedPaths(), dst.Len()
	n, err := w.count()
	for ; n > 0 && err == nil; n-- {
		var e pathCell
		if e.path, err = w.appendString(nil); err != nil {
			break
		}
		if i := slices.IndexFunc(typed, func(f types.Field) bool { return f.Name == string(e.path) }); i < 0 {
			if e.cell, err = w.appendCell(nil); len(e.cell) > 0 {
				found, err = append(found, e), cmp.Or(err, w.reserve(1, 64))
			}
		} else if dst.Fields[i].Len() > row {
			return repeatedPath(e.path)
		} else {
			err = w.values(dst.Fields[i], typed[i].Type, 1)
		}
	}
	for i := 0; i < len(typed) && err == nil; i++ {
		if dst.Fields[i].Len() == row {
			err = w.appendDefault(dst.Fields[i], typed[i].Type)
		}
	}
	if err != nil {
		return err
	}
	return w.appendEntries(dst.Fields[len(typed)].(*column.Array), t, found)
}

// pathCell is an undeclared path of a JSON value, and what it holds.
type pathCell struct{ path, cell []byte }

// appendEntries adds a row to the last field of a JSON column, without the paths that t skips.
func (w *wire) appendEntries(dst *column.Array, t *types.Type, found []pathCell) error {
	slices.SortFunc(found, func(a, b pathCell) int { return bytes.Compare(a.path, b.path) })
	entries := dynamic.EntriesIn(dst)
	for i, e := range found {
		if i > 0 && bytes.Equal(e.path, found[i-1].path) || slices.ContainsFunc(t.TypedPaths(), func(f types.Field) bool { return f.Name == string(e.path) }) {
			return repeatedPath(e.path)
		}
		if err := w.reserve(1, len(e.path)); err != nil {
			return err
		}
		if len(e.cell) > 0 && !w.skips(t, e.path) {
			entries.Paths.Add(e.path)
			entries.Cells.Add(e.cell)
		}
	}
	dst.EndRow()
	return w.reserve(1, 8)
}

func repeatedPath(path []byte) error {
	return errcode.IncorrectData.Errorf("the path %s is repeated in a JSON value", text.Excerpt(path))
}

// skips reports whether a JSON type drops a path.
func (w *wire) skips(t *types.Type, path []byte) bool {
	return slices.ContainsFunc(t.Options.Skip, func(outer string) bool { return dynamic.Within(string(path), outer) }) ||
		slices.ContainsFunc(t.Options.SkipPatterns, func(pattern string) bool {
			return cached(&w.patterns, pattern, func() *regexp.Regexp { return regexp.MustCompile(pattern) }).Match(path) // types.Parse has checked it
		})
}

// cached returns what create makes for a key, and remembers a few of those.
func cached[K comparable, V any](known *map[K]V, key K, create func() V) V {
	value, ok := (*known)[key]
	if !ok {
		if *known == nil || len(*known) >= 256 {
			*known = map[K]V{}
		}
		value = create()
		(*known)[key] = value
	}
	return value
}
