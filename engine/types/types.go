// Package types describes ClickHouse's data types.
//
// A type gives meaning to one of the few layouts of package column, and Layout names which. No type
// needs code of its own to be filtered, sorted, hashed or joined. Elem and Fields always describe the
// layout: an Int128 has two Fields, which are its words, and the Elem of a Map is a Tuple.
//
// Types are immutable and shared; compare them with Equal.
package types

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Kind is a family of types.
type Kind uint8

// The kinds. Integers are in order of width.
const (
	KindNothing Kind = iota // the element of [] and of NULL
	KindBool
	KindUInt8
	KindUInt16
	KindUInt32
	KindUInt64
	KindInt8
	KindInt16
	KindInt32
	KindInt64
	KindBFloat16
	KindFloat32
	KindFloat64
	KindString
	KindFixedString
	KindDate       // days since 1970
	KindDate32     // days since 1970, which may be negative
	KindDateTime   // seconds since 1970
	KindDateTime64 // ticks of 10^-Scale seconds since 1970
	KindUInt128    // this and the next three are a Tuple of 64-bit words, the most significant first
	KindUInt256
	KindInt128
	KindInt256
	KindDecimal // units of 10^-Scale, in the layout of the integer that Underlying returns
	KindUUID    // a Tuple of the last eight bytes and the first eight, which is how ClickHouse sorts it
	KindIPv4
	KindIPv6 // laid out as a UInt128
	KindEnum8
	KindEnum16
	KindTime              // seconds, which may be negative
	KindTime64            // ticks of 10^-Scale seconds
	KindMap               // an Array of Tuple(keys, values)
	KindAggregateFunction // a String of opaque bytes
	KindVariant           // a Tuple: 0 for NULL or the place of the field in use, then a field for each alternative
	KindDynamic           // a String that package dynamic encodes; empty for NULL
	KindJSON              // a Tuple: the typed paths, then a Map(String, Dynamic) of the rest, all sorted by path
	KindArray
	KindTuple
	KindNullable
	KindLowCardinality
	KindQBit
)

// Type is one data type. Which fields are set depends on Kind.
type Type struct {
	Kind   Kind
	Elem   *Type          // Array, Map, Nullable, LowCardinality, QBit
	Fields []Field        // Tuple, and all that is laid out as one
	Length int            // bytes of a FixedString; dimensions of a QBit
	Stride int            // dimensions in one group of a QBit's planes
	Scale  int            // fractional digits of a DateTime64 or Decimal
	Zone   *time.Location // DateTime and DateTime64; nil if the type names none
	Unit   string         // of an interval, which is otherwise an Int64: one of Units

	Precision int      // digits of a Decimal
	Members   []Member // of an Enum, in order of value
	// Function is the aggregate, with any parameters, of an AggregateFunction. On another kind it makes
	// a SimpleAggregateFunction, which is otherwise the type that it holds.
	Function string
	Args     []*Type  // of an AggregateFunction
	Options  *Options // of a JSON or Dynamic
	Nested   bool     // an Array of a Tuple that was declared as Nested
}

// Field is a named type: a column of a header, or an element of a tuple, whose name may be empty.
type Field struct {
	Name string
	Type *Type
}

// Names returns the name of each field.
func Names(fields []Field) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}

// The types without parameters.
var (
	Nothing  = &Type{Kind: KindNothing}
	Bool     = &Type{Kind: KindBool}
	UInt8    = &Type{Kind: KindUInt8}
	UInt16   = &Type{Kind: KindUInt16}
	UInt32   = &Type{Kind: KindUInt32}
	UInt64   = &Type{Kind: KindUInt64}
	Int8     = &Type{Kind: KindInt8}
	Int16    = &Type{Kind: KindInt16}
	Int32    = &Type{Kind: KindInt32}
	Int64    = &Type{Kind: KindInt64}
	BFloat16 = &Type{Kind: KindBFloat16}
	Float32  = &Type{Kind: KindFloat32}
	Float64  = &Type{Kind: KindFloat64}
	String   = &Type{Kind: KindString}
	Date     = &Type{Kind: KindDate}
	DateTime = &Type{Kind: KindDateTime}
	Null     = Nullable(Nothing)
	Date32   = &Type{Kind: KindDate32}
	UInt128  = words(KindUInt128, UInt64, 2)
	UInt256  = words(KindUInt256, UInt64, 4)
	Int128   = words(KindInt128, Int64, 2)
	Int256   = words(KindInt256, Int64, 4)
	UUID     = words(KindUUID, UInt64, 2)
	IPv4     = &Type{Kind: KindIPv4}
	IPv6     = words(KindIPv6, UInt64, 2)
	Dynamic  = &Type{Kind: KindDynamic, Options: &Options{MaxTypes: DefaultMaxTypes}}
	JSON     = JSONOf(nil, Options{MaxPaths: DefaultMaxPaths, MaxTypes: DefaultMaxTypes})
)

