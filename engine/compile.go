package engine

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"searchd/engine/column"
	"searchd/engine/part"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

// firstKeyID is the id of the hidden column of a sorting key's first expression.
const firstKeyID ColumnID = 1 << 31

// compile validates a schema that the engine owns, gives ids to what is new in it, and derives the
// rest of its fields.
func (db *DB) compile(s *Schema) error {
	if len(s.Columns) == 0 && s.HasRows() {
		return errcode.IncorrectQuery.Errorf("a table needs at least one column")
	}
	if err := checkText(s.OrderBy, s.Indexes, s.Settings, s.Comment, s.PartitionBy, s.Engine, s.Constraints, s.TTL, s.View, s.Target); err != nil {
		return err
	}
	for _, step := range []func(*Schema) error{db.compileColumns, db.compileSortKey, compileUniqueKey, db.compileIndexes} {
		if err := step(s); err != nil {
			return err
		}
	}
	return nil
}

// checkText refuses declarations that the manifest could not hold unchanged.
func checkText(values ...any) error {
	if text := fmt.Sprintln(values...); !utf8.ValidString(text) {
		return errcode.BadArguments.Errorf("names and declarations must be valid UTF-8, unlike %q", strings.TrimSpace(text))
	}
	return nil
}

func (db *DB) compileColumns(s *Schema) error {
	seen := map[string]bool{}
	for i := range s.Columns {
		c := &s.Columns[i]
		if seen[c.Name] {
			return errcode.DuplicateColumn.Errorf("column %s is declared twice", c.Name)
		}
		if seen[c.Name] = true; c.Type.Contains(types.KindNothing) && s.HasRows() {
			return errcode.IllegalColumn.Errorf("column %s cannot be stored: its type is %s", c.Name, c.Type)
		}
		if err := checkText(c.Name, c.Type, c.Default, c.Codec, c.Comment); err != nil {
			return err
		}
		if _, err := types.Parse(c.Type.String()); err != nil { // as the next start will
			return fmt.Errorf("column %s cannot be stored: %w", c.Name, err)
		}
		if c.ID == 0 {
			s.LastID++
			c.ID = ColumnID(s.LastID)
		}
		if err := c.compileBackfill(); err != nil {
			return err
		}
		codec, err := db.compileCodec(c)
		if err != nil {
			return err
		}
		s.stored = append(s.stored, part.Column{ColumnRef: c.Ref(), Codec: codec})
	}
	return nil
}

func (db *DB) compileCodec(c *ColumnDef) (codec part.Codec, err error) {
	for _, call := range c.Codec {
		switch strings.ToUpper(call.Name) {
		case "NONE":
			codec = part.Codec{Compression: part.None}
		case "ZSTD":
			codec = part.Codec{Compression: part.Zstd, Level: 1}
			if len(call.Args) > 0 {
				if codec.Level, err = strconv.Atoi(call.Args[0]); err != nil || codec.Level < 0 || codec.Level > 22 {
					return codec, errcode.IllegalCodecParameter.Errorf("column %s: the level of ZSTD goes up to 22, and cannot be %s", c.Name, call.Args[0])
				}
			}
		case "DEFAULT", "LZ4", "LZ4HC", "DELTA", "DOUBLEDELTA", "T64", "GCD", "GORILLA", "FPC":
			// Each asks for light compression, which the default encodings are.
		default:
			if !slices.ContainsFunc(db.options.IndexKinds, func(k IndexKind) bool { return containsFold(k.Codecs, call.Name) }) {
				return codec, errcode.UnknownCodec.Errorf("column %s: codec %s is not supported", c.Name, call.Name)
			}
		}
	}
	return codec, nil
}

func containsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
}

