// Package ddl translates between table definitions in SQL and the engine's schemas.
//
// The engine keeps keys, defaults and index expressions as SQL text. This package checks that text
// on the way in, compiles it for inserts, and turns a schema back into the statement that creates it.
package ddl

import (
	"slices"
	"strconv"
	"strings"

	"searchd/engine"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/internal/suggest"
	"searchd/sql/ast"
)

// Engine is the name of the one table engine.
const Engine = "MergeTree"

// otherEngines are ClickHouse's, beside the variants of MergeTree.
var otherEngines = strings.Fields(`Alias Buffer Dictionary Distributed EmbeddedRocksDB File GenerateRandom Iceberg Join
	Kafka KeeperMap Log Memory Merge MySQL Null PostgreSQL S3 Set StripeLog TinyLog URL View`)

// NewSchema returns the checked schema that s declares. If s has no columns of its own, it takes the selected ones.
func NewSchema(s *ast.CreateTable, selected []types.Field) (*engine.Schema, error) {
	if err := checkEngine(s.Engine); err != nil {
		return nil, err
	}
	schema := &engine.Schema{Comment: s.Comment}
	for _, c := range s.Columns {
		def, err := newColumn(c)
		if err != nil {
			return nil, err
		}
		schema.Columns = append(schema.Columns, def)
	}
	if len(s.Columns) == 0 {
		schema.Columns = Columns(selected)
	}
	for _, index := range s.Indexes {
		schema.Indexes = append(schema.Indexes, newIndex(index))
	}
	if err := setKeys(schema, s); err != nil {
		return nil, err
	}
	if err := setSettings(schema, s.TableSettings); err != nil {
		return nil, err
	}
	return schema, complete(schema)
}

// Columns returns a plain column for each field.
func Columns(fields []types.Field) []engine.ColumnDef {
	columns := make([]engine.ColumnDef, len(fields))
	for i, field := range fields {
		columns[i] = engine.ColumnDef{Name: field.Name, Type: field.Type}
	}
	return columns
}

// Like returns s with the structure of another table in place of its AS clause. Clauses that s has of its own win.
func Like(s *ast.CreateTable, other *engine.TableView) (*ast.CreateTable, error) {
	model, err := Definition(other)
	if err != nil {
		return nil, err
	}
	merged := *s
	merged.AsTable, merged.Columns, merged.Indexes = nil, model.Columns, model.Indexes
	if s.OrderBy == nil && s.PrimaryKey == nil {
		merged.OrderBy, merged.PrimaryKey = model.OrderBy, model.PrimaryKey
	}
	if s.UniqueKey == nil {
		merged.UniqueKey = model.UniqueKey
	}
	merged.TableSettings = slices.Concat(model.TableSettings, s.TableSettings)
	return &merged, nil
}

func checkEngine(call *ast.Call) error {
	switch {
	case call == nil || call.Name == Engine && len(call.Args) == 0:
		return nil
	case call.Name == Engine:
		return errcode.BadArguments.Errorf("the engine %s takes no arguments; use ORDER BY and SETTINGS", Engine)
	case call.Name == "ReplacingMergeTree":
		return errcode.NotImplemented.Errorf("the engine %s is not supported; use %s with UNIQUE KEY", call.Name, Engine)
	case strings.HasSuffix(call.Name, Engine) || slices.Contains(otherEngines, call.Name):
		return errcode.NotImplemented.Errorf("the engine %s is not supported; use %s", call.Name, Engine)
	}
	return errcode.UnknownStorage.Errorf("unknown table engine %s%s", call.Name, suggest.Hint(call.Name, []string{Engine}))
}

// newColumn leaves Type nil if the column has only a default.
func newColumn(c ast.ColumnDef) (def engine.ColumnDef, err error) {
	def.Name = c.Name
	if c.Type != "" {
		if def.Type, err = types.Parse(string(c.Type)); err != nil {
			return def, inColumn(c.Name, err)
		}
	}
	if c.Default != nil {
		def.Default = ast.Format(c.Default)
	}
	if c.Comment != nil {
		def.Comment = *c.Comment
	}
	for _, codec := range c.Codecs {
		def.Codec = append(def.Codec, engine.Call{Name: codec.Name, Args: formatAll(codec.Args)})
	}
	return def, nil
}

