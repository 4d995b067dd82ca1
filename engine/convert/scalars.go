package convert

import (
	"encoding/binary"
	"math"
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/engine/wide"
	"searchd/internal/errcode"
)

// scalars converts between two types of fixed width, of which one is not a plain scalar.
func (p planner) scalars(from, to *types.Type) (step, error) {
	switch {
	case from.IsEnum() && to.IsEnum():
		return refuseStrangers(from, to).then(p.numbers(from.Underlying(), to.Underlying())), checkSameValues(from, to)
	case from.IsEnum():
		return p.plan(from.Underlying(), to)
	case to.IsEnum() && from.IsNumber():
		return refuseStrangers(from, to).then(p.numbers(from, to.Underlying())), nil
	case from.Kind == types.KindIPv4 && to.Kind == types.KindIPv6:
		return embedIPv4, nil
	case from.Kind == types.KindIPv6 && to.Kind == types.KindIPv4:
		return extractIPv4, nil
	case from.Kind == types.KindIPv4 && to.IsNumeric(), from.Kind == types.KindIPv6 && to.Kind == types.KindUInt128:
		return p.plan(from.Underlying(), to)
	case to.Kind == types.KindIPv4 && from.IsInteger(), to.Kind == types.KindIPv6 && from.Kind == types.KindUInt128:
		return p.plan(from, to.Underlying())
	case from.Kind == types.KindUUID && to.Kind == types.KindUInt128, from.Kind == types.KindUInt128 && to.Kind == types.KindUUID:
		return swapWords, nil
	case !from.IsNumeric() && !from.IsTemporal() || !to.IsNumeric() && !to.IsTemporal():
		return nil, errcode.NotImplemented.Errorf("cannot convert %s to %s", from, to)
	case to.IsTemporal() && (to.Kind != types.KindDateTime64 || !from.IsDecimal()):
		return p.scaled(from, types.Int64).then(p.temporal(types.Int64, to)), nil
	case to.IsFloat() || to.Kind == types.KindBool:
		return step(func(c column.Flat) (column.Flat, error) { return column.VectorOf(Floats(c, from)...), nil }).then(p.numbers(types.Float64, to)), nil
	case from.IsFloat():
		return refuseNonFinite(from, to).then(p.floatsToWide(from, to)), nil
	}
	return p.scaled(from, to), nil
}

// Floats returns the values of a column of any numeric type t.
func Floats(c column.Column, t *types.Type) []float64 {
	t = t.Plain()
	if !t.IsDecimal() && !t.IsWideInteger() {
		return Numbers[float64](c)
	}
	var floats []float64
	if t.Width() > 0 {
		floats = Numbers[float64](c)
	} else {
		floats = make([]float64, c.Len())
		for i, x := range wide.Load(c, t) {
			floats[i] = wide.Float(&x, t.IsSigned())
		}
	}
	unit := math.Pow10(t.Scale)
	for i := range floats {
		floats[i] /= unit
	}
	return floats
}

func overflow(c column.Flat, row int, from, to *types.Type) error {
	code := errcode.CannotConvertType
	if from.IsDecimal() || to.IsDecimal() {
		code = errcode.DecimalOverflow
	}
	return &RowError{row, code.Errorf("%s does not fit in %s", show(c, from, row), to)}
}

// scaled converts between integers of any width and scale. Only whole numbers wrap around.
func (p planner) scaled(from, to *types.Type) step {
	if from.IsDecimal() && to.IsDecimal() && from.Scale == to.Scale && from.Bytes() <= to.Bytes() && to.Width() > 0 && !p.exact {
		return p.numbers(from.Underlying(), to.Underlying())
	}
	checked, signed := p.exact || from.IsDecimal() || to.IsDecimal() || from.Scale != to.Scale, from.Underlying().IsSigned()
	return func(c column.Flat) (column.Flat, error) {
		values := wide.Load(c, from)
		for row := 0; checked && row < len(values); row++ {
			x := &values[row]
			tooLarge := !signed && x.Sign() < 0 && to.Kind != types.KindUInt256
			if tooLarge || !wide.Rescale(x, from.Scale, to.Scale) || !p.holdsScaled(x, signed, to) {
				return nil, overflow(c, row, from, to)
			}
		}
		return wide.Store(values, to), nil
	}
}

