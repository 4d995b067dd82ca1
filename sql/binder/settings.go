package binder

import (
	"strconv"
	"strings"

	"searchd/engine/text"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/plan"
	"searchd/sql/settings"
)

// ApplySettings makes the changes of a SET statement or a SETTINGS clause: all of them, or none.
func ApplySettings(s *settings.Settings, list []ast.Setting, params map[string]string) error {
	changes := make([][2]string, len(list))
	for i, setting := range list {
		value, err := settingText(setting, params)
		if err != nil {
			return err
		}
		changes[i] = [2]string{setting.Name, value}
	}
	return s.Apply(changes)
}

func settingText(setting ast.Setting, params map[string]string) (string, error) {
	switch value := setting.Value.(type) {
	case *ast.Literal:
		if value.Kind == ast.StringLiteral {
			return value.Str, nil
		}
		return strings.TrimSuffix(ast.Format(value), "."), nil
	case *ast.Param:
		c, err := parameter(value, params)
		if err != nil {
			return "", err
		}
		return string(text.NewPrinter(c.Type, c.Value, text.Raw)(nil, 0)), nil
	}
	declared, err := settings.Lookup(setting.Name)
	if err != nil {
		return "", err
	}
	return declared.Default, nil
}

// applySettings gives s the settings of its SELECT. One budget covers a whole statement, so a nested
// SELECT that asks for its own is refused rather than left unguarded.
func (s *scope) applySettings(list []ast.Setting) error {
	if len(list) == 0 {
		return nil
	}
	outer, own := s.settings, *s.settings
	if err := ApplySettings(&own, list, s.env.Params); err != nil {
		return err
	}
	s.settings = &own
	if outermost := s.parent.parent == nil; outermost {
		return nil
	}
	if own.MaxMemoryUsage != outer.MaxMemoryUsage || own.MaxExecutionTime != outer.MaxExecutionTime ||
		own.MaxRowsToRead != outer.MaxRowsToRead || own.MaxResultRows != outer.MaxResultRows {
		return errcode.NotImplemented.Errorf("max_memory_usage, max_execution_time, max_rows_to_read and max_result_rows " +
			"cannot be set for a subquery; set them for the outermost query")
	}
	if own.Limit != outer.Limit || own.Offset != outer.Offset {
		return errcode.NotImplemented.Errorf("the settings limit and offset cannot be set for a subquery; use LIMIT")
	}
	return nil
}

// getSetting binds the value of a setting, as a literal.
func (s *scope) getSetting(c *ast.Call) (plan.Expr, error) {
	if len(c.Args) != 1 {
		return nil, errcode.NumberOfArgumentsDoesntMatch.Errorf("function getSetting takes 1 argument, not %d", len(c.Args))
	}
	name, err := s.constantText(c.Args[0], "the name of a setting")
	if err != nil {
		return nil, err
	}
	declared, err := settings.Lookup(name)
	if err != nil {
		return nil, err
	}
	value := declared.Get(s.settings)
	if n, err := strconv.ParseUint(value, 10, 64); err == nil {
		if declared.Type == "Bool" {
			return s.literal(ast.NewBool(n != 0)), nil
		}
		return s.literal(ast.NewUint(n)), nil
	}
	if f, err := strconv.ParseFloat(value, 64); err == nil && declared.Type != "String" {
		return s.literal(ast.NewFloat(f)), nil
	}
	return s.literal(ast.NewString(value)), nil
}
