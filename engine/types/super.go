package types

import (
	"math/bits"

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
func (t *Type) IsSigned() bool { return t.IsNumber() && !t.IsUnsigned() }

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
	case len(ts) == 1:
		return ts[0]
	case all(func(t *Type) bool { return t.IsNumber() && t.Unit == "" }):
		return numberSupertype(ts)
	case all((*Type).IsString):
		return String
	case all((*Type).IsTemporal):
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

func partSupertype(ts []*Type, part func(*Type) *Type) *Type {
	parts := make([]*Type, len(ts))
	for i, t := range ts {
		parts[i] = part(t)
	}
	return supertype(parts)
}

func numberSupertype(ts []*Type) *Type {
	var signed, unsigned, float int // the greatest width of each
	for _, t := range ts {
		switch {
		case t.IsFloat():
			float = max(float, t.Width())
		case t.IsUnsigned():
			unsigned = max(unsigned, t.Width())
		default:
			signed = max(signed, t.Width())
		}
	}
	width := max(signed, unsigned)
	if signed > 0 && unsigned >= signed {
		width++ // for the sign
	}
	switch {
	case float == 0 && width <= 8:
		return Integer(signed > 0, width)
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
	return finest
}
