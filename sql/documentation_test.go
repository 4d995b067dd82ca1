package sql_test

import (
	"testing"

	"searchd/sql/binder"
)

func TestTableFunctionExamples(t *testing.T) {
	s := newSession(t)
	for _, f := range binder.TableFunctions() {
		if f.Example.Want != "" {
			expect(t, s, f.Example.SQL, f.Example.Want)
		}
	}
}
