package sqltest

import "testing"

func TestAccepts(t *testing.T) {
	check := func(c Case, got Answer, want bool) {
		t.Helper()
		if c.Accepts(got) != want {
			t.Errorf("%+v accepts %+v: %v, want %v", c, got, !want, want)
		}
	}
	rows := Case{Want: []string{"a\t1000\t0.5"}, Tolerance: 0.01}
	check(rows, Answer{Output: "a\t1000\t0.505\n"}, true)
	check(rows, Answer{Output: "a\t1000\t0.52\n"}, false)
	check(rows, Answer{Output: "a\t1001\t0.5\n"}, false)
	check(rows, Answer{Output: "b\t1000\t0.5\n"}, false)
	check(rows, Answer{}, false)
	check(Case{}, Answer{ErrorName: "BAD_ARGUMENTS"}, false)
	check(Case{WantError: "BAD_ARGUMENTS"}, Answer{}, false)
	check(Case{WantError: "BAD_ARGUMENTS"}, Answer{ErrorName: "TYPE_MISMATCH"}, true)
	check(Case{WantError: "BAD_ARGUMENTS"}, Answer{ErrorName: "LOGICAL_ERROR"}, false)
	check(Case{WantError: "UNKNOWN_TABLE"}, Answer{ErrorName: "BAD_ARGUMENTS"}, false)
}
