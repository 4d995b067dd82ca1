package types

import (
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // zones must not depend on the host

	"searchd/internal/errcode"
)

// Limits on a declared type.
const (
	MaxDepth       = 64        // levels of nesting
	MaxFixedLength = 1<<24 - 1 // bytes of a FixedString; dimensions of a QBit
	MaxScale       = 9         // fractional digits of a DateTime64
	maxQBitGroups  = 1024
)

// The range of a Date32, in days since 1970: the years 1900 to 2299.
const (
	FirstDate32 = -25567
	LastDate32  = 120529
)

// unsupported lists ClickHouse's other families, so that they are refused by name.
var unsupported = strings.Fields("Geometry LineString MultiLineString MultiPolygon Object Point Polygon Ring")

// Parse reads the name of a type.
func Parse(text string) (*Type, error) {
	p := &parser{text: text, rest: text}
	t, err := p.parseType(p.word(), 1)
	if err == nil && p.peek() != end {
		return nil, p.unexpected()
	}
	return t, err
}

// QBit returns QBit(elem, dimension, stride). A vector in one group has stride equal to dimension.
func QBit(elem *Type, dimension, stride int) (*Type, error) {
	switch {
	case elem.Kind != KindInt8 && !elem.IsFloat():
		return nil, errcode.IllegalTypeOfArgument.Errorf("a QBit holds Int8, BFloat16, Float32 or Float64, not %s", elem)
	case dimension < 1 || dimension > MaxFixedLength:
		return nil, errcode.BadArguments.Errorf("the dimension of a QBit must be from 1 to %d, not %d", MaxFixedLength, dimension)
	case stride != dimension && (stride < 8 || stride%8 != 0 || dimension%stride != 0):
		return nil, errcode.BadArguments.Errorf("the stride of a QBit must be a multiple of 8 that divides its dimension %d, not %d", dimension, stride)
	case dimension/stride > maxQBitGroups:
		return nil, errcode.BadArguments.Errorf("a QBit has at most %d stride groups, not %d", maxQBitGroups, dimension/stride)
	}
	return &Type{Kind: KindQBit, Elem: elem, Length: dimension, Stride: stride}, nil
}

// DateTime64 returns DateTime64(scale[, zone]). The zone may be nil.
func DateTime64(scale int, zone *time.Location) (*Type, error) {
	if scale < 0 || scale > MaxScale {
		return nil, errcode.ArgumentOutOfBound.Errorf("a DateTime64 has 0 to %d fractional digits, not %d", MaxScale, scale)
	}
	return &Type{Kind: KindDateTime64, Scale: scale, Zone: zone}, nil
}

// LoadZone returns the time zone of an IANA name.
func LoadZone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	if err != nil || zone == time.Local {
		return nil, errcode.BadArguments.Errorf("unknown time zone %q", name)
	}
	return zone, nil
}

// TicksPerSecond returns 10^Scale.
func (t *Type) TicksPerSecond() int64 {
	return [...]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}[t.Scale]
}

// CanBeNullable reports whether Nullable(t) is a type.
func (t *Type) CanBeNullable() bool {
	return t.Kind < KindMap || t.Kind == KindJSON || t.Kind == KindQBit
}

// CanBeLowCardinality reports whether LowCardinality(t) is a type.
func (t *Type) CanBeLowCardinality() bool {
	value := t.NotNull()
	return t.Kind != KindLowCardinality &&
		(KindBool <= value.Kind && value.Kind <= KindDateTime || value.IsWideInteger() || KindUUID <= value.Kind && value.Kind <= KindIPv6)
}

// LowCardinality returns LowCardinality(elem).
func LowCardinality(elem *Type) *Type { return &Type{Kind: KindLowCardinality, Elem: elem} }

// Contains reports whether t, or any type inside it, is of the given kind.
func (t *Type) Contains(kind Kind) bool {
	return t.Kind == kind || t.Elem != nil && t.Elem.Contains(kind) ||
		slices.ContainsFunc(t.Fields, func(f Field) bool { return f.Type.Contains(kind) })
}

// parameter is one item in a type's parentheses: a type with an optional name, a number or a string.
type parameter struct {
	Field
	form   byte // 't', 'n' or 's'
	number int
	text   string
}

type parser struct {
	text, rest string
}

const end = -1

func (p *parser) peek() rune {
	if p.rest = strings.TrimLeft(p.rest, " \t\r\n"); p.rest == "" {
		return end
	}
	return rune(p.rest[0])
}

