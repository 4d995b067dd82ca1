package loaders

import (
	"fmt"
	"strings"
	"testing"
)

func handmade(t testing.TB, columns string) ReadOptions {
	o := into(t, columns)
	o.Handmade = true
	return o
}

func TestHandmadeTSV(t *testing.T) {
	expect(t, "TSV", handmade(t, "id UInt8, s String"),
		"id\ts\n1\t\"a \"\"b\"\"\"\n2\t\"c\nd\"\n3\t\"e\tf\"\n4\t\"g, h\"", `(1,'a "b"')(2,'c\nd')(3,'e\tf')(4,'g, h')`,
		"\"id\"\t\"s\"\n\"1\"\t\"a\\n\"\n", `(1,'a\\n')`,
		"id\ts\r1\ta\r2\tb\r", "(1,'a')(2,'b')",
		"id;s\n1;a\n", "(1,'a')",
		"id\ts\n1\tC:\\new\n2\tC:\\Users\\\n", `(1,'C:\\new')(2,'C:\\Users\\')`,
		"id\ts\n1\ta\\nb\\\\\n2\t\\N\n", `(1,'a\nb\\')(2,_)`,
		"id\ts\n1\tC:\\new\n", `(1,'C:\\new')`,
		"id\ts\n1\tit\\'s\\n\n", `(1,'it\'s\n')`,
		"id\ts\n1\told\\new\n", `!row 1 (line 2), column s: \n may be an escape`,
		strings.Repeat("1\ta\n", layoutRows)+"2\t\\N\n3\ta\\z\n4\ta\\tb\n", `!row 103, column s: \t may be an escape`,
		// These quotes are text.
		"1\t\"a\"\n2\t\"b\" c\n3\t\"d\n4\te\"\n5\t\"f", `(1,'"a"')(2,'"b" c')(3,'"d')(4,'e"')(5,'"f')`,
		"id\ts\n"+strings.Repeat("1\t\"a\n\"\"b\"\r\n", 3000), strings.Repeat(`(1,'a\n"b')`, 3000))
	expect(t, "TSV", into(t, "s String"), "\"a,b\"\n", `('"a,b"')`, `C:\new`, `('C:\new')`)
	stated := handmade(t, "s String")
	stated.Stated.Escapes = new(true)
	expect(t, "TSV", stated, `old\new`, `('old\new')`)
	stated.Stated.Escapes = new(false)
	expect(t, "TSV", stated, `old\new`, `('old\\new')`)
}

func TestHandmadeHeader(t *testing.T) {
	const unclear = " may be a header or a row of data"
	expect(t, "CSV", handmade(t, ""),
		"hat,red\nsock,blue\n", `!"hat,red"`+unclear,
		"apple\npear\n", `!"apple"`+unclear,
		"title,titre\nhat,chapeau\n", `!"title,titre"`+unclear,
		"hat,\nsock,3\n", "('hat',_)('sock',3)",
		"hat,n/a\nsock,3\n", `!"hat,n/a"`+unclear,
		"007,hat\n100,sock\n", `!"007,hat"`+unclear,
		"name,2023,2024\nhat,1,2\n", `!"name,2023,2024"`+unclear,
		"_id,Page Title,text\na,b,c\n", "('a','b','c')",
		",word\n0,hat\n1,sock\n", "(0,'hat')(1,'sock')",
		"1,hat\n2,sock\n", "(1,'hat')(2,'sock')")
	expect(t, "CSV", handmade(t, "title String, body String"),
		"hat,red\nsock,blue\n", "('hat','red')('sock','blue')",
		"Title\nTitle,Body\nhat,red\n", "('hat','red')",
		"Title,Content\nhat,red\n", `!unknown field "Content"`)
	expect(t, "CSV", handmade(t, "id UInt8, title String"),
		"Nr,Titel,Jahr\n1,hat,2024\n", `!unknown field "Nr": the columns are id, title`,
		"Stock\n\nNr,Titel\n1,hat\n", `!unknown field "Nr": the columns are id, title`,
		"1,hat,2024\n", "!row 1: expected 2 cells")
	expect(t, "CSV", handmade(t, "title String, body String"), "hat;red\nsock;blue\n", "('hat','red')('sock','blue')")
	expect(t, "CSV", handmade(t, "name String"), "Name\nBob\n", "('Bob')")
	for _, columns := range []string{"", "hat String, red String"} {
		stated := handmade(t, columns)
		stated.Stated.Header = new(true)
		expect(t, "CSV", stated, "hat,red\nsock,blue\n", "('sock','blue')")
		stated.Stated.Header = new(false)
		expect(t, "CSV", stated, "hat,red\nsock,blue\n", "('hat','red')('sock','blue')")
	}
}

