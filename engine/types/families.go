package types

import "slices"

// Family declares a kind of type, for the parser of type names and for the system tables.
type Family struct {
	Name    string
	Aliases []string // matched in any letter case
	Doc     string
	layout  Kind
}

// Families returns every supported family, indexed by Kind.
func Families() []Family { return slices.Clone(families[:]) }

var families = [...]Family{
	KindNothing:        {"Nothing", nil, "The type of no value: the element of [] and of NULL.", KindUInt8},
	KindBool:           {"Bool", []string{"BOOL", "BOOLEAN"}, "true or false.", KindUInt8},
	KindUInt8:          {"UInt8", nil, "An unsigned 8-bit integer.", KindUInt8},
	KindUInt16:         {"UInt16", nil, "An unsigned 16-bit integer.", KindUInt16},
	KindUInt32:         {"UInt32", nil, "An unsigned 32-bit integer.", KindUInt32},
	KindUInt64:         {"UInt64", nil, "An unsigned 64-bit integer.", KindUInt64},
	KindInt8:           {"Int8", []string{"TINYINT"}, "A signed 8-bit integer.", KindInt8},
	KindInt16:          {"Int16", []string{"SMALLINT"}, "A signed 16-bit integer.", KindInt16},
	KindInt32:          {"Int32", []string{"INT", "INTEGER"}, "A signed 32-bit integer.", KindInt32},
	KindInt64:          {"Int64", []string{"BIGINT"}, "A signed 64-bit integer.", KindInt64},
	KindBFloat16:       {"BFloat16", nil, "The upper 16 bits of a Float32.", KindBFloat16},
	KindFloat32:        {"Float32", []string{"FLOAT", "REAL"}, "A 32-bit floating-point number.", KindFloat32},
	KindFloat64:        {"Float64", []string{"DOUBLE"}, "A 64-bit floating-point number.", KindFloat64},
	KindString:         {"String", []string{"TEXT", "VARCHAR", "CHAR", "BLOB"}, "Any number of bytes.", KindString},
	KindFixedString:    {"FixedString", nil, "FixedString(n) is n bytes, padded with zeros.", KindString},
	KindDate:           {"Date", []string{"DATE"}, "A day from 1970 to 2149.", KindUInt16},
	KindDateTime:       {"DateTime", []string{"DATETIME", "TIMESTAMP"}, "DateTime([zone]) is a second from 1970 to 2106.", KindUInt32},
	KindDateTime64:     {"DateTime64", []string{"DATETIME64"}, "DateTime64(digits[, zone]) is an instant with up to 9 fractional digits.", KindInt64},
	KindArray:          {"Array", nil, "Array(T) is any number of values of T.", KindArray},
	KindTuple:          {"Tuple", nil, "Tuple([name] T, ...) is one value of each type.", KindTuple},
	KindNullable:       {"Nullable", nil, "Nullable(T) is a value of T, or NULL.", KindNullable},
	KindLowCardinality: {Name: "LowCardinality", Doc: "LowCardinality(T) is T, stored through a dictionary."},
	KindQBit:           {"QBit", nil, "QBit(T, dimension[, stride]) is a vector stored as bit planes, so that a search chooses its precision.", KindArray},
}
