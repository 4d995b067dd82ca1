// Package external declares tables whose rows live outside the data folder.
//
// The program hands its sources to sql.Open, so the engine links none of their client libraries. A source
// dials only through internal/egress, and parser.MaskSecrets must know which of its arguments are secret.
package external

import (
	"context"
	"iter"
	"net/http"
	"slices"
	"strings"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/loaders"
	"searchd/sql/settings"
)

// Source declares a table function, the table engine that takes the same arguments, or a database engine.
type Source struct {
	Function, Engine string // either may be empty
	Syntax           string // of the arguments
	Doc, Example     string

	// Open reads the arguments. It should leave the network to the table's methods.
	Open func(Call) (Table, error)
	// OpenCatalog is set in place of Open for a database engine.
	OpenCatalog func(Call) (Catalog, error)
	// OpenBackup is set beside Open if BACKUP and RESTORE take the name of the function.
	OpenBackup func(Call) (engine.BackupStore, error)
}

// Call is one use of a source, by one statement.
type Call struct {
	Args    []string          // constants as text, and bare words such as NOSIGN
	Headers http.Header       // from an argument headers('name' = 'value', ...)
	Options map[string]string // the SETTINGS of a database
	Columns []types.Field     // as CREATE TABLE declared them, or nil

	Read     loaders.ReadOptions
	Write    loaders.WriteOptions
	Settings *settings.Settings
	QueryID  string
}

// Table is outside rows, as one statement sees them.
type Table interface {
	// Describe returns the columns: those of the Call if it has any, and otherwise what the data shows.
	Describe(context.Context) (Description, error)
	// Read divides the rows into pieces, which run in parallel and whose rows keep this order. It is
	// called after Describe, and any number of times. The context ends when the pieces have.
	Read(context.Context, Request) iter.Seq2[Piece, error]
}

// Description is what a query is planned by.
type Description struct {
	Columns []types.Field
	Virtual int     // how many of the last Columns are left out of SELECT *
	Rows    float64 // an estimate, or 0
}

// Request says which part of a table a query needs.
type Request struct {
	Columns []int // ascending places in Description.Columns; none if rows are only counted
	// Filter holds for every row that is needed, and the ID of a column in it is its place. It is an offer:
	// the query tests each row itself.
	Filter engine.Condition
	// Lends says that the query is done with a block once push returns, so that its memory may be used again.
	Lends bool
}

// Piece pushes blocks of the requested columns, which the receiver may keep unless they are lent, and stops at its first error.
// A piece may never be run, so it must hold nothing that outlasts the context of Read.
type Piece func(push func(column.Block) error) error

// Writable is a table that takes INSERT.
type Writable interface {
	// Declared returns the columns if they are known without looking at any data, or nil.
	Declared() []types.Field
	// Write stores the rows that fill pushes, or nothing if it fails. It does not keep a block.
	Write(ctx context.Context, columns []types.Field, fill Piece) error
}

// Catalog is a database whose tables are listed elsewhere.
type Catalog interface {
	Tables(context.Context) ([]string, error)
	// Table fails with errcode.UnknownTable if there is none of the name.
	Table(ctx context.Context, name string) (Table, error)
}

// Sources are those that a program has wired in.
type Sources []Source

// Function returns the source of a table function, in any letter case, or nil.
func (all Sources) Function(name string) *Source {
	return all.find(func(s Source) bool { return strings.EqualFold(s.Function, name) })
}

// Engine returns the source of a table engine, or nil.
func (all Sources) Engine(name string) *Source {
	return all.find(func(s Source) bool { return s.Engine == name && s.Open != nil })
}

// DatabaseEngine returns the source of a database engine, or nil.
func (all Sources) DatabaseEngine(name string) *Source {
	return all.find(func(s Source) bool { return s.Engine == name && s.OpenCatalog != nil })
}

func (all Sources) find(match func(Source) bool) *Source {
	if i := slices.IndexFunc(all, match); i >= 0 {
		return &all[i]
	}
	return nil
}