func (p *parser) accept(r rune) bool {
	if p.peek() != r {
		return false
	}
	p.rest = p.rest[1:]
	return true
}

func (p *parser) word() (word string) {
	p.peek()
	n := len(p.rest) - len(strings.TrimLeftFunc(p.rest, isWordRune))
	word, p.rest = p.rest[:n], p.rest[n:]
	return word
}

func (p *parser) quoted() (string, error) {
	var text []byte
	for i := 1; i < len(p.rest); i++ {
		switch {
		case p.rest[i] == p.rest[0] && i+1 < len(p.rest) && p.rest[i+1] == p.rest[0]:
			i++
		case p.rest[i] == p.rest[0]:
			p.rest = p.rest[i+1:]
			return string(text), nil
		case p.rest[i] == '\\' && i+1 < len(p.rest):
			i++
			if letter := strings.IndexByte("ntr0", p.rest[i]); letter >= 0 {
				text = append(text, "\n\t\r\x00"[letter])
				continue
			}
		}
		text = append(text, p.rest[i])
	}
	return "", p.unexpected()
}

func (p *parser) unexpected() error {
	return errcode.SyntaxError.Errorf("cannot read the type %.200q at position %d", p.text, len(p.text)-len(p.rest)+1)
}

func (p *parser) parseType(name string, depth int) (*Type, error) {
	if name == "" {
		return nil, p.unexpected()
	}
	if depth > MaxDepth {
		return nil, errcode.TooDeepAST.Errorf("a type is nested more than %d levels deep", MaxDepth)
	}
	if unit, ok := strings.CutPrefix(name, "Interval"); ok && slices.Contains(Units(), unit) {
		return Interval(unit), nil
	}
	if t, err := p.parseSpecial(name, depth); t != nil || err != nil {
		return t, err
	}
	kind, err := kindNamed(name)
	if err != nil {
		return nil, err
	}
	switch kind {
	case KindFloat64:
		p.keyword("PRECISION")
	case KindString:
		p.keyword("VARYING")
	}
	list, err := p.parseParameters(depth)
	if err != nil {
		return nil, err
	}
	if KindInt8 <= kind && kind <= KindInt64 && !p.keyword("SIGNED") && p.keyword("UNSIGNED") {
		kind -= KindInt8 - KindUInt8
	}
	return build(kind, list)
}

// keyword skips a word, in any letter case, if it comes next.
func (p *parser) keyword(word string) bool {
	before := p.rest
	if strings.EqualFold(p.word(), word) {
		return true
	}
	p.rest = before
	return false
}

