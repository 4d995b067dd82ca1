package settings

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"searchd/engine/types"
	"searchd/internal/errcode"
)

// kind says how the values of a setting are read and printed.
type kind[T any] struct {
	name  string
	parse func(string) (T, error)
	print func(T) string
}

func declare[T any](name, byDefault string, k kind[T], field func(*Settings) *T, doc string, aliases ...string) Declaration {
	return Declaration{
		Name: name, Aliases: aliases, Doc: doc, Type: k.name, Default: byDefault,
		Get: func(s *Settings) string { return k.print(*field(s)) },
		set: func(s *Settings, text string) (err error) {
			*field(s), err = k.parse(text)
			return err
		},
	}
}

func badValue(text, want string) error {
	return errcode.BadArguments.Errorf("want %s, not %q", want, text)
}

var boolean = kind[bool]{
	name: "Bool",
	parse: func(text string) (bool, error) {
		v, err := strconv.ParseBool(text)
		if err != nil {
			return false, badValue(text, "0 or 1")
		}
		return v, nil
	},
	print: func(v bool) string {
		if v {
			return "1"
		}
		return "0"
	},
}

// integer reads whole numbers, which may be written as 1e9.
func integer[T int | int64](lowest, highest T) kind[T] {
	want := "a whole number from " + strconv.FormatInt(int64(lowest), 10) + " to " + strconv.FormatInt(int64(highest), 10)
	return kind[T]{
		name: "UInt64",
		parse: func(text string) (T, error) {
			v, err := strconv.ParseFloat(text, 64)
			if err != nil || v != math.Trunc(v) || v < float64(lowest) || v > float64(highest) {
				return 0, badValue(text, want)
			}
			return T(v), nil
		},
		print: func(v T) string { return strconv.FormatInt(int64(v), 10) },
	}
}

// limit is a count of rows or bytes, up to where a float64 holds every whole number.
var limit = integer[int64](0, 1<<53)

func fraction(want string, allowed func(float64) bool) kind[float64] {
	return kind[float64]{
		name: "Float",
		parse: func(text string) (float64, error) {
			v, err := strconv.ParseFloat(text, 64)
			if err != nil || !allowed(v) {
				return 0, badValue(text, want)
			}
			return v, nil
		},
		print: func(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) },
	}
}

var seconds = func() kind[time.Duration] {
	number := fraction("from 0 to 1e9 seconds", func(v float64) bool { return 0 <= v && v <= 1e9 })
	return kind[time.Duration]{
		name: "Seconds",
		parse: func(text string) (time.Duration, error) {
			v, err := number.parse(text)
			return time.Duration(math.Ceil(v * float64(time.Second))), err
		},
		print: func(v time.Duration) string { return number.print(v.Seconds()) },
	}
}()

// orAuto lets the word auto stand for the zero value.
func orAuto[T comparable](k kind[T]) kind[T] {
	var zero T
	return kind[T]{
		name: k.name,
		parse: func(text string) (T, error) {
			if text == "auto" {
				return zero, nil
			}
			return k.parse(text)
		},
		print: func(v T) string {
			if v == zero {
				return "auto"
			}
			return k.print(v)
		},
	}
}

// oneOf reads any of the choices, or any text if there are none.
func oneOf(choices ...string) kind[string] {
	return kind[string]{
		name: "String",
		parse: func(text string) (string, error) {
			if len(choices) > 0 && !slices.Contains(choices, text) {
				return "", badValue(text, "one of "+strings.Join(choices, ", "))
			}
			return text, nil
		},
		print: func(v string) string { return v },
	}
}

// zone reads UTC, which is the default, as nil.
var zone = kind[*time.Location]{
	name: "Timezone",
	parse: func(text string) (*time.Location, error) {
		if text == "" || text == "UTC" {
			return nil, nil
		}
		return types.LoadZone(text)
	},
	print: func(v *time.Location) string {
		if v == nil {
			return ""
		}
		return v.String()
	},
}

var character = kind[byte]{
	name: "Char",
	parse: func(text string) (byte, error) {
		if len(text) != 1 {
			return 0, badValue(text, "one character")
		}
		return text[0], nil
	},
	print: func(v byte) string { return string([]byte{v}) },
}
