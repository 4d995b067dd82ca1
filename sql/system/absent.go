package system

import (
	"strings"

	"searchd/engine/types"
)

// absent declares a table of what searchd never has, which tools read all the same. Its columns are
// strings, unless their names are followed by a colon and a type.
func absent(columns string) table {
	var fields []field[struct{}]
	for c := range strings.FieldsSeq(columns) {
		name, typeName, _ := strings.Cut(c, ":")
		t, err := types.Parse(typeName)
		if err != nil {
			t = types.String
		}
		fields = append(fields, blank[struct{}](name, t))
	}
	return declare(fields, func(Context) ([]struct{}, error) { return nil, nil })
}
