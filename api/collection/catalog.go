package collection

import (
	"context"
	"errors"
	"reflect"
	"sync"

	"searchd/api/access"
	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql"
	"searchd/sql/ast"
)

// maxCached bounds the cache, which does not hear of dropped tables.
const maxCached = 4096

// Catalog runs requests about the collections of a database engine. It is safe for concurrent use.
type Catalog struct {
	db *sql.Engine

	mu        sync.RWMutex
	cache     map[engine.Name]*Collection
	numbering sync.Map      // engine.Name to the channel that an upload holds while it numbers rows
	measuring chan struct{} // held by the call of Recall whose turn it is
}

// NewCatalog returns the catalog of db.
func NewCatalog(db *sql.Engine) *Catalog {
	return &Catalog{db: db, cache: map[engine.Name]*Collection{}, measuring: make(chan struct{}, 1)}
}

// Open returns a collection as it is now.
func (k *Catalog) Open(name string) (*Collection, error) {
	snapshot := k.db.Storage().Snapshot()
	defer snapshot.Release()
	table, err := snapshot.Table(ParseName(name))
	if err != nil {
		return nil, err
	}
	return k.collectionOf(table), nil
}

func (k *Catalog) collectionOf(table *engine.TableView) *Collection {
	k.mu.RLock()
	c := k.cache[table.Name]
	k.mu.RUnlock()
	if c != nil && c.schema == table.Schema {
		return c
	}
	c = describe(table.Name, table.Schema)
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.cache) >= maxCached {
		clear(k.cache)
	}
	k.cache[table.Name] = c
	return c
}

// Info is the state of a collection.
type Info struct {
	Name string `json:"name"`
	Definition
	KeyHasDefault bool        `json:"key_has_default,omitempty" doc:"Whether the table makes a key for a document without one."`
	Rows          int         `json:"rows"`
	Bytes         int64       `json:"bytes" doc:"The stored size."`
	Parts         int         `json:"parts"`
	Indexes       []IndexInfo `json:"indexes" nullable:"false"`
	Damage        string      `json:"damage,omitempty" doc:"Why a listed collection cannot be used. Its counts are then of its sound parts alone."`
}

// IndexInfo is the state of an index.
type IndexInfo struct {
	Name        string `json:"name"`
	Type        string `json:"type"`
	Rows        int    `json:"rows" doc:"The rows that it covers; the others are scanned."`
	PendingRows int    `json:"pending_rows" doc:"The rows that it is yet to be built for. Any others lie in parts too small to gain from it."`
	Bytes       int64  `json:"bytes"`
}

// Info returns the state of one collection.
func (k *Catalog) Info(name string) (Info, error) {
	snapshot := k.db.Storage().Snapshot()
	defer snapshot.Release()
	table, err := snapshot.Table(ParseName(name))
	if err != nil {
		return Info{}, err
	}
	return k.infoOf(table), table.Damage()
}

// List returns the state of every collection of every database.
func (k *Catalog) List() ([]Info, error) {
	snapshot := k.db.Storage().Snapshot()
	defer snapshot.Release()
	list := []Info{}
	for _, database := range snapshot.Databases() {
		tables, err := snapshot.Tables(database)
		if err != nil {
			return nil, err
		}
		for _, table := range tables {
			list = append(list, k.infoOf(table))
		}
	}
	return list, nil
}

func (k *Catalog) infoOf(table *engine.TableView) Info {
	c := k.collectionOf(table)
	info := Info{
		Name: FormatName(table.Name), Definition: c.Definition(), KeyHasDefault: c.Key != nil && c.Key.Column.Default != "",
		Rows: table.Rows(), Parts: len(table.Parts), Indexes: make([]IndexInfo, len(table.Schema.Indexes)),
	}
	for _, part := range table.Parts {
		info.Bytes += int64(part.BytesWithIndexes())
	}
	for i, index := range table.Schema.Indexes {
		info.Indexes[i] = indexInfo(table, index)
	}
	if err := table.Damage(); err != nil {
		info.Damage = err.Error()
	}
	return info
}

// indexInfo counts a part as covered once it has all of the index's files: codes alone are not a graph.
func indexInfo(table *engine.TableView, index engine.IndexDef) IndexInfo {
	info := IndexInfo{Name: index.Name, Type: index.Type.Name}
	for _, part := range table.Parts {
		size, lacks, wanted := part.IndexBytes(index.Name), false, true
		for _, file := range table.Schema.IndexFiles() {
			if file.Index == index.Name && part.IndexFileBytes(file.ID) == 0 {
				lacks, wanted = true, wanted && (file.Wanted == nil || file.Wanted(part.Rows(), false))
			}
		}
		if info.Bytes += int64(size); size > 0 && !lacks {
			info.Rows += part.LiveRows()
		} else if lacks && wanted {
			info.PendingRows += part.LiveRows()
		}
	}
	return info
}

// Create makes a collection, and reports false if it already exists with this very definition.
func (k *Catalog) Create(ctx context.Context, user access.User, name string, d Definition) (created bool, err error) {
	if d, err = d.complete(); err != nil {
		return false, err
	}
	_, err = k.execute(ctx, user, sql.Request{Statement: d.statement(ParseName(name))}, nil)
	if !errors.Is(err, errcode.TableAlreadyExists) {
		return err == nil, err
	}
	if c, err := k.Open(name); err == nil && c.Definition().equal(d) {
		return false, nil
	}
	return false, errcode.TableAlreadyExists.Errorf("the collection %s already exists, with another definition", name)
}

// equal ignores the order of fields, which many JSON libraries do not keep.
func (d Definition) equal(other Definition) bool {
	byName := func(fields Fields) map[string]FieldSpec {
		specs := map[string]FieldSpec{}
		for _, f := range fields {
			specs[f.Name] = f.FieldSpec
		}
		return specs
	}
	return d.Key == other.Key && reflect.DeepEqual(byName(d.Fields), byName(other.Fields))
}

// Drop removes a collection.
func (k *Catalog) Drop(ctx context.Context, user access.User, name string) error {
	_, err := k.execute(ctx, user, sql.Request{Statement: &ast.DropTable{Tables: []ast.TableName{tableName(ParseName(name))}}}, nil)
	return err
}

// blocks is a sql.Output that needs no header.
type blocks func(column.Block) error

func (blocks) Start([]types.Field) error { return nil }

func (each blocks) Write(block column.Block) error {
	if block.Rows == 0 {
		return nil
	}
	return each(block)
}

func (k *Catalog) execute(ctx context.Context, user access.User, request sql.Request, each blocks) (sql.Summary, error) {
	return k.session(user).Execute(ctx, request, each)
}

func (k *Catalog) session(user access.User) *sql.Session {
	session := k.db.NewSession(user.Name)
	session.Settings.Readonly = user.Readonly()
	return session
}
