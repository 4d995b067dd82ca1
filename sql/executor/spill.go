package executor

import (
	"bytes"
	"os"
	"slices"
	"sync"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/internal/lists"
	"searchd/sql/plan"
)

// spillThreshold returns the bytes past which a step over input moves rows to disk, or 0 for never.
// setting is the step's own limit, if it is not 0.
func (e *Execution) spillThreshold(setting int64, input plan.Node) int64 {
	if isEndless(input) {
		return 0
	}
	// A step needs as much again to finish, and a second step may hold rows beside it.
	threshold := e.memoryLimit() / 4
	if setting > 0 && (threshold == 0 || setting < threshold) {
		threshold = max(setting, int64(e.blockBytes()))
	}
	return threshold
}

// isEndless reports whether n counts forever, which no disk would hold.
func isEndless(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Numbers:
		return n.Count > plan.NoLimit/2
	case *plan.Limit:
		return n.Count == plan.NoLimit && isEndless(n.Input)
	}
	return slices.ContainsFunc(n.Inputs(), func(input *plan.Node) bool { return isEndless(*input) })
}

// spillFile holds blocks in a file without a name, which vanishes when it is closed or the process ends.
type spillFile struct {
	e     *Execution
	types []*types.Type
	file  *os.File

	mutex sync.Mutex
	size  int64
}

// spilled is where a block lies in a spillFile.
type spilled struct {
	offset      int64
	bytes, rows int
}

func (e *Execution) newSpillFile(columnTypes []*types.Type) (*spillFile, error) {
	file, err := os.CreateTemp(e.TempDir, "spill-")
	if err == nil {
		if err = os.Remove(file.Name()); err == nil {
			return &spillFile{e: e, types: columnTypes, file: file}, nil
		}
		_ = file.Close()
	}
	return nil, errcode.CannotOpenFile.Errorf("cannot make a file for rows that do not fit in memory: %v", err)
}

func (s *spillFile) close() {
	if s != nil {
		s.e.onDisk.Add(-s.size)
		_ = s.file.Close() // nothing in it is needed any more
	}
}

func (s *spillFile) write(b column.Block) (spilled, error) {
	data := make([]byte, 0, b.FlatSize())
	for _, c := range b.Columns {
		data = appendColumn(data, column.Flatten(c))
	}
	s.mutex.Lock()
	place := spilled{s.size, len(data), b.Rows}
	s.size += int64(len(data))
	s.mutex.Unlock()
	if total, limit := s.e.onDisk.Add(int64(len(data))), s.e.settings.MaxTemporaryData; limit > 0 && total > limit {
		return place, errcode.TooManyRowsOrBytes.Errorf("the statement needs more disk than max_temporary_data_on_disk_size_for_query, %d bytes", limit)
	}
	if _, err := s.file.WriteAt(data, place.offset); err != nil {
		return place, errcode.NotEnoughSpace.Errorf("cannot write rows that do not fit in memory: %v", err)
	}
	return place, nil
}

func (s *spillFile) read(place spilled) (column.Block, error) {
	data := make([]byte, place.bytes)
	if _, err := s.file.ReadAt(data, place.offset); err != nil {
		return column.Block{}, err
	}
	src := bytes.NewBuffer(data)
	return column.Block{Rows: place.rows, Columns: lists.Map(s.types, func(t *types.Type) column.Column {
		return fillColumn(column.New(t), src, place.rows)
	})}, nil
}

func appendColumn(dst []byte, c column.Flat) []byte {
	switch c := c.(type) {
	case *column.Strings:
		return append(appendOffsets(dst, c.Offsets), c.Data...)
	case *column.Array:
		return appendColumn(appendOffsets(dst, c.Offsets), c.Elems)
	case *column.Nullable:
		return appendColumn(append(dst, c.Nulls...), c.Values)
	case *column.Tuple:
		for _, field := range c.Fields {
			dst = appendColumn(dst, field)
		}
		return dst
	}
	return append(dst, c.(column.Numbers).Bytes()...)
}

func appendOffsets(dst []byte, offsets column.Offsets) []byte {
	return appendColumn(dst, column.VectorOf(lists.Map(offsets, func(offset int) int64 { return int64(offset) })...))
}

// fillColumn reads into an empty column what appendColumn wrote, and returns it.
func fillColumn(c column.Flat, src *bytes.Buffer, rows int) column.Flat {
	switch c := c.(type) {
	case *column.Strings:
		c.Offsets = readOffsets(src, rows)
		c.Data = slices.Clip(src.Next(c.Offsets[rows]))
	case *column.Array:
		c.Offsets = readOffsets(src, rows)
		fillColumn(c.Elems, src, c.Offsets[rows])
	case *column.Nullable:
		c.Nulls = slices.Clip(src.Next(rows))
		fillColumn(c.Values, src, rows)
	case *column.Tuple:
		for _, field := range c.Fields {
			fillColumn(field, src, rows)
		}
	case column.Numbers:
		raw := c.Extend(rows)
		copy(raw, src.Next(len(raw)))
	}
	return c
}

func readOffsets(src *bytes.Buffer, rows int) column.Offsets {
	return lists.Map(convert.Numbers[int64](fillColumn(column.New(types.Int64), src, rows+1)), func(offset int64) int { return int(offset) })
}
