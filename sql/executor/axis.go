package executor

import (
	"math"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/internal/lists"
	"searchd/sql/eval"
	"searchd/sql/plan"
)

// axis is a key of WITH FILL. Its values are held as points: numbers that rise in the order of the rows.
type axis struct {
	place     int
	t         *types.Type // without Nullable or LowCardinality
	nullable  bool
	direction column.SortKey

	from, to        uint64
	hasFrom, hasTo  bool
	step, staleness stride // staleness may be nil

	points  []uint64 // of the input
	nulls   []uint8
	current uint64
	added   []uint64
}

// stride returns a later point, unless the type has none.
type stride func(point uint64) (uint64, bool)

const signBit = 1 << 63

func newAxis(key plan.FillKey, columns []plan.Column) (a *axis, err error) {
	place := plan.Position(columns, key.ID)
	t := columns[place].Type.Plain()
	a = &axis{place: place, t: t.NotNull(), nullable: t.IsNullable(), direction: key.SortKey.SortKey, to: math.MaxUint64}
	if !a.t.IsNumeric() && !a.t.IsTemporal() || a.t.Width() == 0 {
		return nil, errcode.InvalidWithFillExpression.Errorf("WITH FILL cannot step through values of type %s", t)
	}
	if a.hasFrom = key.From != nil; a.hasFrom {
		if a.from, err = a.bound(key.From); err != nil {
			return nil, err
		}
		if a.pointOf(a.column([]uint64{a.from})) != a.from {
			return nil, errcode.InvalidWithFillExpression.Errorf("the FROM of WITH FILL does not fit in %s", t)
		}
	}
	if a.hasTo = key.To != nil; a.hasTo {
		if a.to, err = a.bound(key.To); err != nil {
			return nil, err
		}
	}
	if a.hasFrom && a.from > a.to {
		return nil, errcode.InvalidWithFillExpression.Errorf("the TO of WITH FILL comes before its FROM")
	}
	if key.Staleness != nil {
		if a.staleness, err = a.newStride(key.Staleness); err != nil {
			return nil, err
		}
	}
	if key.Step == nil {
		key.Step = &plan.Const{Type: types.Int64, Value: column.VectorOf(a.sign())}
	}
	a.step, err = a.newStride(key.Step)
	return a, err
}

func (a *axis) sign() int64 {
	if a.direction.Descending {
		return -1
	}
	return 1
}

// bound returns the point of FROM or TO. An integer may lie beyond a narrow type.
func (a *axis) bound(c *plan.Const) (uint64, error) {
	t := a.t
	if t.IsInteger() {
		t = types.Integer(t.IsSigned(), 8)
	}
	converted, misfits, err := convert.Fit(c.Value, c.Type, t)
	if !t.IsInteger() {
		var value column.Column
		if value, err = convert.Column(c.Value, c.Type, t); err == nil {
			return a.pointOf(value), nil
		}
	}
	if err != nil || len(misfits) > 0 && misfits[0] != 0 {
		return 0, errcode.InvalidWithFillExpression.Errorf("a bound of WITH FILL, of type %s, does not fit in %s", c.Type, a.t)
	}
	return a.pointOf(converted), nil
}

// flips returns the bits that differ between an integer and its point.
func (a *axis) flips() (bits uint64) {
	if !a.t.IsUnsigned() {
		bits = signBit
	}
	if a.direction.Descending {
		bits = ^bits
	}
	return bits
}

// orderFloat turns the bits of a float into an integer that sorts alike, and back.
func orderFloat(bits uint64) uint64 { return bits ^ uint64(int64(bits)>>63)>>1 }

func (a *axis) floatPoint(x float64) uint64 { return orderFloat(math.Float64bits(x+0)) ^ a.flips() }

func (a *axis) float(point uint64) float64 {
	return math.Float64frombits(orderFloat(point ^ a.flips()))
}

