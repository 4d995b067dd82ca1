package sql_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"searchd/internal/errcode"
	"searchd/sql"
	"searchd/sql/udf"
)

const roleVariable = "SEARCHD_TEST_ROLE"

// TestMain lets the test binary stand in for a function's program, and for a driver.
func TestMain(m *testing.M) {
	switch os.Getenv(roleVariable) {
	case "":
		os.Exit(m.Run())
	case "driver":
		suffix, _ := io.ReadAll(os.Stdin)
		if len(suffix) == 0 || os.WriteFile("suffix", suffix, 0o600) != nil {
			os.Exit(1)
		}
		fmt.Printf(`{"command": [%q], "env": {%q: "function"}, "pool_size": 1}`, os.Args[0], roleVariable)
	default:
		suffix, _ := os.ReadFile("suffix")
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			switch lines.Text() {
			case "crash":
				panic("as asked")
			case "hang":
				time.Sleep(time.Hour)
			}
			fmt.Printf("%s%s%s\n", lines.Text(), suffix, os.Getenv("SEARCHD_PASSWORD"))
		}
	}
}

func testProgram(t *testing.T, role string) udf.Program {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return udf.Program{Command: []string{self}, Env: map[string]string{roleVariable: role}, Timeout: time.Minute}
}

func expectError(t *testing.T, s *sql.Session, statement string, want errcode.Code) {
	t.Helper()
	if err := s.Run(t.Context(), statement, io.Discard); !errors.Is(err, want) {
		t.Errorf("%s\n got %v\nwant %v", statement, err, want)
	}
}

func TestAProgramFailsOnlyItsQuery(t *testing.T) {
	t.Setenv("SEARCHD_PASSWORD", "for the server alone")
	for pool := range 2 {
		echo := udf.Function{Name: "echo", Arguments: "s String", Returns: "String", Program: testProgram(t, "function")}
		echo.PoolSize = pool
		hasty := echo
		hasty.Name, hasty.Timeout = "hasty", 50*time.Millisecond
		s, _ := restartable(t, sql.Options{Folder: t.TempDir(), UDF: udf.Config{Functions: []udf.Function{echo, hasty}}})
		expectError(t, s, "SELECT echo('crash')", errcode.ProgramFailed)
		expectError(t, s, "SELECT hasty('hang')", errcode.TimeoutExceeded)
		expectError(t, s, "SELECT echo('hang') SETTINGS max_execution_time = 0.1", errcode.TimeoutExceeded)
		expect(t, s, "SELECT countIf(echo(number) = toString(number)) FROM numbers(20000)", "20000")
		expect(t, s, `SELECT groupArray(ifNull(echo(x), 'null')) FROM (SELECT arrayJoin(['a\tb\n', NULL, '', 's', '']) AS x)`, `['a\tb\n','null','','s','']`)
		expect(t, s, `SELECT echo('result'), echo('') = ''`, "result\t1")
		expectError(t, s, "DROP FUNCTION echo", errcode.FunctionAlreadyExists)
	}
}

func TestFunctionsSurviveARestart(t *testing.T) {
	p := testProgram(t, "driver")
	o := sql.Options{Folder: t.TempDir(), UDF: udf.Config{Drivers: []udf.Driver{{Name: "Suffix", CreateCommand: p.Command, Env: p.Env}}}}
	s, restart := restartable(t, o)
	const create = "CREATE OR REPLACE FUNCTION shout ARGUMENTS (s String) RETURNS String ENGINE = Suffix() AS "
	run(t, s, create+"'?'", create+"'!'", "CREATE FUNCTION loud AS s -> shout(upper(s))")
	expectError(t, s, create+"''", errcode.ProgramFailed)
	expectError(t, s, strings.Replace(create, "()", "(speed = 1)", 1)+"'.'", errcode.BadArguments)

	expectError(t, restart(sql.Options{Folder: o.Folder}), "SELECT loud('a')", errcode.BadArguments)
	s = restart(o)
	expect(t, s, "SELECT loud('a')", "A!")
	run(t, s, "DROP FUNCTION shout")
	if left, err := os.ReadDir(filepath.Join(o.Folder, "functions")); err != nil || len(left) > 0 {
		t.Errorf("the builds left %v, %v", left, err)
	}
}
