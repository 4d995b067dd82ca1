package plan

import (
	"fmt"
	"strings"
)

// Explain describes the step.
func (j *Join) Explain(expr func(Expr) string) (title string, details []string) {
	kind, outputs := j.Kind.String(), j.Outputs()
	name := func(id ID) string { return expr(&Ref{outputs[Position(outputs, id)]}) }
	if j.Strictness != All {
		kind += " " + j.Strictness.String()
	} else if j.Kind == InnerJoin && len(j.LeftKeys)+len(j.Alternatives) == 0 {
		kind = "cross"
	}
	details = []string{"Type: " + kind}
	for _, keys := range append([]JoinKeys{j.JoinKeys}, j.Alternatives...) {
		pairs := make([]string, len(keys.LeftKeys))
		for i, key := range keys.LeftKeys {
			pairs[i] = name(key) + " = " + name(keys.RightKeys[i])
		}
		if len(pairs) > 0 {
			details = append(details, "Join conditions: "+strings.Join(pairs, ", "))
		}
	}
	if j.Closest != nil {
		details = append(details, "Closest: "+name(j.Closest.Right)+" to "+name(j.Closest.Left))
	}
	if j.Condition != nil {
		details = append(details, "Residual filter: "+expr(j.Condition))
	}
	if j.BuildLeft {
		details = append(details, "Built side: left")
	}
	built := j.RightKeys
	if j.BuildsLeft() {
		built = j.LeftKeys
	}
	for _, f := range j.Filters {
		details = append(details, fmt.Sprintf("BuildRuntimeFilter: %s from %s, for %s", f.Name, name(built[f.Key]), f.Scan.Table.Name))
	}
	return "Join", details
}
