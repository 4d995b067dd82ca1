package sql

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/binder"
	"searchd/sql/parser"
	"searchd/sql/udf"
)

// functions are the user-defined functions of an Engine.
type functions struct {
	folder     string // holds a folder for each function that a driver built
	drivers    []udf.Driver
	configured map[string]*udf.Runner
	built      sync.Map   // from the name of a folder to its *udf.Runner
	changing   sync.Mutex // held by CREATE and DROP
}

// storedFunction is a definition in the catalog.
type storedFunction struct {
	Statement []byte      // which need not be UTF-8
	Folder    string      `json:",omitempty"`
	Program   udf.Program `json:",omitzero"`

	create *ast.CreateFunction
}

func readFunction(definition string) (f storedFunction, err error) {
	if err := json.Unmarshal([]byte(definition), &f); err != nil {
		return f, errcode.CorruptedData.Errorf("the definition of a function: %w", err)
	}
	f.create, err = parseAs[*ast.CreateFunction](string(f.Statement))
	return f, err
}

func (f storedFunction) definition() string {
	text, _ := json.Marshal(f) // all its fields have a JSON form
	return string(text)
}

// parseAs reads a statement whose kind is known.
func parseAs[S ast.Statement](text string) (S, error) {
	parsed, err := parser.Parse(text)
	statement, ok := parsed.(S)
	if err == nil && !ok {
		err = errcode.CorruptedData.Errorf("a stored definition is of the wrong kind, %T", parsed)
	}
	return statement, err
}

func newFunctions(c udf.Config, folder string) (*functions, error) {
	all := &functions{folder: folder, drivers: c.Drivers, configured: map[string]*udf.Runner{}}
	for _, d := range c.Drivers {
		if len(d.CreateCommand) == 0 || folder == "" {
			return nil, fmt.Errorf("the driver %s needs a create_command, and a data folder to build in", d.Name)
		}
	}
	for _, f := range c.Functions {
		arguments, badArguments := binder.Structure(f.Arguments)
		returns, badResult := types.Parse(f.Returns)
		if err := cmp.Or(all.checkName(f.Name), badArguments, badResult, f.Check()); err != nil {
			return nil, fmt.Errorf("the configured function %s: %w", f.Name, err)
		}
		all.configured[f.Name] = udf.NewRunner(f.Program, "", arguments, returns)
	}
	return all, nil
}

func (all *functions) checkName(name string) error {
	if binder.IsBuiltInFunction(name) || all.configured[name] != nil {
		return errcode.FunctionAlreadyExists.Errorf("%s is a built-in or configured function", name)
	}
	return nil
}

func (all *functions) close() {
	for _, runner := range all.configured {
		runner.Close()
	}
	for _, runner := range all.built.Range {
		runner.(*udf.Runner).Close()
	}
}

func (all *functions) driver(name string) (udf.Driver, error) {
	if i := slices.IndexFunc(all.drivers, func(d udf.Driver) bool { return d.Name == name }); i >= 0 {
		return all.drivers[i], nil
	}
	return udf.Driver{}, errcode.BadArguments.Errorf("the server's configuration has no driver %s under udf.drivers", name)
}

func orderOf(s *ast.CreateFunction) (o udf.Order, err error) {
	o = udf.Order{Name: s.Name, Source: s.Source, Options: optionsOf(s.Driver.Options)}
	if o.Arguments, err = fieldsOf(s.Arguments); err == nil {
		o.Returns, err = types.Parse(string(s.Returns))
	}
	return o, err
}

func fieldsOf(attributes []ast.Attribute) (fields []types.Field, err error) {
	seen := map[string]bool{}
	for _, a := range attributes {
		t, err := types.Parse(string(a.Type))
		if err != nil {
			return nil, err
		}
		if seen[a.Name] {
			return nil, errcode.DuplicateColumn.Errorf("the name %s is declared twice", ast.QuoteIdent(a.Name))
		}
		fields, seen[a.Name] = append(fields, types.Field{Name: a.Name, Type: t}), true
	}
	return fields, nil
}

// optionsOf returns the values of options as text.
func optionsOf(list []ast.Setting) map[string]string {
	options := map[string]string{}
	for _, option := range list {
		if value, ok := option.Value.(*ast.Literal); ok && value.Kind == ast.StringLiteral {
			options[option.Name] = value.Str
		} else if option.Value != nil {
			options[option.Name] = ast.Format(option.Value)
		}
	}
	return options
}

