package binder

import (
	"strings"

	"searchd/internal/errcode"
	"searchd/sql/ast"
)

// InformationSchema is the database in which standard SQL describes tables. Its names may be in either case.
const InformationSchema = "information_schema"

// IsInformationSchema reports whether a database is that one.
func IsInformationSchema(database string) bool { return strings.EqualFold(database, InformationSchema) }

// informationViews are its tables, as queries of the system tables.
var informationViews = map[string]string{
	"schemata": `SELECT name AS catalog_name, name AS schema_name, 'default' AS schema_owner FROM system.databases`,
	"tables": `SELECT database AS table_catalog, database AS table_schema, name AS table_name,
		multiIf(engine LIKE '%View', 'VIEW', engine = 'System', 'SYSTEM VIEW', 'BASE TABLE') AS table_type,
		total_rows AS table_rows, total_bytes AS data_length, comment AS table_comment FROM system.tables`,
	"views": `SELECT database AS table_catalog, database AS table_schema, name AS table_name, as_select AS view_definition,
		'NONE' AS check_option, 'NO' AS is_updatable FROM system.tables WHERE engine LIKE '%View'`,
	"columns": `SELECT database AS table_catalog, database AS table_schema, table AS table_name, name AS column_name,
		position AS ordinal_position, default_expression AS column_default,
		if(type LIKE 'Nullable(%' OR type LIKE 'LowCardinality(Nullable(%', '1', '0') AS is_nullable,
		type AS data_type, character_octet_length AS character_maximum_length, character_octet_length,
		numeric_precision, numeric_precision_radix, numeric_scale, datetime_precision,
		type AS column_type, comment AS column_comment FROM system.columns`,
	"key_column_usage": `SELECT 'def' AS constraint_catalog, database AS constraint_schema, 'PRIMARY' AS constraint_name,
		'def' AS table_catalog, database AS table_schema, table AS table_name, name AS column_name, toUInt32(1) AS ordinal_position,
		CAST(NULL, 'Nullable(String)') AS referenced_table_schema, referenced_table_schema AS referenced_table_name,
		referenced_table_schema AS referenced_column_name FROM system.columns WHERE is_in_primary_key`,
}

func (s *scope) informationSchema(name string) (relation, error) {
	text, ok := informationViews[strings.ToLower(name)]
	if !ok {
		return relation{}, errcode.UnknownTable.Errorf("table %s.%s does not exist", InformationSchema, ast.QuoteIdent(name))
	}
	query, err := ParseQuery(text)
	if err != nil {
		return relation{}, err
	}
	r, err := s.inline(query, func(*Env) {})
	for _, c := range r.columns {
		c.name, c.hidden = strings.ToUpper(c.name), true
		r.columns = append(r.columns, c)
	}
	return r, err
}
