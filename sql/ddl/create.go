// Package ddl translates between table definitions in SQL and the engine's schemas.
//
// The engine keeps keys, defaults and index expressions as SQL text. This package checks that text
// on the way in, compiles it for inserts, and turns a schema back into the statement that creates it.
package ddl

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"searchd/engine"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/internal/suggest"
	"searchd/sql/ast"
)

// NewSchema returns the checked schema that s declares. If s has no columns of its own, it takes the
// selected ones. What depends on other tables is left to the caller: View, Target and the arguments of Merge.
func NewSchema(s *ast.CreateTable, selected []types.Field) (schema *engine.Schema, err error) {
	schema = &engine.Schema{Comment: s.Comment, TTL: newTTL(s.TTL), Settings: map[string]string{}}
	if schema.Engine, err = newEngine(s.Engine); err != nil {
		return nil, err
	}
	for _, c := range s.Columns {
		defs, err := newColumns(c)
		if err != nil {
			return nil, err
		}
		if columnAt(schema, defs[0].Name) >= 0 {
			return nil, errcode.IllegalColumn.Errorf("column %s is declared twice", ast.QuoteIdent(defs[0].Name))
		}
		schema.Columns = append(schema.Columns, defs...)
	}
	if len(s.Columns) == 0 {
		schema.Columns = Columns(selected)
	}
	for _, index := range s.Indexes {
		schema.Indexes = append(schema.Indexes, newIndex(index))
	}
	for _, c := range s.Constraints {
		err = cmp.Or(err, changeConstraint(schema, ast.AlterCommand{Kind: ast.AddConstraint, Constraint: c}))
	}
	if err := cmp.Or(err, setKeys(schema, s), setSettings(schema, s.TableSettings)); err != nil {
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
	if merged.Constraints = model.Constraints; s.Engine == nil && model.Object == "" {
		merged.Engine = model.Engine
	}
	if merged.Engine != nil && !strings.HasSuffix(merged.Engine.Name, Engine) {
		merged.Indexes = nil
		return &merged, nil
	}
	if s.OrderBy == nil && s.PrimaryKey == nil {
		merged.OrderBy, merged.PrimaryKey, merged.Descending = model.OrderBy, model.PrimaryKey, model.Descending
	}
	if s.TTL == nil && s.Engine == nil {
		merged.TTL = model.TTL
	}
	merged.UniqueKey, merged.PartitionBy = cmp.Or(s.UniqueKey, model.UniqueKey), cmp.Or(s.PartitionBy, model.PartitionBy)
	merged.TableSettings = slices.Concat(model.TableSettings, s.TableSettings)
	return &merged, nil
}

// newColumn leaves Type nil if the column has only a default.
func newColumn(c ast.ColumnDef) (def engine.ColumnDef, err error) {
	def.Name, def.Kind = c.Name, engine.ColumnKind(c.Kind)
	if c.Type != "" {
		if def.Type, err = types.Parse(string(c.Type)); err != nil {
			return def, inColumn(c.Name, err)
		}
	}
	if c.Default != nil {
		def.Default = ast.Format(c.Default)
	}
	if c.TTL != nil {
		def.TTL = ast.Format(c.TTL)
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

func setKeys(schema *engine.Schema, s *ast.CreateTable) (err error) {
	sorting, primary := formatAll(ast.KeyParts(s.OrderBy)), formatAll(ast.KeyParts(s.PrimaryKey))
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
	schema.PartitionBy, schema.Descending = formatAll(ast.KeyParts(s.PartitionBy)), s.Descending
	schema.UniqueKey, err = columnNames(ast.KeyParts(s.UniqueKey), "UNIQUE KEY")
	return err
}

// tableSettings are those that a table may have. The engine reads the ones on materializing indexes; the rest
// tune what it does another way, or unlock what it never locks.
var tableSettings = strings.Fields(`materialize_skip_indexes_on_merge exclude_materialize_skip_indexes_on_merge
	materialize_skip_indexes_on_insert exclude_materialize_skip_indexes_on_insert
	add_minmax_index_for_numeric_columns add_minmax_index_for_string_columns allow_nullable_key allow_suspicious_indices
	add_minmax_index_for_temporal_columns enable_block_number_column enable_block_offset_column
	merge_with_ttl_timeout ttl_only_drop_parts storage_policy max_suspicious_broken_parts use_minimalistic_part_header_in_zookeeper
	compress_marks compress_primary_key min_age_to_force_merge_on_partition_only allow_floating_point_partition_key
	auto_statistics_types enable_mixed_granularity_parts index_granularity index_granularity_bytes
	max_bytes_to_merge_at_max_space_in_pool max_compress_block_size max_parts_in_total merge_max_block_size
	min_age_to_force_merge_seconds min_bytes_for_full_part_storage min_bytes_for_wide_part min_compress_block_size
	min_rows_for_wide_part old_parts_lifetime parts_to_delay_insert parts_to_throw_insert
	allow_dimensions_outside_sorting_key allow_minmax_index_for_json allow_vertical_merges_from_compact_to_wide_parts
	ratio_of_defaults_for_sparse_serialization vertical_merge_algorithm_min_rows_to_activate`)

func setSettings(schema *engine.Schema, list []ast.Setting) error {
	for _, s := range list {
		if !slices.Contains(tableSettings, s.Name) && !strings.HasPrefix(s.Name, "allow_experimental_") {
			return errcode.UnknownSetting.Errorf("unknown table setting %s%s", s.Name, suggest.Hint(s.Name, tableSettings))
		}
		switch value, ok := s.Value.(*ast.Literal); {
		case s.Value == nil:
			delete(schema.Settings, s.Name)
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
	if policy := cmp.Or(schema.Settings["storage_policy"], "default"); policy != "default" {
		return errcode.NotImplemented.Errorf("the storage policy %s is not supported: all data is in one folder", policy)
	}
	for _, kind := range engine.SplitIndexNames(schema.Settings["auto_statistics_types"]) {
		if !slices.Contains([]string{"basic", "minmax", "uniq", "uniq_v2", "tdigest", "countmin"}, strings.ToLower(kind)) {
			return errcode.IncorrectQuery.Errorf("unknown type of statistics %s", kind)
		}
	}
	return nil
}
