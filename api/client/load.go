package client

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"searchd/api/collection"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/loaders"
)

const (
	cleanupTimeout = 10 * time.Second
	chunkBytes     = 512 << 10
)

// Load says what to do with files.
type Load struct {
	Collection  string
	Metric      string // of the vector fields, if the collection has to be created
	VectorField string // the field that npy and fvecs files fill, if there are several
	FirstID     string // numbers the rows of the first file from here; by default, from after the largest key
	Stated      loaders.Stated
	// Progress returns a writer that is given each byte of a file as it is sent. It may be nil.
	Progress func(path string, size int64) io.WriteCloser
	// Created hears of a collection that was made from the first file, once that is stored. It may be nil.
	Created func(collection.Info)
	// Done hears of each file that was stored.
	Done func(path string, written collection.Written)
}

// Load stores each file in turn, all or none, and stops at the first that fails. If the collection
// does not exist it is made from the first file, and does not outlive that file's failure.
func (c Client) Load(ctx context.Context, l Load, inputs []Input) error {
	files := make([]*file, len(inputs))
	for i, input := range inputs {
		var err error
		if files[i], err = inspect(input, l.Stated); err != nil {
			return fmt.Errorf("%s: %w", input.Name, err)
		}
	}
	for _, f := range files {
		written, err := c.loadFile(ctx, l, f)
		if err != nil {
			return fmt.Errorf("%s: %w", f.Name, err)
		}
		l.Done(f.Name, written)
		l.FirstID = ""
	}
	return nil
}

func (c Client) loadFile(ctx context.Context, l Load, f *file) (collection.Written, error) {
	info, created, err := c.ensure(ctx, l, f)
	if err != nil {
		return collection.Written{}, err
	}
	written, err := c.upload(ctx, l, f, info)
	if err != nil && created {
		err = errors.Join(err, c.dropIfEmpty(ctx, l.Collection))
	} else if created && l.Created != nil {
		l.Created(info)
	}
	return written, err
}

// ensure returns the collection, which it creates from f if need be.
func (c Client) ensure(ctx context.Context, l Load, f *file) (info collection.Info, created bool, err error) {
	path := collectionPath(l.Collection)
	_, err = c.call(ctx, http.MethodGet, path, "", nil, &info)
	if refusal, ok := errors.AsType[*Error](err); !ok || refusal.Code != errcode.UnknownTable.Name {
		return info, false, err
	}
	definition, err := f.definition(l.Metric)
	if err != nil {
		return info, false, err
	}
	body, err := json.Marshal(definition)
	if err != nil {
		return info, false, err
	}
	status, err := c.call(ctx, http.MethodPut, path, "application/json", bytes.NewReader(body), &info)
	return info, status == http.StatusCreated, err
}

// dropIfEmpty runs even after an interrupt, and spares rows that somebody else has written meanwhile.
func (c Client) dropIfEmpty(ctx context.Context, name string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()
	var info collection.Info
	_, err := c.call(ctx, http.MethodGet, collectionPath(name), "", nil, &info)
	if err == nil && info.Rows == 0 {
		_, err = c.call(ctx, http.MethodDelete, collectionPath(name), "", nil, nil)
	}
	if err != nil {
		return fmt.Errorf("cannot remove the new collection %s: %w", name, err)
	}
	return nil
}

func (c Client) upload(ctx context.Context, l Load, f *file, into collection.Info) (written collection.Written, err error) {
	query := url.Values{}
	if l.FirstID != "" {
		query.Set("first_id", l.FirstID)
	} else if f.needsNumbers(into) {
		query.Set("first_id", collection.NextID)
	}
	if l.VectorField != "" {
		query.Set("vector_field", l.VectorField)
	}
	for name, stated := range map[string]*bool{"header": l.Stated.Header, "escapes": l.Stated.Escapes} {
		if stated != nil {
			query.Set(name, strconv.FormatBool(*stated))
		}
	}
	source, release, err := f.Open()
	if err != nil {
		return written, err
	}
	defer release()
	body, size, err := f.body(source)
	if err != nil {
		return written, err
	}
	if l.Progress != nil {
		progress := l.Progress(f.Name, size)
		defer progress.Close()
		body = io.TeeReader(body, progress)
	}
	// Hiding the body's WriteTo makes the chunks as large as this buffer.
	body = bufio.NewReaderSize(struct{ io.Reader }{body}, chunkBytes)
	_, err = c.call(ctx, http.MethodPost, collectionPath(l.Collection)+"/documents?"+query.Encode(), f.format.MediaTypes[0], body, &written)
	return written, err
}

// needsNumbers reports whether the file lacks a key that numbers can stand in for.
func (f *file) needsNumbers(into collection.Info) bool {
	isIntegerKey := slices.ContainsFunc(into.Fields, func(field collection.NamedField) bool {
		return field.Name == into.Key && (field.Type == "uint64" || field.Type == "int64")
	})
	switch {
	case !isIntegerKey || into.KeyHasDefault:
		return false
	case f.format.VectorsOnly:
		return true
	case f.isPositional():
		return len(f.columns) == len(into.Fields)-1
	}
	return !slices.ContainsFunc(f.columns, func(column types.Field) bool { return strings.EqualFold(column.Name, into.Key) })
}
