package sources

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"searchd/internal/errcode"
	"searchd/sources/store"
)

// location is a path, or a pattern of them, in a store.
type location struct {
	store store.Store
	path  string
}

// access is what a query gives beside an address.
type access struct {
	credentials      []string // NOSIGN; or a key's id, its secret and maybe a token; or an account and its key
	headers          http.Header
	endpoint, region string // of S3
	signature        string // of Azure, with its question mark
}

func (a access) refuseCredentials(of string) error {
	if len(a.credentials) > 0 {
		return errcode.UnknownFormat.Errorf("the argument after %s is not the name of a format", of)
	}
	return nil
}

// Find returns the files that a path or a URL stands for.
func (e Environment) Find(ctx context.Context, address string) ([]store.Object, error) {
	at, err := e.locate(address, access{})
	if err != nil {
		return nil, err
	}
	return store.Find(ctx, at.store, at.path)
}

// locate dispatches on the scheme of an address. One that has none is a local path.
func (e Environment) locate(address string, a access) (location, error) {
	scheme, rest, isURL := strings.Cut(address, "://")
	if !isURL {
		scheme, rest = "file", strings.TrimPrefix(address, "file:")
	}
	switch scheme = strings.ToLower(scheme); scheme {
	case "file":
		return location{e.files, rest}, a.refuseCredentials("a local path")
	case "http", "https":
		return location{store.Web{Transport: e.dialer.Transport(), Headers: a.headers}, address}, a.refuseCredentials("an HTTP address")
	case "s3", "s3a", "gs", "gcs", "oss":
		return e.locateS3(address, a)
	case "az", "azure", "abfs", "abfss", "wasb", "wasbs":
		return e.locateAzure(rest, a)
	case "hdfs":
		return e.locateHDFS(address, a)
	}
	return location{}, errcode.BadArguments.Errorf("the scheme %.20q is not supported; use http, https, file, s3, gs, oss, az, abfss or hdfs", scheme)
}

// bucketInHost matches the hosts of the large clouds that start with the name of a bucket.
var bucketInHost = regexp.MustCompile(`^(.+)\.((?:s3[.-](?:[\w.-]+\.)?amazonaws\.com(?:\.cn)?|storage\.googleapis\.com|oss[\w.-]*\.aliyuncs\.com)(?::\d+)?)$`)

// locateS3 also takes HTTP addresses. It parses by hand, since a question mark is a wildcard here.
func (e Environment) locateS3(address string, a access) (location, error) {
	scheme, rest, _ := strings.Cut(address, "://")
	host, path, _ := strings.Cut(rest, "/")
	o := store.S3Options{Bucket: host, Region: a.region}
	switch scheme = strings.ToLower(scheme); scheme {
	case "s3", "s3a":
		o.Endpoint = cmp.Or(e.lookup("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"), "https://s3.amazonaws.com")
	case "gs", "gcs":
		o.Endpoint, o.Region = cmp.Or(e.getenv("STORAGE_EMULATOR_HOST"), "https://storage.googleapis.com"), "auto"
	case "oss":
		o.Endpoint, o.InHost = "https://oss.aliyuncs.com", true
	case "http", "https":
		if match := bucketInHost.FindStringSubmatch(host); match != nil {
			o.Bucket, host, o.InHost = match[1], match[2], true
		} else {
			o.Bucket, path, _ = strings.Cut(path, "/")
		}
		if decoded, err := url.PathUnescape(path); err == nil {
			path = decoded
		}
		o.Endpoint = scheme + "://" + host
	}
	if a.endpoint != "" {
		o.Endpoint = a.endpoint
	}
	if o.Endpoint == "" || o.Bucket == "" || path == "" {
		return location{}, errcode.BadArguments.Errorf("the address of an object is s3://bucket/key or https://host/bucket/key")
	}
	switch c := a.credentials; {
	case len(c) == 0:
		o.Key, o.Secret, o.Token = e.getenv("AWS_ACCESS_KEY_ID"), e.getenv("AWS_SECRET_ACCESS_KEY"), e.getenv("AWS_SESSION_TOKEN")
	case len(c) == 2 || len(c) == 3:
		o.Key, o.Secret, o.Token = c[0], c[1], strings.Join(c[2:], "")
	case len(c) > 1 || !strings.EqualFold(c[0], "NOSIGN"):
		return location{}, errcode.BadArguments.Errorf("after the address come NOSIGN, or a key's id and its secret, and then the name of a format")
	}
	bucket, err := store.NewS3(o, e.dialer.Transport())
	return location{bucket, path}, err
}

// locateAzure reads container@account.host/path or account.host/container/path, with a signature in the query if any.
func (e Environment) locateAzure(rest string, a access) (location, error) {
	signature := ""
	if at := strings.LastIndexByte(rest, '?'); at >= 0 && strings.Contains(rest[at:], "sig=") {
		rest, signature = rest[:at], rest[at:]
	}
	host, path, _ := strings.Cut(rest, "/")
	container, account, named := strings.Cut(host, "@")
	if named {
		host = strings.Replace(account, ".dfs.", ".blob.", 1)
	} else {
		container, path, _ = strings.Cut(path, "/")
	}
	if !strings.ContainsAny(host, ".:") {
		host += ".blob.core.windows.net"
	}
	return e.inAzure(cmp.Or(e.getenv("AZURE_STORAGE_SERVICE_ENDPOINT"), "https://"+host)+signature, container, path, a)
}

func (e Environment) inAzure(service, container, path string, a access) (location, error) {
	o := store.AzureOptions{Service: service, Container: container}
	if len(a.credentials) == 2 {
		o.Account, o.Key = a.credentials[0], a.credentials[1]
	} else if len(a.credentials) > 0 {
		return location{}, errcode.BadArguments.Errorf("after the path come the name of an account and its key, and then the name of a format")
	}
	if container == "" || path == "" {
		return location{}, errcode.BadArguments.Errorf("a blob needs a container and a path")
	}
	blobs, err := store.NewAzure(o, e.dialer.Transport())
	return location{blobs, path}, err
}

func (e Environment) locateHDFS(address string, a access) (location, error) {
	const defaultPort = "8020"
	scheme, rest, _ := strings.Cut(address, "://")
	host, path, _ := strings.Cut(rest, "/")
	user, node, named := strings.Cut(host, "@")
	if !named {
		user, node = cmp.Or(e.lookup("HADOOP_USER_NAME", "USER"), "searchd"), host
	}
	if !strings.EqualFold(scheme, "hdfs") || node == "" {
		return location{}, errcode.BadArguments.Errorf("the address of a file in HDFS is hdfs://[user@]host:port/path")
	}
	if _, _, err := net.SplitHostPort(node); err != nil {
		node += ":" + defaultPort
	}
	return location{store.HDFS{NameNode: node, User: user, Dialer: e.dialer}, "/" + path}, a.refuseCredentials("an HDFS address")
}
