package optimizer

import (
	"searchd/sql/plan"
	"searchd/sql/settings"
)

// ApplyEach applies every rule but the one at skip, and calls after with the name of each.
func ApplyEach(q *plan.Query, skip int, after func(rule string)) error {
	defaults := settings.Default()
	q.Settings = &defaults
	for i, r := range rules {
		if i == skip {
			continue
		}
		if err := r.apply(q); err != nil {
			return err
		}
		after(r.name)
	}
	return nil
}

// RuleCount is the length of the list of rules.
var RuleCount = len(rules)

// EachRead is eachRead.
var EachRead = eachRead
