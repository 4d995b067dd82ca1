package loaders

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/internal/floatscan"
)

const sampleRows = 25000

func isVector(t *types.Type) bool {
	return t.Layout() == types.KindArray && t.Elem.NotNull().IsNumber()
}

// inferredArray returns the type of an array whose elements were inferred as elem.
func inferredArray(elem *types.Type) *types.Type {
	if elem.NotNull().IsFloat() {
		elem = elem.NotNull()
	}
	return types.Array(elem)
}

// evidence is a set of the kinds of value seen in text.
type evidence uint16

const (
	sawBool     evidence = 1 << iota
	sawInteger           // that fits both Int64 and UInt64
	sawNegative          // integer
	sawLarge             // integer that only UInt64 holds
	sawFloat
	sawDate
	sawSeconds
	sawFraction // of a second
	sawArray
	sawString
	sawObject
	sawSpoiledNumber
	sawSpoiledVector
	sawAmbiguousDate

	sawNumber = sawInteger | sawNegative | sawFloat
)

// guess collects the values of one column of text.
type guess struct {
	saw     evidence
	elem    *guess
	members guesses
	quoted  bool // a number or Bool stood in quotes
	null    bool
}

func (g *guess) only(kinds evidence) bool { return g.saw != 0 && g.saw&^kinds == 0 }

// Inference adjusts the types that are inferred from text.
type Inference struct {
	// AsClickHouse makes a Tuple of an object, a String of a quoted number, and the floats of an array Nullable.
	AsClickHouse                      bool
	NotNullable, NoDates, NoDateTimes bool
	// Vectors keeps the floats of an array plain even AsClickHouse, unless a null is seen, since distances take no others.
	Vectors bool
	// Hints gives the types of some columns.
	Hints []types.Field

	// handmade keeps a few unreadable values from turning a column into text. Reading them then names the fault.
	handmade bool
}

func (rules Inference) hinted(fields []types.Field) []types.Field {
	hints := newNameIndex(rules.Hints).exact
	for i, field := range fields {
		if hint, ok := hints[field.Name]; ok {
			fields[i] = rules.Hints[hint]
		}
	}
	return fields
}

func (g *guess) result(rules Inference) *types.Type {
	t := types.String
	switch {
	case g.quoted && rules.AsClickHouse:
	case g.only(sawObject) && rules.AsClickHouse && len(g.members.names) > 0:
		members := g.members.results(rules)
		slices.SortFunc(members, func(a, b types.Field) int { return strings.Compare(a.Name, b.Name) })
		return types.Tuple(members...)
	case g.only(sawArray) && rules.AsClickHouse && (!rules.Vectors || g.elem.null):
		return types.Array(g.elem.result(rules))
	case g.only(sawArray):
		return inferredArray(g.elem.result(rules))
	case g.only(sawBool):
		t = types.Bool
	case g.only(sawInteger | sawNegative):
		t = types.Int64
	case g.only(sawInteger | sawLarge):
		t = types.UInt64
	case g.only(sawNumber):
		t = types.Float64
	case rules.handmade && g.saw&sawNumber != 0 && g.only(sawNumber|sawSpoiledNumber):
		t = types.Float64
	case rules.handmade && g.only(sawArray|sawSpoiledVector):
		return types.Array(types.Float64)
	case rules.handmade && g.saw&sawAmbiguousDate != 0:
		return (&guess{saw: g.saw &^ sawAmbiguousDate}).result(rules)
	case g.only(sawDate) && !rules.NoDates:
		t = types.Date
	case rules.NoDateTimes:
	case g.only(sawDate | sawSeconds):
		t = types.DateTime
	case g.only(sawDate | sawSeconds | sawFraction):
		t = nanoseconds
	}
	if rules.NotNullable {
		return t
	}
	return types.Nullable(t)
}

// value observes the JSON or SQL literal at the start of b, and returns its length.
func (g *guess) value(b []byte, depth int) (int, error) {
	switch {
	case len(b) == 0:
		return 0, text.Expected("a value", b)
	case depth > maxNesting:
		return 0, nestedTooDeep()
	case b[0] == '"' || b[0] == '\'':
		value, n, err := text.Unquote(b)
		g.saw |= stringEvidence(value)
		return n, err
	case b[0] == '[':
		if g.saw |= sawArray; g.elem == nil {
			g.elem = &guess{}
		}
		return text.ScanList(b, ']', func(rest []byte) (int, error) { return g.elem.value(rest, depth+1) })
	}
	n := text.JSONLength(b)
	switch kind := wordEvidence(b[:n]); {
	case text.NullLength(b) > 0:
		g.null = true
	case n == 0 || kind == 0 && b[0] != '{':
		return 0, text.Expected("a value", b)
	case kind == 0:
		g.object(b[:n], depth)
	default:
		g.saw |= kind
	}
	return n, nil
}

