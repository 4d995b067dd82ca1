// Package fulltext declares the SQL functions that cut text into tokens, search it and mark it up.
//
// They work on the text alone. Package textsearch rebinds them to the analyzer of a column's index,
// and then answers from that index where it can.
package fulltext

import (
	"slices"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

// Functions returns the declarations.
func Functions() []*function.Scalar {
	all := slices.Concat(cutters, []*function.Scalar{highlight})
	for _, f := range searches {
		all = append(all, f.scalar(nil, nil))
	}
	return all
}

// CheckText refuses a type that is not text: a string, or an array of them.
func CheckText(t *types.Type) error {
	if t = t.NotNull(); t.Kind == types.KindArray {
		t = t.Elem.NotNull()
	}
	if !t.IsString() && t.Kind != types.KindNothing {
		return errcode.IllegalTypeOfArgument.Errorf("expected a string or an array of strings, not %s", t)
	}
	return nil
}

func checkString(t *types.Type) error {
	if t = t.NotNull(); !t.IsString() && t.Kind != types.KindNothing {
		return errcode.IllegalTypeOfArgument.Errorf("expected a string, not %s", t)
	}
	return nil
}

func stringConstant(arg function.Arg, name string) (string, error) {
	if arg.Const == nil || !arg.Type.NotNull().IsString() {
		return "", errcode.IllegalTypeOfArgument.Errorf("%s must be a constant string", name)
	}
	return string(textsOf(arg.Const).strings.At(0)), nil
}

// stringsConstant returns the elements of a constant array, less its NULLs.
func stringsConstant(arg function.Arg, name string) ([]string, error) {
	if arg.Const == nil || arg.Type.Kind != types.KindArray || CheckText(arg.Type) != nil {
		return nil, errcode.IllegalTypeOfArgument.Errorf("%s must be a constant array of strings", name)
	}
	values := []string{}
	for _, text := range textsOf(arg.Const).ofRow(0) {
		values = append(values, string(text))
	}
	return values, nil
}

func integerConstants(args []function.Arg, name string) (values []int, _ error) {
	for _, arg := range args {
		if arg.Const == nil || !arg.Type.IsInteger() {
			return nil, errcode.IllegalTypeOfArgument.Errorf("%s must be a constant integer", name)
		}
		values = append(values, int(convert.Numbers[int64](arg.Const)[0]))
	}
	return values, nil
}

func stringsOf(c column.Column) *column.Strings { return column.Flatten(c).(*column.Strings) }