// Array returns Array(elem).
func Array(elem *Type) *Type { return &Type{Kind: KindArray, Elem: elem} }

// Tuple returns Tuple(fields...).
func Tuple(fields ...Field) *Type { return &Type{Kind: KindTuple, Fields: fields} }

// FixedString returns FixedString(length).
func FixedString(length int) *Type { return &Type{Kind: KindFixedString, Length: length} }

// Units lists what an interval may count, shortest first.
func Units() []string {
	return []string{"Nanosecond", "Microsecond", "Millisecond", "Second", "Minute", "Hour", "Day", "Week", "Month", "Quarter", "Year"}
}

// Interval returns the type of INTERVAL n unit.
func Interval(unit string) *Type { return &Type{Kind: KindInt64, Unit: unit} }

// Nullable returns t with room for NULL, which it may have already.
func Nullable(t *Type) *Type {
	switch t.Kind {
	case KindNullable:
		return t
	case KindLowCardinality:
		return &Type{Kind: KindLowCardinality, Elem: Nullable(t.Elem)}
	}
	return &Type{Kind: KindNullable, Elem: t}
}

// Plain returns t without an outer LowCardinality, which changes storage and not meaning.
func (t *Type) Plain() *Type {
	if t.Kind == KindLowCardinality {
		return t.Elem
	}
	return t
}

// NotNull returns t without an outer LowCardinality and Nullable.
func (t *Type) NotNull() *Type {
	if t = t.Plain(); t.Kind == KindNullable {
		return t.Elem
	}
	return t
}

// IsNullable reports whether a value of t may be NULL.
func (t *Type) IsNullable() bool { return t.Plain().Kind == KindNullable }

// IsUnsigned reports whether t is an unsigned integer or Bool.
func (t *Type) IsUnsigned() bool { return KindBool <= t.Kind && t.Kind <= KindUInt64 }

// IsInteger reports whether t is an integer of up to 64 bits, or Bool.
func (t *Type) IsInteger() bool { return KindBool <= t.Kind && t.Kind <= KindInt64 }

// IsFloat reports whether t is a floating-point number.
func (t *Type) IsFloat() bool { return KindBFloat16 <= t.Kind && t.Kind <= KindFloat64 }

// IsNumber reports whether t is an integer of up to 64 bits, a float or Bool.
func (t *Type) IsNumber() bool { return t.IsInteger() || t.IsFloat() }

// IsString reports whether t is a String or FixedString.
func (t *Type) IsString() bool { return t.Kind == KindString || t.Kind == KindFixedString }

// IsDate reports whether t is a Date or Date32.
func (t *Type) IsDate() bool { return t.Kind == KindDate || t.Kind == KindDate32 }

// IsTemporal reports whether t is a date or a time.
func (t *Type) IsTemporal() bool { return KindDate <= t.Kind && t.Kind <= KindDateTime64 }

// Layout returns the kind whose column form holds t's values: a number, String, Array, Tuple or Nullable.
func (t *Type) Layout() Kind {
	if t = t.Plain(); t.Kind == KindDecimal {
		t = t.Underlying()
	}
	return families[t.Kind].layout
}

