// Package suggest finds the name that a misspelt one was meant to be.
package suggest

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// longest is the length past which a name is not taken for a slip of the hand.
const longest = 100

// Hint returns "; did you mean X?" for the known name nearest to name, or "" if none is near.
func Hint(name string, known []string) string {
	if len(name) > longest {
		return ""
	}
	best, limit := "", min(len(name)/3+1, len(name))
	for _, candidate := range known {
		if len(candidate) > longest || candidate == name {
			continue
		}
		if d := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate)); d < limit {
			best, limit = candidate, d
		}
	}
	if best == "" {
		return ""
	}
	return "; did you mean " + best + "?"
}
