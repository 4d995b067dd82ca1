package aggregate

import (
	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/engine/wide"
	"searchd/internal/lists"
)

var bitwise = []*Function{
	// The cell of AND holds the bits that are missing, so that it can start as zero.
	bitFold("groupBitAnd", "BIT_AND", "all values have", "4", ^uint64(0), or),
	bitFold("groupBitOr", "BIT_OR", "some value has", "7", 0, or),
	bitFold("groupBitXor", "BIT_XOR", "an odd number of values have", "7", 0, func(into *uint64, x uint64) { *into ^= x }),
}

func or(into *uint64, x uint64) { *into |= x }

func bitFold(name, alias, meaning, ofThree string, flipped uint64, fold func(*uint64, uint64)) *Function {
	return &Function{
		Name: name, Aliases: []string{alias}, AnyCase: true, minArgs: 1, maxArgs: 1,
		Doc:     name + "(x) has the bits that " + meaning + ".",
		Example: example(name+"(number + 4)", 3, ofThree),
		bind: func(_ parameters, args []*types.Type) (*types.Type, func() States, error) {
			if args[0].IsWideInteger() {
				return args[0], wideBitRules(args[0], flipped, fold).newStates, nil
			}
			rules := cellRules[uint64]{
				add: func(cells []uint64, b Batch) {
					for row, x := range convert.Numbers[uint64](b.Args.Columns[0]) {
						fold(&cells[b.Groups[row]], x^flipped)
					}
				},
				merge: fold,
				result: func(cells []uint64) column.Flat {
					return convert.Wrap(eachCell(func(x uint64) uint64 { return x ^ flipped })(cells), args[0])
				},
			}
			return args[0], rules.newStates, want("an integer", (*types.Type).IsInteger, args...)
		},
	}
}

func wideBitRules(t *types.Type, flipped uint64, fold func(*uint64, uint64)) cellRules[wide.Int] {
	flip := func(x wide.Int) wide.Int { return *x.Xor(&x, &wide.Int{flipped, flipped, flipped, flipped}) }
	merge := func(into *wide.Int, from wide.Int) {
		for i, word := range from {
			fold(&into[i], word)
		}
	}
	return cellRules[wide.Int]{
		add: func(cells []wide.Int, b Batch) {
			for row, x := range wide.Load(b.Args.Columns[0], t) {
				merge(&cells[b.Groups[row]], flip(x))
			}
		},
		merge:  merge,
		result: func(cells []wide.Int) column.Flat { return wide.Store(lists.Map(cells, flip), t) },
	}
}
