package loaders

import (
	"bytes"

	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/internal/errcode"
)

// objectParser returns the step that reads an object as a row of r.
func objectParser(r *rowReader, scan []text.Scanner, o ReadOptions) step {
	positions := newNameIndex(r.header).exact
	order := &keyOrder{keys: jsonKeys(r.header, ":", text.PlainSlashes)}
	anyObject := eachMember(func(key, rest []byte) (int, error) {
		i, known := positions[string(key)]
		order.saw(key, i, known)
		switch {
		case known && r.columns[i].Len() > r.rows:
			return 0, inColumn(r.header[i].Name, errcode.IncorrectData.Errorf("the key is repeated"))
		case known:
			n, err := scan[i](r.columns[i], rest)
			return n, inColumn(r.header[i].Name, err)
		case !o.SkipUnknown:
			return 0, unknownColumn(string(key), r.header)
		}
		return valueLength(rest)
	})
	return func(b []byte, final bool) (int, error) {
		if n := order.scan(r.columns, scan, b); n > 0 {
			return n, nil
		}
		for _, c := range r.columns {
			c.Truncate(r.rows)
		}
		order.members = order.members[:0]
		n, err := anyObject(b, final)
		if err != nil {
			order.members = order.members[:0]
		}
		return n, err
	}
}

// keyOrder is the members of the last object. The next most likely has the same, and then no key need be looked up.
type keyOrder struct {
	keys    [][]byte // of each column, in quotes and with a colon
	members []orderedMember
}

type orderedMember struct {
	key    []byte
	column int // -1 if it is skipped
}

func (k *keyOrder) saw(key []byte, column int, known bool) {
	if known {
		k.members = append(k.members, orderedMember{k.keys[column], column})
	} else if len(k.members) < maxColumns {
		k.members = append(k.members, orderedMember{append(text.AppendString(nil, key, text.JSON), ':'), -1})
	}
}

// scan reads an object that has just those members. For any other it returns 0, and may have appended some values.
func (k *keyOrder) scan(columns []column.Flat, scan []text.Scanner, b []byte) int {
	i, before := 0, byte('{')
	for _, member := range k.members {
		if i == len(b) || b[i] != before {
			return 0
		}
		if i, before = text.SkipSpace(b, i+1), ','; !bytes.HasPrefix(b[i:], member.key) {
			return 0
		}
		var n int
		var err error
		if i = text.SkipSpace(b, i+len(member.key)); member.column < 0 {
			n, err = valueLength(b[i:])
		} else {
			n, err = scan[member.column](columns[member.column], b[i:])
		}
		if err != nil {
			return 0
		}
		i = text.SkipSpace(b, i+n)
	}
	if i == 0 || i == len(b) || b[i] != '}' {
		return 0
	}
	return i + 1
}
