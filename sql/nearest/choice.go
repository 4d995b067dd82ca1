package nearest

import (
	"fmt"
	"slices"
	"strings"
)

// The ways to search a part.
const fetch, scan, walk = "fetch", "scan", "walk"

// choice is how one part was searched. It is empty if no row was allowed.
type choice struct {
	method string
	reads  string // vectors, planes or codes
}

// Method implements plan.Ranker. If parts differ, it names each method, as in "scan+walk".
func (s *Search) Method() string {
	var used []string
	for _, method := range [...]string{fetch, scan, walk} {
		if slices.ContainsFunc(s.choices, func(c choice) bool { return c.method == method }) {
			used = append(used, method)
		}
	}
	if used == nil {
		return fetch // of no rows
	}
	return strings.Join(used, "+")
}

// Describe implements plan.Ranker.
func (s *Search) Describe() []string {
	lines := []string{"Recall: exact"}
	if s.recall < 1 {
		lines[0] = fmt.Sprint("Recall: ", s.recall)
	}
	for first, c := range s.choices {
		if c.method == "" || slices.Index(s.choices, c) < first {
			continue
		}
		parts, rows := 0, 0
		for i, other := range s.choices {
			if other == c {
				parts, rows = parts+1, rows+s.Table.Parts[i].Rows()
			}
		}
		lines = append(lines, fmt.Sprintf("Method: %s of %s · Parts: %d · Rows: %d", c.method, c.reads, parts, rows))
	}
	return lines
}
