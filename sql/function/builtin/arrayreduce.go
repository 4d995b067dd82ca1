package builtin

import (
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/sql/aggregate"
	"searchd/sql/function"
)

func arrayReduceFunctions() []definition {
	return []definition{
		define("arrayReduce(aggregate const String, a Array, ...)", bindArrayReduce, "An aggregate function, named with its parameters, of the elements of each row's arrays.").
			example("arrayReduce('max', [1, 5]), arrayReduce('quantile(0.5)', [1, 2])", "5\t1.5").canFail(),
	}
}

func bindArrayReduce(args []function.Arg) (*types.Type, function.Eval, error) {
	tuples, zip, _ := bindArrayZip(args[1:])
	elems := make([]*types.Type, len(args)-1)
	for i, field := range tuples.Elem.Fields {
		elems[i] = field.Type
	}
	f, params, err := aggregate.Parse(constantString(args[0]))
	if err != nil {
		return nil, nil, err
	}
	bound, err := f.Resolve(params, elems, false)
	if err != nil {
		return nil, nil, err
	}
	return bound.Type, func(in []column.Column, rows int) (column.Column, error) {
		zipped, err := zip(in[1:], rows)
		if err != nil {
			return nil, err
		}
		a := flatArray(zipped)
		elements := column.Block{Rows: a.Elems.Len()}
		for _, field := range a.Elems.(*column.Tuple).Fields {
			elements.Columns = append(elements.Columns, field)
		}
		return bound.Reduce(elements, rowOfEachElement(a.Offsets), rows)
	}, nil
}
