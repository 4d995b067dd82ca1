package plan

import (
	"slices"

	"searchd/engine/types"
	"searchd/internal/errcode"
)

// JoinKind says which side's rows are kept without a match, beside the other side's defaults.
type JoinKind uint8

// The kinds of join. A cross join is an inner one without conditions.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	RightJoin
	FullJoin
)

// KeepsLeft reports whether left rows are kept without a match.
func (k JoinKind) KeepsLeft() bool { return k == LeftJoin || k == FullJoin }

// KeepsRight reports whether right rows are kept without a match.
func (k JoinKind) KeepsRight() bool { return k == RightJoin || k == FullJoin }

func (k JoinKind) String() string { return [...]string{"inner", "left", "right", "full"}[k] }

// Strictness says which of a row's matches count. The row is a right one in a RightJoin, and else a left one.
type Strictness uint8

// The strictnesses. A FullJoin can only be All.
const (
	All  Strictness = iota
	Any             // the first match; an InnerJoin also uses each right row at most once
	Semi            // only the rows that have a match, each beside its first; for LeftJoin and RightJoin
	Anti            // only the rows that have none; for LeftJoin and RightJoin
	Asof            // the closest match by Join.Closest; for InnerJoin and LeftJoin
)

func (s Strictness) String() string { return [...]string{"all", "any", "semi", "anti", "asof"}[s] }

// Join yields the columns of Left and then Right for the pairs of rows whose keys are equal and
// that pass Condition. Set the first four fields, and leave the rest to AddConditions.
type Join struct {
	Left, Right Node
	Kind        JoinKind
	Strictness  Strictness

	JoinKeys
	// Alternatives, if there are any, stand in for JoinKeys: a pair must agree on one of them.
	Alternatives []JoinKeys
	Condition    Expr // may be nil
	Closest      *Inequality
	// BuildLeft holds the left side in memory in place of the right, which changes the order of rows.
	// A Semi join then yields defaults for the right side.
	BuildLeft bool
	// Filters and Prunes pass the keys of the built side on to scans of the other.
	Filters []*RuntimeFilter
	Prunes  []KeyPruning
}

// BuildsLeft reports whether the left side is the one in memory. Strictness speaks of the matches of
// one row, so unless BuildLeft says otherwise that row is the one that probes.
func (j *Join) BuildsLeft() bool { return j.BuildLeft || j.Kind == RightJoin && j.Strictness != All }

// DropsUnmatched reports whether the rows of one side matter only if they have a match.
func (j *Join) DropsUnmatched(left bool) bool {
	if left {
		return j.Strictness == Semi || !j.Kind.KeepsLeft()
	}
	return j.Strictness == Semi || !j.Kind.KeepsRight()
}

// JoinKeys are columns that pair up with equal types. A NULL matches nothing, unless NullSafe has its place.
type JoinKeys struct {
	LeftKeys, RightKeys []ID
	NullSafe            []int
}

// Inequality is Left > Right, or Left < Right if Less, for columns of one type.
type Inequality struct {
	Left, Right   ID
	Less, OrEqual bool
}

// Outputs implements Node.
func (j *Join) Outputs() []Column { return slices.Concat(j.Left.Outputs(), j.Right.Outputs()) }

// Inputs implements Node.
func (j *Join) Inputs() []*Node { return []*Node{&j.Left, &j.Right} }

// AddConditions makes j pair only the rows that pass conjuncts too. Equalities between its two
// sides become keys, the inequality of an Asof join becomes Closest, and the rest join Condition.
func (j *Join) AddConditions(q *Query, conjuncts []Expr) (err error) {
	rest := Conjuncts(j.Condition)
	for _, conjunct := range conjuncts {
		exact := false
		// A key is computed for every row, where an earlier condition may have guarded it.
		if len(rest) == 0 || !CanFail(conjunct) {
			if exact, err = j.addKey(q, &j.JoinKeys, conjunct); err != nil {
				return err
			}
		}
		if !exact {
			rest = append(rest, conjunct)
		}
	}
	if j.Strictness == Asof && j.Closest == nil {
		if rest, err = j.takeClosest(q, rest); err != nil {
			return err
		}
	}
	j.Condition, err = And(rest)
	return err
}

// AddAlternatives hashes on each of disjuncts, one of which Condition demands, if all have keys.
func (j *Join) AddAlternatives(q *Query, disjuncts []Expr) error {
	alternatives := make([]JoinKeys, len(disjuncts))
	for i, disjunct := range disjuncts {
		for _, conjunct := range slices.DeleteFunc(Conjuncts(disjunct), CanFail) {
			if _, err := j.addKey(q, &alternatives[i], conjunct); err != nil {
				return err
			}
		}
		if len(alternatives[i].LeftKeys) == 0 {
			return nil
		}
	}
	j.Alternatives = alternatives
	return nil
}

