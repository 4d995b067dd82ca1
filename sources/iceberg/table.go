package iceberg

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sources/scan"
	"searchd/sources/store"
	"searchd/sql/external"
)

// Resolver returns the store and the path of a location that a table's metadata names. Calls overlap.
type Resolver func(location string) (store.Store, string, error)

// Table is an external.Table.
type Table struct {
	// Load is called by Describe.
	Load func(context.Context) (*Metadata, Resolver, error)
	// Declared, unless nil, are the columns to show, which must be the table's own.
	Declared []types.Field

	metadata *Metadata
	resolve  Resolver
	snapshot *snapshot
	// columns are those shown, and then the other top-level fields there ever were, which old deletes may compare.
	columns []types.Field
	ids     []int
	names   map[int]string // at every depth
	mapping nameMapping
}

// Describe implements external.Table.
func (t *Table) Describe(ctx context.Context) (d external.Description, err error) {
	if t.metadata, t.resolve, err = t.Load(ctx); err != nil {
		return d, err
	}
	fields, err := t.metadata.currentFields()
	if err != nil {
		return d, err
	}
	t.names, t.columns, t.ids = map[int]string{}, nil, nil
	addNames(t.names, fields)
	if err := t.show(fields); err != nil {
		return d, err
	}
	d.Columns = slices.Clip(t.columns)
	t.addUnshown(fields)
	if text := t.metadata.Properties["schema.name-mapping.default"]; text != "" {
		if err := decodeJSON(strings.NewReader(text), "the name mapping", &t.mapping); err != nil {
			return d, err
		}
	}
	if t.snapshot, err = t.metadata.currentSnapshot(); t.snapshot != nil {
		d.Rows, _ = strconv.ParseFloat(fmt.Sprint(t.snapshot.Summary["total-records"]), 64) // it may be left out
	}
	return d, err
}

func (t *Table) show(fields []field) error {
	for _, f := range fields {
		c, err := f.column()
		if err != nil {
			return err
		}
		t.columns, t.ids = append(t.columns, c), append(t.ids, f.ID)
	}
	if t.Declared == nil {
		return nil
	}
	own, ids := t.columns, t.ids
	t.columns, t.ids = slices.Clone(t.Declared), nil
	for _, c := range t.Declared {
		i := slices.IndexFunc(own, func(f types.Field) bool { return f.Name == c.Name && f.Type.Equal(c.Type) })
		if i < 0 {
			return errcode.NoSuchColumnInTable.Errorf("the Iceberg table has no column %s of type %s; if its schema has changed, create this table again", c.Name, c.Type)
		}
		t.ids = append(t.ids, ids[i])
	}
	return nil
}

func (t *Table) addUnshown(current []field) {
	known := map[int]bool{}
	for _, id := range t.ids {
		known[id] = true
	}
	for _, s := range slices.Backward(append(slices.Clip(t.metadata.Schemas), schema{Fields: current})) {
		for _, f := range s.Fields {
			if known[f.ID] {
				continue
			}
			f.Name, known[f.ID] = t.nameOf(f.ID), true
			if c, err := f.column(); err == nil {
				t.columns, t.ids = append(t.columns, c), append(t.ids, f.ID)
			}
		}
	}
}

func (t *Table) nameOf(id int) string {
	if name, ok := t.names[id]; ok {
		return name
	}
	return "(dropped field " + strconv.Itoa(id) + ")"
}

func (t *Table) object(location string, size int64) (store.Object, error) {
	s, path, err := t.resolve(location)
	return store.Object{Store: s, Path: path, Size: size}, err
}

// Read implements external.Table.
func (t *Table) Read(ctx context.Context, request external.Request) iter.Seq2[external.Piece, error] {
	return func(yield func(external.Piece, error) bool) {
		if t.snapshot == nil {
			return
		}
		files, err := t.liveFiles(ctx, func(file record) bool {
			return request.Filter.Admits(func(c engine.ColumnRef) column.Flat { return extremes(file, t.ids[c.ID], c.Type) })
		})
		if err != nil {
			yield(nil, err)
			return
		}
		deletesOf := t.planDeletes(ctx, files)
		files = slices.DeleteFunc(files, func(f *liveFile) bool { return f.Content != rows })
		scan.Files(ctx, len(files), func(i int) ([]scan.Part, error) {
			deletes, err := deletesOf(files[i])
			if err != nil {
				return nil, err
			}
			return t.partsOf(ctx, files[i], request, deletes)
		})(yield)
	}
}

// open returns a file with the table's names for its fields, and the ids that it has.
func (t *Table) open(ctx context.Context, f *liveFile) (p scan.Parquet, has map[int]bool, err error) {
	p.Threads = 1 // a table's files are many
	if p.Object, err = t.object(f.Path, f.Size); err != nil {
		return p, nil, err
	}
	if p.Footer, err = scan.Footer(ctx, p.Object); err != nil || f.Content == positionDeletes {
		return p, nil, err
	}
	p.Table, has = t.columns, map[int]bool{}
	p.Footer, err = p.Footer.Renamed(func(path []string, id int) string {
		if id < 0 {
			id = t.mapping.find(path)
		}
		has[id] = true
		return t.nameOf(id)
	})
	if err == nil && len(has) == 1 && has[-1] && t.mapping == nil {
		err = errcode.IncorrectData.Errorf("its fields have no ids, and the table has no name mapping")
	}
	return p, has, store.About(p.Object, err)
}

func (t *Table) partsOf(ctx context.Context, f *liveFile, request external.Request, deletes fileDeletes) ([]scan.Part, error) {
	p, has, err := t.open(ctx, f)
	if err != nil {
		return nil, err
	}
	p.Filter, p.Columns = request.Filter, deletes.withCompared(request.Columns)
	constants := map[int]column.Column{}
	for _, partition := range t.metadata.partitionFields(f.spec) {
		i := slices.IndexFunc(p.Columns, func(place int) bool { return t.ids[place] == partition.SourceID })
		if value := f.Partition[partition.Name]; i >= 0 && partition.Transform == "identity" && !has[partition.SourceID] && value != nil {
			if constants[i], err = partitionValue(value, t.columns[p.Columns[i]]); err != nil {
				return nil, store.About(p.Object, err)
			}
		}
	}
	p.Finish = func(block column.Block, first int64) (column.Block, error) {
		for i, value := range constants {
			block.Columns[i] = column.Constant(value, block.Rows)
		}
		live := deletes.live(block, p.Columns, first)
		if block.Columns = block.Columns[:len(request.Columns)]; len(live) < block.Rows && live != nil {
			block = block.Take(live)
		}
		return block, nil
	}
	return p.Parts(ctx)
}

// partitionValue stands in for a column that files brought over from Hive leave out.
func partitionValue(value any, c types.Field) (column.Column, error) {
	var text string
	switch value := value.(type) {
	case string, bool, int32, int64, float32, float64:
		text = fmt.Sprint(value)
	case time.Time:
		if text = value.UTC().Format("2006-01-02 15:04:05.999999999"); c.Type.NotNull().IsDate() {
			text = value.UTC().Format(time.DateOnly)
		}
	default:
		return nil, errcode.NotImplemented.Errorf("taking column %s of type %s from the partition is not supported", c.Name, c.Type)
	}
	return convert.Column(column.StringsOf(text), types.String, c.Type)
}
