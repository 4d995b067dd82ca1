package builtin

import (
	"bytes"
	"slices"
	"strings"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/sql/function"
	"searchd/sql/function/pattern"
)

// searchMode is one of the four forms in which a search function comes.
type searchMode struct {
	anyCase bool
	unit    textUnit
}

func (m searchMode) read(c column.Column) texts {
	if m.anyCase {
		return textsOf(c).lowered(m.unit)
	}
	return textsOf(c)
}

// inEveryMode declares a search function and its forms CaseInsensitive, UTF8 and CaseInsensitiveUTF8.
func inEveryMode(signature string, bind func(searchMode) function.Bind, doc, arguments, want string) (list []definition) {
	name, parameters, _ := strings.Cut(signature, "(")
	for _, form := range []struct {
		searchMode
		suffix, doc string
	}{
		{searchMode{false, inBytes}, "", doc},
		{searchMode{true, inBytes}, "CaseInsensitive", name + ", with ASCII letters in any case."},
		{searchMode{false, inCodePoints}, "UTF8", name + " in code points."},
		{searchMode{true, inCodePoints}, "CaseInsensitiveUTF8", name + " in code points, with letters in any case."},
	} {
		list = append(list, define(name+form.suffix+"("+parameters, bind(form.searchMode), form.doc).example(name+form.suffix+"("+arguments+")", want))
	}
	return list
}

func stringSearchFunctions() []definition {
	const many = "(s String, needles Array)"
	position := inEveryMode("position(s String, needle String[, start Integer])", bindPosition, "Where needle first occurs in s, in bytes from 1, or 0.", "'hello', 'l'", "3")
	position[0].anyCase()
	position[1].alias("instr").anyCase()
	count := inEveryMode("countSubstrings(s String, needle String[, start Integer])", bindCountSubstrings, "How often needle occurs in s, without overlap.", "'aaaaa', 'aa'", "2")
	count[0].anyCase()
	return slices.Concat(position, count,
		inEveryMode("startsWith(s, prefix)", bindAffix(bytes.HasPrefix, true), "Whether a string or array begins with prefix.", "'hello', 'he'", "1"),
		inEveryMode("endsWith(s, suffix)", bindAffix(bytes.HasSuffix, false), "Whether a string or array ends with suffix.", "'hello', 'he'", "0"),
		inEveryMode("hasSubsequence(s String, needle String)", bindSubsequence, "Whether the bytes of needle occur in s in order.", "'garbage', 'arg'", "1"),
		inEveryMode("multiSearchAny"+many, bindMultiSearchAny, "Whether some needle occurs in s.", "'disk full', ['oom', 'full']", "1"),
		inEveryMode("multiSearchAllPositions"+many, bindAllPositions(nil), "The position of each needle in s.", "'disk full', ['full', 'x']", "[6,0]"),
		inEveryMode("multiSearchFirstIndex"+many, bindAllPositions(firstFound), "The first of the needles that occurs in s, from 1, or 0.", "'disk full', ['x', 'full']", "2"),
		inEveryMode("multiSearchFirstPosition"+many, bindAllPositions(leastFound), "The first position of any needle in s, or 0.", "'disk full', ['full', 'k']", "4"),
		[]definition{
			define("locate(needle String, s String[, start Integer])", composed(func(x []term) term { return apply("position", append([]term{x[1], x[0]}, x[2:]...)...) }),
				"position, with the needle first.").example("locate('l', 'hello')", "3").anyCase(),
		})
}

// position returns where needle occurs in s after skip units, from 1, or 0.
func (m searchMode) position(s, needle []byte, skip int) uint64 {
	if skip > 0 && skip > m.unit.count(s) {
		return 0
	}
	from := m.unit.skip(s, skip)
	i := bytes.Index(s[from:], needle)
	if i < 0 {
		return 0
	}
	return uint64(m.unit.count(s[:from+i]) + 1)
}

// searching is the Bind of a search from an optional start, whose result is 0 if the needle is absent.
func searching(m searchMode, search func(s, needle []byte, skip int) uint64) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		return types.UInt64, func(in []column.Column, rows int) (column.Column, error) {
			s, needles, starts := m.read(in[0]), m.read(in[1]), optionalCounts(args, in, 2, 1)
			present := numbers[uint8]{values: []uint8{1}}
			if needles.mask == 0 {
				present = numbers[uint8]{s.marked(pattern.Contains(needles.at(0))), s.mask}
			}
			results := make([]uint64, rows)
			for row := range results {
				if present.at(row) != 0 {
					results[row] = search(s.at(row), needles.at(row), int(max(starts.at(row)-1, 0)))
				}
			}
			return column.VectorOf(results...), nil
		}, nil
	}
}

// marked returns whether each value of t, of which a constant has one, passes any of the tests.
func (t texts) marked(tests ...pattern.Test) []uint8 {
	flags := make([]uint8, len(t.offsets)-1)
	for _, test := range tests {
		test.Mark(t.data, t.offsets, flags)
	}
	return flags
}