// object observes the members of an object. One that cannot be a Tuple is kept as its text.
func (g *guess) object(b []byte, depth int) {
	g.saw |= sawObject
	_, err := text.ScanObject(b, func(key, rest []byte) (int, error) {
		member, err := g.members.column(string(key))
		if err != nil || len(key) == 0 {
			return 0, text.Expected("a name", key)
		}
		return member.value(rest, depth+1)
	})
	if err != nil {
		g.saw |= sawString
	}
}

// wordEvidence tells the kind of a number or Bool, and is 0 for anything else.
func wordEvidence(b []byte) evidence {
	digits := bytes.TrimLeft(b, "+-")
	is := func(word string) bool { return bytes.EqualFold(digits, []byte(word)) }
	switch _, n := floatscan.Float64(b); {
	case len(digits) == len(b) && (is("true") || is("false")):
		return sawBool
	case len(b)-len(digits) <= 1 && (is("nan") || is("inf") || is("infinity")):
		return sawFloat
	case n == 0 || n < len(b):
		return 0
	case bytes.ContainsAny(b, ".eE"):
		return sawFloat
	case len(digits) > 1 && digits[0] == '0':
		return sawString // a code, whose zeros matter
	}
	if v, err := strconv.ParseInt(string(b), 10, 64); err == nil && v < 0 {
		return sawNegative
	} else if err == nil {
		return sawInteger
	}
	if _, err := strconv.ParseUint(string(b), 10, 64); err == nil {
		return sawLarge
	}
	return sawString // a float would lose digits
}

var nanoseconds = &types.Type{Kind: types.KindDateTime64, Scale: 9}

// stringEvidence tells dates and times from other strings.
func stringEvidence(b []byte) evidence {
	const shortest, longest = len("1/1/2000"), 50
	if isSpoiledNumber(b) {
		return sawSpoiledNumber
	}
	if len(b) < shortest || len(b) > longest || wordEvidence(b) != 0 {
		return sawString
	}
	kind, t := sawDate, types.Date
	if _, clock, ok := bytes.Cut(b, []byte(":")); ok && bytes.ContainsRune(clock, '.') {
		kind, t = sawFraction, nanoseconds
	} else if ok {
		kind, t = sawSeconds, types.DateTime
	} else if len(b) > len("September 30, 2000") || bytes.ContainsRune(b[1:], 'T') {
		return sawString // a Date would drop the rest
	}
	switch parse := text.NewParser(t, text.Raw); {
	case parse(column.New(t), b) == nil:
		return kind
	case parse(column.New(t), yearFirst(b, dayFirst)) == nil:
		return kind | sawAmbiguousDate
	}
	return sawString
}

// guesses is the columns seen so far in a sample.
type guesses struct {
	names  []string
	byName map[string]*guess
}

func (gs *guesses) column(name string) (*guess, error) {
	g := gs.byName[name]
	if g != nil {
		return g, nil
	}
	if len(gs.names) == maxColumns {
		return nil, tooManyColumns()
	}
	if g = new(guess); gs.byName == nil {
		gs.byName = map[string]*guess{}
	}
	gs.names, gs.byName[name] = append(gs.names, name), g
	return g, nil
}

// sample runs observe, which fills gs, over the first rows, and returns the columns.
func (gs *guesses) sample(in *window, seek func() error, observe step, rules Inference) ([]types.Field, error) {
	if err := in.observeRows(sampleRows, seek, observe); err != nil {
		return nil, err
	}
	if len(gs.names) == 0 {
		return nil, nothingToInfer()
	}
	return rules.hinted(gs.results(rules)), nil
}

func (gs *guesses) results(rules Inference) []types.Field {
	fields := make([]types.Field, len(gs.names))
	for i, name := range gs.names {
		fields[i] = types.Field{Name: name, Type: gs.byName[name].result(rules)}
	}
	return fields
}

// unnamed is the name of a column that has none.
func unnamed(position int) string { return fmt.Sprint("c", position+1) }

func nothingToInfer() error {
	return errcode.CannotExtractTableStructure.Errorf("cannot infer columns: the input is empty")
}

func nestedTooDeep() error {
	return errcode.LimitExceeded.Errorf("the input is nested more than %d deep", maxNesting)
}

func tooManyColumns() error {
	return errcode.LimitExceeded.Errorf("the input has more than %d columns", maxColumns)
}
