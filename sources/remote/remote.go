// Package remote reads and writes the tables of other servers, over ClickHouse's HTTP protocol with Native blocks.
package remote

import (
	"context"
	"io"
	"slices"
	"strings"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/egress"
	"searchd/internal/errcode"
	"searchd/loaders"
	"searchd/sources/store"
	"searchd/sql/ast"
	"searchd/sql/ddl"
	"searchd/sql/external"
	"searchd/sql/shards"
)

const syntax = "addresses, database.table | database, table[, user[, password]]"

// Sources declares remote and remoteSecure.
func Sources(dialer *egress.Dialer) external.Sources {
	return external.Sources{
		{Function: "remote", Engine: "Remote", Syntax: syntax, Open: opener(dialer, "http"),
			Example: "SELECT count() FROM remote('shard{1..3}:8123', default.notes, 'reader', 'password')",
			Doc:     "Reads or writes a table of other servers. Commas and ranges in the addresses part shards, and | parts replicas."},
		{Function: "remoteSecure", Engine: "RemoteSecure", Syntax: syntax, Open: opener(dialer, "https"),
			Example: "SELECT count() FROM remoteSecure('search.example.com:8443', default.notes, 'reader', 'password')",
			Doc:     "Is remote over TLS."},
	}
}

// table is a table that each of some shards has.
type table struct {
	*shards.Query
	*cluster
	name string // quoted
}

func opener(dialer *egress.Dialer, scheme string) func(external.Call) (external.Table, error) {
	return func(call external.Call) (_ external.Table, err error) {
		name, credentials, ok := readArguments(call.Args)
		if !ok || call.Headers != nil {
			return nil, errcode.NumberOfArgumentsDoesntMatch.Errorf("the arguments of remote are %s", syntax)
		}
		c := &cluster{transport: dialer.Transport(), scheme: scheme, call: call, user: "default"}
		if len(credentials) > 0 {
			c.user, c.password = credentials[0], strings.Join(credentials[1:], "")
		}
		c.shards, err = shardsOf(call.Args[0], scheme == "https")
		quoted := ast.QuoteIdent(name.Database) + "." + ast.QuoteIdent(name.Name)
		return &table{shards.NewQuery(c.selectFromAll, quoted, call.Settings), c, quoted}, err
	}
}

func readArguments(args []string) (name ast.TableName, credentials []string, ok bool) {
	if len(args) < 2 {
		return name, nil, false
	}
	if name.Database, name.Name, ok = strings.Cut(args[1], "."); ok {
		name.Database, name.Name = strings.Trim(name.Database, "`"), strings.Trim(name.Name, "`")
		return name, args[2:], len(args) <= 4
	}
	if len(args) == 2 {
		return ast.TableName{Database: "default", Name: args[1]}, nil, true
	}
	return ast.TableName{Database: args[1], Name: args[2]}, args[3:], len(args) <= 5
}

var kinds = map[string]engine.ColumnKind{"MATERIALIZED": engine.Materialized, "ALIAS": engine.Alias, "EPHEMERAL": engine.Ephemeral}

// Definitions implements external.Forwarding. The first shard speaks for all.
func (t *table) Definitions(ctx context.Context) (columns []engine.ColumnDef, _ error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	describe := shards.Select{Text: "DESCRIBE TABLE " + t.name}
	for _, name := range []string{"name", "type", "default_type", "default_expression"} {
		describe.Header = append(describe.Header, types.Field{Name: name, Type: types.String})
	}
	answer, err := t.selectFrom(ctx, t.shards[0], describe)
	if err != nil {
		return nil, err
	}
	t.foreignZone = !slices.Contains([]string{"", "UTC", "Etc/UTC"}, answer.response.Header.Get("X-Clickhouse-Timezone"))
	var fields []types.Field
	var defaults [][2]string
	err = answer.push(func(b column.Block) error {
		cell := func(c, row int) string { return string(column.Flatten(b.Columns[c]).(*column.Strings).At(row)) }
		for row := range b.Rows {
			of, err := types.Parse(cell(1, row))
			if err != nil {
				return errcode.Of(err).Errorf("column %s of the remote table: %w", cell(0, row), err)
			}
			fields, defaults = append(fields, types.Field{Name: cell(0, row), Type: of}), append(defaults, [2]string{cell(2, row), cell(3, row)})
		}
		return nil
	})
	columns = ddl.Columns(fields)
	for i, d := range defaults {
		columns[i].Kind, columns[i].Default = kinds[d[0]], d[1]
	}
	return columns, err
}

// Describe implements external.Table. It asks even for declared columns, since a condition must meet the declared type.
func (t *table) Describe(ctx context.Context) (d external.Description, _ error) {
	definitions, err := t.Definitions(ctx)
	if err != nil {
		return d, err
	}
	stored := map[string]*types.Type{}
	var computed []types.Field
	for _, c := range definitions {
		switch field := (types.Field{Name: c.Name, Type: c.Type}); c.Kind {
		case engine.Ephemeral:
			continue
		case engine.Ordinary:
			d.Columns = append(d.Columns, field)
		default:
			computed = append(computed, field)
		}
		stored[c.Name] = c.Type
	}
	if d.Columns, d.Virtual = append(d.Columns, computed...), len(computed); t.call.Columns != nil {
		d = external.Description{Columns: t.call.Columns}
	}
	for _, c := range d.Columns {
		if stored[c.Name] == nil {
			return d, errcode.NoSuchColumnInTable.Errorf("the remote table %s has no column %s", t.name, ast.QuoteIdent(c.Name))
		}
		t.AddColumn(c, stored[c.Name])
	}
	return d, nil
}

// Declared implements external.Writable.
func (t *table) Declared() []types.Field { return t.call.Columns }

// Write implements external.Writable. The rows wait in a file until all are known to be good, because
// ClickHouse keeps the first blocks of an INSERT that fails.
func (t *table) Write(ctx context.Context, columns []types.Field, fill external.Piece) error {
	if len(t.shards) > 1 || len(t.shards[0]) > 1 {
		return errcode.NotImplemented.Errorf("an INSERT into several shards or replicas could not be all or nothing: insert into one address at a time")
	}
	rows, err := store.Spool(t.call.Read.TempDir, func(file io.Writer) error {
		w, err := loaders.NewWriter("Native", file, columns, loaders.WriteOptions{})
		if err == nil {
			err = fill(w.Write)
		}
		if err != nil {
			return err
		}
		return w.Close(loaders.Statistics{})
	})
	if err != nil {
		return err
	}
	defer rows.Close()
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = ast.QuoteIdent(c.Name)
	}
	return t.insert(ctx, "INSERT INTO "+t.name+" ("+strings.Join(names, ", ")+") FORMAT Native", rows.SectionReader)
}
