package builtin

import (
	"bytes"
	"math"
	"math/bits"
	"slices"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/lanes"
	"searchd/sql/function"
	"searchd/sql/keytable"
)

func arraySearchFunctions() []definition {
	return []definition{
		define("indexOf(a Array, x)", bindIndexOf, "Where x first occurs in a, from 1, or 0. NULL finds NULL.").
			example("indexOf(['a', 'b'], 'b')", "2").alias("indexOfAssumeSorted").handlesNulls(),
		define("has(a, x)", bindHas, "Whether x occurs in an array, among the keys of a map, or among the paths of a JSON.").
			example("has([1, NULL], NULL)", "1").handlesNulls(),
		define("hasAny(a Array, b Array)", bindOverlap(func(found, _ int) bool { return found > 0 }), "Whether some element of b is in a.").
			example("hasAny([1, 2], [2, 3])", "1"),
		define("hasAll(a Array, b Array)", bindOverlap(func(found, all int) bool { return found == all }), "Whether every element of b is in a.").
			example("hasAll([1, 2], [2, 3])", "0"),
		define("arrayDistinct(a Array)", bindArrayDistinct, "The first occurrence of each element, without NULL.").
			example("arrayDistinct([2, 1, 2, NULL])", "[2,1]"),
		define("arrayIntersect(a Array, ...)", bindArrayIntersect, "The distinct elements that all the arrays have, in the order of the first.").
			example("arrayIntersect([3, 1, 2], [1, 3])", "[3,1]"),
	}
}

// bindHas hashes a constant array of integers or strings, as IN does, rather than scan it for each row.
func bindHas(args []function.Arg) (*types.Type, function.Eval, error) {
	if args[0].Type.Kind == types.KindMap {
		return containing(keyPart)(args)
	}
	if args[0].Type.Kind == types.KindJSON {
		return composed(hasPath)(args)
	}
	if args[0].Type.Kind != types.KindArray {
		return refuse(args)
	}
	elem, needle := args[0].Type.Elem, args[1].Type
	hashable := elem.IsInteger() && needle.IsInteger() || elem.Kind == types.KindString && needle.Kind == types.KindString
	if args[0].Const == nil || !hashable {
		return composed(has)(args)
	}
	in, err := function.In(needle, elem, arraysOf(args[0].Const).elems, false)
	return types.UInt8, func(columns []column.Column, rows int) (column.Column, error) { return in.Eval(columns[1:], rows) }, err
}

// hasPath looks for a path of a JSON, or for the start of one, in a list of them all.
func hasPath(x []term) term {
	paths := apply("arrayStringConcat", apply("JSONAllPaths", x[0]), stringTerm(".\x00"))
	list, wanted := apply("concat", stringTerm("\x00"), paths, stringTerm(".")), apply("concat", stringTerm("\x00"), x[1], stringTerm("."))
	return apply("greater", apply("position", list, wanted), intTerm(0))
}

func has(x []term) term {
	return apply("notEquals", apply("indexOf", x...), constant(types.UInt64, column.VectorOf[uint64](0)))
}

func bindIndexOf(args []function.Arg) (*types.Type, function.Eval, error) {
	return bindNeedle(args, func(next func(from, to, row int) int, from, to, row int) uint64 {
		i := next(from, to, row)
		return uint64(i-from+1) * uint64(flag(i < to))
	})
}

// bindNeedle binds a function of an array and a value. Its result is 0 for a value that no element could equal.
func bindNeedle(args []function.Arg, result func(next func(from, to, row int) int, from, to, row int) uint64) (*types.Type, function.Eval, error) {
	elem, needle := args[0].Type.Elem, args[1].Type
	if _, err := types.Common(elem.NotNull(), needle.NotNull()); err != nil && (!elem.NotNull().IsNumeric() || !needle.NotNull().IsNumeric()) && !elem.NotNull().IsEnum() {
		return nil, nil, err
	}
	return types.UInt64, func(in []column.Column, rows int) (column.Column, error) {
		a := arraysOf(in[0])
		values, mask := unpack(in[1])
		needles, hopeless, err := fitNeedles(values, needle, elem)
		if err != nil {
			return nil, err
		}
		next := equalFinder(a.elems, needles)
		arena := column.ArenaOf(in...)
		results := column.Make[uint64](arena, rows)
		for row := range results {
			if results[row] = 0; hopeless[row&mask] == 0 {
				from, to := a.span(row)
				results[row] = result(next, from, to, row&mask)
			}
		}
		return column.VectorIn(arena, results), nil
	}, nil
}

