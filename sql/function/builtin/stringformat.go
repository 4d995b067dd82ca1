package builtin

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

func stringFormatFunctions() []definition {
	return []definition{
		define("format(template const String, x, ...)", composed(fillTemplate), "The template with each {} replaced by the next argument, or {n} by the nth from 0. {{ and }} are braces.").
			example("format('{} of {}', 3, 'ten')", "3 of ten"),
		define("printf(template const String[, x, ...])", composed(fillVerbs),
			"The arguments, formatted as C's printf does.").example("printf('%05d|%.2f|%s', 42, 3.14159, 'z')", "00042|3.14|z").anyCase(),
	}
}

var (
	templateField = regexp.MustCompile(`\{\{|\}\}|\{\d*\}|[{}]`)
	printfVerb    = regexp.MustCompile(`%([-+ #0]*\d{0,4})(\.\d{0,4})?(?:hh|ll|[hlLjzt])?(.?)`)
)

// fillFields concatenates a constant template, in which fill replaces each match of field.
func fillFields(template term, field *regexp.Regexp, fill func(groups []string) term) term {
	source, done := constantString(template.Arg), 0
	var parts []term
	for _, at := range field.FindAllStringIndex(source, -1) {
		parts, done = append(parts, stringTerm(source[done:at[0]]), fill(field.FindStringSubmatch(source[at[0]:at[1]]))), at[1]
	}
	return apply("concat", append(parts, stringTerm(source[done:]))...)
}

func fillTemplate(x []term) term {
	next, numbered := 0, false
	return fillFields(x[0], templateField, func(groups []string) term {
		field, index := groups[0], next
		switch field {
		case "{{", "}}":
			return stringTerm(field[:1])
		case "{", "}":
			return term{err: errcode.BadArguments.Errorf("the template has a lone %s: write it twice", field)}
		case "{}":
			next++
		default:
			index, _ = strconv.Atoi(field[1 : len(field)-1]) // too many digits give the largest int
			numbered = true
		}
		if index >= len(x)-1 || numbered && next > 0 {
			return term{err: errcode.BadArguments.Errorf("the template needs more than %d arguments, or mixes {} with {n}", len(x)-1)}
		}
		return x[index+1]
	})
}

func fillVerbs(x []term) term {
	rest := x[1:]
	result := fillFields(x[0], printfVerb, func(groups []string) term {
		if groups[0] == "%%" {
			return stringTerm("%")
		}
		if len(rest) == 0 {
			return term{err: errcode.BadArguments.Errorf("the template needs more than %d arguments", len(x)-1)}
		}
		value := rest[0]
		rest = rest[1:]
		return printVerb(value, groups[1], groups[2], groups[3])
	})
	if result.err == nil && len(rest) > 0 {
		return term{err: errcode.BadArguments.Errorf("the template leaves %d arguments unused", len(rest))}
	}
	return result
}

func printVerb(x term, flags, precision, verb string) term {
	if precision == "" && x.Type.IsFloat() {
		precision = ".6"
	}
	format := "%" + flags + precision + strings.NewReplacer("i", "d", "u", "d").Replace(verb)
	var printer func(c column.Column) func(dst []byte, row int) []byte
	switch is := func(verbs string) bool { return verb != "" && strings.Contains(verbs, verb) }; {
	case x.Type.IsString() && is("s"):
		printer = func(c column.Column) func([]byte, int) []byte {
			s := textsOf(c)
			return func(dst []byte, row int) []byte { return fmt.Appendf(dst, format, s.at(row)) }
		}
	case x.Type.IsFloat() && is("eEfFgG"):
		printer = printingFloats(format, "%"+strings.TrimLeft(flags, "+ #0")+"s")
	case x.Type.IsInteger() && x.Type.IsSigned() && is("dic"):
		printer = printingNumbers[int64](format)
	case x.Type.IsInteger() && is("diucoxX"):
		printer = printingNumbers[uint64](format)
	default:
		return term{err: errcode.BadArguments.Errorf("%%%s cannot print a value of type %s", verb, x.Type)}
	}
	return term{Arg: function.Arg{Type: types.String}, eval: func(in []column.Column, rows int) (column.Column, error) {
		values, err := x.eval(in, rows)
		if err != nil {
			return nil, err
		}
		write := printer(values)
		return buildTexts(rows, 0, func(dst []byte, row int) ([]byte, error) { return write(dst, row), nil })
	}}
}

func printingNumbers[T column.Number](format string) func(column.Column) func([]byte, int) []byte {
	return func(c column.Column) func([]byte, int) []byte {
		values := numbersOf[T](c)
		return func(dst []byte, row int) []byte { return fmt.Appendf(dst, format, values.at(row)) }
	}
}

// printingFloats has a format of its own for inf and nan, which Go spells otherwise.
func printingFloats(format, wordFormat string) func(column.Column) func([]byte, int) []byte {
	return func(c column.Column) func([]byte, int) []byte {
		values := numbersOf[float64](c)
		return func(dst []byte, row int) []byte {
			x := values.at(row)
			if math.IsNaN(x) || math.IsInf(x, 0) {
				return fmt.Appendf(dst, wordFormat, text.AppendFloat(nil, x, 64, text.Raw))
			}
			return fmt.Appendf(dst, format, x)
		}
	}
}
