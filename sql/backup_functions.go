package sql

import (
	"bytes"
	"context"
	"fmt"

	"searchd/engine"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/parser"
	"searchd/sql/system"
)

// functionsTable stands for all the functions of CREATE FUNCTION in a BACKUP or a RESTORE.
var functionsTable = engine.Name{Database: system.Database, Table: "functions"}

func (c *backupChoice) addFunctions() error {
	for name := range c.all.Functions {
		if err := c.addFunction(name); err != nil {
			return err
		}
	}
	return nil
}

// addFunction takes the statement alone, so that a backup never says which program to run.
func (c *backupChoice) addFunction(name string) error {
	if c.all.Functions[name] == "" || c.chosen.Functions[name] != "" {
		return nil
	}
	f, err := readFunction(c.all.Functions[name])
	if err != nil {
		return fmt.Errorf("function %s: %w", name, err)
	}
	if c.chosen.Functions[name] = (storedFunction{Statement: f.Statement}).definition(); f.create.Lambda == nil {
		return nil
	}
	return c.addCalled(ast.Format(f.create.Lambda))
}

// addCalled adds the functions that some SQL names. A call needs no brackets, as in arrayMap(f, a), so any name counts.
func (c *backupChoice) addCalled(text string) error {
	for token := range parser.Tokens(text) {
		if token.Kind == parser.String {
			continue
		}
		if err := c.addFunction(token.Text); err != nil {
			return err
		}
	}
	return nil
}

// restore builds the functions of a backup that the server needs, and commits them with its tables.
func (r *run) restore(ctx context.Context, b *engine.Backup, from engine.BackupStore, mode string) error {
	if len(b.Functions) == 0 {
		return r.db.Restore(ctx, b, from)
	}
	all := r.session.engine.functions
	all.changing.Lock()
	defer all.changing.Unlock()
	latest := r.db.Snapshot()
	old := latest.Functions()
	latest.Release()
	listed, built := b.Functions, map[string]string{}
	unused := built
	defer func() {
		for name := range built {
			r.removeBuild(all, name, unused[name])
		}
	}()
	for name := range listed {
		definition, err := r.restoredFunction(all, listed[name], old[name], mode)
		if err != nil {
			return fmt.Errorf("cannot restore function %s: %w", name, err)
		}
		if definition != "" {
			built[name] = definition
		}
	}
	b.Functions = built
	err := r.db.Restore(ctx, b, from)
	if err == nil {
		unused = old
	}
	return err
}

// restoredFunction returns the definition to store, or nothing if the old one stays.
func (r *run) restoredFunction(all *functions, listed, old, mode string) (string, error) {
	f, err := readFunction(listed)
	if err != nil {
		return "", err
	}
	if old == "" {
		err = all.checkName(f.create.Name)
	} else {
		existing, _ := readFunction(old) // one that cannot be read is another
		switch {
		case mode == ast.MustCreate:
			err = errcode.FunctionAlreadyExists.Errorf("it exists")
		case mode == ast.CreateIfNotExists || bytes.Equal(existing.Statement, f.Statement):
			return "", nil
		case mode != ast.CreateOrReplace:
			err = errcode.FunctionAlreadyExists.Errorf("it exists with another definition; set create_function to 'replace' or 'if not exists'")
		}
	}
	if err != nil {
		return "", err
	}
	return r.buildFunction(all, f.create)
}
