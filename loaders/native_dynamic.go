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
	_, err := w.version(t, variantBasic)
	readers := make([]columnReader, len(alternatives))
	for i, alternative := range alternatives {
		if alternative != nil && err == nil {
			readers[i], err = w.prefix(alternative)
		}
	}
	return func(rows int, _ []uint8) (column.Flat, error) {
		discriminators, err := w.appendBytes(nil, rows, 1)
		if err = cmp.Or(err, w.reserve(rows, defaultBytes(t))); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(discriminators, func(d byte) bool { return d != nullVariant && int(d) >= len(readers) }) {
			return nil, damaged(native, "a Variant has an unknown alternative")
		}
		var groups []dynamic.Group
		for i, read := range readers {
			group := dynamic.Group{Type: alternatives[i], Rows: column.RowsWith(discriminators, uint8(i))}
			if len(group.Rows) == 0 {
				continue
			} else if read == nil {
				return nil, errcode.NotImplemented.Errorf("a Dynamic with more types than its max_types is not supported in Native input")
			}
			if group.Values, err = read(len(group.Rows), nil); err != nil {
				return nil, err
			}
			groups = append(groups, group)
		}
		return dynamic.Join(groups, rows, t)
	}, err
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
	version, err := w.version(t, dynamicV1, dynamicV2)
	if err != nil {
		return nil, err
	}
	names, err := w.listed(version == dynamicV1)
	if err != nil || len(names) >= nullVariant {
		return nil, cmp.Or(err, damaged(native, "a Dynamic has too many types"))
	}
	names = append(names, sharedVariant)
	slices.Sort(names)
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
	return w.alternatives(t, alternatives)
}

func (w *wire) jsonPrefix(t *types.Type) (columnReader, error) {
	version, err := w.version(t, jsonV1, jsonAsString, jsonV2)
	if err != nil || version == jsonAsString {
		return func(rows int, nulls []uint8) (column.Flat, error) { return w.jsonTexts(t, rows, nulls) }, err
	}
	paths, err := w.listed(version == jsonV1)
	if err != nil {
		return nil, err
	}
	fields := slices.Clone(t.TypedPaths())
	for i, path := range paths {
		if i > 0 && path <= paths[i-1] || slices.ContainsFunc(t.TypedPaths(), func(f types.Field) bool { return f.Name == path }) {
			return nil, damaged(native, "the paths of a JSON repeat or are out of order")
		}
		fields = append(fields, types.Field{Type: types.Dynamic})
	}
	readers, err := w.prefixes(fields)
	return func(rows int, nulls []uint8) (column.Flat, error) {
		c, err := readTuple(readers, rows, nulls)
		if err != nil {
			return nil, err
		}
		if ends, err := w.unsigned(rows, 8); err != nil || rows > 0 && ends[rows-1] != 0 {
			return nil, cmp.Or(err, errcode.NotImplemented.Errorf("a JSON with more paths than its max_dynamic_paths is not supported in Native input: send it as a string"))
		}
		typed := len(t.TypedPaths())
		entries, err := w.entries(paths, c.Fields[typed:], rows)
		c.Fields = append(c.Fields[:typed], entries)
		return c, err
	}, err
}

// entries gathers the cells of each path that are not NULL, row by row.
func (w *wire) entries(paths []string, cells []column.Flat, rows int) (column.Flat, error) {
	e := dynamic.Entries{Offsets: make(column.Offsets, rows+1), Paths: column.StringsOf(), Cells: column.StringsOf()}
	for row := range rows {
		for i, path := range paths {
			if cell := cells[i].(*column.Strings).At(row); len(cell) > 0 {
				if err := w.reserve(1, len(path)); err != nil {
					return nil, err
				}
				e.Paths.Add([]byte(path))
				e.Cells.Add(cell)
			}
		}
		e.Offsets[row+1] = e.Paths.Len()
	}
	return e.Column(), nil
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