func inColumn(name string, err error) error {
	return errcode.Of(err).Errorf("column %s: %w", ast.QuoteIdent(name), err)
}

func newIndex(index ast.IndexDef) engine.IndexDef {
	def := engine.IndexDef{
		Name:        index.Name,
		Expr:        ast.Format(index.Expr),
		Type:        engine.Call{Name: strings.ToLower(index.Type.Name), Args: formatAll(index.Type.Args)},
		Granularity: int(min(index.Granularity, 1<<40)),
	}
	if def.Granularity == 0 {
		def.Granularity = 1
		if def.Type.Name == "vector_similarity" || def.Type.Name == "text" {
			def.Granularity = 100_000_000 // ClickHouse's way to say one per part
		}
	}
	return def
}

func formatAll(exprs []ast.Expr) (texts []string) {
	for _, e := range exprs {
		texts = append(texts, ast.Format(e))
	}
	return texts
}

// keyParts returns the expressions of a key, which is a tuple unless it has just one.
func keyParts(key ast.Expr) []ast.Expr {
	if tuple, ok := key.(*ast.Call); ok && tuple.Name == "tuple" {
		return tuple.Args
	}
	if key == nil {
		return nil
	}
	return []ast.Expr{key}
}

func setKeys(schema *engine.Schema, s *ast.CreateTable) error {
	sorting, primary := formatAll(keyParts(s.OrderBy)), formatAll(keyParts(s.PrimaryKey))
	if s.OrderBy == nil {
		sorting = primary
	} else if s.PrimaryKey == nil {
		primary = sorting
	}
	if len(primary) > len(sorting) || !slices.Equal(primary, sorting[:len(primary)]) {
		return errcode.BadArguments.Errorf("the primary key (%s) must be a prefix of the sorting key (%s)",
			strings.Join(primary, ", "), strings.Join(sorting, ", "))
	}
	schema.OrderBy, schema.PrimaryKey = sorting, len(primary)
	for _, part := range keyParts(s.UniqueKey) {
		id, ok := part.(*ast.Ident)
		if !ok {
			return errcode.BadArguments.Errorf("UNIQUE KEY takes column names, not %s", ast.Format(part))
		}
		schema.UniqueKey = append(schema.UniqueKey, strings.Join(id.Parts, "."))
	}
	return nil
}

// tableSettings are those that a table may have. The engine reads the ones on materializing indexes; the rest
// tune what it does another way, or unlock what it never locks.
var tableSettings = strings.Fields(`materialize_skip_indexes_on_merge exclude_materialize_skip_indexes_on_merge
	materialize_skip_indexes_on_insert exclude_materialize_skip_indexes_on_insert
	add_minmax_index_for_numeric_columns add_minmax_index_for_string_columns allow_nullable_key allow_suspicious_indices
	auto_statistics_types enable_mixed_granularity_parts index_granularity index_granularity_bytes
	max_bytes_to_merge_at_max_space_in_pool max_compress_block_size max_parts_in_total merge_max_block_size
	min_age_to_force_merge_seconds min_bytes_for_full_part_storage min_bytes_for_wide_part min_compress_block_size
	min_rows_for_wide_part old_parts_lifetime parts_to_delay_insert parts_to_throw_insert
	ratio_of_defaults_for_sparse_serialization vertical_merge_algorithm_min_rows_to_activate`)

func setSettings(schema *engine.Schema, list []ast.Setting) error {
	schema.Settings = map[string]string{}
	for _, s := range list {
		if !slices.Contains(tableSettings, s.Name) && !strings.HasPrefix(s.Name, "allow_experimental_") {
			return errcode.UnknownSetting.Errorf("unknown table setting %s%s", s.Name, suggest.Hint(s.Name, tableSettings))
		}
		switch value, ok := s.Value.(*ast.Literal); {
		case !ok:
			return errcode.BadArguments.Errorf("the table setting %s needs a number or a string", s.Name)
		case value.Kind == ast.StringLiteral:
			schema.Settings[s.Name] = value.Str
		case value.Kind == ast.BoolLiteral:
			schema.Settings[s.Name] = strconv.FormatUint(value.Uint, 10)
		default:
			schema.Settings[s.Name] = ast.Format(value)
		}
	}
	return nil
}
