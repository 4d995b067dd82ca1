package sources

import (
	"slices"
	"strings"

	"searchd/internal/errcode"
	"searchd/loaders"
	"searchd/sources/arrowflight"
	"searchd/sources/remote"
	"searchd/sources/store"
	"searchd/sql/binder"
	"searchd/sql/external"
	"searchd/sql/parser"
)

const (
	fileSyntax    = "[, format[, structure[, compression]]]"
	s3Syntax      = "url[, NOSIGN | key_id, secret[, session_token]]"
	catalogSyntax = "url[, key_id, secret]"
	azureSyntax   = "connection_string | account_url, container, path[, account, key]"
)

// locator reads the arguments that say where something is, and returns the rest.
type locator func(external.Call) (at location, rest []string, err error)

// All returns the sources, confined to an environment.
func (e Environment) All() external.Sources {
	local := func(path string, a access) (location, error) {
		return location{e.files, path}, a.refuseCredentials("a local path")
	}
	anywhere, inS3, inHDFS, onDisk := byAddress(e.locate), byAddress(e.locateS3), byAddress(e.locateHDFS), byAddress(local)
	inS3OrAnywhere := byAddress(func(address string, a access) (location, error) {
		if strings.HasPrefix(address, "http") {
			return e.locateS3(address, a)
		}
		return e.locate(address, a)
	})
	return slices.Concat(remote.Sources(e.dialer), arrowflight.Sources(e.dialer), external.Sources{
		{Function: "file", Syntax: "path" + fileSyntax, Open: openFiles(onDisk), OpenBackup: openBackup(byAddress(e.locateBackup)),
			Example: "SELECT count() FROM file('logs/*.csv.gz')",
			Doc:     "Reads or writes local files. On a server they are those in the folder user_files."},
		{Function: "url", Engine: "URL", Syntax: "url[, credentials]" + fileSyntax + "[, headers('name' = 'value')]", Open: openFiles(anywhere),
			Example: "SELECT count() FROM url('https://example.com/day-{01..31}.parquet')",
			Doc:     "Reads or writes the files at an address that starts with http, https, file, s3, gs, oss, az, abfss or hdfs."},
		{Function: "s3", Engine: "S3", Syntax: s3Syntax + fileSyntax, Open: openFiles(inS3), OpenBackup: openBackup(inS3),
			Example: "SELECT count() FROM s3('s3://bucket/**/*.parquet', NOSIGN)",
			Doc:     "Reads or writes objects in Amazon S3, or in any store that has its API."},
		{Function: "gcs", Engine: "GCS", Syntax: s3Syntax + fileSyntax, Open: openFiles(inS3), Example: "SELECT count() FROM gcs('gs://bucket/*.parquet', 'id', 'secret')",
			Doc: "Reads or writes objects in Google Cloud Storage, with an HMAC key."},
		{Function: "oss", Engine: "OSS", Syntax: s3Syntax + fileSyntax, Open: openFiles(inS3),
			Example: "SELECT count() FROM oss('https://bucket.oss-cn-hangzhou.aliyuncs.com/*.csv', 'id', 'secret')",
			Doc:     "Reads or writes objects in Alibaba Cloud OSS."},
		{Function: "azureBlobStorage", Engine: "AzureBlobStorage", Syntax: azureSyntax + "[, format[, compression[, structure]]]", Open: openFiles(e.blobs), OpenBackup: openBackup(e.blobs),
			Example: "SELECT count() FROM azureBlobStorage('https://account.blob.core.windows.net', 'container', '*.csv', 'account', 'key')",
			Doc:     "Reads or writes blobs in Azure."},
		{Function: "hdfs", Engine: "HDFS", Syntax: "url" + fileSyntax, Open: openFiles(inHDFS), Example: "SELECT count() FROM hdfs('hdfs://namenode:8020/logs/*', 'CSV')",
			Doc: "Reads or writes files in HDFS."},
		{Function: "iceberg", Engine: "Iceberg", Syntax: s3Syntax, Open: e.openIceberg(inS3OrAnywhere), Example: "SELECT count() FROM iceberg('s3://bucket/table', NOSIGN)",
			Doc: "Reads an Apache Iceberg table, given its folder or its metadata file. An HTTP address is that of an S3 bucket."},
		{Function: "icebergS3", Engine: "IcebergS3", Syntax: s3Syntax, Open: e.openIceberg(inS3), Example: "SELECT count() FROM icebergS3('s3://bucket/table', NOSIGN)",
			Doc: "Reads an Iceberg table in S3."},
		{Function: "icebergAzure", Engine: "IcebergAzure", Syntax: azureSyntax, Open: e.openIceberg(e.blobs),
			Example: "SELECT count() FROM icebergAzure('https://account.blob.core.windows.net', 'container', 'table', 'account', 'key')", Doc: "Reads an Iceberg table in Azure."},
		{Function: "icebergHDFS", Engine: "IcebergHDFS", Syntax: "url", Open: e.openIceberg(inHDFS), Example: "SELECT count() FROM icebergHDFS('hdfs://namenode:8020/table')",
			Doc: "Reads an Iceberg table in HDFS."},
		{Function: "icebergLocal", Engine: "IcebergLocal", Syntax: "path", Open: e.openIceberg(onDisk), Example: "SELECT count() FROM icebergLocal('table')",
			Doc: "Reads an Iceberg table in local files."},
		{Engine: "DataLakeCatalog", Syntax: catalogSyntax, OpenCatalog: e.openCatalog, Doc: "A database of the tables in an Iceberg REST catalog.",
			Example: "CREATE DATABASE lake ENGINE = DataLakeCatalog('https://example.com/api/catalog') SETTINGS warehouse = 'main', catalog_credential = 'id:secret'"},
		{Engine: "Iceberg", Syntax: catalogSyntax, OpenCatalog: e.openCatalog, Doc: "The earlier name of DataLakeCatalog.",
			Example: "CREATE DATABASE lake ENGINE = Iceberg('https://example.com/api/catalog')"},
	})
}