// Width returns the bytes of one value, or 0 if t is not held as a number.
func (t *Type) Width() int {
	switch t.Layout() {
	case KindUInt8, KindInt8:
		return 1
	case KindUInt16, KindInt16, KindBFloat16:
		return 2
	case KindUInt32, KindInt32, KindFloat32:
		return 4
	case KindUInt64, KindInt64, KindFloat64:
		return 8
	}
	return 0
}

// Location returns the zone that t's values are read and printed in.
func (t *Type) Location() *time.Location {
	if t.Zone == nil {
		return time.UTC
	}
	return t.Zone
}

// Equal reports whether t and other are the same type. A SimpleAggregateFunction equals what it holds.
func (t *Type) Equal(other *Type) bool {
	if t == other || t == nil || other == nil {
		return t == other
	}
	if t.Options != nil || t.Kind == KindAggregateFunction {
		return t.Kind == other.Kind && t.plainName() == other.plainName()
	}
	return t.Kind == other.Kind && t.Precision == other.Precision && slices.Equal(t.Members, other.Members) &&
		t.Length == other.Length && t.Stride == other.Stride && t.Scale == other.Scale && t.Unit == other.Unit &&
		(t.Zone == nil) == (other.Zone == nil) && t.Zone.String() == other.Zone.String() && t.Elem.Equal(other.Elem) &&
		slices.EqualFunc(t.Fields, other.Fields, func(a, b Field) bool { return a.Name == b.Name && a.Type.Equal(b.Type) })
}

// String returns the name as ClickHouse prints it, which Parse reads back.
func (t *Type) String() string {
	if t.Function != "" && t.Kind != KindAggregateFunction {
		return "SimpleAggregateFunction(" + t.Function + ", " + t.plainName() + ")"
	}
	return t.plainName()
}

func (t *Type) plainName() string {
	if t.Unit != "" {
		return "Interval" + t.Unit
	}
	if t.Nested {
		return "Nested(" + strings.Join(t.Elem.parameters(), ", ") + ")"
	}
	name := families[t.Kind].Name
	if parameters := t.parameters(); parameters != nil {
		return name + "(" + strings.Join(parameters, ", ") + ")"
	}
	return name
}

func (t *Type) parameters() (list []string) {
	if t.Elem != nil {
		list = append(list, t.Elem.String())
	}
	switch t.Kind {
	case KindFixedString, KindQBit:
		list = append(list, fmt.Sprint(t.Length))
		if t.Stride != 0 && t.Stride != t.Length {
			list = append(list, fmt.Sprint(t.Stride))
		}
	case KindDecimal:
		return []string{fmt.Sprint(t.Precision), fmt.Sprint(t.Scale)}
	case KindEnum8, KindEnum16:
		for _, member := range t.Members {
			list = append(list, fmt.Sprint(quoteString(member.Name), " = ", member.Value))
		}
	case KindMap:
		return names(t.Key(), t.Value())
	case KindAggregateFunction:
		return append([]string{t.Function}, names(t.Args...)...)
	case KindVariant:
		return names(t.Alternatives()...)
	case KindDynamic, KindJSON:
		return t.optionParameters()
	case KindDateTime64, KindTime64:
		list = append(list, fmt.Sprint(t.Scale))
	case KindTuple:
		list = []string{}
		for _, field := range t.Fields {
			list = append(list, strings.TrimLeft(quoteName(field.Name)+" "+field.Type.String(), " "))
		}
	}
	if t.Zone != nil {
		list = append(list, "'"+t.Zone.String()+"'")
	}
	return list
}

func names(ts ...*Type) []string {
	list := make([]string, len(ts))
	for i, t := range ts {
		list[i] = t.String()
	}
	return list
}

var stringEscapes = strings.NewReplacer(`\`, `\\`, "'", `\'`, "\n", `\n`, "\t", `\t`, "\r", `\r`, "\x00", `\0`)

func quoteString(s string) string { return "'" + stringEscapes.Replace(s) + "'" }

func quoteName(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return !isWordRune(r) }) && strings.TrimLeft(name, "0123456789") == name {
		return name
	}
	return "`" + strings.NewReplacer(`\`, `\\`, "`", "\\`").Replace(name) + "`"
}

func isWordRune(r rune) bool {
	return r == '_' || '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z'
}