func (a *axis) pointsOf(c column.Column) []uint64 {
	c, _ = column.SplitNulls(c)
	if a.t.IsFloat() {
		return lists.Map(convert.Numbers[float64](c), a.floatPoint)
	}
	flips := a.flips()
	return lists.Map(convert.Numbers[uint64](c), func(x uint64) uint64 { return x ^ flips })
}

func (a *axis) pointOf(c column.Column) uint64 { return a.pointsOf(c)[0] }

func (a *axis) zero() uint64 { return a.flips() }

func (a *axis) values(points []uint64) column.Flat {
	if a.t.IsFloat() {
		return convert.Wrap(column.VectorOf(lists.Map(points, a.float)...), a.t)
	}
	flips := a.flips()
	return convert.Wrap(column.VectorOf(lists.Map(points, func(point uint64) uint64 { return point ^ flips })...), a.t)
}

func (a *axis) column(points []uint64) column.Column {
	if a.nullable {
		return column.WithNulls(a.values(points), nil)
	}
	return a.values(points)
}

func (a *axis) load(c column.Column) {
	_, a.nulls = column.SplitNulls(c)
	a.points = a.pointsOf(c)
}

// unordered reports whether a row of the input is NULL, NaN or infinite.
func (a *axis) unordered(row int) bool {
	return a.nulls != nil && a.nulls[row] != 0 || a.t.IsFloat() && !(math.Abs(a.float(a.points[row])) <= math.MaxFloat64)
}

func (a *axis) newStride(by *plan.Const) (stride, error) {
	interval := by.Type.Unit != ""
	if interval && !a.t.IsTemporal() || !interval && !by.Type.IsNumeric() {
		return nil, errcode.InvalidWithFillExpression.Errorf("WITH FILL cannot step through %s by a value of type %s", a.t, by.Type)
	}
	size := convert.Floats(by.Value, by.Type)[0]
	ticks := size * float64(a.sign()) * math.Pow10(a.t.Scale)
	switch {
	case !(ticks > 0):
		return nil, errcode.InvalidWithFillExpression.Errorf("a step of WITH FILL must go in the direction of the order, which %v does not", size)
	case interval:
		return a.intervalStride(by)
	case a.t.IsFloat():
		return a.checked(func(point uint64) uint64 { return a.floatPoint(a.float(point) + size) }), nil
	case ticks < 1 || a.t.Scale == 0 && ticks != math.Trunc(ticks):
		return nil, errcode.InvalidWithFillExpression.Errorf("WITH FILL cannot step through %s by %v", a.t, size)
	}
	distance := uint64(min(math.Round(ticks), signBit))
	return a.checked(func(point uint64) uint64 { return point + distance }), nil
}

// checked rounds a move to the type, and stops where it overflows or makes no headway.
func (a *axis) checked(move func(uint64) uint64) stride {
	return func(point uint64) (uint64, bool) {
		moved := move(point)
		if a.t.Width() == 8 {
			return moved, moved > point
		}
		stored := a.pointOf(a.values([]uint64{moved}))
		return stored, stored > point && (stored == moved || a.t.IsFloat())
	}
}

func (a *axis) intervalStride(by *plan.Const) (stride, error) {
	value := plan.Column{Type: a.t}
	sum, err := plan.Apply("plus", &plan.Ref{Column: value}, by)
	if err != nil {
		return nil, err
	}
	if sum.ResultType().Kind != a.t.Kind || sum.ResultType().Scale != a.t.Scale {
		return nil, errcode.InvalidWithFillExpression.Errorf("WITH FILL cannot step through %s by %s", a.t, by.Type)
	}
	program, err := eval.Compile([]plan.Expr{sum}, []plan.Column{value})
	return func(point uint64) (uint64, bool) {
		moved, err := program.Run(column.Block{Columns: []column.Column{a.values([]uint64{point})}, Rows: 1})
		if err != nil {
			return 0, false // past the type's last date
		}
		later := a.pointOf(moved[0])
		return later, later > point
	}, err
}
