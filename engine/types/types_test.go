package types

import (
	"errors"
	"strings"
	"testing"

	"searchd/internal/errcode"
)

var spellings = map[string]string{
	"INT(11) unsigned":                   "UInt32",
	"DOUBLE PRECISION":                   "Float64",
	"numeric":                            "Decimal(10, 0)",
	"Decimal128(3)":                      "Decimal(38, 3)",
	"Enum('b' = -1, 'it''s', 'a' = 300)": `Enum16('b' = -1, 'it\'s' = 0, 'a' = 300)`,
	"Map(TEXT, Array(UUID))":             "Map(String, Array(UUID))",
	"Variant(UInt8, String, UInt8)":      "Variant(String, UInt8)",
	"Nested(a Int128)":                   "Nested(a Int128)",
	"Dynamic(max_types = 3)":             "Dynamic(max_types=3)",
	"JSON(SKIP c, a.b UInt8, max_dynamic_paths = 1, SKIP REGEXP 'x')": "JSON(max_dynamic_paths=1, `a.b` UInt8, SKIP c, SKIP REGEXP 'x')",
	"AggregateFunction(quantiles(0.5,0.9), UInt8)":                    "AggregateFunction(quantiles(0.5, 0.9), UInt8)",
	"SimpleAggregateFunction(any, Nullable(INT))":                     "SimpleAggregateFunction(any, Nullable(Int32))",
	"bigint":                          "Int64",
	"VARCHAR(20)":                     "String",
	" Array( Nullable(float) ) ":      "Array(Nullable(Float32))",
	"LowCardinality(Nullable(TEXT))":  "LowCardinality(Nullable(String))",
	"QBit(BFloat16, 16, 16)":          "QBit(BFloat16, 16)",
	"Nullable(QBit(Int8, 32, 8))":     "Nullable(QBit(Int8, 32, 8))",
	"DateTime64":                      "DateTime64(3)",
	"DateTime64(6,'Asia/Tokyo')":      "DateTime64(6, 'Asia/Tokyo')",
	"DateTime('UTC')":                 "DateTime('UTC')",
	"Tuple(a Date,`b \\`c` Bool)":     "Tuple(a Date, `b \\`c` Bool)",
	"Tuple(`1` Int8)":                 "Tuple(`1` Int8)",
	"Tuple(FixedString(2), Nothing)":  "Tuple(FixedString(2), Nothing)",
	"Tuple(Date Date, n IntervalDay)": "Tuple(Date Date, n IntervalDay)",
}

func TestParse(t *testing.T) {
	for text, want := range spellings {
		if got, err := Parse(text); err != nil || got.String() != want {
			t.Errorf("Parse(%q) = %v, %v, want %s", text, got, err, want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for text, want := range map[string]errcode.Code{
		"":                                errcode.SyntaxError,
		"Array(Int8":                      errcode.SyntaxError,
		"Int8 x":                          errcode.SyntaxError,
		"Flaot32":                         errcode.UnknownType,
		"Point":                           errcode.NotImplemented,
		"Enum8('a' = 300)":                errcode.ArgumentOutOfBound,
		"Enum('a', 'a')":                  errcode.SyntaxError,
		"Decimal(77)":                     errcode.ArgumentOutOfBound,
		"Map(Nullable(String), Int8)":     errcode.BadArguments,
		"Variant(Nullable(Int8))":         errcode.BadArguments,
		"JSON(a Int8, a Int8)":            errcode.BadArguments,
		"Nullable(Array(Int8))":           errcode.IllegalTypeOfArgument,
		"LowCardinality(Array(Int8))":     errcode.IllegalTypeOfArgument,
		"QBit(UInt8, 8)":                  errcode.IllegalTypeOfArgument,
		"QBit(Int8)":                      errcode.NumberOfArgumentsDoesntMatch,
		"QBit(Int8, 0)":                   errcode.BadArguments,
		"QBit(Int8, 12, 4)":               errcode.BadArguments,
		"QBit(Int8, 8200, 8)":             errcode.BadArguments,
		"FixedString(0)":                  errcode.ArgumentOutOfBound,
		"DateTime64(10)":                  errcode.ArgumentOutOfBound,
		"DateTime('Local')":               errcode.BadArguments,
		"Tuple(a Int8, a Int8)":           errcode.DuplicateColumn,
		strings.Repeat("Array(", 100_000): errcode.TooDeepAST,
	} {
		if _, err := Parse(text); !errors.Is(err, want) {
			t.Errorf("Parse(%.40q) = %v, want %v", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range spellings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := Parse(text)
		if err != nil {
			return
		}
		if again, err := Parse(parsed.String()); err != nil || !again.Equal(parsed) {
			t.Errorf("%q prints as %s, which reads as %v, %v", text, parsed, again, err)
		}
	})
}

func TestCommon(t *testing.T) {
	for list, want := range map[string]string{
		"UInt128, Int8":                         "Int256",
		"Decimal(9, 2), Int32":                  "Decimal(18, 2)",
		"Date32, DateTime":                      "DateTime64(0)",
		"Map(String, UInt8), Map(String, Int8)": "Map(String, Int16)",
		"UInt8, Int8":                           "Int16",
		"UInt32, Int8":                          "Int64",
		"UInt64, Int8":                          "",
		"UInt8, BFloat16":                       "BFloat16",
		"Int16, BFloat16":                       "Float32",
		"Int32, Float32":                        "Float64",
		"Int64, Float64":                        "",
		"Bool, UInt8":                           "Bool",
		"String, UInt8":                         "",
		"FixedString(1), FixedString(2)":        "String",
		"Date, DateTime64(2), DateTime":         "DateTime64(2)",
		"Nullable(Nothing), Int8":               "Nullable(Int8)",
		"Nullable(Nothing), Array(Int8)":        "",
		"Array(Nothing), Array(Float32)":        "Array(Float32)",
		"LowCardinality(String), String":        "String",
		"Tuple(UInt8), Tuple(Int8)":             "Tuple(Int16)",
		"QBit(Float32, 2), Array(Float32)":      "",
		"IntervalDay, IntervalHour":             "",
		"Nullable(UInt8), Nullable(UInt16)":     "Nullable(UInt16)",
	} {
		tuple, err := Parse("Tuple(" + list + ")")
		if err != nil {
			t.Fatal(err)
		}
		var ts []*Type
		for _, field := range tuple.Fields {
			ts = append(ts, field.Type)
		}
		got, err := Common(ts...)
		if want == "" && !errors.Is(err, errcode.NoCommonType) || want != "" && (err != nil || got.String() != want) {
			t.Errorf("Common(%s) = %v, %v, want %q", list, got, err, want)
		}
	}
}
