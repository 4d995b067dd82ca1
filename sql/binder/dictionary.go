package binder

import (
	"context"
	"slices"
	"strings"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/dictionary"
	"searchd/sql/function"
	"searchd/sql/plan"
)

// Dictionary is a dictionary as one statement sees it.
type Dictionary struct {
	*dictionary.Definition
	Contents dictionary.Contents
	Context  context.Context
}

// lookup is what the name of a function of the dictGet family says.
type lookup struct {
	has, orDefault, orNull bool
	result                 *types.Type // of dictGetString and its like
}

func lookupKind(name string) (l lookup, ok bool) {
	rest, ok := strings.CutPrefix(name, "dictGet")
	if !ok || rest == "OrNull" {
		return lookup{has: !ok, orNull: ok}, ok || name == "dictHas"
	}
	if rest, l.orDefault = strings.CutSuffix(rest, "OrDefault"); rest == "" {
		return l, true
	}
	l.result, _ = types.Parse(rest)
	return l, l.result != nil && l.result.String() == rest
}

// dictionaryCall binds dictHas(dictionary, key) and dictGet(dictionary, attributes, key[, default]).
func (s *scope) dictionaryCall(c *ast.Call, kind lookup) (plan.Expr, error) {
	want := 3
	if kind.has {
		want = 2
	} else if kind.orDefault {
		want = 4
	}
	if len(c.Args) != want {
		return nil, errcode.NumberOfArgumentsDoesntMatch.Errorf("function %s takes %d arguments, not %d", c.Name, want, len(c.Args))
	}
	name, err := s.dictionaryName(c.Args[0])
	if err != nil {
		return nil, err
	}
	full := s.env.Locate(name, s.env.Database)
	d, err := s.env.Outside.Dictionary(full)
	if err != nil {
		return nil, err
	}
	args, err := s.args(c.Args[1:])
	if err != nil {
		return nil, err
	} else if len(args) != want-1 {
		return nil, errcode.NumberOfArgumentsDoesntMatch.Errorf("function %s takes no *", c.Name)
	}
	label := s.literal(ast.NewString(full.String())) // tells apart the calls of different dictionaries
	if kind.has {
		return s.dictionaryLookup(d, "dictHas", nil, args[0], label)
	}
	places, err := attributePlaces(d, args[0])
	if err != nil {
		return nil, err
	}
	value, err := s.dictionaryLookup(d, "dictGet", places, args[1], label, args[0])
	if err == nil && kind.result != nil {
		value, err = s.cast(value, kind.result)
	}
	if err != nil || !kind.orDefault && !kind.orNull {
		return value, err
	}
	has, err := s.dictionaryLookup(d, "dictHas", nil, args[1], label)
	if err != nil {
		return nil, err
	}
	otherwise := s.literal(ast.NewNull())
	if kind.orDefault {
		to := value.ResultType()
		if args[2].ResultType().IsNullable() && to.CanBeNullable() {
			to = types.Nullable(to)
		}
		if otherwise, err = s.cast(args[2], to); err != nil {
			return nil, err
		}
	}
	return s.apply("if", has, value, otherwise)
}

func (s *scope) dictionaryName(e ast.Expr) (ast.TableName, error) {
	value, err := s.constant(e, "the name of a dictionary")
	var parts []string
	switch id, bare := e.(*ast.Ident); {
	case err == nil && value.Type.Kind == types.KindString:
		parts = strings.SplitN(string(column.Flatten(value.Value).(*column.Strings).At(0)), ".", 2)
	case bare && len(id.Parts) <= 2:
		parts = id.Parts
	default:
		return ast.TableName{}, errcode.IllegalTypeOfArgument.Errorf("the name of a dictionary must be a constant String")
	}
	if len(parts) == 1 {
		return ast.TableName{Name: parts[0]}, nil
	}
	return ast.TableName{Database: parts[0], Name: parts[1]}, nil
}

