package binder

import "searchd/sql/function"

// Forms describes the functions that the binder implements, since they need more than their arguments' values.
// They have no Bind.
func Forms() []*function.Scalar {
	form := func(name, doc, example, want string, aliases ...string) *function.Scalar {
		return &function.Scalar{Name: name, Aliases: aliases, Doc: name + doc, Example: function.Example{SQL: "SELECT " + example, Want: want}}
	}
	return []*function.Scalar{
		form("in", "(x, set): Whether x is in a list, an array, a subquery or a table.", "2 IN (1, 2)", "1", "globalIn"),
		form("notIn", "(x, set): The opposite of in.", "2 NOT IN (1, 2)", "0", "globalNotIn"),
		form("arrayJoin", "(a Array): Repeats the row for each element of a.", "sum(arrayJoin([1, 2]))", "3", "unnest"),
		form("arrayFold", "(lambda, a Array, ..., start): Passes each element to the lambda, after its last result.",
			"arrayFold((total, x) -> total + x, [1, 2], toUInt64(0))", "3"),
		form("grouping", "(key, ...): A bit for each key, set where a subtotal leaves it out.",
			"max(g) FROM (SELECT grouping(number) AS g FROM numbers(1) GROUP BY ROLLUP(number))", "1"),
		form("untuple", "(t): The elements of a tuple, as columns or arguments.", "untuple((1, 'a'))", "1\ta"),
		form("getSetting", "(name const String): The value of a setting.", "getSetting('join_use_nulls')", "false"),
		form("currentDatabase", "(): The database of the tables that are named without one.", "currentDatabase() != ''", "1",
			"current_database", "DATABASE", "SCHEMA"),
		form("currentUser", "(): The name of the user.", "toTypeName(currentUser())", "String", "current_user", "session_user", "user"),
		form("rowNumberInAllBlocks", "(): The place of the row, from 0.", "rowNumberInAllBlocks()", "0"),
		form(SerialFunction, "(series const String[, first const Integer]): The next number of a counter that survives restarts.",
			"toTypeName(generateSerialID('orders'))", "UInt64"),
	}
}
