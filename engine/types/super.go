package types

import (
	"math/bits"
	"slices"

	"searchd/internal/errcode"
)

// Integer returns the integer type of at least width bytes, and at most 8.
func Integer(signed bool, width int) *Type {
	first := KindUInt8
	if signed {
		first = KindInt8
	}
	return Of(first + Kind(bits.Len(uint(min(width, 8)-1))))
}

// IsSigned reports whether t is a number that can be negative.
func (t *Type) IsSigned() bool {
	return t.IsNumeric() && !t.IsUnsigned() && t.Kind != KindUInt128 && t.Kind != KindUInt256
}

// Common returns the least type that holds every value of the given ones exactly.
func Common(ts ...*Type) (*Type, error) {
	if common := supertype(ts); common != nil {
		return common, nil
	}
	var names []string
	for i, t := range ts {
		if len(names) < 8 && (i == 0 || !t.Equal(ts[i-1])) {
			names = append(names, t.String())
		}
	}
	return nil, errcode.NoCommonType.Errorf("there is no common type for %v", names)
}

// supertype returns nil if there is none.
func supertype(ts []*Type) *Type {
	if i := slices.IndexFunc(ts, func(t *Type) bool { return t.Kind == KindDynamic }); i >= 0 {
		return ts[i]
	}
	var values []*Type
	nullable, lowCardinality := false, len(ts) > 0
	for _, t := range ts {
		nullable = nullable || t.IsNullable()
		lowCardinality = lowCardinality && t.Kind == KindLowCardinality
		if t = t.NotNull(); t.Kind != KindNothing && (values == nil || !t.Equal(values[0])) {
			values = append(values, t)
		}
	}
	common := valueSupertype(values)
	if common != nil && common.Kind == KindVariant {
		return common
	}
	if common == nil || nullable && !common.CanBeNullable() {
		return nil
	}
	if nullable {
		common = Nullable(common)
	}
	if lowCardinality {
		return LowCardinality(common)
	}
	return common
}

func valueSupertype(ts []*Type) *Type {
	all := func(holds func(*Type) bool) bool {
		for _, t := range ts {
			if !holds(t) {
				return false
			}
		}
		return true
	}
	switch {
	case len(ts) == 0:
		return Nothing
	case len(ts) == 1, all(func(t *Type) bool { return t.Kind == KindBool || t.Kind == KindUInt8 }):
		return ts[0]
	case all(func(t *Type) bool { return (t.IsNumeric() || t.IsEnum()) && t.Unit == "" }):
		if slices.ContainsFunc(ts, (*Type).IsDecimal) {
			return decimalSupertype(ts)
		}
		return numberSupertype(ts)
	case all(func(t *Type) bool { return t.IsString() || t.IsEnum() }):
		return String
	case all(func(t *Type) bool { return t.Kind == KindIPv4 || t.IsUnsigned() }):
		return numberSupertype(ts)
	case all(func(t *Type) bool { return t.Kind == KindIPv4 || t.Kind == KindIPv6 }):
		return IPv6
	case all(func(t *Type) bool { return t.Kind == KindJSON }):
		return JSON
	case all(func(t *Type) bool { return t.Kind == KindMap }):
		if key, value := partSupertype(ts, (*Type).Key), partSupertype(ts, (*Type).Value); key != nil && value != nil {
			return Map(key, value)
		}
	case all((*Type).IsTemporal), all((*Type).IsTimeOfDay):
		return temporalSupertype(ts)
	case all(func(t *Type) bool { return t.Kind == KindArray }):
		if elem := partSupertype(ts, func(t *Type) *Type { return t.Elem }); elem != nil {
			return Array(elem)
		}
	case all(func(t *Type) bool { return t.Kind == KindTuple && len(t.Fields) == len(ts[0].Fields) }):
		fields := make([]Field, len(ts[0].Fields))
		for i := range fields {
			if fields[i].Type = partSupertype(ts, func(t *Type) *Type { return t.Fields[i].Type }); fields[i].Type == nil {
				return nil
			}
		}
		return Tuple(fields...)
	}
	return nil
}

func partSupertype(ts []*Type, part func(*Type) *Type) *Type { return supertype(parts(ts, part)) }

func parts(ts []*Type, part func(*Type) *Type) []*Type {
	parts := make([]*Type, len(ts))
	for i, t := range ts {
		parts[i] = part(t)
	}
	return parts
}

func numberSupertype(ts []*Type) *Type {
	var signed, unsigned, float int // the greatest width of each
	for _, t := range ts {
		switch {
		case t.IsFloat():
			float = max(float, t.Width())
		case !t.Underlying().IsSigned():
			unsigned = max(unsigned, t.Bytes())
		default:
			signed = max(signed, t.Bytes())
		}
	}
	width := max(signed, unsigned)
	if signed > 0 && unsigned >= signed {
		width++ // for the sign
	}
	switch {
	case float == 0 && width <= 8:
		return Integer(signed > 0, width)
	case float == 0 && width <= 32 && max(signed, unsigned) > 8:
		return AnyInteger(signed > 0, width)
	case float == 2 && width <= 1:
		return BFloat16
	case float <= 4 && width <= 3:
		return Float32
	case width <= 6:
		return Float64
	}
	return nil
}

// temporalSupertype returns the first of the finest types.
func temporalSupertype(ts []*Type) *Type {
	finest := ts[0]
	for _, t := range ts {
		if t.Kind > finest.Kind || t.Scale > finest.Scale {
			finest = t
		}
	}
	if finest.Kind == KindDateTime && slices.ContainsFunc(ts, func(t *Type) bool { return t.Kind == KindDate32 }) {
		return &Type{Kind: KindDateTime64} // without the zone, as in ClickHouse
	}
	return finest
}

// decimalSupertype returns the narrowest Decimal with the greatest scale and room for the integers.
func decimalSupertype(ts []*Type) *Type {
	scale, width, digits := 0, 0, 0
	for _, t := range ts {
		switch {
		case t.IsDecimal():
			scale, width = max(scale, t.Scale), max(width, t.Bytes())
		case t.IsFloat():
			return nil
		default:
			digits = max(digits, t.Digits())
		}
	}
	if scale+digits > MaxPrecision {
		return nil
	}
	return DecimalOfWidth(max(width, decimalWidth(scale+digits)), scale)
}

// CommonOrVariant is Common, but where there is none it returns a Variant of the types, as if and array
// literals do. Arrays and maps keep their shape and get a Variant inside.
func CommonOrVariant(ts ...*Type) (*Type, error) {
	if common := supertype(ts); common != nil {
		return common, nil
	}
	all := func(kind Kind) bool { return !slices.ContainsFunc(ts, func(t *Type) bool { return t.Kind != kind }) }
	switch {
	case all(KindArray):
		elem, err := CommonOrVariant(parts(ts, func(t *Type) *Type { return t.Elem })...)
		return Array(elem), err
	case all(KindMap):
		if key := partSupertype(ts, (*Type).Key); key != nil {
			value, err := CommonOrVariant(parts(ts, (*Type).Value)...)
			return Map(key, value), err
		}
	}
	var alternatives []*Type
	for _, t := range ts {
		if t = t.NotNull(); t.Kind == KindVariant {
			alternatives = append(alternatives, t.Alternatives()...)
		} else if t.Kind != KindNothing {
			alternatives = append(alternatives, t)
		}
	}
	return Variant(alternatives...)
}