// parseList calls item for each entry in the parentheses, if any come next.
func (p *parser) parseList(item func() error) error {
	if !p.accept('(') {
		return nil
	}
	for first := true; !p.accept(')'); first = false {
		if !first && !p.accept(',') {
			return p.unexpected()
		}
		if err := item(); err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) parseParameters(depth int) (list []parameter, err error) {
	err = p.parseList(func() error {
		item, err := p.parseParameter(depth + 1)
		list = append(list, item)
		return err
	})
	return list, err
}

func (p *parser) parseParameter(depth int) (item parameter, err error) {
	var word string
	switch next := p.peek(); {
	case next == '\'':
		item.form = 's'
		item.text, err = p.quoted()
		return item, err
	case next == '`' || next == '"':
		if item.Name, err = p.quoted(); err != nil {
			return item, err
		}
		word = p.word()
	case '0' <= next && next <= '9':
		item.form = 'n'
		if item.number, err = strconv.Atoi(p.word()); err != nil {
			return item, p.unexpected()
		}
		return item, nil
	default:
		if word = p.word(); isWordRune(p.peek()) {
			item.Name, word = word, p.word()
		}
	}
	item.form = 't'
	item.Type, err = p.parseType(word, depth)
	return item, err
}

func kindNamed(name string) (Kind, error) {
	matches := func(other string) bool { return strings.EqualFold(name, other) }
	for kind := range families {
		if families[kind].Name == name || slices.ContainsFunc(families[kind].Aliases, matches) {
			return Kind(kind), nil
		}
	}
	if slices.ContainsFunc(unsupported, matches) {
		return 0, errcode.NotImplemented.Errorf("the data type %s is not supported", name)
	}
	return 0, errcode.UnknownType.Errorf("unknown data type %.100s", name)
}

// Of returns the type of a kind that needs no parameters.
func Of(kind Kind) *Type {
	return [...]*Type{
		KindNothing: Nothing, KindBool: Bool, KindString: String, KindDate: Date, KindDateTime: DateTime,
		KindUInt8: UInt8, KindUInt16: UInt16, KindUInt32: UInt32, KindUInt64: UInt64,
		KindInt8: Int8, KindInt16: Int16, KindInt32: Int32, KindInt64: Int64,
		KindBFloat16: BFloat16, KindFloat32: Float32, KindFloat64: Float64, KindDate32: Date32,
		KindUInt128: UInt128, KindUInt256: UInt256, KindInt128: Int128, KindInt256: Int256,
		KindUUID: UUID, KindIPv4: IPv4, KindIPv6: IPv6, KindTime: Time, KindDynamic: Dynamic, KindJSON: JSON, KindQBit: nil,
	}[kind]
}

func build(kind Kind, list []parameter) (*Type, error) {
	forms := make([]byte, len(list))
	for i, item := range list {
		if forms[i] = item.form; item.Name != "" && kind != KindTuple {
			forms[i] = '?'
		}
	}
	switch form := string(forms); {
	case form == "" && Of(kind) != nil, (form == "n" || form == "nn") && KindUInt8 <= kind && kind <= KindString: // as in VARCHAR(n), a width means nothing
		return Of(kind), nil
	case form == "n" && kind == KindFixedString:
		return CheckedFixedString(list[0].number)
	case form == "s" && kind == KindDateTime:
		zone, err := LoadZone(list[0].text)
		return &Type{Kind: kind, Zone: zone}, err
	case form == "" && kind == KindTime64:
		return Time64(3)
	case form == "n" && (kind == KindTime || kind == KindTime64):
		return Time64(list[0].number)
	case form == "" && kind == KindDateTime64:
		return DateTime64(3, nil)
	case (form == "n" || form == "ns") && (kind == KindDateTime64 || kind == KindDateTime):
		return buildDateTime64(list)
	case form == "t" && (kind == KindArray || kind == KindNullable || kind == KindLowCardinality):
		return buildWrapper(kind, list[0].Type)
	case (form == "tn" || form == "tnn") && kind == KindQBit:
		return QBit(list[0].Type, list[1].number, list[len(list)-1].number)
	case len(form) <= 2 && strings.Trim(form, "n") == "" && kind == KindDecimal:
		return buildDecimal(list)
	case form == "tt" && kind == KindMap:
		return CheckedMap(list[0].Type, list[1].Type)
	case form != "" && strings.Trim(form, "t") == "" && kind == KindVariant:
		return buildVariant(list)
	case strings.Trim(form, "t") == "" && kind == KindTuple:
		return buildTuple(list)
	}
	return nil, errcode.NumberOfArgumentsDoesntMatch.Errorf("wrong parameters for the type %s: %s", families[kind].Name, families[kind].Doc)
}

// CheckedFixedString is FixedString for a length that a user chose.
func CheckedFixedString(length int) (*Type, error) {
	if length < 1 || length > MaxFixedLength {
		return nil, errcode.ArgumentOutOfBound.Errorf("a FixedString has 1 to %d bytes, not %d", MaxFixedLength, length)
	}
	return FixedString(length), nil
}

func buildDateTime64(list []parameter) (t *Type, err error) {
	var zone *time.Location
	if len(list) == 2 {
		if zone, err = LoadZone(list[1].text); err != nil {
			return nil, err
		}
	}
	return DateTime64(list[0].number, zone)
}

func buildWrapper(kind Kind, elem *Type) (*Type, error) {
	if kind == KindNullable && !elem.CanBeNullable() || kind == KindLowCardinality && !elem.CanBeLowCardinality() {
		return nil, errcode.IllegalTypeOfArgument.Errorf("the type %s cannot be inside %s", elem, families[kind].Name)
	}
	return &Type{Kind: kind, Elem: elem}, nil
}

func buildTuple(list []parameter) (*Type, error) {
	if len(list) == 0 {
		return nil, errcode.NotImplemented.Errorf("the empty Tuple() is not supported")
	}
	fields, seen := make([]Field, len(list)), map[string]bool{}
	for i, item := range list {
		switch {
		case (item.Name == "") != (list[0].Name == ""):
			return nil, errcode.BadArguments.Errorf("either all elements of a Tuple have names or none")
		case item.Name != "" && seen[item.Name]:
			return nil, errcode.DuplicateColumn.Errorf("two elements of a Tuple are named %q", item.Name)
		}
		fields[i], seen[item.Name] = item.Field, true
	}
	return Tuple(fields...), nil
}
