package loaders

import (
	"cmp"
	"slices"

	"searchd/engine/column"
	"searchd/engine/dynamic"
	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

// alternatives reads the prefix of a Variant, or of the one inside a Dynamic, where nil stands for sharedVariant.
func (w *wire) alternatives(t *types.Type, alternatives []*types.Type) (columnReader, error) {
	if _, err := w.version(t, variantBasic); err != nil {
		return nil, err
	}
	return w.choices(t, alternatives, nullVariant)
}

// choices returns the reader of a byte for each row, which is null or picks a type, and then of the values of each type.
func (w *wire) choices(t *types.Type, alternatives []*types.Type, null byte) (_ columnReader, err error) {
	readers := make([]columnReader, len(alternatives))
	for i, alternative := range alternatives {
		if alternative == nil {
			readers[i] = w.sharedCells
		} else if err == nil {
			readers[i], err = w.prefix(alternative)
		}
	}
	return func(rows int, _ []uint8) (column.Flat, error) {
		discriminators, err := w.appendBytes(nil, rows, 1)
		if err = cmp.Or(err, w.reserve(rows, defaultBytes(t))); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(discriminators, func(d byte) bool { return d != null && int(d) >= len(readers) }) {
			return nil, damaged(native, "a Variant has an unknown alternative")
		}
		var groups []dynamic.Group
		for i, read := range readers {
			group := dynamic.Group{Type: alternatives[i], Rows: column.RowsWith(discriminators, uint8(i))}
			if len(group.Rows) == 0 {
				continue
			}
			if group.Values, err = read(len(group.Rows), nil); err != nil {
				return nil, err
			}
			if group.Type != nil {
				groups = append(groups, group)
			} else {
				groups = append(groups, dynamic.Split(column.Spread(group.Values, t, group.Rows, rows), t)...)
			}
		}
		return dynamic.Join(groups, rows, t)
	}, err
}

// sharedCells reads the values of a Dynamic that had no column of their own: strings that hold them as RowBinary does.
func (w *wire) sharedCells(rows int, _ []uint8) (column.Flat, error) {
	cells := column.StringsOf()
	for range rows {
		_, err := w.count()
		if err == nil {
			cells.Data, err = w.appendCell(cells.Data)
		}
		if cells.EndRow(); err != nil {
			return nil, err
		}
	}
	return cells, nil
}

// listed reads the types of a Dynamic or the paths of a JSON, which in the first version follow an unused limit.
func (w *wire) listed(hasLimit bool) ([]string, error) {
	n, err := w.count()
	if err == nil && hasLimit {
		n, err = w.count()
	}
	if err != nil {
		return nil, err
	}
	return w.names(n)
}

func (w *wire) dynamicPrefix(t *types.Type) (columnReader, error) {
	defer func() { w.depth-- }()
	if w.depth++; w.depth > maxNesting {
		return nil, errcode.LimitExceeded.Errorf("dynamic types are nested more than %d deep", maxNesting)
	}
	version, err := w.version(t, dynamicV1, dynamicV2, flattened)
	if err != nil {
		return nil, err
	}
	names, err := w.listed(version == dynamicV1)
	if err != nil || len(names) >= nullVariant {
		return nil, cmp.Or(err, damaged(native, "a Dynamic has too many types"))
	}
	if version != flattened {
		names = append(names, sharedVariant)
		slices.Sort(names)
	}
	alternatives := make([]*types.Type, len(names))
	for i, name := range names {
		if name == sharedVariant {
			continue
		}
		if alternatives[i], err = types.Parse(name); err != nil {
			return nil, err
		}
		if a := alternatives[i]; a.IsNullable() || a.IsDynamic() || a.Kind == types.KindNothing {
			return nil, damaged(native, "a Dynamic cannot hold "+name)
		}
	}
	if version == flattened {
		return w.choices(t, alternatives, byte(len(alternatives)))
	}
	return w.alternatives(t, alternatives)
}

func (w *wire) jsonPrefix(t *types.Type) (columnReader, error) {
	version, err := w.version(t, jsonV1, jsonAsString, jsonV2, flattened)
	if err != nil || version == jsonAsString {
		return func(rows int, nulls []uint8) (column.Flat, error) { return w.jsonTexts(t, rows, nulls) }, err
	}
	paths, err := w.listed(version == jsonV1)
	if err != nil {
		return nil, err
	}
	fields := slices.Clone(t.TypedPaths())
	for range paths {
		fields = append(fields, types.Field{Type: types.Dynamic})
	}
	readers, err := w.prefixes(fields)
	return func(rows int, nulls []uint8) (column.Flat, error) {
		c, err := readTuple(readers, rows, nulls)
		if err != nil {
			return nil, err
		}
		if err := w.reserve(rows, 8); err != nil {
			return nil, err
		}
		shared := dynamic.Entries{Offsets: make(column.Offsets, rows+1)}
		if version != flattened {
			if shared, err = w.sharedEntries(rows); err != nil {
				return nil, err
			}
		}
		typed := len(t.TypedPaths())
		entries, err := w.entries(t, paths, c.Fields[typed:], shared)
		c.Fields = append(c.Fields[:typed], entries)
		return c, err
	}, err
}

// sharedEntries reads the paths of a JSON that had no column of their own.
func (w *wire) sharedEntries(rows int) (dynamic.Entries, error) {
	paths, _ := w.prefix(types.String) // a String has none
	entries, err := w.arrays(rows, func(n int, _ []uint8) (column.Flat, error) {
		return readTuple([]columnReader{paths, w.sharedCells}, n, nil)
	})
	if err != nil {
		return dynamic.Entries{}, err
	}
	return dynamic.EntriesIn(entries.(*column.Array)), nil
}

// entries gathers the cells of each path, and the shared ones, row by row.
func (w *wire) entries(t *types.Type, paths []string, cells []column.Flat, shared dynamic.Entries) (column.Flat, error) {
	all := column.New(types.Map(types.String, types.Dynamic)).(*column.Array)
	names := column.StringsOf(paths...)
	var found []pathCell
	for row := range len(shared.Offsets) - 1 {
		found = found[:0]
		for i := range paths {
			if cell := cells[i].(*column.Strings).At(row); len(cell) > 0 {
				found = append(found, pathCell{names.At(i), cell})
			}
		}
		for i := shared.Offsets[row]; i < shared.Offsets[row+1]; i++ {
			found = append(found, pathCell{shared.Paths.At(i), shared.Cells.At(i)})
		}
		if err := w.appendEntries(all, t, found); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (w *wire) jsonTexts(t *types.Type, rows int, nulls []uint8) (column.Flat, error) {
	c, parse := column.New(t), text.NewParser(t, text.Raw)
	var document []byte
	err := w.reserve(rows, defaultBytes(t))
	for row := 0; row < rows && err == nil; row++ {
		if document, err = w.appendString(document[:0]); err != nil {
			break
		}
		if nulls != nil && nulls[row] != 0 {
			column.AppendDefaults(c, t, 1)
		} else {
			err = parse(c, document)
		}
	}
	return c, err
}
