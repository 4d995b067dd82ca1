package loaders

import (
	"strings"
	"testing"
)

const mixedColumns = "n UInt8, d Dynamic, j JSON(a String), s String"

// The formats have no checksums, so a damaged input may give other rows. It may not panic, or pass for empty.
func TestDamagedInputGivesRowsOrAnError(t *testing.T) {
	header, block := readBlock(t, mixedColumns, `(1,[1,NULL],'{"a":"x","b":[{"c":1}]}','one')(2,'2024-01-02','{}','two')`)
	for _, format := range []string{"RowBinary", "Native", "JSONColumnsWithMetadata", "JSONCompactColumns", "JSONObjectEachRow"} {
		whole := written(t, format, header, block, WriteOptions{NativeFlattened: true})
		for i := 1; i < len(whole); i++ {
			for _, input := range []string{whole[:i], whole[:i] + "\x1e" + whole[i+1:], whole[:i] + "]" + whole[i+1:]} {
				if show(NewReader(format, strings.NewReader(input), ReadOptions{Columns: header})) == "" {
					t.Errorf("%s: %q gives neither", format, input)
				}
			}
		}
	}
	expect(t, "RowBinary", into(t, "d Dynamic"), strings.Repeat("\x1e", 100), "!row 1, column d: a type is nested more than 32 deep",
		strings.Repeat("\x1e\x2b\x20\x01", 100), "!row 1, column d: the input is nested more than 32 deep")
}

func TestDelimitersAcrossWindows(t *testing.T) {
	const columns, row = "n UInt32, s String, a Array(String)", `(123456,'a;;b>>',['c;;'])`
	header, block := readBlock(t, columns, strings.Repeat(row, 2000))
	for _, format := range []string{"CustomSeparatedWithNames", "JSONColumns", "JSONObjectEachRow"} {
		for _, escaping := range []string{"CSV", "Quoted", "JSON"} {
			o := into(t, columns)
			o.Custom = Delimiters{escaping, ";;", "<<", ">>", "--", "BEGIN", "END"}
			expect(t, format, o, written(t, format, header, block, WriteOptions{Custom: o.Custom}), strings.Repeat(row, 2000))
		}
	}
}