// markedRows is marked as a column.
func (t texts) markedRows(rows int, flip uint8, tests ...pattern.Test) column.Column {
	flags := t.marked(tests...)
	for i := range flags {
		flags[i] ^= flip
	}
	if t.mask == 0 {
		return column.Constant(column.VectorOf(flags...), rows)
	}
	return column.VectorOf(flags...)
}

func bindPosition(m searchMode) function.Bind { return searching(m, m.position) }

func bindCountSubstrings(m searchMode) function.Bind {
	return searching(m, func(s, needle []byte, skip int) uint64 {
		if len(needle) == 0 {
			return 0
		}
		return uint64(bytes.Count(s[m.unit.skip(s, skip):], needle))
	})
}

func (m searchMode) testing(holds func(s, needle []byte) bool) function.Eval {
	return func(in []column.Column, rows int) (column.Column, error) {
		a, b := m.read(in[0]), m.read(in[1])
		return eachRow(rows, func(row int) uint8 { return flag(holds(a.at(row), b.at(row))) }), nil
	}
}

func bindAffix(holds func(s, affix []byte) bool, atStart bool) func(searchMode) function.Bind {
	return func(m searchMode) function.Bind {
		return func(args []function.Arg) (*types.Type, function.Eval, error) {
			switch a, b := args[0].Type, args[1].Type; {
			case a.IsString() && b.IsString():
				return types.UInt8, m.testing(holds), nil
			case a.Kind != types.KindArray || b.Kind != types.KindArray || m != searchMode{}:
				return refuse(args)
			}
			return bindSequences(types.UInt8, func(a, b []uint32) (uint8, error) {
				if !atStart {
					a = a[max(len(a)-len(b), 0):]
				}
				return flag(slices.Equal(a[:min(len(a), len(b))], b)), nil
			})(args)
		}
	}
}

func bindSubsequence(m searchMode) function.Bind {
	return returns(types.UInt8, m.testing(func(s, needle []byte) bool {
		found := true
		for found && len(needle) > 0 {
			width := m.unit.skip(needle, 1)
			_, s, found = bytes.Cut(s, needle[:width])
			needle = needle[width:]
		}
		return found
	}))
}

// overNeedles is the Bind of a function of a string and an array of strings.
func overNeedles(m searchMode, t *types.Type, eval func(s texts, lists ragged, needles texts, rows int) (column.Column, error)) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		if elem := args[1].Type.Elem.Plain(); !elem.IsString() && elem.Kind != types.KindNothing {
			return refuse(args)
		}
		cast, err := casting(args, func(i int) *types.Type { return []*types.Type{nil, types.Array(types.String)}[i] }, func(in []column.Column, rows int) (column.Column, error) {
			lists := arraysOf(in[1])
			return eval(m.read(in[0]), lists.ragged, m.read(lists.elems), rows)
		})
		return t, cast, err
	}
}

func bindMultiSearchAny(m searchMode) function.Bind {
	return overNeedles(m, types.UInt8, func(s texts, lists ragged, needles texts, rows int) (column.Column, error) {
		tests := make([]pattern.Test, len(needles.offsets)-1)
		for i := range tests {
			tests[i] = pattern.Contains(needles.at(i))
		}
		return anyTest(s, lists, tests, rows), nil
	})
}

// anyTest returns whether each row passes one of the tests of its list.
func anyTest(s texts, lists ragged, tests []pattern.Test, rows int) column.Column {
	if lists.mask == 0 {
		return s.markedRows(rows, 0, tests...)
	}
	return eachRow(rows, func(row int) uint8 {
		from, to := lists.span(row)
		return flag(slices.ContainsFunc(tests[from:to], func(t pattern.Test) bool { return t.Fits(s.at(row)) }))
	})
}

// bindAllPositions finds every needle, and returns the array of positions unless there is a summary of it.
func bindAllPositions(summary func(positions []uint64) uint64) func(searchMode) function.Bind {
	return func(m searchMode) function.Bind {
		t := types.UInt64
		if summary == nil {
			t = types.Array(t)
		}
		return overNeedles(m, t, func(s texts, lists ragged, needles texts, rows int) (column.Column, error) {
			find := func(positions []uint64, row int) []uint64 {
				for i, to := lists.span(row); i < to; i++ {
					positions = append(positions, m.position(s.at(row), needles.at(i), 0))
				}
				return positions
			}
			if summary == nil {
				return buildNumberArrays(rows, find)
			}
			var positions []uint64
			return eachRow(rows, func(row int) uint64 {
				positions = find(positions[:0], row)
				return summary(positions)
			}), nil
		})
	}
}

func firstFound(positions []uint64) uint64 {
	return uint64(slices.IndexFunc(positions, func(p uint64) bool { return p > 0 }) + 1)
}

func leastFound(positions []uint64) (least uint64) {
	for _, p := range positions {
		least = min(least-1, p-1) + 1 // 0 wraps round to the largest
	}
	return least
}
