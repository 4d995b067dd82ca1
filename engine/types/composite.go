package types

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"searchd/internal/errcode"
)

// Limits of the types whose values have types of their own.
const (
	MaxAlternatives = 255
	DefaultMaxPaths = 1024
	DefaultMaxTypes = 32
)

// Options are the parameters of a JSON or Dynamic.
type Options struct {
	MaxPaths     int      // how many undeclared paths a part gives a column each
	MaxTypes     int      // shown in the name; it changes no answer
	Skip         []string // paths that are dropped, with all below them; sorted
	SkipPatterns []string // regular expressions for more such paths
}

// Map returns Map(key, value).
func Map(key, value *Type) *Type {
	return &Type{Kind: KindMap, Elem: Tuple(Field{"keys", key}, Field{"values", value})}
}

// CheckedMap is Map for a key that a user chose.
func CheckedMap(key, value *Type) (*Type, error) {
	if key.IsNullable() {
		return nil, errcode.BadArguments.Errorf("the key of a Map cannot be %s", key)
	}
	return Map(key, value), nil
}

// Key returns the type of a Map's keys.
func (t *Type) Key() *Type { return t.Elem.Fields[0].Type }

// Value returns the type of a Map's values.
func (t *Type) Value() *Type { return t.Elem.Fields[1].Type }

// AggregateFunction returns the type of an aggregate's state. The function is written with its parameters.
func AggregateFunction(function string, args ...*Type) *Type {
	return &Type{Kind: KindAggregateFunction, Function: function, Args: args}
}

// SimpleAggregateFunction returns t, marked with the function that combines its values. An empty name removes the mark.
func SimpleAggregateFunction(function string, t *Type) *Type {
	marked := *t
	marked.Function = function
	return &marked
}

// Variant returns the Variant of some types, which it sorts by name.
func Variant(alternatives ...*Type) (*Type, error) {
	fields := []Field{{Type: UInt8}}
	for _, t := range alternatives {
		if t.IsNullable() || t.IsDynamic() || t.Kind == KindNothing {
			return nil, errcode.BadArguments.Errorf("the type %s cannot be inside a Variant", t)
		}
		fields = append(fields, Field{t.String(), t})
	}
	slices.SortFunc(fields, byName)
	fields = slices.CompactFunc(fields, func(a, b Field) bool { return a.Name == b.Name })
	if count := len(fields) - 1; count < 1 || count > MaxAlternatives {
		return nil, errcode.BadArguments.Errorf("a Variant has 1 to %d types, not %d", MaxAlternatives, count)
	}
	return &Type{Kind: KindVariant, Fields: fields}, nil
}

func byName(a, b Field) int { return strings.Compare(a.Name, b.Name) }

// Alternatives returns the types of a Variant.
func (t *Type) Alternatives() []*Type {
	list := make([]*Type, len(t.Fields)-1)
	for i := range list {
		list[i] = t.Fields[i+1].Type
	}
	return list
}

// IsDynamic reports whether each value of t has a type of its own: t is a Variant or Dynamic.
// Such a value may be NULL although t is not Nullable.
func (t *Type) IsDynamic() bool { return t.Kind == KindVariant || t.Kind == KindDynamic }

// JSONOf returns the JSON with the given typed paths.
func JSONOf(typed []Field, options Options) *Type {
	fields := slices.SortedFunc(slices.Values(typed), byName)
	return &Type{Kind: KindJSON, Fields: append(fields, Field{Type: Map(String, Dynamic)}), Options: &options}
}

// TypedPaths returns the paths that a JSON declares, in order.
func (t *Type) TypedPaths() []Field { return t.Fields[:len(t.Fields)-1] }

func (t *Type) optionParameters() (list []string) {
	if t.Kind == KindDynamic {
		if t.Options.MaxTypes != DefaultMaxTypes {
			list = append(list, fmt.Sprint("max_types=", t.Options.MaxTypes))
		}
		return list
	}
	if t.Options.MaxTypes != DefaultMaxTypes {
		list = append(list, fmt.Sprint("max_dynamic_types=", t.Options.MaxTypes))
	}
	if t.Options.MaxPaths != DefaultMaxPaths {
		list = append(list, fmt.Sprint("max_dynamic_paths=", t.Options.MaxPaths))
	}
	for _, path := range t.TypedPaths() {
		list = append(list, quotePath(path.Name)+" "+path.Type.String())
	}
	for _, path := range t.Options.Skip {
		list = append(list, "SKIP "+quotePath(path))
	}
	for _, pattern := range t.Options.SkipPatterns {
		list = append(list, "SKIP REGEXP "+quoteString(pattern))
	}
	return list
}

func quotePath(path string) string {
	if strings.EqualFold(path, "SKIP") || strings.EqualFold(path, "REGEXP") {
		return "`" + path + "`"
	}
	return quoteName(path)
}

// CheckComparable refuses a type whose layout does not order or match as its values do. The role, such as
// "ORDER BY", goes in the message.
func (t *Type) CheckComparable(role string) error {
	if t.IsDynamic() {
		return errcode.IllegalColumn.Errorf("%s cannot take %s: cast it, or pick one type as in j.a.:Int64", role, t)
	}
	if t.Kind == KindJSON {
		return nil
	}
	for _, field := range t.Fields {
		if err := field.Type.CheckComparable(role); err != nil {
			return err
		}
	}
	if t.Elem != nil {
		return t.Elem.CheckComparable(role)
	}
	return nil
}

// InZone returns t with the given zone on every time in it that names none, outside any Variant or JSON.
func (t *Type) InZone(zone *time.Location) *Type {
	zoned := *t
	if t.Zone == nil && (t.Kind == KindDateTime || t.Kind == KindDateTime64) {
		zoned.Zone = zone
	}
	if t.Elem != nil {
		zoned.Elem = t.Elem.InZone(zone)
	}
	if t.Kind == KindTuple {
		zoned.Fields = slices.Clone(t.Fields)
		for i, field := range t.Fields {
			zoned.Fields[i].Type = field.Type.InZone(zone)
		}
	}
	return &zoned
}
