package dynamic

import (
	"slices"
	"strconv"
	"strings"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

// Selector computes a subcolumn.
type Selector func(column.Flat) column.Flat

const eachElement = "[]"

// Subcolumn resolves what follows the name of a column of any type: a.b, a.:Int64, ^a or a[].b after a JSON,
// the name of a type after a Variant or Dynamic, and size0, keys, values, null or an element of a Tuple.
func Subcolumn(t *types.Type, name string) (*types.Type, Selector, error) {
	if result, selector := resolve(t, splitSteps(name)); result != nil && name != "" {
		return result, selector, nil
	}
	return nil, nil, errcode.IllegalColumn.Errorf("the type %.200s has no subcolumn %.100q", t, name)
}

// Element resolves the subcolumn of a Variant or Dynamic that has the values of one type. It returns nil if there is none.
func Element(t, want *types.Type) (*types.Type, Selector) {
	if want.IsNullable() || want.IsDynamic() || t.Kind == types.KindVariant && Place(t, want) == 0 {
		return nil, nil
	}
	result := want
	if want.Plain().CanBeNullable() {
		result = types.Nullable(want)
	}
	return result, func(c column.Flat) column.Flat { return element(c, t, want.Plain()) }
}

// splitSteps cuts at the dots outside backquotes and parentheses, and makes a step of each [].
func splitSteps(name string) []string {
	steps, step, quoted, open := []string{}, []byte{}, false, 0
	for i := 0; i < len(name); i++ {
		switch c := name[i]; {
		case c == '`' && open == 0:
			quoted = !quoted
		case quoted && c == '\\' && i+1 < len(name):
			i++
			step = append(step, name[i])
		case !quoted && open == 0 && c == '.':
			steps, step = append(steps, string(step)), step[:0]
		case !quoted && open == 0 && strings.HasPrefix(name[i:], eachElement):
			steps, step = append(steps, string(step)), append(step[:0], '[')
		default:
			if step = append(step, c); !quoted {
				open += strings.Count(name[i:i+1], "(") - strings.Count(name[i:i+1], ")")
			}
		}
	}
	return append(steps, string(step))
}

// cutPath separates the steps that name a JSON path from the first that names a type.
func cutPath(steps []string) (path, rest []string) {
	for i, step := range steps {
		if step == eachElement || strings.HasPrefix(step, ":") {
			return steps[:i], steps[i:]
		}
	}
	return steps, nil
}

func (s Selector) then(t *types.Type, steps []string) (*types.Type, Selector) {
	result, next := resolve(t, steps)
	return result, func(c column.Flat) column.Flat { return next(s(c)) }
}

func field(place int) Selector {
	return func(c column.Flat) column.Flat { return c.(*column.Tuple).Fields[place] }
}

// resolve returns a nil type if there is no such subcolumn.
func resolve(t *types.Type, steps []string) (*types.Type, Selector) {
	if len(steps) == 0 {
		return t, func(c column.Flat) column.Flat { return c }
	}
	switch t = t.Plain(); t.Kind {
	case types.KindNullable:
		return resolveNullable(t, steps)
	case types.KindArray, types.KindMap:
		return resolveArray(t, steps)
	case types.KindTuple:
		for place, f := range t.Fields {
			if f.Name == steps[0] || f.Name == "" && steps[0] == strconv.Itoa(place+1) {
				return field(place).then(f.Type, steps[1:])
			}
		}
	case types.KindVariant, types.KindDynamic:
		return resolveElement(t, steps)
	case types.KindJSON:
		return resolvePath(t, steps)
	}
	return nil, nil
}

func resolveNullable(t *types.Type, steps []string) (*types.Type, Selector) {
	if len(steps) == 1 && steps[0] == "null" {
		return types.UInt8, func(c column.Flat) column.Flat { return column.VectorOf(c.(*column.Nullable).Nulls...) }
	}
	result, inner := resolve(t.Elem, steps)
	if result == nil {
		return nil, nil
	}
	if result.NotNull().CanBeNullable() {
		return types.Nullable(result), func(c column.Flat) column.Flat {
			return column.WithNulls(inner(c.(*column.Nullable).Values), c.(*column.Nullable).Nulls)
		}
	}
	return result, func(c column.Flat) column.Flat {
		rows := column.RowsWith(c.(*column.Nullable).Nulls, 0)
		return column.Spread(inner(c.(*column.Nullable).Values).Take(rows), result, rows, c.Len())
	}
}

func resolveArray(t *types.Type, steps []string) (*types.Type, Selector) {
	if steps[0] == eachElement {
		return resolve(t, steps[1:])
	}
	if digits, ok := strings.CutPrefix(steps[0], "size"); ok && len(steps) == 1 {
		if digits == "0" {
			return types.UInt64, sizes
		}
		if level, err := strconv.Atoi(digits); err == nil && t.Elem.Layout() == types.KindArray {
			steps = []string{"size" + strconv.Itoa(level-1)}
		}
	}
	elem, inner := resolve(t.Elem, steps)
	if elem == nil {
		return nil, nil
	}
	return types.Array(elem), func(c column.Flat) column.Flat {
		return &column.Array{Offsets: c.(*column.Array).Offsets, Elems: inner(c.(*column.Array).Elems)}
	}
}

func sizes(c column.Flat) column.Flat {
	lengths := make([]uint64, c.Len())
	for row := range lengths {
		lengths[row] = uint64(c.(*column.Array).Offsets.Length(row))
	}
	return column.VectorOf(lengths...)
}

func resolveElement(t *types.Type, steps []string) (*types.Type, Selector) {
	want, used := Inner, 0
	for ; used < min(len(steps), types.MaxDepth) && steps[used] == eachElement; used++ {
		want = types.Array(want)
	}
	if used == 0 {
		var err error
		if want, err = types.Parse(strings.TrimPrefix(steps[0], ":")); err != nil {
			return nil, nil
		}
		if used = 1; want.Equal(types.Array(types.JSON)) && strings.HasPrefix(steps[0], ":") {
			want = types.Array(Inner)
		}
	}
	result, selector := Element(t, want)
	if result == nil {
		return nil, nil
	}
	return selector.then(result, steps[used:])
}

func resolvePath(t *types.Type, steps []string) (*types.Type, Selector) {
	path, rest := cutPath(steps)
	whole := strings.Join(path, ".")
	if outer, ok := strings.CutPrefix(whole, "^"); ok {
		result, selector := subObject(t, outer)
		return selector.then(result, rest)
	}
	for place, typed := range slices.Backward(t.TypedPaths()) {
		if !Within(whole, typed.Name) {
			continue
		}
		below := strings.Split(whole[len(typed.Name):], ".")[1:]
		if result, selector := field(place).then(typed.Type, append(below, rest...)); result != nil || len(below) == 0 {
			return result, selector
		}
	}
	cells := Selector(func(c column.Flat) column.Flat { return EntriesOf(c).find([]byte(whole)) })
	return cells.then(&types.Type{Kind: types.KindDynamic, Options: &types.Options{MaxTypes: t.Options.MaxTypes}}, rest)
}
