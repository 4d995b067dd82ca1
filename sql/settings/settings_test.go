package settings

import (
	"errors"
	"testing"

	"searchd/internal/errcode"
)

func TestDefaultsReadBack(t *testing.T) {
	s, seen := Default(), map[string]bool{}
	for _, d := range All() {
		if got := d.Get(&s); got != d.Default || d.Doc == "" || seen[d.Name] {
			t.Errorf("%s: reads %q, declared %q, doc %q, repeated %v", d.Name, got, d.Default, d.Doc, seen[d.Name])
		}
		seen[d.Name] = true
	}
}

func TestSet(t *testing.T) {
	check := func(readonly int, name, value string, want error) {
		t.Helper()
		s := Default()
		s.Readonly = readonly
		before := s
		if err := s.Set(name, value); !errors.Is(err, want) || err != nil && s != before {
			t.Errorf("readonly %d, %s = %s: got %v, want %v and no change on failure", readonly, name, value, err, want)
		}
	}
	check(0, "max_memory_usage", "1e9", nil)
	check(0, "max_block_size", "0", errcode.BadArguments)
	check(0, "max_execution_time", "nan", errcode.BadArguments)
	check(0, "vector_search_recall", "0", errcode.BadArguments)
	check(0, "vector_search_recall", "1", nil)
	check(0, "hnsw_candidate_list_size_for_search", "0", errcode.BadArguments)
	check(0, "vector_search_postfilter_multiplier", "1001", errcode.BadArguments)
	check(0, "allow_experimental_anything", "1", nil)
	check(0, "extremes", "false", nil)
	check(0, "extremes", "1", errcode.NotImplemented)
	check(0, "max_thread", "1", errcode.UnknownSetting)
	check(1, "max_threads", "3", errcode.Readonly)
	check(1, "readonly", "1", nil)
	check(1, "readonly", "2", errcode.Readonly)
	check(2, "max_threads", "3", nil)
	check(2, "readonly", "0", errcode.Readonly)
}

func TestApplyUsesTheEarlierReadonly(t *testing.T) {
	s := Default()
	if err := s.Apply([][2]string{{"readonly", "1"}, {"max_threads", "3"}}); err != nil || s.MaxThreads != 3 || s.Readonly != 1 {
		t.Errorf("got %+v, %v", s, err)
	}
}
