package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	"searchd/api/collection"
	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/loaders"
)

// Recall says what to measure.
type Recall struct {
	Collection  string `json:"-"`
	QueriesFile string `json:"-"` // the server draws queries if it is empty

	Filter      json.RawMessage `json:"filter,omitempty"`
	K           int             `json:"k"`
	VectorField string          `json:"vector_field,omitempty"`
}

// Recall has the server compare the ways of searching a collection.
func (c Client) Recall(ctx context.Context, r Recall) (report collection.RecallReport, err error) {
	request := struct {
		Recall
		Queries [][]float32 `json:"queries,omitempty"`
	}{Recall: r}
	if len(r.Filter) > 0 && !json.Valid(r.Filter) {
		return report, fmt.Errorf("the filter %s is not JSON", r.Filter)
	}
	if r.QueriesFile != "" {
		if request.Queries, err = readQueries(r.QueriesFile, r.VectorField); err != nil {
			return report, fmt.Errorf("%s: %w", r.QueriesFile, err)
		}
	}
	body, err := json.Marshal(request)
	if err == nil {
		_, err = c.call(ctx, http.MethodPost, collectionPath(r.Collection)+"/recall", "application/json", bytes.NewReader(body), &report)
	}
	return report, err
}

// readQueries returns the first vectors of a file: from the column of that name if it has one, else from its first column of arrays.
func readQueries(path, name string) (queries [][]float32, err error) {
	input, err := LocalInput(path)
	if err != nil {
		return nil, err
	}
	f, err := inspect(input, loaders.Stated{})
	if err != nil {
		return nil, err
	}
	err = f.read(func(r loaders.Reader) error {
		holdsVectors := func(c types.Field) bool { return c.Type.Kind == types.KindArray && c.Type.Elem.NotNull().IsNumber() }
		at := slices.IndexFunc(r.Header(), func(c types.Field) bool { return c.Name == name && holdsVectors(c) })
		if at < 0 {
			at = slices.IndexFunc(r.Header(), holdsVectors)
		}
		for at >= 0 && len(queries) < collection.MaxRecallQueries {
			block, err := r.Next()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return err
			}
			vectors, err := convert.Column(block.Columns[at], r.Header()[at].Type, types.Array(types.Float32))
			if err != nil {
				return err
			}
			rows := column.Flatten(vectors).(*column.Array)
			for row := range min(block.Rows, collection.MaxRecallQueries-len(queries)) {
				queries = append(queries, column.Values[float32](rows.At(row)))
			}
		}
		return nil
	})
	if err == nil && queries == nil {
		err = errors.New("the file holds no vectors")
	}
	return queries, err
}