// attributePlaces reads the name of an attribute, or a tuple of them.
func attributePlaces(d *Dictionary, e plan.Expr) (places []int, _ error) {
	illegal := errcode.IllegalTypeOfArgument.Errorf("the attributes of a dictionary are named by a constant String, or a tuple of them")
	names, ok := e.(*plan.Const)
	if !ok {
		return nil, illegal
	}
	columns, _ := fieldsOf(column.Flatten(names.Value), names.Type)
	for _, c := range columns {
		name, ok := c.(*column.Strings)
		if !ok {
			return nil, illegal
		}
		place := slices.IndexFunc(d.Attributes, func(f types.Field) bool { return f.Name == string(name.At(0)) })
		if places = append(places, place); place < 0 {
			return nil, errcode.BadArguments.Errorf("the dictionary has no attribute %s", name.At(0))
		}
	}
	if places == nil {
		return nil, illegal
	}
	return places, nil
}

// fieldsOf returns the elements of a tuple, or any other value alone.
func fieldsOf(c column.Flat, t *types.Type) (columns []column.Column, fields []types.Field) {
	if t.Kind != types.KindTuple {
		return []column.Column{c}, []types.Field{{Type: t}}
	}
	for _, field := range c.(*column.Tuple).Fields {
		columns = append(columns, field)
	}
	return columns, t.Fields
}

// dictionaryLookup binds the attributes at some places or, for none, whether the key is there.
func (s *scope) dictionaryLookup(d *Dictionary, name string, places []int, key plan.Expr, labels ...plan.Expr) (plan.Expr, error) {
	result := types.UInt8
	if len(places) == 1 {
		result = d.Attributes[places[0]].Type
	} else if len(places) > 1 {
		result = types.Tuple()
		for _, place := range places {
			result.Fields = append(result.Fields, d.Attributes[place])
		}
	}
	bind := func(args []function.Arg) (*types.Type, function.Eval, error) {
		keyType := args[len(labels)].Type
		if _, parts := fieldsOf(column.New(keyType), keyType); len(parts) != len(d.Keys) {
			return nil, nil, errcode.TypeMismatch.Errorf("the key of the dictionary has %d parts, and %s has %d", len(d.Keys), keyType, len(parts))
		}
		return result, func(args []column.Column, _ int) (column.Column, error) {
			found, err := d.find(column.Flatten(args[len(labels)]), keyType)
			if err != nil {
				return nil, err
			}
			return attributesOf(found, places), nil
		}, nil
	}
	return s.resolve(&function.Scalar{Name: name, MinArgs: 2, MaxArgs: 3, CanFail: true, Bind: bind}, append(labels, key))
}

func (d *Dictionary) find(key column.Flat, t *types.Type) (dictionary.Found, error) {
	columns, fields := fieldsOf(key, t)
	var misfits []uint8
	for i, c := range columns {
		values, nulls := column.SplitNulls(c)
		fitted, own, err := convert.Fit(values, fields[i].Type.Plain().NotNull(), d.Keys[i].Type)
		if err != nil {
			return dictionary.Found{}, err
		}
		columns[i], misfits = fitted, column.EitherNull(misfits, column.EitherNull(nulls, own))
	}
	found, err := d.Contents.Find(d.Context, column.Block{Columns: columns, Rows: key.Len()})
	for row := 0; row < len(misfits) && err == nil; row++ {
		if misfits[row] == 1 {
			found.Rows[row] = 0
		}
	}
	return found, err
}

func attributesOf(found dictionary.Found, places []int) column.Column {
	switch len(places) {
	case 0:
		has := make([]uint8, len(found.Rows))
		for i, row := range found.Rows {
			has[i] = uint8(min(row, 1))
		}
		return column.VectorOf(has...)
	case 1:
		return found.Values.Columns[places[0]].Take(found.Rows)
	}
	tuple := &column.Tuple{}
	for _, place := range places {
		tuple.Fields = append(tuple.Fields, column.Flatten(found.Values.Columns[place].Take(found.Rows)))
	}
	return tuple
}