// holdsScaled lets a cast, as in ClickHouse, fill the whole width of a Decimal of few digits.
func (p planner) holdsScaled(x *wide.Int, signed bool, to *types.Type) bool {
	return wide.Fits(x, signed, to) && (!p.exact || !to.IsDecimal() || wide.HasDigits(x, to.Precision))
}

func (p planner) floatsToWide(from, to *types.Type) step {
	unit, checked := math.Pow10(to.Scale), p.exact || to.IsDecimal()
	return func(c column.Flat) (column.Flat, error) {
		values := make([]wide.Int, c.Len())
		for row, f := range Numbers[float64](c) {
			if f *= unit; from.Kind == types.KindFloat32 {
				f = float64(float32(f))
			}
			if to.IsDecimal() && (p.exact || p.rounds) { // loaded data means 0.29, not the float just below it
				f = math.Round(f)
			}
			if math.Abs(f) < 1<<255 || !checked && !math.IsInf(f, 0) {
				values[row] = wide.FromFloat(f)
			} else {
				return nil, overflow(c, row, from, to)
			}
			if checked && !p.holdsScaled(&values[row], true, to) || p.exact && f != math.Trunc(f) {
				return nil, overflow(c, row, from, to)
			}
		}
		return wide.Store(values, to), nil
	}
}

// refuseStrangers passes only the numbers that are members of an Enum.
func refuseStrangers(from, to *types.Type) step {
	return func(c column.Flat) (column.Flat, error) {
		for row, x := range Numbers[float64](c) {
			if _, ok := to.MemberIndex(int(WrapFloat(x))); !ok || x > math.MaxInt16 {
				return nil, &RowError{row, errcode.UnknownElementOfEnum.Errorf("%s is not in %.300s", show(c, from, row), to)}
			}
		}
		return c, nil
	}
}

func checkSameValues(from, to *types.Type) error {
	values := make(map[string]int, len(to.Members))
	for _, member := range to.Members {
		values[member.Name] = member.Value
	}
	for _, member := range from.Members {
		if value, ok := values[member.Name]; ok && value != member.Value {
			return errcode.CannotConvertType.Errorf("the value of %.100q would change from %d to %d", member.Name, member.Value, value)
		}
	}
	return nil
}

func wordPairs(high, low []uint64) column.Flat {
	return &column.Tuple{Fields: []column.Flat{column.VectorOf(high...), column.VectorOf(low...)}}
}

func swapWords(c column.Flat) (column.Flat, error) {
	return wordPairs(wide.Word(c.(*column.Tuple), 1), wide.Word(c.(*column.Tuple), 0)), nil
}

const mappedIPv4 = 0xffff << 32

func embedIPv4(c column.Flat) (column.Flat, error) {
	low := Numbers[uint64](c)
	for i := range low {
		low[i] |= mappedIPv4
	}
	return wordPairs(make([]uint64, len(low)), low), nil
}

func extractIPv4(c column.Flat) (column.Flat, error) {
	high, low := wide.Word(c.(*column.Tuple), 0), wide.Word(c.(*column.Tuple), 1)
	for row := range low {
		if high[row] != 0 || low[row]&^math.MaxUint32 != mappedIPv4 {
			return nil, overflow(c, row, types.IPv6, types.IPv4)
		}
	}
	return Wrap(column.VectorOf(low...), types.IPv4), nil
}

func bytesToIPv6(c column.Flat) (column.Flat, error) {
	high, low := make([]uint64, 0, c.Len()), make([]uint64, 0, c.Len())
	for address := range slices.Chunk(c.(*column.Strings).Data, 16) {
		high, low = append(high, binary.BigEndian.Uint64(address)), append(low, binary.BigEndian.Uint64(address[8:]))
	}
	return wordPairs(high, low), nil
}