// sides returns the operands of a call of one of the named functions, if each reads one side of the
// join, with the left one first.
func (j *Join) sides(e Expr, names ...string) (a, b Expr, ok bool) {
	call, ok := e.(*Call)
	if !ok || !slices.Contains(names, call.Function.Name) || IsVolatile(e) {
		return nil, nil, false
	}
	left, right := j.Left.Outputs(), j.Right.Outputs()
	if a, b = call.Args[0], call.Args[1]; !ReadsOnly(a, left) {
		a, b = b, a
	}
	return a, b, ReadsOnly(a, left) && ReadsOnly(b, right) && !ReadsOnly(a, nil) && !ReadsOnly(b, nil)
}

// addKey hashes on a condition if it can, and reports whether equal keys prove it.
func (j *Join) addKey(q *Query, keys *JoinKeys, condition Expr) (exact bool, err error) {
	a, b, ok := j.sides(condition, "equals", "isNotDistinctFrom")
	if !ok {
		return false, nil
	}
	t, exact := keyType(a.ResultType(), b.ResultType())
	if t == nil {
		return false, nil
	}
	if condition.(*Call).Function.Name != "equals" {
		keys.NullSafe = append(keys.NullSafe, len(keys.LeftKeys))
	}
	left, right, err := j.keyColumns(q, a, b, t)
	keys.LeftKeys, keys.RightKeys = append(keys.LeftKeys, left), append(keys.RightKeys, right)
	return exact, err
}

func (j *Join) keyColumns(q *Query, a, b Expr, t *types.Type) (left, right ID, err error) {
	if left, err = keyColumn(q, &j.Left, a, t); err != nil {
		return 0, 0, err
	}
	right, err = keyColumn(q, &j.Right, b, t)
	return left, right, err
}

// takeClosest sets Closest from the one inequality among conjuncts, and returns the others.
func (j *Join) takeClosest(q *Query, conjuncts []Expr) (rest []Expr, err error) {
	for _, conjunct := range conjuncts {
		a, b, ok := j.sides(conjunct, "less", "lessOrEquals", "greater", "greaterOrEquals")
		if !ok {
			rest = append(rest, conjunct)
			continue
		}
		if j.Closest != nil {
			return nil, errcode.InvalidJoinOnExpression.Errorf("an ASOF join takes only one inequality between its sides")
		}
		t, err := types.Common(a.ResultType().Plain(), b.ResultType().Plain())
		if err != nil {
			return nil, err
		}
		call := conjunct.(*Call)
		name := call.Function.Name
		j.Closest = &Inequality{
			Less:    (name == "less" || name == "lessOrEquals") == (a == call.Args[0]),
			OrEqual: name == "lessOrEquals" || name == "greaterOrEquals",
		}
		if j.Closest.Left, j.Closest.Right, err = j.keyColumns(q, a, b, t); err != nil {
			return nil, err
		}
	}
	if j.Closest == nil {
		return nil, errcode.InvalidJoinOnExpression.Errorf("an ASOF join needs an inequality between its sides")
	}
	return rest, nil
}

// keyType returns a type in which equal values of a and b have equal keys, or nil.
func keyType(a, b *types.Type) (_ *types.Type, exact bool) {
	t, err := types.Common(a.Plain(), b.Plain())
	switch {
	case err == nil && t.CheckComparable("JOIN") != nil:
		return nil, false
	case err == nil:
		return t, true
	case a.NotNull().IsInteger() && b.NotNull().IsInteger():
		t = types.UInt64
	case a.NotNull().IsNumber() && b.NotNull().IsNumber():
		t = types.Float64
	default:
		return nil, false
	}
	if a.IsNullable() || b.IsNullable() {
		t = types.Nullable(t)
	}
	return t, false
}

// keyColumn makes one side of a join yield e as a t.
func keyColumn(q *Query, side *Node, e Expr, t *types.Type) (ID, error) {
	e, err := Cast(e, t)
	if err != nil {
		return 0, err
	}
	if ref, ok := e.(*Ref); ok {
		return ref.ID, nil
	}
	project := &Project{Input: *side}
	for _, c := range project.Input.Outputs() {
		project.Assignments = append(project.Assignments, Pass(c))
	}
	*side = project
	return project.Yield(q, "", e).ID, nil
}