// UserFunction implements binder.Defined.
func (o outside) UserFunction(name string) (*binder.UserFunction, error) {
	all := o.session.engine.functions
	if runner := all.configured[name]; runner != nil {
		return &binder.UserFunction{Runner: runner, Context: o.ctx}, nil
	}
	definition := o.snapshot.Functions()[name]
	if definition == "" {
		return nil, nil
	}
	f, err := readFunction(definition)
	if err != nil {
		return nil, err
	}
	if f.create.Lambda != nil {
		return &binder.UserFunction{Lambda: f.create.Lambda}, nil
	}
	_, withdrawn := all.driver(f.create.Driver.Name)
	order, err := orderOf(f.create)
	if err = cmp.Or(withdrawn, err); err != nil {
		return nil, errcode.Of(err).Errorf("function %s: %w", name, err)
	}
	runner, _ := all.built.LoadOrStore(f.Folder, udf.NewRunner(f.Program, filepath.Join(all.folder, f.Folder), order.Arguments, order.Returns))
	return &binder.UserFunction{Runner: runner.(*udf.Runner), Context: o.ctx}, nil
}

// changeFunction calls change with the latest definition of a function, while no other statement changes any.
func (r *run) changeFunction(name string, change func(all *functions, old string) error) error {
	all := r.session.engine.functions
	all.changing.Lock()
	defer all.changing.Unlock()
	latest := r.db.Snapshot()
	old := latest.Functions()[name]
	if latest.Release(); old == "" {
		if err := all.checkName(name); err != nil {
			return err
		}
	}
	return change(all, old)
}

func (r *run) createFunction(s *ast.CreateFunction) error {
	return r.changeFunction(s.Name, func(all *functions, old string) error {
		switch {
		case old != "" && s.IfNotExists:
			return nil
		case old != "" && !s.OrReplace:
			return errcode.FunctionAlreadyExists.Errorf("function %s already exists", s.Name)
		}
		definition, err := r.buildFunction(all, s)
		if err != nil {
			return err
		}
		return r.replaceFunction(all, s.Name, old, definition)
	})
}

// buildFunction checks a function, has its driver build it if it has one, and returns its definition.
func (r *run) buildFunction(all *functions, s *ast.CreateFunction) (string, error) {
	plain := *s
	plain.OrReplace, plain.IfNotExists, plain.Output = false, false, ast.Output{}
	f := storedFunction{Statement: []byte(ast.Format(&plain))}
	if s.Lambda != nil {
		return f.definition(), binder.CheckLambda(s.Name, s.Lambda)
	}
	driver, unknown := all.driver(s.Driver.Name)
	order, err := orderOf(s)
	if err = cmp.Or(unknown, err); err != nil {
		return "", err
	}
	f.Folder = rand.Text()
	f.Program, err = driver.Build(r.ctx, filepath.Join(all.folder, f.Folder), order)
	return f.definition(), err
}

func (r *run) dropFunction(s *ast.DropFunction) error {
	return r.changeFunction(s.Name, func(all *functions, old string) error {
		switch {
		case old != "":
			return r.replaceFunction(all, s.Name, old, "")
		case s.IfExists:
			return nil
		}
		return errcode.UnknownFunction.Errorf("function %s does not exist", s.Name)
	})
}

// replaceFunction stores a definition, and then removes what a driver built for the old one.
func (r *run) replaceFunction(all *functions, name, old, definition string) error {
	err := r.db.DefineFunction(name, definition)
	if err == nil {
		r.removeBuild(all, name, old)
	}
	return err
}

// removeBuild removes what a driver built for a definition, if anything.
func (r *run) removeBuild(all *functions, name, definition string) {
	f, err := readFunction(definition)
	if err != nil || f.Folder == "" || all.folder == "" {
		return
	}
	if runner, ok := all.built.LoadAndDelete(f.Folder); ok {
		runner.(*udf.Runner).Close()
	}
	driver, _ := all.driver(f.create.Driver.Name) // without it, only the files go
	if err := driver.Remove(r.ctx, filepath.Join(all.folder, f.Folder), name); err != nil {
		r.session.engine.activity.logger.Warn("cannot clean up after a function", "function", name, "error", err)
	}
}

// UserFunctions implements system.Defined.
func (o outside) UserFunctions() map[string]string {
	statements := map[string]string{}
	for name, definition := range o.snapshot.Functions() {
		f, _ := readFunction(definition) // a call reports it
		statements[name] = parser.MaskSecrets(string(f.Statement))
	}
	for name := range o.session.engine.functions.configured {
		statements[name] = ""
	}
	return statements
}