func (db *DB) compileSortKey(s *Schema) error {
	if s.PrimaryKey < 0 || s.PrimaryKey > len(s.OrderBy) {
		return errcode.BadArguments.Errorf("the primary key must be a prefix of the sorting key")
	}
	var exprs []string
	key := slices.Concat(s.PartitionBy, s.OrderBy)
	s.order = ascending(len(key))
	for i, descending := range s.Descending {
		s.order[len(s.PartitionBy)+i].Descending = descending
	}
	for _, text := range key {
		at := s.bareColumn(text)
		if at < 0 {
			at, exprs = len(s.Columns)+len(exprs), append(exprs, text)
		}
		s.sortKey = append(s.sortKey, at)
	}
	if len(exprs) > 0 {
		if db.options.Compiler == nil {
			return errcode.UnknownIdentifier.Errorf("the sorting key's %s is not a column", exprs[0])
		}
		compute, keyTypes, err := db.options.Compiler.CompileKey(exprs, s.Fields())
		if err != nil {
			return fmt.Errorf("in the sorting key: %w", err)
		}
		s.computeKeys = compute
		for i, t := range keyTypes {
			s.stored = append(s.stored, part.Column{ColumnRef: ColumnRef{ID: firstKeyID + ColumnID(i), Type: t}})
		}
	}
	for i, ref := range s.sortRefs() {
		if ref.Type.Contains(types.KindNullable) && !s.setting("allow_nullable_key", false) {
			return errcode.IllegalColumn.Errorf("the sorting key's %s may be NULL, which needs SETTINGS allow_nullable_key = 1", key[i])
		}
		if ref.Type.Contains(types.KindQBit) || ref.Type.Contains(types.KindDynamic) || ref.Type.Contains(types.KindVariant) {
			return errcode.DataTypeCannotBeUsedInKey.Errorf("the sorting key's %s has type %s, which cannot be in a key", key[i], ref.Type)
		}
	}
	return nil
}

// setting returns the value of a table setting that is on or off.
func (s *Schema) setting(name string, byDefault bool) bool {
	if text, set := s.Settings[name]; set {
		if on, err := strconv.ParseBool(text); err == nil {
			return on
		}
	}
	return byDefault
}

func compileUniqueKey(s *Schema) error {
	for i, name := range s.UniqueKey {
		c := s.Column(name)
		if c == nil {
			return errcode.UnknownIdentifier.Errorf("the unique key's %s is not a column", name)
		}
		if slices.Contains(s.UniqueKey[:i], name) {
			return errcode.BadArguments.Errorf("the unique key names column %s twice", name)
		}
		if c.Type.Contains(types.KindNullable) || c.Type.Contains(types.KindQBit) {
			return errcode.DataTypeCannotBeUsedInKey.Errorf("the unique key's %s has type %s, which cannot be in a unique key", name, c.Type)
		}
		s.uniqueKey, s.uniqueAt = append(s.uniqueKey, c.Ref()), append(s.uniqueAt, s.position(name))
	}
	if s.Engine.Name != ReplacingEngine {
		return nil
	}
	if len(s.UniqueKey) > 0 || len(s.OrderBy) == 0 {
		return errcode.BadArguments.Errorf("a %s needs an ORDER BY, which takes the place of a UNIQUE KEY", ReplacingEngine)
	}
	if s.uniqueKey, s.uniqueAt = s.sortRefs(), s.sortKey; len(s.Engine.Args) > 0 {
		if s.rank = s.Column(s.Engine.Args[0]); s.rank == nil {
			return errcode.NoSuchColumnInTable.Errorf("the version %s is not a column", s.Engine.Args[0])
		}
	}
	return nil
}

func (db *DB) compileIndexes(s *Schema) error {
	for i := range s.Indexes {
		index := &s.Indexes[i]
		if slices.ContainsFunc(s.Indexes[:i], func(other IndexDef) bool { return other.Name == index.Name }) {
			return errcode.IllegalColumn.Errorf("index %s is declared twice", index.Name)
		}
		if !slices.ContainsFunc(db.options.IndexKinds, func(k IndexKind) bool { return containsFold(k.Types, index.Type.Name) }) {
			return errcode.NotImplemented.Errorf("index %s: type %s is not supported", index.Name, index.Type.Name)
		}
		if index.ID == 0 {
			s.LastID++
			index.ID = s.LastID
		}
	}
	db.compileSkipFiles(s)
	for _, kind := range db.options.IndexKinds {
		files, err := kind.Plan(s)
		if err != nil {
			return err
		}
		s.files = append(s.files, files...)
	}
	return nil
}

// check runs the file's Check on values of c, of which the first is row firstRow, counting from 0.
func (f *IndexFile) check(c *ColumnDef, values column.Column, firstRow int64) error {
	if f.Check == nil || f.Column != c.ID {
		return nil
	}
	row, err := f.Check(values)
	if err != nil {
		return fmt.Errorf("row %d, column %s: %w", firstRow+int64(row)+1, c.Name, err)
	}
	return nil
}