// equalFinder returns a search among elems[from:to] for a row of needles, which gives to if it fails.
func equalFinder(elems, needles column.Flat) func(from, to, row int) int {
	switch elems := elems.(type) {
	case *column.Strings:
		wanted := needles.(*column.Strings)
		return func(from, to, row int) int {
			for needle := wanted.At(row); from < to; from++ {
				// Most differ in length or in the first byte, which spares a call.
				if s := elems.At(from); len(s) == len(needle) && (len(s) == 0 || s[0] == needle[0] && bytes.Equal(s, needle)) {
					break
				}
			}
			return from
		}
	case *column.Vector[uint8]:
		return numberFinder(elems, needles)
	case *column.Vector[uint16]:
		return numberFinder(elems, needles)
	case *column.Vector[int8]:
		return numberFinder(elems, needles)
	case *column.Vector[int16]:
		return numberFinder(elems, needles)
	case *column.Vector[uint32]:
		return numberFinder(elems, needles)
	case *column.Vector[uint64]:
		return numberFinder(elems, needles)
	case *column.Vector[int32]:
		return numberFinder(elems, needles)
	case *column.Vector[int64]:
		return numberFinder(elems, needles)
	}
	compare := column.Compare(elems, needles, column.SortKey{})
	return func(from, to, row int) int {
		for from < to && compare(from, row) != 0 {
			from++
		}
		return from
	}
}

func numberFinder[T lanes.Integer](elems *column.Vector[T], needles column.Flat) func(from, to, row int) int {
	wanted := column.Values[T](needles)
	if len(wanted) == 1 {
		arena := column.ArenaOf(elems)
		flags, equal := column.Make[uint8](arena, elems.Len()), column.Make[uint64](arena, elems.Len()/64+1)
		equal[len(equal)-1] = 0
		lanes.Within(flags, elems.Values, wanted[0], wanted[0], 1)
		lanes.NonZero(equal, flags)
		return func(from, to, _ int) int { return firstBit(equal, from, to) }
	}
	return func(from, to, row int) int {
		if i := slices.Index(elems.Values[from:to], wanted[row]); i >= 0 {
			return from + i
		}
		return to
	}
}

// firstBit returns the first of from..to-1 that is in set, or else to.
func firstBit(set []uint64, from, to int) int {
	for {
		word, next := set[from>>6]>>(from&63), from&^63+64
		if next >= to || word != 0 {
			return min(from+bits.TrailingZeros64(word), to)
		}
		from = next
	}
}

// fitNeedles is convert.Fit, for which NaN equals nothing.
func fitNeedles(c column.Flat, from, to *types.Type) (column.Flat, []uint8, error) {
	needles, hopeless, err := convert.Fit(c, from, to)
	if err == nil && from.NotNull().IsFloat() {
		values, nulls := column.SplitNulls(c)
		for i, x := range convert.Numbers[float64](values) {
			hopeless[i] |= flag(math.IsNaN(x) && (nulls == nil || nulls[i] == 0))
		}
	}
	return needles, hopeless, err
}

// numbered is an array argument with a number for each element, the same for equal ones.
type numbered struct {
	arrays
	numbers []uint32
}

func (n numbered) row(row int) []uint32 {
	from, to := n.span(row)
	return n.numbers[from:to]
}

// mark sets the marks of the elements of a row, and returns their value. Rows must come in order from 0.
func (n numbered) mark(marks []int, row int) int {
	if row == row&n.mask { // a constant is marked once
		for _, number := range n.row(row) {
			marks[number] = row + 1
		}
	}
	return row&n.mask + 1
}

