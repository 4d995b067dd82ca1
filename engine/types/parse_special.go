package types

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"searchd/internal/errcode"
)

const maxDynamicPaths = 10000

// parseSpecial reads a type whose parameters have a grammar of their own. It returns nil for any other name.
func (p *parser) parseSpecial(name string, depth int) (*Type, error) {
	switch strings.ToLower(name) {
	case "enum", "enum8", "enum16":
		return p.parseEnum(name[len("enum"):])
	case "decimal32", "decimal64", "decimal128", "decimal256":
		list, err := p.parseParameters(depth)
		if err != nil {
			return nil, err
		}
		bits, _ := strconv.Atoi(name[len("decimal"):])
		if len(list) != 1 || list[0].form != 'n' {
			return nil, errcode.NumberOfArgumentsDoesntMatch.Errorf("the type %s takes one parameter, its scale", name)
		}
		return Decimal(DecimalPrecision(bits/8), list[0].number)
	case "nested":
		return p.parseNested(depth)
	case "aggregatefunction", "simpleaggregatefunction":
		return p.parseAggregate(len(name) > len("aggregatefunction"), depth)
	case "dynamic":
		options := *Dynamic.Options
		return &Type{Kind: KindDynamic, Options: &options}, p.parseList(func() error {
			if p.word() != "max_types" || !p.accept('=') {
				return p.unexpected()
			}
			return p.parseLimit(&options.MaxTypes, MaxAlternatives-1)
		})
	case "json":
		return p.parseJSON(depth)
	}
	return nil, nil
}

func (p *parser) integer() (int, error) {
	sign := ""
	if p.accept('-') {
		sign = "-"
	}
	n, err := strconv.Atoi(sign + p.word())
	if err != nil {
		return 0, p.unexpected()
	}
	return n, nil
}

func (p *parser) parseLimit(limit *int, most int) (err error) {
	if *limit, err = p.integer(); err == nil && (*limit < 0 || *limit > most) {
		return errcode.BadArguments.Errorf("the limit %d in the type %.200q must be from 0 to %d", *limit, p.text, most)
	}
	return err
}

// parseEnum takes the narrower kind that fits if bits is empty.
func (p *parser) parseEnum(bits string) (*Type, error) {
	var members []Member
	kind, last := KindEnum8, Member{}
	err := p.parseList(func() (err error) {
		if p.peek() != '\'' {
			return p.unexpected()
		}
		last.Value++
		if last.Name, err = p.quoted(); err == nil && p.accept('=') {
			last.Value, err = p.integer()
		}
		if bits == "16" || bits == "" && (last.Value < math.MinInt8 || last.Value > math.MaxInt8) {
			kind = KindEnum16
		}
		members = append(members, last)
		return err
	})
	if err != nil {
		return nil, err
	}
	return Enum(kind, members)
}

func (p *parser) parseNested(depth int) (*Type, error) {
	list, err := p.parseParameters(depth)
	if err != nil {
		return nil, err
	}
	if len(list) == 0 || slices.ContainsFunc(list, func(item parameter) bool { return item.Name == "" }) {
		return nil, errcode.BadArguments.Errorf("a Nested takes a list of names with types")
	}
	elem, err := buildTuple(list)
	return &Type{Kind: KindArray, Elem: elem, Nested: true}, err
}

func (p *parser) parseAggregate(simple bool, depth int) (*Type, error) {
	var function string
	var args []*Type
	err := p.parseList(func() (err error) {
		if function == "" {
			function, err = p.parseFunction()
			return err
		}
		arg, err := p.parseType(p.word(), depth+1)
		args = append(args, arg)
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case function == "" || simple && (len(args) != 1 || args[0].Function != ""):
		return nil, errcode.NumberOfArgumentsDoesntMatch.Errorf("the type %.200q needs a function and the type of its argument", p.text)
	case simple:
		return SimpleAggregateFunction(function, args[0]), nil
	}
	return AggregateFunction(function, args...), nil
}

// parseFunction reads the name of an aggregate and its parameters, and spaces them evenly.
func (p *parser) parseFunction() (string, error) {
	text := []byte(p.word())
	if len(text) == 0 {
		return "", p.unexpected()
	}
	for open := 0; open > 0 || p.peek() == '('; {
		next := p.peek()
		switch next {
		case end:
			return "", p.unexpected()
		case '\'':
			value, err := p.quoted()
			if err != nil {
				return "", err
			}
			text = append(text, quoteString(value)...)
			continue
		case '(':
			open++
		case ')':
			open--
		}
		if text, p.rest = append(text, p.rest[0]), p.rest[1:]; next == ',' {
			text = append(text, ' ')
		}
	}
	return string(text), nil
}

func (p *parser) parseJSON(depth int) (*Type, error) {
	var typed []Field
	options := *JSON.Options
	err := p.parseList(func() error {
		bare := isWordRune(p.peek())
		path, err := p.parsePath()
		switch {
		case err != nil:
			return err
		case path == "max_dynamic_paths" && p.accept('='):
			return p.parseLimit(&options.MaxPaths, maxDynamicPaths)
		case path == "max_dynamic_types" && p.accept('='):
			return p.parseLimit(&options.MaxTypes, MaxAlternatives-1)
		case bare && strings.EqualFold(path, "SKIP"):
			return p.parseSkip(&options)
		}
		t, err := p.parseType(p.word(), depth+1)
		typed = append(typed, Field{path, t})
		return err
	})
	if err != nil {
		return nil, err
	}
	slices.Sort(options.Skip)
	t := JSONOf(typed, options)
	for i, path := range t.TypedPaths() {
		if _, skipped := slices.BinarySearch(options.Skip, path.Name); skipped || path.Name == t.Fields[i+1].Name {
			return nil, errcode.BadArguments.Errorf("the JSON path %.100q is declared twice", path.Name)
		}
	}
	return t, nil
}

func (p *parser) parseSkip(options *Options) error {
	path, err := p.parsePath()
	if err != nil || !strings.EqualFold(path, "REGEXP") || p.peek() != '\'' {
		options.Skip = append(options.Skip, path)
		return err
	}
	pattern, err := p.quoted()
	if err != nil {
		return err
	}
	if _, err := regexp.Compile(pattern); err != nil {
		return errcode.BadArguments.Errorf("cannot use SKIP REGEXP: %w", err)
	}
	options.SkipPatterns = append(options.SkipPatterns, pattern)
	return nil
}

// parsePath reads names with dots between them.
func (p *parser) parsePath() (_ string, err error) {
	var steps []string
	for len(steps) == 0 || p.accept('.') {
		var step string
		if next := p.peek(); next != '`' && next != '"' {
			step = p.word()
		} else if step, err = p.quoted(); err != nil {
			return "", err
		}
		if step == "" {
			return "", p.unexpected()
		}
		steps = append(steps, step)
	}
	return strings.Join(steps, "."), nil
}

func buildDecimal(list []parameter) (*Type, error) {
	numbers := [2]int{10, 0}
	for i, item := range list {
		numbers[i] = item.number
	}
	return Decimal(numbers[0], numbers[1])
}

func buildVariant(list []parameter) (*Type, error) {
	alternatives := make([]*Type, len(list))
	for i, item := range list {
		alternatives[i] = item.Type
	}
	return Variant(alternatives...)
}
