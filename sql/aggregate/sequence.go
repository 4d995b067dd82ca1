package aggregate

import (
	"regexp"
	"slices"
	"strconv"

	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/internal/lists"
)

// patternStep is one part of the pattern of sequenceMatch.
type patternStep struct {
	needs    uint32 // the bit of the condition that the next event must meet; all bits for any event; 0 if it takes none
	operator string // compares the time since the last event with gap; empty if any run of events may pass
	gap      uint64
}

var stepSyntax = regexp.MustCompile(`^(?:\(\?(\d{1,2})\)|\(\?t(<=|>=|==|<|>)(\d{1,18})\)|\.\*?)`)

func parsePattern(text string, conditions int) (steps []patternStep, err error) {
	for text != "" {
		match := stepSyntax.FindStringSubmatch(text)
		if match == nil {
			return nil, errcode.SyntaxError.Errorf("cannot read the pattern at %.20q", text)
		}
		step := patternStep{operator: match[2]}
		number, _ := strconv.ParseUint(match[1]+match[3], 10, 64) // digits that fit, or none
		switch {
		case match[0] == ".":
			step.needs = ^uint32(0)
		case match[1] == "":
			step.gap = number
		case number < 1 || int(number) > conditions:
			return nil, errcode.BadArguments.Errorf("the pattern names condition %d, but there are %d", number, conditions)
		default:
			step.needs = 1 << (number - 1)
		}
		steps, text = append(steps, step), text[len(match[0]):]
	}
	return steps, nil
}

func bindSequence(result *types.Type, limit int) binding {
	return func(params parameters, args []*types.Type) (*types.Type, func() States, error) {
		text, err := params.text(0)
		if err != nil {
			return nil, nil, err
		}
		steps, err := parsePattern(text, len(args)-1)
		if err != nil {
			return nil, nil, err
		}
		return bindHistory(args, result, false, func(h history) (count int) {
			ends := h.matchEnds(steps)
			for from := 0; count < limit && ends[from] != noMatch; {
				if count, from = count+1, max(ends[from], from+1); from >= len(h.times) {
					break
				}
			}
			return count
		})
	}
}

const noMatch = -1

// matchEnds returns, for each event and for the end, where the first match that starts there or later ends.
// It works back from the last step, so that nothing is tried twice.
func (h history) matchEnds(steps []patternStep) []int {
	ends := lists.Map(lists.Sequence(len(h.times)+1), func(i uint32) int { return int(i) })
	for _, step := range slices.Backward(append([]patternStep{{}}, steps...)) {
		if step.needs == 0 {
			h.skipAhead(ends, step)
			continue
		}
		for i, held := range h.held {
			if ends[i] = noMatch; held&step.needs != 0 {
				ends[i] = ends[i+1]
			}
		}
		ends[len(h.held)] = noMatch
	}
	return ends
}

// skipAhead gives each place the end of the first match from there on that comes at a time which the step allows.
func (h history) skipAhead(ends []int, step patternStep) {
	n := len(h.times)
	next := make([]int, n+1) // the first place from here on with a match, or n
	next[n] = n
	for i := n - 1; i >= 0; i-- {
		if next[i] = i; ends[i] == noMatch {
			next[i] = next[i+1]
		}
	}
	for i := range ends {
		found := next[i]
		if step.operator != "" && i < n {
			least, most := step.allowedTimes(h.times[max(i-1, 0)])
			first, _ := slices.BinarySearch(h.times[i:], least)
			if found = next[i+first]; found == n || h.times[found] >= most {
				ends[i] = noMatch
				continue
			}
		}
		ends[i] = ends[found]
	}
}

// allowedTimes returns the times, from least and below most, at which an event may follow one at last.
func (s patternStep) allowedTimes(last uint64) (least, most uint64) {
	edge := last + s.gap
	switch s.operator {
	case "<":
		return 0, edge
	case "<=":
		return 0, edge + 1
	case "==":
		return edge, edge + 1
	case ">":
		return edge + 1, ^uint64(0)
	}
	return edge, ^uint64(0)
}
