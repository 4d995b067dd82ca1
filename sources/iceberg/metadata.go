// Package iceberg reads Apache Iceberg tables of Parquet files, from a folder or through a REST catalog.
//
// A statement reads the current snapshot under the current schema. Fields are matched by id, so files
// that were written under an earlier schema need no rewriting.
package iceberg

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"searchd/internal/errcode"
	"searchd/sources/store"
)

const (
	maxMetadataBytes = 256 << 20 // of one metadata file, manifest or answer of a catalog
	maxJSONDepth     = 100
	newestVersion    = 3
)

// Metadata is one version of a table.
type Metadata struct {
	FormatVersion   int `json:"format-version"`
	Location        string
	CurrentSchemaID int `json:"current-schema-id"`
	Schemas         []schema
	Schema          schema // of version 1
	PartitionSpecs  []struct {
		ID     int `json:"spec-id"`
		Fields []partitionField
	} `json:"partition-specs"`
	Properties        map[string]string
	CurrentSnapshotID *int64 `json:"current-snapshot-id"`
	Snapshots         []snapshot
}

type schema struct {
	ID     int `json:"schema-id"`
	Fields []field
}

type partitionField struct {
	Name, Transform string
	SourceID        int `json:"source-id"`
}

type snapshot struct {
	ID           int64  `json:"snapshot-id"`
	ManifestList string `json:"manifest-list"`
	Summary      map[string]any
}

func damaged(what string, cause any) error {
	return errcode.IncorrectData.Errorf("%s is not Iceberg's, or is damaged: %v", what, cause)
}

// decodeJSON bounds the depth first, since each level of a nested type parses those within it again.
func decodeJSON(r io.Reader, what string, into any) error {
	text, err := io.ReadAll(io.LimitReader(r, maxMetadataBytes+1))
	if err != nil {
		return errcode.CannotReadAllData.Errorf("cannot read %s: %v", what, err)
	}
	if len(text) > maxMetadataBytes || depthOf(text) > maxJSONDepth {
		return errcode.LimitExceeded.Errorf("%s is larger than %d MiB, or nested more than %d deep", what, maxMetadataBytes>>20, maxJSONDepth)
	}
	if err := json.Unmarshal(text, into); err != nil {
		return damaged(what, err)
	}
	return nil
}

func depthOf(text []byte) (deepest int) {
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			depth++
			deepest = max(deepest, depth)
		case c == '}' || c == ']':
			depth--
		}
	}
	return deepest
}

func (m *Metadata) currentFields() ([]field, error) {
	if m.FormatVersion < 1 || m.FormatVersion > newestVersion {
		return nil, errcode.UnknownFormatVersion.Errorf("version %d of Iceberg's format is not supported", m.FormatVersion)
	}
	if i := slices.IndexFunc(m.Schemas, func(s schema) bool { return s.ID == m.CurrentSchemaID }); i >= 0 {
		return m.Schemas[i].Fields, nil
	}
	if len(m.Schema.Fields) == 0 {
		return nil, damaged("the metadata", "the current schema is missing")
	}
	return m.Schema.Fields, nil
}

// currentSnapshot returns nil for a table that has never held rows.
func (m *Metadata) currentSnapshot() (*snapshot, error) {
	if m.CurrentSnapshotID == nil || *m.CurrentSnapshotID == -1 {
		return nil, nil
	}
	i := slices.IndexFunc(m.Snapshots, func(s snapshot) bool { return s.ID == *m.CurrentSnapshotID })
	if i < 0 || m.Snapshots[i].ManifestList == "" {
		return nil, damaged("the metadata", "the current snapshot or its manifest list is missing")
	}
	return &m.Snapshots[i], nil
}

func (m *Metadata) partitionFields(spec int) []partitionField {
	for _, s := range m.PartitionSpecs {
		if s.ID == spec {
			return s.Fields
		}
	}
	return nil
}

// versioned matches v7.metadata.json and 00007-uuid.metadata.json.
var versioned = regexp.MustCompile(`^v?(\d+)[-.].*metadata\.json(\.gz)?$`)

// ReadMetadata reads the metadata file at a path, or the newest in the table's folder there. It also returns that folder.
func ReadMetadata(ctx context.Context, s store.Store, at string) (_ *Metadata, folder string, err error) {
	var o store.Object
	if end := strings.LastIndex(at, "/metadata/"); end >= 0 && strings.Contains(at[end:], "metadata.json") {
		folder = at[:end]
		o, err = s.Stat(ctx, at)
	} else {
		folder = strings.TrimSuffix(at, "/")
		o, err = newestMetadata(ctx, s, folder+"/metadata/")
	}
	if err != nil {
		return nil, "", store.About(s.Show(at), err)
	}
	content, err := o.ReadAll(ctx, maxMetadataBytes)
	var text io.Reader = bytes.NewReader(content)
	if err == nil && bytes.HasPrefix(content, []byte{0x1f, 0x8b}) {
		text, err = gzip.NewReader(text)
	}
	m := &Metadata{}
	if err == nil {
		err = decodeJSON(text, "the metadata", m)
	}
	return m, folder, store.About(o, err)
}

func newestMetadata(ctx context.Context, s store.Store, prefix string) (newest store.Object, _ error) {
	const advice = "give the path of the table's current metadata file"
	lister, ok := s.(store.Lister)
	if !ok {
		return newest, errcode.BadArguments.Errorf("a web server cannot list a table's versions; %s", advice)
	}
	greatest, count := -1, 0
	for o, err := range lister.List(ctx, prefix, false) {
		if err != nil {
			return newest, err
		}
		match := versioned.FindStringSubmatch(path.Base(o.Path))
		if match != nil && number(match[1]) > greatest {
			newest, greatest, count = o, number(match[1]), 1
		} else if match != nil && number(match[1]) == greatest {
			count++
		}
	}
	if count == 0 {
		return newest, errcode.FileDoesntExist.Errorf("there is no Iceberg table: no metadata/*.metadata.json was found")
	} else if count > 1 {
		return newest, errcode.BadArguments.Errorf("%d metadata files claim version %d; %s, or use its catalog", count, greatest, advice)
	}
	return newest, nil
}