// numberElements numbers the elements of arrays of one type, and returns one mark for each number.
// Marking by row, and never clearing, makes a set operation on a row linear in its length.
func numberElements(elem *types.Type, in []column.Column) (list []numbered, marks []int) {
	table := keytable.New([]*types.Type{elem})
	for _, arg := range in {
		a := arraysOf(arg)
		numbers, _ := table.Insert(column.Block{Columns: []column.Column{a.elems}, Rows: a.elems.Len()})
		list = append(list, numbered{a, append([]uint32(nil), numbers...)})
	}
	return list, make([]int, table.Len())
}

func bindOverlap(holds func(found, all int) bool) function.Bind {
	return inCommonType(func(t *types.Type) (*types.Type, function.Eval) {
		return types.UInt8, func(in []column.Column, rows int) (column.Column, error) {
			list, marks := numberElements(t.Elem, in)
			a, b := list[0], list[1]
			return eachRow(rows, func(row int) uint8 {
				mark, found := a.mark(marks, row), 0
				for _, number := range b.row(row) {
					found += int(flag(marks[number] == mark))
				}
				return flag(holds(found, b.length(row)))
			}), nil
		}
	})
}

// intersect keeps, once each, the elements of the first array that are in all the others.
func intersect(elem *types.Type, in []column.Column, rows int, keepNull bool) column.Column {
	list, marks := numberElements(elem, in)
	first := list[0]
	_, nulls := column.SplitNulls(first.elems)
	return pickElements(first.elems, rows, func(picked []uint32, row int) []uint32 {
		base := row * len(list) // a mark of base+k says that k of the others have the element
		for k, other := range list[1:] {
			for _, number := range other.row(row) {
				if max(marks[number], base) == base+k {
					marks[number] = base + k + 1
				}
			}
		}
		for i, to := first.span(row); i < to; i++ {
			if mark := &marks[first.numbers[i]]; max(*mark, base) == base+len(list)-1 && (keepNull || nulls == nil || nulls[i] == 0) {
				picked, *mark = append(picked, uint32(i)), base+len(list)
			}
		}
		return picked
	})
}

// bindIntersection intersects in the arguments' common type, and gives elements of type elem.
func bindIntersection(args []function.Arg, elem *types.Type) (*types.Type, function.Eval, error) {
	t := types.Array(elem)
	return inCommonType(func(common *types.Type) (*types.Type, function.Eval) {
		return t, func(in []column.Column, rows int) (column.Column, error) {
			return convert.Column(intersect(common.Elem, in, rows, elem.IsNullable()), common, t)
		}
	})(args)
}

func bindArrayDistinct(args []function.Arg) (*types.Type, function.Eval, error) {
	return bindIntersection(args, args[0].Type.Elem.NotNull())
}

// bindArrayIntersect gives the narrowest of the element types, since each holds every result.
func bindArrayIntersect(args []function.Arg) (*types.Type, function.Eval, error) {
	elem, nullable := args[0].Type.Elem.NotNull(), true
	for _, arg := range args {
		other := arg.Type.Elem.NotNull()
		if elem.IsNumber() && other.IsInteger() && (elem.IsFloat() || other.Width() < elem.Width()) {
			elem = other
		}
		nullable = nullable && arg.Type.Elem.IsNullable()
	}
	if nullable {
		elem = types.Nullable(elem)
	}
	return bindIntersection(args, elem)
}

// bindSequences is the Bind of a measure of two arrays, which sees equal elements as equal numbers.
func bindSequences[T column.Element](t *types.Type, measure func(a, b []uint32) (T, error)) function.Bind {
	return inCommonType(func(common *types.Type) (*types.Type, function.Eval) {
		return t, func(in []column.Column, rows int) (_ column.Column, err error) {
			list, _ := numberElements(common.Elem, in)
			results := make([]T, rows)
			for row := range results {
				if results[row], err = measure(list[0].row(row), list[1].row(row)); err != nil {
					return nil, err
				}
			}
			return column.VectorOf(results...), nil
		}
	})
}
