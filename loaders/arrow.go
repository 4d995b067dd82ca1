package loaders

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"searchd/engine/types"
	"searchd/internal/errcode"
)

var (
	arrowFormat = &Format{
		Name:        "Arrow",
		Doc:         "Apache Arrow's file format, also called Feather.",
		ContentType: octetStream,
		extensions:  []string{".arrow", ".feather"},
		write:       writeRecords(openArrowFile),
		read:        readArrow,
	}
	arrowStreamFormat = &Format{
		Name:        "ArrowStream",
		Doc:         "Apache Arrow's stream format.",
		ContentType: octetStream,
		extensions:  []string{".arrows"},
		write:       writeRecords(openArrowStream),
		read:        readArrow,
	}
)

// boundedAllocator refuses the lengths that a damaged file claims. A panic is an allocator's only way to fail.
type boundedAllocator struct{ memory.GoAllocator }

func checkAllocation(size int) int {
	if size > maxBatchBytes {
		panic(errcode.LimitExceeded.Errorf("the input needs a buffer of %d bytes, over the limit of %d MiB", size, maxBatchBytes>>20))
	}
	return size
}

func (a *boundedAllocator) Allocate(size int) []byte {
	return a.GoAllocator.Allocate(checkAllocation(size))
}

func (a *boundedAllocator) Reallocate(size int, b []byte) []byte {
	return a.GoAllocator.Reallocate(checkAllocation(size), b)
}

// recordSource is either form of Arrow. A record batch is valid until the next is read.
type recordSource interface {
	Schema() *arrow.Schema
	Read() (arrow.RecordBatch, error)
}

// readArrow tells a file from a stream by its first bytes, since both go by the name of Arrow.
func readArrow(in *input, o ReadOptions) (Reader, error) {
	return decoding("Arrow", func() (Reader, error) {
		source, err := openArrow(in)
		if err != nil {
			return nil, mustGoOn(err)
		}
		r, wanted, err := newArrowReader(source.Schema().Fields(), o)
		if err != nil {
			return nil, err
		}
		slicer := &recordSlicer{source: source, wanted: wanted}
		r.next = func() (batch, error) { return decoding("Arrow", slicer.next) }
		return r, nil
	})
}

func openArrow(in *input) (recordSource, error) {
	options := []ipc.Option{ipc.WithAllocator(&boundedAllocator{}), ipc.WithBodySizeLimit(maxBatchBytes), ipc.WithMetadataSizeLimit(maxFooterBytes)}
	if magic, _ := in.Peek(len(ipc.Magic)); string(magic) != string(ipc.Magic) {
		return ipc.NewReaderFromMessageReader(checkedMessages{in}, options...)
	}
	file, err := in.randomAccess()
	if err == nil {
		err = checkArrowFile(file)
	}
	if err != nil {
		return nil, err
	}
	return ipc.NewFileReader(file, options...)
}

// newArrowReader matches a file's fields with the destination, and returns the positions of those to read.
func newArrowReader(fields []arrow.Field, o ReadOptions) (r *batchReader, wanted []int, err error) {
	if len(fields) > maxColumns {
		return nil, nil, tooManyColumns()
	}
	var names []string
	inferring := o.Columns == nil
	for i, field := range fields {
		if field.Name == "" {
			field.Name = unnamed(i)
		}
		if names = append(names, field.Name); inferring {
			t, err := typeOfArrow(field.Type, field.Nullable, 0)
			if err != nil {
				return nil, nil, errcode.Of(err).Errorf("column %s: %w", field.Name, err)
			}
			if o.Inference.AsClickHouse {
				t = exactType(field.Type, t)
			}
			o.Columns = append(o.Columns, types.Field{Name: field.Name, Type: t})
		}
	}
	targets, err := matchColumns(names, o)
	r = &batchReader{header: o.Columns}
	for position, target := range targets {
		if target < 0 {
			continue
		}
		if _, err := typeOfArrow(fields[position].Type, false, 0); err != nil {
			return nil, nil, errcode.Of(err).Errorf("column %s: %w", names[position], err)
		}
		wanted, r.targets = append(wanted, position), append(r.targets, target)
	}
	return r, wanted, err
}

// recordSlicer cuts record batches, which may be large, into batches of a block's size.
type recordSlicer struct {
	source recordSource
	wanted []int
	record arrow.RecordBatch
	done   int64 // rows of the record
	pace   pacer
}

func (s *recordSlicer) next() (b batch, err error) {
	for s.record == nil || s.done >= s.record.NumRows() {
		if s.record, err = s.source.Read(); err != nil {
			return b, err
		}
		s.done = 0
	}
	b.rows = s.pace.next(s.record.NumRows() - s.done)
	for _, i := range s.wanted {
		v, err := fromArrow(array.NewSlice(s.record.Column(i), s.done, s.done+int64(b.rows)))
		if err != nil {
			return b, err
		}
		b.columns = append(b.columns, v)
	}
	s.done += int64(b.rows)
	s.pace.saw(b)
	return b, nil
}
