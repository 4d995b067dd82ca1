package window

import (
	"math"
	"slices"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

var navigations = []*Function{
	shift("lag", "lag(x, n = 1, default) is x of the row n before this one in its partition.", "0", -1, false),
	shift("lead", "lead(x, n = 1, default) is x of the row n after this one in its partition.", "2", 1, false),
	shift("lagInFrame", "Like lag, but sees only the rows of the frame.", "0", -1, true),
	shift("leadInFrame", "Like lead, but sees only the rows of the frame.", "0", 1, true),
	end("first_value", "The first value in the frame that is not NULL.", "1", false, true),
	end("last_value", "The last value in the frame that is not NULL.", "2", true, true),
	end("first_value_respect_nulls", "The first value in the frame, even if it is NULL.", "1", false, false),
	end("last_value_respect_nulls", "The last value in the frame, even if it is NULL.", "2", true, false),
	{
		Name:    "nth_value",
		Doc:     "nth_value(x, n) is x of the frame's row number n, from 1.",
		Example: function.Example{SQL: "SELECT nth_value(number + 5, 2) OVER () FROM numbers(3) LIMIT 1", Want: "6"},
		minArgs: 2, maxArgs: 2, bind: bindNth,
	},
}

func shift(name, doc, want string, direction int, framed bool) *Function {
	return &Function{
		Name: name, Doc: doc, minArgs: 1, maxArgs: 3,
		Example: function.Example{SQL: "SELECT " + name + "(number + 1) OVER (ORDER BY number) FROM numbers(2) LIMIT 1", Want: want},
		bind: func(args []function.Arg) (*types.Type, Compute, error) {
			t := args[0].Type.Plain()
			castDefault, err := checkShift(t, args)
			return t, func(in Input) (column.Column, error) {
				if !framed {
					in.Frame = Frame{Rows, Edge{Unbounded: true}, Edge{Unbounded: true}}
				}
				return shifted(in, t, direction, castDefault)
			}, err
		},
	}
}

// checkShift returns the conversion of the default to t, if there is a default.
func checkShift(t *types.Type, args []function.Arg) (convert.Func, error) {
	if len(args) > 1 && !args[1].Type.Plain().IsInteger() {
		return nil, errcode.BadArguments.Errorf("the offset must be an integer, not %s", args[1].Type)
	}
	if len(args) < 3 {
		return nil, nil
	}
	common, err := types.Common(t, args[2].Type.Plain())
	if err != nil {
		return nil, err
	}
	if !common.Equal(t) {
		return nil, errcode.BadArguments.Errorf("the default, a %s, does not fit in the value's type %s", args[2].Type, t)
	}
	return convert.New(args[2].Type, t)
}

func shifted(in Input, t *types.Type, direction int, castDefault convert.Func) (_ column.Column, err error) {
	count, frames := in.rows(), in.spans(in.Frame)
	offsets := slices.Repeat([]int64{1}, count)
	if len(in.Args.Columns) > 1 {
		offsets = convert.Numbers[int64](in.Args.Columns[1])
	}
	defaults, stride := column.Defaults(t, 1), 0
	if castDefault != nil {
		if defaults, err = castDefault(in.Args.Columns[2]); err != nil {
			return nil, err
		}
		stride = 1
	}
	rows := make([]uint32, count)
	for row, offset := range offsets {
		if offset < 0 {
			return nil, errcode.BadArguments.Errorf("the offset of lag or lead cannot be negative, as %d is", offset)
		}
		at := row + direction*int(min(offset, math.MaxUint32))
		if at < int(frames.from[row]) || at >= int(frames.to[row]) {
			at = count + stride*row
		}
		rows[row] = uint32(at)
	}
	return column.Pick(column.Concat(t, []column.Column{in.Args.Columns[0], defaults}), rows), nil
}

// pickOrDefault returns the given rows of values, where the row past the end holds t's default.
func pickOrDefault(t *types.Type, values column.Column, rows []uint32) column.Column {
	return column.Pick(column.Concat(t, []column.Column{values, column.Defaults(t, 1)}), rows)
}

func end(name, doc, want string, last, skipNulls bool) *Function {
	return &Function{
		Name: name, Doc: doc, minArgs: 1, maxArgs: 1,
		Example: function.Example{SQL: "SELECT " + name + "(number + 1) OVER () FROM numbers(2) LIMIT 1", Want: want},
		bind: func(args []function.Arg) (*types.Type, Compute, error) {
			t := args[0].Type.Plain()
			return t, func(in Input) (column.Column, error) {
				var skipped []uint8
				if skipNulls {
					_, skipped = column.SplitNulls(in.Args.Columns[0])
				}
				return pickOrDefault(t, in.Args.Columns[0], choose(in, skipped, func(_, _ int) bool { return last })), nil
			}, nil
		},
	}
}

// choose returns the best row of each frame that is not skipped, or the row past the end.
func choose(in Input, skipped []uint8, beats func(later, earlier int) bool) []uint32 {
	rows, none := make([]uint32, in.rows()), uint32(in.rows())
	for row := range rows {
		if rows[row] = uint32(row); skipped != nil && skipped[row] != 0 {
			rows[row] = none
		}
	}
	return slide(in.spans(in.Frame), rows, none, func(a, b uint32) uint32 {
		if a == none || b != none && beats(int(b), int(a)) {
			return b
		}
		return a
	})
}

// slide combines the values of each frame, in order and in constant time per row. The rows of a frame
// before middle have their combinations up to there in suffixes, and the rest are combined in tail.
func slide[T any](frames spans, values []T, empty T, combine func(a, b T) T) []T {
	results, suffixes := make([]T, len(values)), make([]T, len(values))
	middle, added, tail := uint32(0), uint32(0), empty
	for row, from := range frames.from {
		to := frames.to[row]
		if from > middle {
			suffix := empty
			for at := to; at > from; at-- {
				suffix = combine(values[at-1], suffix)
				suffixes[at-1] = suffix
			}
			middle, added, tail = to, to, empty
		}
		for ; added < to; added++ {
			tail = combine(tail, values[added])
		}
		if results[row] = tail; from < middle {
			results[row] = combine(suffixes[from], tail)
		}
	}
	return results
}

func bindNth(args []function.Arg) (*types.Type, Compute, error) {
	if !args[1].Type.Plain().IsInteger() {
		return nil, nil, errcode.BadArguments.Errorf("the number of the row must be an integer, not %s", args[1].Type)
	}
	t := args[0].Type.Plain()
	return t, func(in Input) (column.Column, error) {
		frames, rows := in.spans(in.Frame), make([]uint32, in.rows())
		for row, n := range convert.Numbers[int64](in.Args.Columns[1]) {
			if n <= 0 {
				return nil, errcode.BadArguments.Errorf("nth_value counts rows from 1, so it cannot take %d", n)
			}
			if rows[row] = uint32(len(rows)); n <= int64(frames.to[row]-frames.from[row]) {
				rows[row] = frames.from[row] + uint32(n-1)
			}
		}
		return pickOrDefault(t, in.Args.Columns[0], rows), nil
	}, nil
}
