package eval

import (
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/plan"
)

const (
	// maxElements is the most elements that a lambda's body sees at once.
	maxElements = 8192
	// maxCapturedBytes bounds the copies of captured values, one per element, that a body may make.
	maxCapturedBytes = 256 << 10
)

// lambda maps arrays through a body.
type lambda struct {
	arrays, params []*node
	body           *node
	captured       []*node // what the body needs that is computed once per row, outside it
	element        *types.Type
}

func (c *compiler) lambda(m *plan.Map) (*node, error) {
	arrays, err := c.compileAll(m.Arrays)
	if err != nil {
		return nil, err
	}
	l := &lambda{arrays: arrays, element: m.Body.ResultType()}
	for _, param := range m.Params {
		l.params = append(l.params, c.parameter(param.ID))
	}
	if l.body, err = c.compile(m.Body); err != nil {
		return nil, err
	}
	n := c.newNode(append(slices.Clip(arrays), l.body))
	n.params = slices.DeleteFunc(n.params, func(param *node) bool { return slices.Contains(l.params, param) })
	n.canFail = n.canFail || len(arrays) > 1
	if n.compute = l.compute; m.Fold {
		n.compute = l.fold
	}
	l.capture(l.body, n.params, map[int]bool{})
	return n, nil
}

func (c *compiler) parameter(id plan.ID) *node {
	if c.params == nil {
		c.params = map[plan.ID]*node{}
	}
	if c.params[id] == nil {
		param := c.newNode(nil)
		param.params, c.params[id] = []*node{param}, param
	}
	return c.params[id]
}

// capture finds the largest parts of n that read no parameters but outer ones. What can fail stays
// inside, since a row may have no elements or a branch may guard it.
func (l *lambda) capture(n *node, outer []*node, seen map[int]bool) {
	if seen[n.slot] {
		return
	}
	seen[n.slot] = true
	inner := slices.ContainsFunc(n.params, func(param *node) bool { return !slices.Contains(outer, param) })
	if !inner && !n.canFail && !n.volatile {
		l.captured = append(l.captured, n)
		return
	}
	for _, arg := range n.args {
		l.capture(arg, outer, seen)
	}
}

func (l *lambda) compute(f *frame) (column.Column, error) {
	offsets, elements, err := zip(f, l.arrays)
	if err != nil {
		return nil, err
	}
	captured, err := f.getAll(l.captured)
	if err != nil {
		return nil, err
	}
	result := &column.Array{Offsets: offsets, Elems: column.New(l.element)}
	together := min(maxElements, maxCapturedBytes/bytesPerRow(captured))
	for from, row := 0, 0; from < offsets[f.rows]; {
		for offsets[row+1] <= from {
			row++
		}
		// A long row goes alone, so that it sees captured values as constants and nothing copies them.
		to := min(offsets[row+1], from+maxElements)
		last := row
		for last+1 < f.rows && offsets[last+2]-from <= together {
			last++
			to = offsets[last+1]
		}
		inner := f.over(to - from)
		for i, param := range l.params {
			inner.values[param.slot] = elements[i].Slice(from, to)
		}
		l.replicate(inner, captured, offsets, row, last)
		mapped, err := inner.get(l.body)
		if err != nil {
			return nil, err
		}
		if inner.rows == offsets[f.rows] {
			result.Elems = column.Flatten(mapped)
		} else {
			result.Elems.Append(mapped)
		}
		from = to
	}
	return result, nil
}

// zip returns the shape that the arrays share, and the elements of each.
func zip(f *frame, nodes []*node) (offsets column.Offsets, elements []column.Flat, err error) {
	arrays, err := f.getAll(nodes)
	if err != nil {
		return nil, nil, err
	}
	for i, value := range arrays {
		array := column.Flatten(value).(*column.Array)
		if i > 0 && !slices.Equal(offsets, array.Offsets) {
			return nil, nil, errcode.SizesOfArraysDontMatch.Errorf("the arrays passed to a lambda differ in length")
		}
		offsets, elements = array.Offsets, append(elements, array.Elems)
	}
	return offsets, elements, nil
}

// replicate gives each element in inner the captured values of its row, which is one of first..last.
func (l *lambda) replicate(inner *frame, captured []column.Column, offsets column.Offsets, first, last int) {
	var owners []uint32
	for i, value := range captured {
		slot := l.captured[i].slot
		if constant, ok := column.ConstantValue(value); ok {
			inner.values[slot] = column.Constant(constant, inner.rows)
		} else if first == last {
			inner.values[slot] = column.Constant(value.Slice(first, first+1), inner.rows)
		} else {
			if owners == nil {
				owners = ownersOf(offsets, first, last, inner.rows)
			}
			inner.values[slot] = column.Pick(value, owners)
		}
	}
}

// ownersOf returns the row of each of the last count elements of the rows first..last.
func ownersOf(offsets column.Offsets, first, last, count int) []uint32 {
	owners := make([]uint32, count)
	start := offsets[last+1] - count
	for row := first; row <= last; row++ {
		for i := max(offsets[row], start); i < offsets[row+1]; i++ {
			owners[i-start] = uint32(row)
		}
	}
	return owners
}

// bytesPerRow returns about how large one row of the columns that vary is, and at least 1.
func bytesPerRow(columns []column.Column) int {
	bytes := 1
	for _, c := range columns {
		if _, constant := column.ConstantValue(c); !constant {
			bytes += column.FlatSize(c) / max(c.Len(), 1)
		}
	}
	return bytes
}
