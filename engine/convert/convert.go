// Package convert changes the type of a column, as CAST does.
//
// A conversion is planned once from two types and then runs over whole columns. Whatever the two
// types have in common, such as the offsets of an array, is shared and not copied.
package convert

import (
	"errors"
	"slices"
	"sort"
	"strings"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

// Func converts a column in any form. It is safe for concurrent use.
type Func func(column.Column) (column.Column, error)

// RowError is the failure to convert one row.
type RowError struct {
	Row int // from 0
	Err error
}

func (e *RowError) Error() string { return e.Err.Error() }
func (e *RowError) Unwrap() error { return e.Err }

// New returns CAST: integers wrap, fractions are cut off, and text that is no value of a Nullable
// type becomes NULL.
func New(from, to *types.Type) (Func, error) { return overAnyForm(planner{}.plan(from, to)) }

// NewExact is New for loaded data. It refuses an integer or a date out of range, a fraction where an integer
// belongs, and all text that does not parse.
func NewExact(from, to *types.Type) (Func, error) {
	return overAnyForm(planner{exact: true}.plan(from, to))
}

// NewInferring is New, but that text goes into a Dynamic as the value that it spells.
func NewInferring(from, to *types.Type) (Func, error) {
	return overAnyForm(planner{infers: true}.plan(from, to))
}

// NewOrNull converts text to Nullable(to), with NULL where it is no value of that type.
func NewOrNull(from, to *types.Type) (Func, error) {
	if !from.NotNull().IsString() || !to.NotNull().CanBeNullable() {
		return nil, errcode.IllegalTypeOfArgument.Errorf("cannot read %s from %s: it takes a string", to, from)
	}
	return New(from, types.Nullable(to))
}

// NewAccurate converts to Nullable(to), with NULL wherever NewExact would fail.
func NewAccurate(from, to *types.Type) (Func, error) {
	if !to.NotNull().CanBeNullable() {
		return nil, errcode.IllegalTypeOfArgument.Errorf("the type %s cannot be inside Nullable", to)
	}
	to = types.Nullable(to.Plain())
	exact, err := planner{exact: true}.plan(from, to)
	return overAnyForm(func(c column.Flat) (column.Flat, error) {
		converted, _ := exact.orDefault(c, to)
		return converted, nil
	}, err)
}

// Column casts one column.
func Column(c column.Column, from, to *types.Type) (column.Column, error) {
	cast, err := New(from, to)
	if err != nil {
		return nil, err
	}
	return cast(c)
}

// step converts a column that is not Indexed. A failure is always a *RowError.
type step func(column.Flat) (column.Flat, error)

func identity(c column.Flat) (column.Flat, error) { return c, nil }

func (s step) then(next step) step {
	return func(c column.Flat) (column.Flat, error) {
		c, err := s(c)
		if err != nil {
			return nil, err
		}
		return next(c)
	}
}

func overAnyForm(convert step, err error) (Func, error) {
	if err != nil {
		return nil, err
	}
	return func(c column.Column) (column.Column, error) {
		if indexed, ok := c.(*column.Indexed); ok && indexed.Values.Len() <= c.Len() {
			values, err := convert(indexed.Values)
			if err == nil {
				return indexed.WithValues(values), nil
			}
			if indexed.Indexes == nil { // otherwise the bad value may be one that no row uses
				return nil, err
			}
		}
		return convert(column.Flatten(c))
	}, nil
}

// renumber corrects the row of a failure inside a nested or filtered column.
func renumber(err error, outer func(inner int) int) error {
	var failure *RowError
	if errors.As(err, &failure) {
		failure.Row = outer(failure.Row)
	}
	return err
}

type planner struct {
	exact  bool
	rounds bool // a float becomes the nearest Decimal
	infers bool
}

func (p planner) plan(from, to *types.Type) (step, error) {
	from, to = from.Plain(), to.Plain()
	switch {
	case from.Equal(to):
		return identity, nil
	case from.Kind == types.KindNothing:
		return refuseHuge(to).then(func(c column.Flat) (column.Flat, error) { return column.Flatten(column.Defaults(to, c.Len())), nil }), nil
	case from.IsDynamic() || to.IsDynamic():
		return p.byGroups(from, to)
	case from.Kind == types.KindNullable:
		return p.fromNullable(from, to)
	case to.Kind == types.KindNullable && from.IsString() && !p.exact && to.Elem.Kind != types.KindJSON:
		return refuseHuge(to).then(fromText(from, to.Elem, nullIfBad)), nil
	case to.Kind == types.KindNullable:
		values, err := p.plan(from, to.Elem)
		return values.then(func(c column.Flat) (column.Flat, error) { return column.WithNulls(c, nil), nil }), err
	case to.Kind == types.KindNothing:
		break
	case from.Kind == types.KindFixedString && from.Length == 16 && to.Kind == types.KindIPv6:
		return bytesToIPv6, nil
	case from.Kind == types.KindAggregateFunction && to.Kind == types.KindAggregateFunction:
		return identity, checkSameState(from, to)
	case from.IsString() && p.exact:
		return refuseHuge(to).then(fromText(from, to, refuseIfBad)), nil
	case from.IsString():
		return refuseHuge(to).then(fromText(from, to, wrapIntegers)), nil
	case to.Kind == types.KindString:
		return toText(from), nil
	case to.Kind == types.KindJSON:
		return toDocument(from, to)
	case from.IsTimeOfDay() || to.IsTimeOfDay():
		return p.timeOfDay(from, to)
	case from.IsNumber() && to.IsNumber():
		return p.numbers(from, to), nil
	case isPlainScalar(from) && isPlainScalar(to):
		return p.temporal(from, to), nil
	case from.IsEnum() && to.IsString():
		return toText(from).then(fromText(types.String, to, refuseIfBad)), nil
	case from.Bytes() > 0 && to.Bytes() > 0:
		return p.scalars(from, to)
	case from.Kind == types.KindTuple && to.Kind == types.KindMap:
		return p.zip(from, to)
	case from.Layout() == types.KindArray && to.Layout() == types.KindArray:
		return p.arrays(from, to)
	case from.Kind == types.KindTuple && to.Kind == types.KindTuple && len(from.Fields) == len(to.Fields):
		return p.tuples(from, to)
	}
	return nil, mismatch(from, to)
}

// isPlainScalar reports whether t is a number of up to 64 bits, a date or a time.
func isPlainScalar(t *types.Type) bool { return t.IsNumber() || t.IsTemporal() }

// checkSameState accepts the states of one aggregate under other parameters, such as the levels of a quantile.
func checkSameState(from, to *types.Type) error {
	fromName, _, _ := strings.Cut(from.Function, "(")
	toName, _, _ := strings.Cut(to.Function, "(")
	samePlain := func(a, b *types.Type) bool { return a.Plain().Equal(b.Plain()) }
	sameFunction := from.Function == to.Function || fromName == toName && strings.HasPrefix(fromName, "quantile")
	if !sameFunction || !slices.EqualFunc(from.Args, to.Args, samePlain) {
		return errcode.CannotConvertType.Errorf("cannot convert %s to %s", from, to)
	}
	return nil
}

// zip makes a Map of an array of keys and an array of values.
func (p planner) zip(from, to *types.Type) (step, error) {
	if len(from.Fields) != 2 {
		return nil, mismatch(from, to)
	}
	halves, err := p.plan(from, types.Tuple(types.Field{Type: types.Array(to.Key())}, types.Field{Type: types.Array(to.Value())}))
	return halves.then(func(c column.Flat) (column.Flat, error) {
		keys, values := c.(*column.Tuple).Fields[0].(*column.Array), c.(*column.Tuple).Fields[1].(*column.Array)
		for row := range c.Len() {
			if n, m := keys.Offsets.Length(row), values.Offsets.Length(row); n != m {
				return nil, &RowError{row, errcode.TypeMismatch.Errorf("cannot make a Map of %d keys and %d values", n, m)}
			}
		}
		return &column.Array{Offsets: keys.Offsets, Elems: &column.Tuple{Fields: []column.Flat{keys.Elems, values.Elems}}}, nil
	}), err
}

// maxPaddedItems bounds the bytes or elements that padding to a fixed length may make of one block.
const maxPaddedItems = 1 << 30

func refuseHuge(to *types.Type) step {
	length := to.NotNull().Length
	return func(c column.Flat) (column.Flat, error) {
		if c.Len()*length > maxPaddedItems {
			return nil, &RowError{maxPaddedItems / length, errcode.LimitExceeded.Errorf("one block holds at most %d values of %s", maxPaddedItems/length, to)}
		}
		return c, nil
	}
}

func mismatch(from, to *types.Type) error {
	return errcode.TypeMismatch.Errorf("cannot convert %s to %s", from, to)
}

func (p planner) fromNullable(from, to *types.Type) (step, error) {
	values, err := p.plan(from.Elem, to)
	if to.Kind != types.KindNullable {
		return func(c column.Flat) (column.Flat, error) {
			nullable := c.(*column.Nullable)
			if row := slices.Index(nullable.Nulls, 1); row >= 0 {
				return nil, &RowError{row, errcode.CannotInsertNullInOrdinaryColumn.Errorf("cannot convert NULL to %s", to)}
			}
			return values(nullable.Values)
		}, err
	}
	return func(c column.Flat) (column.Flat, error) {
		nullable := c.(*column.Nullable)
		if converted, err := values(nullable.Values); err == nil {
			return column.WithNulls(converted, nullable.Nulls), nil
		}
		rows := column.RowsWith(nullable.Nulls, 0) // what lies under a NULL must not fail
		converted, err := values(nullable.Values.Take(rows).(column.Flat))
		if err != nil {
			return nil, renumber(err, func(i int) int { return int(rows[i]) })
		}
		return column.Spread(converted, to, rows, c.Len()), nil
	}, err
}

func (p planner) arrays(from, to *types.Type) (step, error) {
	if from.Kind == types.KindQBit && to.Kind == types.KindQBit && from.Length != to.Length {
		return nil, mismatch(from, to)
	}
	elems, err := p.plan(from.Elem, to.Elem)
	return func(c column.Flat) (column.Flat, error) {
		array := c.(*column.Array)
		if to.Kind == types.KindQBit {
			if row := array.Offsets.FirstUneven(to.Length); row >= 0 {
				return nil, &RowError{row, errcode.SizesOfArraysDontMatch.Errorf("%s takes %d elements, not %d", to, to.Length, array.Offsets.Length(row))}
			}
		}
		converted, err := elems(array.Elems)
		if err != nil {
			return nil, renumber(err, func(i int) int { return sort.SearchInts(array.Offsets, i+1) - 1 })
		}
		return &column.Array{Offsets: array.Offsets, Elems: converted}, nil
	}, err
}

func (p planner) tuples(from, to *types.Type) (_ step, err error) {
	sources, steps := fieldSources(from, to), make([]step, len(to.Fields))
	for i, field := range to.Fields {
		if steps[i], err = p.plan(from.Fields[sources[i]].Type, field.Type); err != nil {
			return nil, err
		}
	}
	return func(c column.Flat) (_ column.Flat, err error) {
		fields := make([]column.Flat, len(steps))
		for i, convert := range steps {
			if fields[i], err = convert(c.(*column.Tuple).Fields[sources[i]]); err != nil {
				return nil, err
			}
		}
		return &column.Tuple{Fields: fields}, nil
	}, nil
}

// fieldSources pairs the elements of two tuples by name if they have the same names, else by position.
func fieldSources(from, to *types.Type) []int {
	positions := make(map[string]int, len(from.Fields))
	for i, field := range from.Fields {
		positions[field.Name] = i
	}
	byName, byPosition := []int{}, make([]int, len(to.Fields))
	for i, field := range to.Fields {
		if source, ok := positions[field.Name]; ok && field.Name != "" {
			byName = append(byName, source)
		}
		byPosition[i] = i
	}
	if len(byName) == len(byPosition) {
		return byName
	}
	return byPosition
}