func TestDayOrderInJSON(t *testing.T) {
	const dates = `{"d":"03/02/2024"} {"d":null} {"d":"15/01/2024"}`
	for _, o := range []ReadOptions{handmade(t, ""), into(t, "d Nullable(Date)")} {
		expect(t, "JSONEachRow", o, dates, "('2024-02-03')(NULL)('2024-01-15')",
			strings.Repeat(`{"d":"15/01/2024"}`+"\n", layoutRows)+`{"d":"01/15/2024"}`, `!row 101, column d: "01/15/2024" has its day and month the other way`)
	}
	for format, input := range map[string]string{
		"JSONCompactEachRow":          `[1,"03/02/2024"] [2,"15/01/2024"]`,
		"JSONCompactEachRowWithNames": `["d","n"] ["03/02/2024",1] ["15/01/2024",2]`,
		"JSONColumns":                 `{"n":[1,2],"d":["03/02/2024","15/01/2024"]}`,
		"JSONCompactColumns":          `[[1,2],["02/03/2024","01/15/2024"]]`,
	} {
		expect(t, format, into(t, "n UInt8, d Date"), input, "(1,'2024-02-03')(2,'2024-01-15')")
	}
	expect(t, "JSONEachRow", into(t, "t DateTime('UTC')"), `[{"t":"2\/3\/2024 10:30"},{"t":"1/15/2024 10:30"},{"t":0}]`,
		"('2024-02-03 10:30:00')('2024-01-15 10:30:00')('1970-01-01 00:00:00')")
}

func TestHandmadeValues(t *testing.T) {
	expect(t, "CSV", handmade(t, "x Float64, n Int64"),
		"x;n\n1,5;1.200\n−0,25;3\n", "(1.5,1200)(-0.25,3)",
		",x,n\n0,1,2\n1,3,4\n", "(1,2)(3,4)",
		",x,n\n17,1,2\n", "!row 1 (line 2): cell 1 holds")
	expect(t, "CSV", handmade(t, "s String, x Float64"), "s;x\n1,5;1.200\n", "('1,5',1.2)")
	expect(t, "CSV", handmade(t, "d Date, t DateTime('UTC')"),
		"03/02/2024,2/3/2024 6:05 PM\n15/01/2024,1/15/2024 10:30\n", "('2024-02-03','2024-02-03 18:05:00')('2024-01-15','2024-01-15 10:30:00')",
		"03/02/2024,0\n", `!row 1, column d: "03/02/2024" may have the day or the month first`,
		strings.Repeat("15/01/2024,0\n", layoutRows)+"01/15/2024,0\n", `!row 101, column d: "01/15/2024" has its day and month the other way round`,
		"2024-01-15,45306.4375\n", "!row 1, column t: 45306.4375 may count seconds from 1970, or days")
}

func TestHandmadeInference(t *testing.T) {
	for input, want := range map[string]string{
		"title,body\nA hat,It is red\n":                     "title String, body String",
		"title,body\n":                                      "title String, body String",
		"hat,red\nsock,red\n":                               "c1 String, c2 String",
		"x,n\n1.5,\"1,200\"\n−2,3\n":                        "x Float64, n Int64",
		"x;n;m\n1,5;1.200;1 200\n2;3;4\n":                   "x Float64, n Int64, m Int64",
		"d,n\n03/02/2024,1\n15/01/2024,2\n":                 "d Date, n Int64",
		"n;ip;phone;cost\n1;192.168.100.200;555 123 456;$5": "n Int64, ip String, phone String, cost String",
		"n,code\n1,12345\n2,A1234\n":                        "n Int64, code String",
	} {
		header, err := inferred("CSV", input, handmade(t, ""))
		var got []string
		for _, field := range header {
			got = append(got, fmt.Sprint(field.Name, " ", field.Type.NotNull()))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%q: got %q (%v), want %s", input, got, err, want)
		}
	}
	expect(t, "CSV", handmade(t, ""),
		"id,v\n1,\"[1,2]\"\n2,\"[1,x]\"\n", `!row 2 (line 3), column v: cannot read "x"`,
		"id,v\n1,[1 2 ... 9]\n", `!row 1 (line 2), column v: cannot read "..."`,
		"id,s\n1,[2 hats]\n", "(1,'[2 hats]')",
		"id,s\n1,caf\xe9\n", `!row 1 (line 2), column s: "caf\xe9" is not UTF-8`,
		"id,x\n1,2.5\n2,n/a\n", `!row 2 (line 3), column x: cannot read "n/a"`,
		"id,x\n1,2.5\n2,(0.25)\n", `!row 2 (line 3), column x: cannot read "(0.25)"`)
	expect(t, "JSONEachRow", handmade(t, ""), `{"d":"03/02/2024"}`, `!row 1, column d: "03/02/2024" may have the day`)
	expect(t, "CSV", ReadOptions{}, "id,x\n1,2.5\n2,n/a\n", "(1,'2.5')(2,'n/a')")
}

func TestPrettyLeavesRoomForControlCharacters(t *testing.T) {
	header, block := readBlock(t, "s String", `('abc')('a\0')`)
	table := strings.Map(Visible, written(t, "PrettyCompact", header, block, WriteOptions{}))
	if !strings.Contains(table, "│ abc │") || !strings.Contains(table, "│ a␀  │") {
		t.Error(table)
	}
}
