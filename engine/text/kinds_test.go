package text

import (
	"strings"
	"testing"

	"searchd/engine/column"
	"searchd/engine/dynamic"
	"searchd/engine/types"
)

// spellings lists a type, some Raw text, and how that prints; or nothing, if it is refused.
var spellings = [][3]string{
	{"Int128", "-170141183460469231731687303715884105728", "-170141183460469231731687303715884105728"},
	{"Int128", "170141183460469231731687303715884105728", ""},
	{"UInt256", "-1", ""},
	{"Decimal(9, 2)", "-.059", "-0.05"},
	{"Decimal(40, 30)", "1.5e9", "1500000000"},
	{"Decimal(4, 2)", "100", ""},
	{"Date32", "1925-06-01 23:00:00", "1925-06-01"},
	{"UUID", "0F8FAD5BD9CB469FA16570867728950E", "0f8fad5b-d9cb-469f-a165-70867728950e"},
	{"IPv4", "01.2.3.255", "1.2.3.255"},
	{"IPv4", "1.2.3", ""},
	{"IPv6", "1.2.3.4", "::ffff:1.2.3.4"},
	{"Enum('a\\'' = -1)", "-1", "a'"},
	{"Map(Int8, Array(String))", "{1:['a'], -2 : []}", "{1:['a'],-2:[]}"},
	{"Variant(UInt8, Date, String, Array(UInt8))", "300", "300"},
	{"Array(Variant(UInt8, String))", "[1, '2', NULL]", "[1,'2',NULL]"},
	{"Dynamic", "[1, 2.5, NULL]", "[1,2.5,NULL]"},
	{"Dynamic", "[1, oops", "[1, oops"},
	{"JSON", `{"b":{"y":[1,"x",{"k":null}],"x":{}},"a.c":true,"a":1,"t":"2020-01-01T10:00:00Z"}`, `{"a":1,"a":{"c":true},"b":{"y":[1,"x",{}]},"t":"2020-01-01T10:00:00Z"}`},
	{"JSON", `{"a":[9007199254740993,0.5]}`, `{"a":[9007199254740993,0.5]}`},
	{"JSON(a.b UInt8, SKIP c, SKIP REGEXP '^x')", `{"c":{"d":1},"cd":2,"xy":3}`, `{"a":{"b":0},"cd":2}`},
	{"JSON", `{"a":1,"a":2}`, ""},
	{"JSON", `[1]`, ""},
	{"JSON", strings.Repeat(`{"a":[`, 100) + strings.Repeat("]}", 100), ""},
}

func TestSpellingsSurviveEveryStyle(t *testing.T) {
	for _, spelling := range spellings {
		kind, err := types.Parse(spelling[0])
		if err != nil {
			t.Fatal(err)
		}
		c, got := column.New(kind), ""
		if err = NewParser(kind, Raw)(c, []byte(spelling[1])); err == nil {
			got = string(NewPrinter(kind, c, Raw)(nil, 0))
		}
		if got != spelling[2] || err != nil && c.Len() > 0 {
			t.Errorf("%s of %.80s = %s, %v, want %s", kind, spelling[1], got, err, spelling[2])
		}
		for _, s := range []Style{Escaped, Quoted, JSON} {
			if c.Len() == 0 {
				break
			}
			printed, again := NewPrinter(kind, c, s)(nil, 0), column.New(kind)
			if err := NewParser(kind, s)(again, printed); err != nil || string(NewPrinter(kind, again, Raw)(nil, 0)) != got {
				t.Errorf("%s in style %d prints as %s, which does not read back: %v", kind, s, printed, err)
			}
		}
	}
}

func FuzzSpellings(f *testing.F) {
	for i, spelling := range spellings {
		f.Add(uint(i), spelling[1])
	}
	f.Fuzz(func(t *testing.T, i uint, field string) {
		kind, _ := types.Parse(spellings[i%uint(len(spellings))][0])
		c := column.New(kind)
		if err := NewParser(kind, Raw)(c, []byte(field)); err != nil && c.Len() != 0 || err == nil && c.Len() != 1 {
			t.Fatalf("%s of %q left %d rows after %v", kind, field, c.Len(), err)
		} else if err == nil {
			NewPrinter(kind, c, JSON)(nil, 0)
			dynamic.Split(c, kind)
		}
	})
}

func BenchmarkScanDocument(b *testing.B) {
	document := []byte(`{"id":123456,"user":{"name":"Kim","score":0.75},"tags":["bog","green"],"at":"2024-01-02 03:04:05"}`)
	c, scan := column.New(types.JSON), NewScanner(types.JSON, JSON)
	b.SetBytes(int64(len(document)))
	for b.Loop() {
		c.Truncate(0)
		if _, err := scan(c, document); err != nil {
			b.Fatal(err)
		}
	}
}
