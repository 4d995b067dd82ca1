package aggregate

import (
	"bytes"
	"testing"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/lists"
)

func mustResolve(t testing.TB, text string, args ...*types.Type) *Bound {
	t.Helper()
	f, params, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	bound, err := f.Resolve(params, args, false)
	if err != nil {
		t.Fatal(err)
	}
	return bound
}

func encoded(c column.Flat) []byte { return column.Keys([]column.Column{c}, c.Len()).Data }

func TestStatesOfSeveralWorkersGiveTheSameResults(t *testing.T) {
	s := newSample()
	values := column.VectorOf(s.values...)
	for _, name := range []string{
		"count", "sum", "avg", "min", "any", "anyLast", "uniq", "groupArray", "groupUniqArray", "median", "quantileExact",
		"topK", "entropy", "groupBitAnd", "sumDistinct", "maxOrDefault", "groupConcat", "varPop", "kurtPop", "deltaSum",
	} {
		want := s.aggregate(t, name, false, types.Int64, values)
		states := s.aggregate(t, name+"State", false, types.Int64, values)
		stateType := mustResolve(t, name+"State", types.Nullable(types.Int64)).Type
		combiner, err := Combiner(stateType)
		if err != nil {
			t.Fatal(err)
		}
		for _, bound := range []*Bound{combiner, mustResolve(t, name+"Merge", stateType)} {
			if states, err = bound.Reduce(blockOf(states), lists.Sequence(groups), groups); err != nil {
				t.Fatal(name, err)
			}
		}
		if !bytes.Equal(encoded(states), encoded(want)) {
			t.Errorf("%s differs once its states are stored and merged", name)
		}
	}
}

// Tables hold these bytes, so a change to them needs a new version.
func TestStoredStatesKeepTheirBytes(t *testing.T) {
	for _, c := range []struct {
		name   string
		t      *types.Type
		values column.Column
		want   string
	}{
		{"sumState", types.UInt8, column.VectorOf[uint8](3, 4), "\x02\x08\x07\x00\x00\x00\x00\x00\x00\x00"},
		{"uniqState", types.String, column.StringsOf("ab", "c"), "\x02\x11\x00J\x17*L\x02*[\xaf-P\x0e\xd2\x8a\xa3\xd5\xf1"},
	} {
		states, err := mustResolve(t, c.name, c.t).Reduce(blockOf(c.values), []uint32{0, 0}, 1)
		if err != nil {
			t.Fatal(err)
		}
		if got := string(states.(*column.Strings).At(0)); got != c.want {
			t.Errorf("%s is %q, want %q", c.name, got, c.want)
		}
	}
}

func FuzzStates(f *testing.F) {
	for _, seed := range []string{"", "\x01", "\x02a", "\x02\x11\x00J\x17*L\x02*[\xaf-P\x0e\xd2\x8a\xa3\xd5\xf1", "\x01\x01\x00\x01a\x01", "\x01\xff\xff\xff\xff\x7f", "\x01\x08abcdefgh"} {
		f.Add([]byte(seed))
	}
	var merges []*Bound
	for name, arg := range map[string]string{
		"avg": "Int8", "uniq": "String", "groupArray": "Array(Tuple(Nullable(String), UInt8))", "sumMap": "Map(String, Int128)",
		"max": "FixedString(2)", "sumForEach": "Array(Float32)", "quantileExact": "Decimal(30, 2)",
	} {
		t, err := types.Parse("AggregateFunction(" + name + ", " + arg + ")")
		if err != nil {
			f.Fatal(err)
		}
		merges = append(merges, mustResolve(f, name+"Merge", t))
	}
	f.Fuzz(func(t *testing.T, state []byte) {
		for _, merge := range merges {
			if result, err := merge.Reduce(blockOf(column.StringsOf(string(state))), []uint32{0}, 1); err == nil && result.Len() != 1 {
				t.Errorf("%s returned %d rows for one group", merge.Name, result.Len())
			}
		}
	})
}
