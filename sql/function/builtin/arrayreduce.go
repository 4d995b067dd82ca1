package builtin

import (
	"strconv"
	"strings"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/aggregate"
	"searchd/sql/function"
)

func arrayReduceFunctions() []definition {
	return []definition{
		define("arrayReduce(aggregate const String, a Array, ...)", bindArrayReduce, "An aggregate function, named with its parameters, of the elements of each row's arrays.").
			example("arrayReduce('max', [1, 5]), arrayReduce('quantile(0.5)', [1, 2])", "5\t1.5").canFail(),
	}
}

// resolveAggregate binds an aggregate function that is written as name or name(parameters).
func resolveAggregate(call string, args []*types.Type) (*aggregate.Bound, error) {
	name, list, _ := strings.Cut(strings.TrimSuffix(strings.TrimSpace(call), ")"), "(")
	f, ok := aggregate.Lookup(strings.TrimSpace(name))
	if !ok {
		return nil, errcode.UnknownFunction.Errorf("there is no aggregate function %.100q", name)
	}
	var params []function.Arg
	for item := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ' ' }) {
		if n, err := strconv.ParseUint(item, 10, 64); err == nil {
			params = append(params, function.Arg{Type: types.UInt64, Const: column.VectorOf(n)})
		} else if x, err := strconv.ParseFloat(item, 64); err == nil {
			params = append(params, function.Arg{Type: types.Float64, Const: column.VectorOf(x)})
		} else {
			return nil, errcode.NotImplemented.Errorf("the parameters of an aggregate function must be numbers here, not %.100q", item)
		}
	}
	return f.Resolve(params, args, false)
}

func bindArrayReduce(args []function.Arg) (*types.Type, function.Eval, error) {
	tuples, zip, _ := bindArrayZip(args[1:])
	elems := make([]*types.Type, len(args)-1)
	for i, field := range tuples.Elem.Fields {
		elems[i] = field.Type
	}
	bound, err := resolveAggregate(constantString(args[0]), elems)
	if err != nil {
		return nil, nil, err
	}
	return bound.Type, func(in []column.Column, rows int) (column.Column, error) {
		zipped, err := zip(in[1:], rows)
		if err != nil {
			return nil, err
		}
		a, states := flatArray(zipped), bound.NewStates()
		batch := aggregate.Batch{Args: column.Block{Rows: a.Elems.Len()}, Groups: rowOfEachElement(a.Offsets), GroupCount: rows}
		for _, field := range a.Elems.(*column.Tuple).Fields {
			batch.Args.Columns = append(batch.Args.Columns, field)
		}
		if batch.Args.Rows > 0 {
			states.Add(batch)
		}
		return aggregate.Merge{States: []aggregate.States{states}, Groups: rows, Spread: oneAfterAnother}.Finish()
	}, nil
}

func oneAfterAnother(tasks int, do func(task int)) error {
	for task := range tasks {
		do(task)
	}
	return nil
}
