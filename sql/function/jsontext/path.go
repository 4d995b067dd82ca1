package jsontext

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"

	"searchd/internal/errcode"
)

// Path selects values of a document. It is written as $ and then any of .name, ."name", ["name"],
// [*], and lists of places from 0 such as [0, 2 to 4], where a range leaves out its end.
type Path []selector

// selector picks a member by name, or else ranges of elements.
type selector struct {
	name   []byte
	ranges [][2]int
}

var (
	pathStep  = regexp.MustCompile(`^(?:\.([\pL\d_$]+)|\."([^"]*)"|\[\s*"([^"]*)"\s*\]|\[\s*'([^']*)'\s*\]|\[([^\]]+)\])`)
	pathRange = regexp.MustCompile(`^\s*(\d{1,9})(?:\s+to\s+(\d{1,9}))?\s*$`)
)

// ParsePath reads a path.
func ParsePath(source string) (path Path, err error) {
	rest, ok := strings.CutPrefix(strings.TrimSpace(source), "$")
	for ok && rest != "" && len(path) < MaxDepth {
		groups := pathStep.FindStringSubmatch(rest)
		if groups == nil {
			break
		}
		step := selector{name: []byte(cmp.Or(groups[1:5]...))}
		if groups[5] != "" {
			step.ranges = parseRanges(groups[5])
			ok = step.ranges != nil
		}
		path, rest = append(path, step), rest[len(groups[0]):]
	}
	if !ok || rest != "" {
		return nil, errcode.BadArguments.Errorf("cannot read the JSON path %.100q", source)
	}
	return path, nil
}

func parseRanges(list string) (ranges [][2]int) {
	if strings.TrimSpace(list) == "*" {
		return [][2]int{{0, math.MaxInt}}
	}
	for item := range strings.SplitSeq(list, ",") {
		groups := pathRange.FindStringSubmatch(item)
		if groups == nil {
			return nil
		}
		from, _ := strconv.Atoi(groups[1])
		to, _ := strconv.Atoi(cmp.Or(groups[2], strconv.Itoa(from+1)))
		if to <= from || len(ranges) > 0 && from < ranges[len(ranges)-1][1] {
			return nil // repeats would let a short path select without bound
		}
		ranges = append(ranges, [2]int{from, to})
	}
	return ranges
}

// Select appends the values that p selects in v.
func (p Path) Select(found []Value, v Value) []Value {
	switch {
	case v == nil:
		return found
	case len(p) == 0:
		return append(found, v)
	case p[0].ranges == nil:
		_, member := v.Member(p[0].name, false)
		return p[1:].Select(found, member)
	}
	place, ranges := 0, p[0].ranges
	for _, element := range v.Items() {
		if len(ranges) == 0 || !v.Is(Array) {
			break
		}
		if place >= ranges[0][0] {
			found = p[1:].Select(found, element)
		}
		if place++; place == ranges[0][1] {
			ranges = ranges[1:]
		}
	}
	return found
}
