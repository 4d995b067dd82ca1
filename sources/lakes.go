package sources

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"searchd/internal/errcode"
	"searchd/internal/suggest"
	"searchd/sources/iceberg"
	"searchd/sources/store"
	"searchd/sql/external"
)

// openIceberg reads the table in a folder. Files that the metadata places in the table's own folder are looked
// for in this one, so a table that was copied, or that its writer knew by another address, can be read.
func (e Environment) openIceberg(locate locator) func(external.Call) (external.Table, error) {
	return func(call external.Call) (external.Table, error) {
		at, rest, err := locate(call)
		if err != nil {
			return nil, err
		}
		if len(rest) > 1 || len(rest) == 1 && !strings.EqualFold(rest[0], "Parquet") && rest[0] != "auto" {
			return nil, errcode.BadArguments.Errorf("an Iceberg table has its own structure, and its format must be Parquet")
		}
		var same access
		if bucket, ok := at.store.(*store.S3); ok {
			same = access{credentials: []string{bucket.Key, bucket.Secret, bucket.Token}, endpoint: bucket.Endpoint}
		}
		elsewhere := e.resolver(func(string) access { return same })
		return &iceberg.Table{Declared: call.Columns, Load: func(ctx context.Context) (*iceberg.Metadata, iceberg.Resolver, error) {
			metadata, folder, err := iceberg.ReadMetadata(ctx, at.store, at.path)
			return metadata, func(location string) (store.Store, string, error) {
				if rest, ok := strings.CutPrefix(location, strings.TrimSuffix(metadata.Location, "/")+"/"); ok {
					return at.store, folder + "/" + rest, nil
				}
				return elsewhere(location)
			}, err
		}}, nil
	}
}

// resolver makes one client for each bucket. accessTo is given a location up to its path.
func (e Environment) resolver(accessTo func(root string) access) iceberg.Resolver {
	var mutex sync.Mutex
	stores := map[string]store.Store{}
	return func(address string) (store.Store, string, error) {
		scheme, rest, _ := strings.Cut(address, "://")
		host, path, _ := strings.Cut(rest, "/")
		if !slices.Contains([]string{"s3", "s3a", "gs", "oss", "abfs", "abfss", "wasb", "wasbs"}, scheme) {
			at, err := e.locate(address, access{})
			return at.store, at.path, err
		}
		mutex.Lock()
		defer mutex.Unlock()
		root := scheme + "://" + host
		if stores[root] == nil {
			a := accessTo(root)
			at, err := e.locate(address+a.signature, a)
			if err != nil {
				return nil, "", err
			}
			stores[root] = at.store
		}
		return stores[root], path, nil
	}
}

var catalogSettings = []string{
	"catalog_type", "warehouse", "catalog_credential", "oauth_server_uri", "oauth_server_use_request_body",
	"auth_scope", "auth_header", "storage_endpoint", "vended_credentials",
}

func (e Environment) openCatalog(call external.Call) (external.Catalog, error) {
	options := call.Options
	for _, name := range slices.Sorted(maps.Keys(options)) {
		if !slices.Contains(catalogSettings, name) {
			return nil, errcode.UnknownSetting.Errorf("unknown setting of a catalog %s%s", name, suggest.Hint(name, catalogSettings))
		}
	}
	if kind := options["catalog_type"]; kind != "" && !strings.EqualFold(kind, "rest") {
		return nil, errcode.NotImplemented.Errorf("the catalog_type %s is not supported; use rest", kind)
	}
	if len(call.Args) != 1 && len(call.Args) != 3 || call.Headers != nil {
		return nil, errcode.NumberOfArgumentsDoesntMatch.Errorf("the arguments of a catalog are %s", catalogSyntax)
	}
	isOff := func(name string) bool { return options[name] == "0" || options[name] == "false" }
	c := &iceberg.Catalog{URL: call.Args[0], Warehouse: options["warehouse"], Web: store.Web{Transport: e.dialer.Transport(), Headers: http.Header{}}}
	if name, value, ok := strings.Cut(options["auth_header"], ":"); ok {
		c.Web.Headers.Set(name, strings.TrimSpace(value))
	} else if name != "" {
		return nil, errcode.BadArguments.Errorf("auth_header has the form 'Authorization: Bearer token'")
	}
	if id, secret, ok := strings.Cut(options["catalog_credential"], ":"); ok {
		c.OAuth = &clientcredentials.Config{
			ClientID: id, ClientSecret: secret, TokenURL: options["oauth_server_uri"], AuthStyle: oauth2.AuthStyleInParams,
			Scopes: strings.Fields(cmp.Or(options["auth_scope"], "PRINCIPAL_ROLE:ALL")),
		}
	} else if id != "" {
		return nil, errcode.BadArguments.Errorf("catalog_credential has the form 'client_id:client_secret'")
	}
	if isOff("oauth_server_use_request_body") {
		return nil, errcode.NotImplemented.Errorf("sending the client's secret in a URL is not supported")
	}
	if !isOff("vended_credentials") {
		c.Web.Headers.Set("X-Iceberg-Access-Delegation", "vended-credentials")
	}
	c.Storage = func(properties map[string]string) iceberg.Resolver {
		return e.resolver(func(root string) access {
			return storageAccess(root, properties, call.Args[1:], options["storage_endpoint"], !isOff("vended_credentials"))
		})
	}
	return c, nil
}

// storageAccess prefers what the user gave to what the catalog sent.
func storageAccess(root string, properties map[string]string, keys []string, endpoint string, vended bool) (a access) {
	a.credentials, vended = keys, vended && len(keys) == 0
	if _, account, inAzure := strings.Cut(root, "@"); inAzure {
		if signature := properties["adls.sas-token."+account]; vended && signature != "" {
			a.signature = "?" + signature
		}
		return a
	}
	if id := properties["s3.access-key-id"]; vended && id != "" {
		a.credentials = []string{id, properties["s3.secret-access-key"], properties["s3.session-token"]}
	}
	a.region = cmp.Or(properties["s3.region"], properties["client.region"])
	if scheme, rest, ok := strings.Cut(cmp.Or(endpoint, properties["s3.endpoint"]), "://"); ok {
		host, _, _ := strings.Cut(rest, "/") // ClickHouse's setting goes on to name the bucket
		a.endpoint = scheme + "://" + host
	}
	return a
}
