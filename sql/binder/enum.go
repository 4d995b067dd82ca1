package binder

import (
	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/sql/plan"
)

// checkMembers refuses names that an Enum lacks, under validate_enum_literals_in_operators.
func (s *scope) checkMembers(enum *types.Type, names column.Flat, t *types.Type) (err error) {
	if s.settings.ValidateEnumLiterals && enum.NotNull().IsEnum() && t.Plain().IsString() {
		_, err = convert.Column(names, t, enum.NotNull())
	}
	return err
}

// checkCompared is checkMembers for a constant on either side of = or !=.
func (s *scope) checkCompared(function string, args []plan.Expr) error {
	if len(args) != 2 || function != "equals" && function != "notEquals" {
		return nil
	}
	for i, arg := range args {
		if c, ok := arg.(*plan.Const); ok {
			if err := s.checkMembers(args[1-i].ResultType(), c.Value, c.Type); err != nil {
				return err
			}
		}
	}
	return nil
}
