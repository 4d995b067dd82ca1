package types

import (
	"slices"
	"strings"
)

// Family declares a kind of type, for the parser of type names and for the system tables.
type Family struct {
	Name    string
	Aliases []string // matched in any letter case
	Doc     string
	layout  Kind
}

// Families returns every supported family, indexed by Kind.
func Families() []Family { return slices.Clone(families[:]) }

var stringAliases = strings.Fields(`TEXT TINYTEXT MEDIUMTEXT LONGTEXT VARCHAR VARCHAR2 NVARCHAR CHAR NCHAR CHARACTER CLOB
	BLOB TINYBLOB MEDIUMBLOB LONGBLOB BYTEA VARBINARY`)

var families = [...]Family{
	KindNothing:           {"Nothing", nil, "The type of no value: the element of [] and of NULL.", KindUInt8},
	KindBool:              {"Bool", []string{"BOOL", "BOOLEAN"}, "true or false.", KindUInt8},
	KindUInt8:             {"UInt8", nil, "An unsigned 8-bit integer.", KindUInt8},
	KindUInt16:            {"UInt16", []string{"YEAR"}, "An unsigned 16-bit integer.", KindUInt16},
	KindUInt32:            {"UInt32", nil, "An unsigned 32-bit integer.", KindUInt32},
	KindUInt64:            {"UInt64", []string{"BIT", "UNSIGNED"}, "An unsigned 64-bit integer.", KindUInt64},
	KindInt8:              {"Int8", []string{"TINYINT", "INT1", "BYTE"}, "A signed 8-bit integer.", KindInt8},
	KindInt16:             {"Int16", []string{"SMALLINT"}, "A signed 16-bit integer.", KindInt16},
	KindInt32:             {"Int32", []string{"INT", "INTEGER", "MEDIUMINT"}, "A signed 32-bit integer.", KindInt32},
	KindInt64:             {"Int64", []string{"BIGINT", "SIGNED"}, "A signed 64-bit integer.", KindInt64},
	KindBFloat16:          {"BFloat16", nil, "The upper 16 bits of a Float32.", KindBFloat16},
	KindFloat32:           {"Float32", []string{"FLOAT", "REAL", "SINGLE"}, "A 32-bit floating-point number.", KindFloat32},
	KindFloat64:           {"Float64", []string{"DOUBLE"}, "A 64-bit floating-point number.", KindFloat64},
	KindString:            {"String", stringAliases, "Any number of bytes.", KindString},
	KindFixedString:       {"FixedString", []string{"BINARY"}, "FixedString(n) is n bytes, padded with zeros.", KindString},
	KindDate:              {"Date", []string{"DATE"}, "A day from 1970 to 2149.", KindUInt16},
	KindDateTime:          {"DateTime", []string{"DATETIME", "TIMESTAMP"}, "DateTime([zone]) is a second from 1970 to 2106.", KindUInt32},
	KindDateTime64:        {"DateTime64", []string{"DATETIME64"}, "DateTime64(digits[, zone]) is an instant with up to 9 fractional digits.", KindInt64},
	KindDate32:            {"Date32", []string{"DATE32"}, "A day from 1900 to 2299.", KindInt32},
	KindUInt128:           {"UInt128", nil, "An unsigned 128-bit integer.", KindTuple},
	KindUInt256:           {"UInt256", nil, "An unsigned 256-bit integer.", KindTuple},
	KindInt128:            {"Int128", nil, "A signed 128-bit integer.", KindTuple},
	KindInt256:            {"Int256", nil, "A signed 256-bit integer.", KindTuple},
	KindDecimal:           {Name: "Decimal", Aliases: []string{"DECIMAL", "NUMERIC", "DEC", "FIXED"}, Doc: "Decimal(precision, scale) is an exact number of up to 76 digits."},
	KindUUID:              {"UUID", nil, "A 128-bit identifier.", KindTuple},
	KindIPv4:              {"IPv4", []string{"INET4"}, "An IPv4 address.", KindUInt32},
	KindIPv6:              {"IPv6", []string{"INET6"}, "An IPv6 address.", KindTuple},
	KindEnum8:             {"Enum8", nil, "Enum8('name' = value, ...) is one of some names, stored as an Int8.", KindInt8},
	KindEnum16:            {"Enum16", nil, "Enum16('name' = value, ...) is one of some names, stored as an Int16.", KindInt16},
	KindTime:              {"Time", []string{"TIME"}, "A time of day or a duration, from -999:59:59 to 999:59:59.", KindInt32},
	KindTime64:            {"Time64", []string{"TIME64"}, "Time64(digits) is a Time with up to 9 fractional digits.", KindInt64},
	KindMap:               {"Map", nil, "Map(K, V) is any number of keys, each with a value.", KindArray},
	KindAggregateFunction: {"AggregateFunction", nil, "AggregateFunction(f, T, ...) is the unfinished state of an aggregate.", KindString},
	KindVariant:           {"Variant", nil, "Variant(T, ...) is a value of one of the types, or NULL.", KindTuple},
	KindDynamic:           {"Dynamic", nil, "A value of any type, or NULL.", KindString},
	KindJSON:              {"JSON", []string{"JSON"}, "JSON([path T, SKIP path, max_dynamic_paths = n]) is a document, stored by path.", KindTuple},
	KindArray:             {"Array", nil, "Array(T) is any number of values of T.", KindArray},
	KindTuple:             {"Tuple", nil, "Tuple([name] T, ...) is one value of each type.", KindTuple},
	KindNullable:          {"Nullable", nil, "Nullable(T) is a value of T, or NULL.", KindNullable},
	KindLowCardinality:    {Name: "LowCardinality", Doc: "LowCardinality(T) is T, stored through a dictionary."},
	KindQBit:              {"QBit", nil, "QBit(T, dimension[, stride]) is a vector stored as bit planes, so that a search chooses its precision.", KindArray},
}
