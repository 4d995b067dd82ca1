package iceberg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"searchd/internal/errcode"
	"searchd/sources/store"
	"searchd/sql/external"
)

const (
	levelSeparator = "\x1f"  // within the name of a namespace in a URL
	maxRequests    = 100_000 // for one listing
)

// Catalog is an external.Catalog that speaks Iceberg's REST protocol. A table's name there is namespace.table.
type Catalog struct {
	Web            store.Web
	URL, Warehouse string
	OAuth          *clientcredentials.Config // may be nil; without a TokenURL it asks the catalog
	// Storage returns the way to a table's files, given the properties that the catalog sent with it.
	Storage func(properties map[string]string) Resolver

	base     string // of the routes that follow the configuration's prefix; empty until it is known
	defaults map[string]string
	requests int
}

func (c *Catalog) connect(ctx context.Context) error {
	root := strings.TrimSuffix(strings.TrimSuffix(c.URL, "/"), "/v1") + "/v1"
	if c.OAuth != nil {
		if err := c.signIn(ctx, cmp.Or(c.OAuth.TokenURL, root+"/oauth/tokens")); err != nil {
			return err
		}
	}
	var config struct{ Defaults, Overrides map[string]string }
	query := url.Values{}
	if c.Warehouse != "" {
		query.Set("warehouse", c.Warehouse)
	}
	if err := c.get(ctx, root+"/config", query, &config); err != nil {
		return err
	}
	c.defaults = map[string]string{}
	maps.Copy(c.defaults, config.Defaults)
	maps.Copy(c.defaults, config.Overrides)
	c.base = strings.TrimSuffix(root+"/"+strings.Trim(c.defaults["prefix"], "/"), "/")
	return nil
}

func (c *Catalog) signIn(ctx context.Context, address string) error {
	config := *c.OAuth
	config.TokenURL = address
	token, err := store.Retry(ctx, func() (*oauth2.Token, int, error) {
		token, err := config.Token(context.WithValue(ctx, oauth2.HTTPClient, &http.Client{Transport: c.Web.Transport}))
		if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok { // whose body might repeat the secret
			return nil, refusal.Response.StatusCode, errcode.AuthenticationFailed.Errorf("cannot get a token: the server answered %s %s", refusal.Response.Status, refusal.ErrorCode)
		}
		return token, 0, err
	})
	if err == nil {
		c.Web.Headers.Set("Authorization", "Bearer "+token.AccessToken)
	}
	return store.About(c.Web.Show(address), err)
}

func (c *Catalog) get(ctx context.Context, address string, query url.Values, into any) error {
	if c.requests++; c.requests > maxRequests {
		return errcode.LimitExceeded.Errorf("listing the catalog takes more than %d requests", maxRequests)
	}
	response, err := c.Web.Get(ctx, strings.TrimSuffix(address+"?"+query.Encode(), "?"), nil)
	if err == nil {
		defer response.Body.Close()
		err = decodeJSON(response.Body, "the catalog's answer", into)
	}
	return store.About(c.Web.Show(address), err)
}

// listing is a page of namespaces or of tables.
type listing struct {
	Next        string `json:"next-page-token"`
	Namespaces  [][]string
	Identifiers []struct{ Name string }
}

func (c *Catalog) list(ctx context.Context, address string, query url.Values) (all listing, _ error) {
	for {
		var page listing
		if err := c.get(ctx, address, query, &page); err != nil {
			return all, err
		}
		all.Namespaces, all.Identifiers = append(all.Namespaces, page.Namespaces...), append(all.Identifiers, page.Identifiers...)
		if page.Next == "" {
			return all, nil
		} else if page.Next == query.Get("pageToken") {
			return all, errcode.RemoteServerError.Errorf("the catalog gives the same page again and again")
		}
		query.Set("pageToken", page.Next)
	}
}

func (c *Catalog) tablesURL(namespace []string) string {
	return c.base + "/namespaces/" + url.PathEscape(strings.Join(namespace, levelSeparator)) + "/tables"
}

// Tables implements external.Catalog.
func (c *Catalog) Tables(ctx context.Context) (names []string, _ error) {
	if err := c.connect(ctx); err != nil {
		return nil, err
	}
	for pending := [][]string{nil}; len(pending) > 0; pending = pending[1:] {
		namespace, query := pending[0], url.Values{}
		if namespace != nil {
			tables, err := c.list(ctx, c.tablesURL(namespace), url.Values{})
			if err != nil {
				return nil, err
			}
			for _, table := range tables.Identifiers {
				names = append(names, strings.Join(namespace, ".")+"."+table.Name)
			}
			query.Set("parent", strings.Join(namespace, levelSeparator))
		}
		children, err := c.list(ctx, c.base+"/namespaces", query)
		if err != nil {
			return nil, err
		}
		for _, child := range children.Namespaces {
			if len(child) > len(namespace) && slices.Equal(child[:len(namespace)], namespace) { // a flat catalog may ignore the parent
				pending = append(pending, child)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// Table implements external.Catalog.
func (c *Catalog) Table(ctx context.Context, name string) (external.Table, error) {
	levels := strings.Split(name, ".")
	if len(levels) < 2 || slices.Contains(levels, "") {
		return nil, errcode.UnknownTable.Errorf("a table of a catalog is named `namespace.table`, and %s is not", name)
	}
	if err := c.connect(ctx); err != nil {
		return nil, err
	}
	var loaded struct {
		Metadata    Metadata
		Config      map[string]string
		Credentials []struct {
			Prefix string
			Config map[string]string
		} `json:"storage-credentials"`
	}
	err := c.get(ctx, fmt.Sprintf("%s/%s", c.tablesURL(levels[:len(levels)-1]), url.PathEscape(levels[len(levels)-1])), nil, &loaded)
	if errors.Is(err, errcode.FileDoesntExist) {
		return nil, errcode.UnknownTable.Errorf("the catalog has no table %s", name)
	} else if err != nil {
		return nil, err
	}
	properties := maps.Clone(c.defaults)
	maps.Copy(properties, loaded.Config)
	longest := -1
	for _, credential := range loaded.Credentials {
		if strings.HasPrefix(loaded.Metadata.Location+"/", credential.Prefix) && len(credential.Prefix) > longest {
			maps.Copy(properties, credential.Config)
			longest = len(credential.Prefix)
		}
	}
	return &Table{Load: func(context.Context) (*Metadata, Resolver, error) {
		return &loaded.Metadata, c.Storage(properties), nil
	}}, nil
}
