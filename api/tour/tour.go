// Package tour sets up the demo collection, and shows what to ask of it.
package tour

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"searchd/api/access"
	"searchd/api/collection"
	"searchd/demo"
	"searchd/internal/errcode"
	"searchd/sql"
)

const name = "demo"

var definition = collection.Definition{Fields: collection.Fields{
	{Name: "id", FieldSpec: collection.FieldSpec{Type: "uint64"}},
	{Name: "text", FieldSpec: collection.FieldSpec{Type: collection.Text, Language: "english"}},
	{Name: "embedding", FieldSpec: collection.FieldSpec{Type: collection.Vector, VectorSpec: collection.VectorSpec{Dimensions: 384}}},
}}

const requests = `
In a browser, %[2]s/play has a SQL workspace and a search explorer.

The ten passages nearest to the first, through REST:

  curl%[1]s %[2]s/v1/collections/demo/search -d '{"like": 1}'

and through SQL:

  curl%[1]s %[2]s -d 'WITH (SELECT embedding FROM demo WHERE id = 1) AS query SELECT id, text, cosineDistance(embedding, query) AS distance FROM demo ORDER BY distance, id LIMIT 10'

The passages that hold a phrase, with the phrase marked:

  curl%[1]s %[2]s/v1/collections/demo/search -d '{"text": "\"musical instrument\"", "highlight": true, "select": []}'

Words and meaning together, in a hybrid search:

  curl%[1]s %[2]s/v1/collections/demo/search -d '{"text": "large flightless birds", "like": 1}'

`

// Prepare loads the demo collection unless it is there, and returns requests to try on the server at url.
func Prepare(ctx context.Context, db *sql.Engine, url string, needsPassword bool) (string, error) {
	credentials := ""
	if needsPassword {
		credentials = ` -H "Authorization: Bearer $SEARCHD_PASSWORD"`
	}
	return fmt.Sprintf(requests, credentials, url), load(ctx, collection.NewCatalog(db))
}

// load also fills a demo collection that is empty, as an interrupted start leaves it.
func load(ctx context.Context, catalog *collection.Catalog) error {
	user := access.User{Name: access.DefaultUser}
	if _, err := catalog.Create(ctx, user, name, definition); errors.Is(err, errcode.TableAlreadyExists) {
		return nil // the user's own, or one that they have altered
	} else if err != nil {
		return err
	}
	if info, err := catalog.Info(name); err != nil || info.Rows > 0 {
		return err
	}
	c, err := catalog.Open(name)
	if err != nil {
		return err
	}
	_, err = catalog.Upsert(ctx, user, c, collection.Upload{
		Format: collection.FileFormat{Name: "Parquet"}, Data: bytes.NewReader(demo.Parquet),
	})
	return err
}
