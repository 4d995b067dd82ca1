package binder

import (
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/function"
	"searchd/sql/plan"
)

// Under session_timezone every time is given that zone as it is read or made, so that no function has to
// know of the setting. A call that would still make a time without a zone is refused.

// instants lists the functions whose result is the same moment in any zone.
var instants = []string{"now64", "fromUnixTimestamp", "getSubcolumn", "dynamicElement", "variantElement"}

// zoned passes on what was bound, with the session's zone wherever its type names none.
func (s *scope) zoned(e plan.Expr, err error) (plan.Expr, error) {
	if err != nil || s.settings.SessionTimezone == nil {
		return e, err
	}
	return s.cast(e, e.ResultType().InZone(s.settings.SessionTimezone))
}

// requireZone passes on what was bound, unless it has a time that was read as UTC against the session's wish.
func (s *scope) requireZone(e plan.Expr, err error) (plan.Expr, error) {
	if err != nil || s.settings.SessionTimezone == nil {
		return e, err
	}
	if t := e.ResultType(); !t.Equal(t.InZone(s.settings.SessionTimezone)) {
		return nil, errcode.NotImplemented.Errorf("session_timezone does not reach this %s: name the zone in the expression", t)
	}
	return e, nil
}

// resolveInZone is resolve under session_timezone.
func (s *scope) resolveInZone(f *function.Scalar, args []plan.Expr) (e plan.Expr, err error) {
	zone := s.settings.SessionTimezone
	name, hasOther := s.literal(ast.NewString(zone.String())), false
	args = slices.Clone(args)
	for i := range args {
		if args[i], err = s.zoned(args[i], nil); err != nil {
			return nil, err
		}
		own := args[i].ResultType().NotNull().Zone
		hasOther = hasOther || own != nil && own.String() != zone.String()
	}
	switch {
	case f.Name == "timezone":
		return name, nil
	case f.Name == "today" || f.Name == "yesterday":
		return s.dayInZone(f.Name == "yesterday", name)
	case f.Name == "CAST" && len(args) == 2:
		args[1] = s.changedType(args[1], func(t *types.Type) *types.Type { return t.InZone(zone) })
	case len(args) == 1 && slices.Contains([]string{"toDate", "toDate32", "DATE"}, f.Name):
		if t := args[0].ResultType().NotNull(); t.IsNumeric() && t.Bytes() > 2 { // days or seconds, by its size
			return nil, errcode.NotImplemented.Errorf("session_timezone does not reach %s of a number: apply toDateTime first", f.Name)
		}
	case f.ZoneArg == len(args)+1 && len(args) >= f.MinArgs && !hasOther && f.Name != "toString":
		args = append(args, name)
	}
	if e, err = s.resolveCall(f, args); slices.Contains(instants, f.Name) {
		return s.zoned(e, err)
	}
	return s.requireZone(e, err)
}

func (s *scope) dayInZone(yesterday bool, zone plan.Expr) (day plan.Expr, err error) {
	if day, err = s.apply("now", zone); err == nil {
		day, err = s.apply("toDate", day)
	}
	if err != nil || !yesterday {
		return day, err
	}
	return s.apply("minus", day, &plan.Const{Type: types.UInt8, Value: column.VectorOf[uint8](1)})
}

// zoneHeader gives the session's zone to the results that no expression has touched, as those of *.
func (s *scope) zoneHeader(q *plan.Query, err error) (*plan.Query, error) {
	for i := 0; err == nil && s.settings.SessionTimezone != nil && i < len(q.Header); i++ {
		q.Header[i].Type = q.Header[i].Type.InZone(s.settings.SessionTimezone)
	}
	return q, err
}
