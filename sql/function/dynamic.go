package function

import (
	"slices"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/dynamic"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

// dispatch runs a function on the values inside a Variant or Dynamic argument, binding it anew for each
// type that a block holds. Further such arguments are dispatched by those calls in turn.
type dispatch struct {
	f      *Scalar
	args   []Arg
	place  int
	result *types.Type
}

// maxDispatched bounds the Variant and Dynamic arguments of a call, for each multiplies the cost of binding it.
const maxDispatched = 3

// samples stand in for all that a Dynamic may hold, to learn whether a function always has one type of result.
var samples = []*types.Type{
	types.Int64, types.UInt8, types.Float64, types.String, types.Date, types.DateTime,
	types.Array(types.Int64), types.Array(types.Float64), types.Array(types.String),
}

func isDynamic(arg Arg) bool { return arg.Type.IsDynamic() }

func (f *Scalar) dispatches(args []Arg) bool {
	return !f.HandlesNulls && !f.ExactTypes && !f.TakesDynamic && slices.ContainsFunc(args, isDynamic)
}

func (f *Scalar) resolveDynamic(args []Arg) (*Bound, error) {
	if count := len(args) - len(slices.DeleteFunc(slices.Clone(args), isDynamic)); count > maxDispatched {
		return nil, errcode.LimitExceeded.Errorf("function %s takes at most %d Variant or Dynamic arguments: cast the others", f.Name, maxDispatched)
	}
	d := &dispatch{f: f, args: args, place: slices.IndexFunc(args, isDynamic)}
	if err := d.chooseResult(); err != nil {
		return nil, err
	}
	return &Bound{Name: f.Name, Type: d.result, Eval: overAnyForm(d.eval, d.result, f.Volatile), Volatile: f.Volatile, CanFail: true}, nil
}

func (d *dispatch) bind(t *types.Type) (*Bound, error) {
	args := slices.Clone(d.args)
	args[d.place] = Arg{Type: t.Plain()}
	return d.f.Resolve(args)
}

func (d *dispatch) chooseResult() (err error) {
	holder, candidates := d.args[d.place].Type, samples
	if holder.Kind == types.KindVariant {
		candidates = holder.Alternatives()
	}
	var results []*types.Type
	for _, t := range candidates {
		bound, refusal := d.bind(t)
		if refusal != nil {
			err = refusal
		} else if !slices.ContainsFunc(results, bound.Type.NotNull().Equal) {
			results = append(results, bound.Type.NotNull())
		}
	}
	switch {
	case len(results) == 1 && results[0].CanBeNullable():
		d.result = types.Nullable(results[0])
	case holder.Kind == types.KindDynamic || slices.ContainsFunc(results, (*types.Type).IsDynamic):
		d.result = types.Dynamic
	case len(results) == 0:
		return err
	default:
		if d.result, err = types.Variant(results...); err != nil {
			d.result = types.Dynamic
		}
	}
	return nil
}

func (d *dispatch) eval(in []column.Column, rows int) (column.Column, error) {
	groups := dynamic.Split(in[d.place], d.args[d.place].Type)
	for i, group := range groups {
		bound, err := d.bind(group.Type)
		if err != nil {
			return nil, err
		}
		args := slices.Clone(in)
		for j, arg := range args {
			if j == d.place {
				args[j] = group.Values
			} else if len(group.Rows) < rows {
				args[j] = arg.Take(group.Rows)
			}
		}
		values, err := bound.Eval(args, len(group.Rows))
		if err == nil {
			values, err = convert.Column(values, bound.Type, d.result)
		}
		if err != nil {
			return nil, err
		}
		groups[i].Values = column.Flatten(values)
	}
	return dynamic.Merge(groups, rows, d.result), nil
}
