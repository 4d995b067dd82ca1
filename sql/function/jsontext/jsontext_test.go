package jsontext

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"searchd/engine/column"
	"searchd/engine/types"
)

const document = ` {"a" : [1, -2.5e3, true, null, {}, [ ]], "b\u00e9\n":"x\/\"y", "c":{"d":0}} `

// tree rebuilds what encoding/json decodes.
func tree(v Value) (result any) {
	members, elements := map[string]any{}, []any{}
	for key, value := range v.Items() {
		item := tree(value)
		members[string(key.Unquoted())], elements = item, append(elements, item)
	}
	switch v.Kind() {
	case Object:
		return members
	case Array:
		return elements
	case String:
		return string(v.Unquoted())
	}
	_ = json.Unmarshal(v.AppendCompact(nil), &result) // a failure leaves nil, which the caller sees
	return result
}

func checkAgainstLibrary(t *testing.T, input []byte) {
	v := Parse(input)
	if len(input) < MaxDepth && (v != nil) != json.Valid(input) {
		t.Fatalf("Parse(%q) = %q", input, v)
	}
	var want any
	if v != nil && utf8.Valid(input) && json.Unmarshal(input, &want) == nil && !strings.Contains(strings.ToLower(string(input)), `\ud`) {
		if got := tree(Parse(v.AppendCompact(nil))); !reflect.DeepEqual(got, want) || !reflect.DeepEqual(tree(v), want) {
			t.Fatalf("%q reads as %v, want %v", input, got, want)
		}
	}
	kind, _ := types.Parse("Tuple(a Array(Nullable(Int8)), c Map(String, Float32))")
	dst := column.New(kind)
	NewReader(kind).Read(dst, v)
	for _, field := range dst.(*column.Tuple).Fields {
		if field.Len() != 1 {
			t.Fatalf("%q gave %d rows", input, field.Len())
		}
	}
}

func TestDamagedDocumentsAgreeWithTheLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		input := []byte(document)
		for range r.IntN(3) {
			input[r.IntN(len(input))] = document[r.IntN(len(document))]
		}
		checkAgainstLibrary(t, input)
	}
}

func TestNestingIsLimited(t *testing.T) {
	nested := func(n int) []byte { return []byte(strings.Repeat("[", n) + "1" + strings.Repeat("]", n)) }
	if Parse(nested(MaxDepth)) == nil || Parse(nested(MaxDepth+1)) != nil {
		t.Error("the limit is not at MaxDepth")
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(document))
	f.Fuzz(checkAgainstLibrary)
}

func BenchmarkMember(b *testing.B) {
	for input := []byte(document); b.Loop(); {
		Parse(input).Member([]byte("c"), false)
	}
}
