package binder

import "searchd/sql/function"

// TableFunction describes a function that may stand in FROM.
type TableFunction struct {
	Name    string
	Aliases []string
	Doc     string
	Example function.Example // without Want, it needs data from elsewhere
}

// TableFunctions describes all of them.
func TableFunctions() []TableFunction {
	example := func(sql, want string) function.Example { return function.Example{SQL: sql, Want: want} }
	return []TableFunction{
		{
			"numbers", []string{"numbers_mt"}, "numbers([[start, ]length[, step]]): The column number, with every step-th of length whole numbers from start. Without arguments it has no end.",
			example("SELECT number FROM numbers(10, 6, 2)", "10\n12\n14"),
		},
		{
			"generate_series", []string{"generateSeries"}, "generate_series(first, last[, step]): The whole numbers from first to last, both included.",
			example("SELECT * FROM generate_series(1, 7, 3)", "1\n4\n7"),
		},
		{
			"zeros", []string{"zeros_mt"}, "zeros(length): The column zero, with that many zeros.",
			example("SELECT count(), sum(zero) FROM zeros(5)", "5\t0"),
		},
		{
			"values", nil, "values([structure, ]row, ...): The rows given, each a tuple or one value.",
			example("SELECT name FROM values('id UInt8, name String', (1, 'ash'), (2, 'elm'))", "ash\nelm"),
		},
		{
			"format", nil, "format(name, [structure, ]text): The rows that a text holds in an input format. Without a structure, the columns are inferred.",
			example(`SELECT a + 1 FROM format(JSONEachRow, '{"a": 1}')`, "2"),
		},
		{
			"view", nil, "view(query): The rows of a SELECT.",
			example("SELECT a FROM view(SELECT 1 AS a)", "1"),
		},
		{
			"merge", nil, "merge([database, ]pattern): The rows of all the tables whose names match a regular expression.",
			example("SELECT count() FROM merge('^events_')", ""),
		},
		{
			"rrf", nil, `rrf(query, query, ...): The columns key, score and ranks, from the reciprocal rank fusion of ordered subqueries of one column each. ` +
				`$$\text{score} = \sum_i \frac{1}{60 + \text{rank}_i}$$`,
			example("SELECT key, ranks FROM rrf((SELECT arrayJoin([7, 8])), (SELECT 8)) ORDER BY score DESC", "8\t[2,1]\n7\t[1,0]"),
		},
	}
}
