package plan

import (
	"sync/atomic"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/sql/function"
	"searchd/sql/jointable"
)

// KeyPruning lets a scan skip the granules in which Column has none of a join's built keys.
type KeyPruning struct {
	Key    int // a place in the join's keys
	Scan   *Scan
	Column engine.ColumnRef
}

// RuntimeFilter is a condition of a scan, which drops most rows that lack a join's built keys. All
// rows pass until the executor has called Use.
type RuntimeFilter struct {
	Name string
	Key  int // a place in the join's keys
	Scan *Scan
	// Steady keeps it on however many rows pass, for a scan whose rows cost much more than the test.
	Steady bool

	keys atomic.Pointer[jointable.Filter]
	idle atomic.Int32 // blocks that are yet to pass untested
}

const (
	// A filter that passes more than this share of a block is suspended for some blocks.
	suspendingShare = 0.7
	suspendedBlocks = 30
	// A smaller block says too little about the next ones.
	judgedRows = 64
)

// Use sets the keys, which may be nil.
func (f *RuntimeFilter) Use(keys *jointable.Filter) {
	f.keys.Store(keys)
	f.idle.Store(0)
}

// Test returns the condition that key may be among the built ones.
func (f *RuntimeFilter) Test(key Expr) Expr {
	return &Call{&function.Bound{Name: f.Name, Type: types.UInt8, Eval: f.eval, Detail: f}, []Expr{key}}
}

// RuntimeFilterOf returns the filter whose Test e is, or nil.
func RuntimeFilterOf(e Expr) *RuntimeFilter {
	if call, ok := e.(*Call); ok {
		f, _ := call.Function.Detail.(*RuntimeFilter)
		return f
	}
	return nil
}

// Skips reports whether a scan had better not test its next block. f may be nil.
func (f *RuntimeFilter) Skips() bool {
	return f != nil && (f.keys.Load() == nil || f.idle.Load() > 0 && f.idle.Add(-1) >= 0)
}

// Saw tells f, which may be nil, how many of the rows that were left in a block it has passed.
func (f *RuntimeFilter) Saw(rows, passed int) {
	if f != nil && !f.Steady && rows >= judgedRows && float64(passed) > suspendingShare*float64(rows) {
		f.idle.Store(suspendedBlocks)
	}
}

func (f *RuntimeFilter) eval(args []column.Column, rows int) (column.Column, error) {
	if keys := f.keys.Load(); keys != nil {
		return column.VectorOf(keys.Test(args[0])...), nil
	}
	return column.Constant(column.VectorOf[uint8](1), rows), nil
}
