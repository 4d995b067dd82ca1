package function

import (
	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
)

// Cast returns CAST as a function of one argument.
func Cast(from, to *types.Type) (*Bound, error) {
	cast, err := convert.New(from, to)
	if err != nil {
		return nil, err
	}
	eval := func(args []column.Column, _ int) (column.Column, error) { return cast(args[0]) }
	return &Bound{Name: "CAST", Type: to, Eval: eval, CanFail: !isWidening(from, to)}, nil
}

func isWidening(from, to *types.Type) bool {
	common, err := types.Common(to, from)
	return err == nil && common.Equal(to)
}
