package convert

import (
	"searchd/engine/column"
	"searchd/engine/dynamic"
	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

// byGroups converts to or from a Variant or Dynamic, one type of value at a time. A NULL becomes the
// default of a type that has none.
func (p planner) byGroups(from, to *types.Type) (step, error) {
	if from.Kind == types.KindDynamic && to.Kind == types.KindDynamic {
		return identity, nil
	}
	if p.infers && to.Kind == types.KindDynamic && from.NotNull().IsString() {
		return parseEach(from, to), nil
	}
	if to.Kind == types.KindVariant && !from.IsDynamic() && alternativeFor(from.NotNull(), to) == nil {
		if from.NotNull().Kind == types.KindString {
			return parseEach(from, to), nil
		}
		return nil, errcode.CannotConvertType.Errorf("%s is not one of the types of %s", from, to)
	}
	return func(c column.Flat) (column.Flat, error) {
		groups := dynamic.Split(c, from)
		for i, group := range groups {
			target := to
			if to.IsDynamic() {
				if target = alternativeFor(group.Type, to); target == nil {
					continue // for Join to refuse
				}
			}
			convert, err := p.plan(group.Type, target)
			if err != nil {
				return nil, &RowError{int(group.Rows[0]), err}
			}
			if groups[i].Values, err = convert(group.Values); err != nil {
				return nil, renumber(err, func(i int) int { return int(group.Rows[i]) })
			}
			groups[i].Type = target
		}
		if !to.IsDynamic() {
			return dynamic.Merge(groups, c.Len(), to), nil
		}
		joined, err := dynamic.Join(groups, c.Len(), to)
		if err != nil {
			return nil, &RowError{0, err}
		}
		return joined, nil
	}, nil
}

// alternativeFor returns the type in which a Variant or Dynamic holds values of t: t itself, or else one that is wider.
func alternativeFor(t, holder *types.Type) *types.Type {
	if t = t.Plain(); holder.Kind == types.KindDynamic || t.Kind == types.KindNothing || dynamic.Place(holder, t) > 0 {
		return t
	}
	for _, alternative := range holder.Alternatives() {
		if common, err := types.Common(alternative, t); err == nil && common.Equal(alternative.Plain()) {
			return alternative
		}
	}
	return nil
}

// parseEach reads text as a Variant or Dynamic.
func parseEach(from, to *types.Type) step {
	parse := fromText(types.String, to, refuseIfBad)
	return func(c column.Flat) (_ column.Flat, err error) {
		groups := dynamic.Split(c, from)
		for i, group := range groups {
			if groups[i].Values, err = parse(group.Values); err != nil {
				return nil, renumber(err, func(i int) int { return int(group.Rows[i]) })
			}
		}
		return dynamic.Merge(groups, c.Len(), to), nil
	}
}

// toDocument goes through the text of a Map, a named Tuple or another JSON.
func toDocument(from, to *types.Type) (step, error) {
	if from.Kind != types.KindMap && from.Kind != types.KindJSON && (from.Kind != types.KindTuple || from.Fields[0].Name == "") {
		return nil, mismatch(from, to)
	}
	return printAs(from, text.JSON).then(fromText(types.String, to, refuseIfBad)), nil
}
