package types

import (
	"cmp"
	"math"
	"slices"

	"searchd/internal/errcode"
)

// Member is one name of an Enum.
type Member struct {
	Name  string
	Value int
}

// Enum returns the Enum8 or Enum16 of some members.
func Enum(kind Kind, members []Member) (*Type, error) {
	if len(members) == 0 {
		return nil, errcode.BadArguments.Errorf("an Enum needs at least one name")
	}
	members = slices.SortedStableFunc(slices.Values(members), func(a, b Member) int { return cmp.Compare(a.Value, b.Value) })
	limit, seen := math.MaxInt16, make(map[string]bool, len(members))
	if kind == KindEnum8 {
		limit = math.MaxInt8
	}
	for i, member := range members {
		switch {
		case member.Value > limit || member.Value < -limit-1:
			return nil, errcode.ArgumentOutOfBound.Errorf("the value %d of %.100q is out of range for %s", member.Value, member.Name, families[kind].Name)
		case seen[member.Name] || i > 0 && members[i-1].Value == member.Value:
			return nil, errcode.SyntaxError.Errorf("the name or the value of %.100q is in the Enum twice", member.Name)
		}
		seen[member.Name] = true
	}
	return &Type{Kind: kind, Members: members}, nil
}

// IsEnum reports whether t is an Enum8 or Enum16.
func (t *Type) IsEnum() bool { return t.Kind == KindEnum8 || t.Kind == KindEnum16 }

// MemberIndex returns the place in Members of the one with the given value.
func (t *Type) MemberIndex(value int) (int, bool) {
	return slices.BinarySearchFunc(t.Members, value, func(m Member, value int) int { return cmp.Compare(m.Value, value) })
}
