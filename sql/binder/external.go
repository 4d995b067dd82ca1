package binder

import (
	"searchd/engine"
	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/external"
	"searchd/sql/plan"
)

// Outside opens the tables whose rows live outside the data folder.
type Outside interface {
	Defined
	Stream(*engine.TableView, *ast.Stream) (*External, error)
	HasFunction(name string) bool
	// Function takes a call that ExternalCall has reduced to constants.
	Function(*ast.Call) (*External, error)
	Engine(*engine.TableView) (*External, error)
	// InCatalog returns nil if the database is not one whose tables are listed elsewhere.
	InCatalog(engine.Name) (*External, error)
}

// External is an open outside table.
type External struct {
	Name  string
	Table external.Table
	external.Description
}

func (s *scope) external(table *External, err error) (relation, error) {
	if err != nil {
		return relation{}, err
	}
	node := &plan.External{Name: table.Name, Table: table.Table, Rows: table.Rows, Settings: s.settings}
	for place, c := range s.newColumns(table.Columns) {
		node.Columns = append(node.Columns, plan.StoredColumn{Column: c, Source: engine.ColumnRef{ID: engine.ColumnID(place), Type: c.Type}})
	}
	r := relationOf(node)
	for i := len(r.columns) - table.Virtual; i < len(r.columns); i++ {
		r.columns[i].hidden = true
	}
	return r, nil
}

func (s *scope) externalFunction(call *ast.Call) (relation, error) {
	call, err := s.reduceArguments(call)
	if err != nil {
		return relation{}, err
	}
	return s.external(s.env.Outside.Function(call))
}

// Structure reads a list of names and types, such as 'a UInt8, b String'.
func Structure(text string) ([]types.Field, error) { return structure(text) }

// ExternalCall returns the call of an outside source with each argument reduced to a string, or to
// headers(name = value, ...) of strings.
func ExternalCall(env *Env, call *ast.Call) (*ast.Call, error) {
	return newRoot(env, &plan.Query{}).reduceArguments(call)
}

func (s *scope) reduceArguments(call *ast.Call) (*ast.Call, error) {
	reduced := ast.NewCall(call.Name)
	for i, arg := range call.Args {
		inner, _ := arg.(*ast.Call)
		if inner != nil && (inner.Name == "headers" || call.Name == "headers" && inner.Name == "equals") {
			list, err := s.reduceArguments(inner)
			if err != nil {
				return nil, err
			}
			reduced.Args = append(reduced.Args, list)
			continue
		}
		value, err := s.constant(arg, "an argument")
		id, isWord := arg.(*ast.Ident)
		switch code := errcode.Of(err); {
		case err == nil:
			reduced.Args = append(reduced.Args, ast.NewString(string(text.NewPrinter(value.Type, value.Value, text.Raw)(nil, 0))))
		case isWord:
			reduced.Args = append(reduced.Args, ast.NewString(ast.ColumnName(id)))
		default: // the cause might quote a secret
			return nil, code.Errorf("argument %d of %s cannot be computed as a constant", i+1, call.Name)
		}
	}
	return reduced, nil
}