// splitCredentials parts the arguments before the format from the rest.
func splitCredentials(call external.Call, args []string) (access, []string) {
	end := slices.IndexFunc(args, parser.IsFormatArgument)
	if end < 0 {
		end = len(args)
	}
	return access{credentials: args[:end], headers: call.Headers}, args[end:]
}

func byAddress(locate func(string, access) (location, error)) locator {
	return func(call external.Call) (location, []string, error) {
		if len(call.Args) == 0 {
			return location{}, nil, errcode.NumberOfArgumentsDoesntMatch.Errorf("the first argument must say where the data is")
		}
		a, rest := splitCredentials(call, call.Args[1:])
		at, err := locate(call.Args[0], a)
		return at, rest, err
	}
}

func (e Environment) blobs(call external.Call) (location, []string, error) {
	if len(call.Args) < 3 {
		return location{}, nil, errcode.NumberOfArgumentsDoesntMatch.Errorf("the arguments for Azure are %s", azureSyntax)
	}
	a, rest := splitCredentials(call, call.Args[3:])
	at, err := e.inAzure(call.Args[0], call.Args[1], call.Args[2], a)
	return at, rest, err
}

func openFiles(locate locator) func(external.Call) (external.Table, error) {
	return func(call external.Call) (external.Table, error) {
		at, rest, err := locate(call)
		if err != nil {
			return nil, err
		}
		if _, isWeb := at.store.(store.Web); call.Headers != nil && !isWeb {
			return nil, errcode.NotImplemented.Errorf("headers are supported only by url() with an HTTP address")
		}
		f := &files{location: at, call: call}
		return f, f.readArguments(rest)
	}
}

// readArguments takes a format, and then a structure and a compression in either order, as functions and engines differ in that.
func (f *files) readArguments(args []string) (err error) {
	if len(args) > 3 {
		return errcode.NumberOfArgumentsDoesntMatch.Errorf("only a structure and a compression may follow the format")
	}
	for i, arg := range args {
		var format *loaders.Format
		switch {
		case arg == "auto" || arg == "":
		case i == 0:
			if format, err = loaders.Lookup(arg); err == nil {
				f.format = format.Name
			}
		case !strings.ContainsAny(arg, " \t\n"):
			f.compression = arg
		case f.call.Columns != nil:
			err = errcode.BadArguments.Errorf("the columns are declared twice")
		default:
			f.call.Columns, err = binder.Structure(arg)
		}
		if err != nil {
			return err
		}
	}
	_, err = loaders.CompressionOf(f.compression, f.store.Show(f.path))
	return err
}
