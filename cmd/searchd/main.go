// Command searchd is a vector and text search server that speaks SQL and REST.
package main

import (
	"cmp"
	"context"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"

	"searchd/api/client"
	"searchd/sql"
)

// passwordVariable holds the default user's password, for the server and its clients alike.
const passwordVariable = "SEARCHD_PASSWORD"

// release is set by packaging/build.
var release string

type commands struct {
	Serve   serveCommand     `cmd:"" help:"Serve SQL and REST on one port."`
	SQL     sqlCommand       `cmd:"" name:"sql" help:"Run SQL at a prompt or from a script, on a server or a data folder."`
	Load    loadCommand      `cmd:"" help:"Stream files into a collection, and create it if need be."`
	Recall  recallCommand    `cmd:"" help:"Compare the recall, speed and size of the ways to search a collection's vectors."`
	Version kong.VersionFlag `help:"Print the version."`
}

// serverFlag is shared by the commands that talk to a server.
type serverFlag struct {
	URL string `env:"SEARCHD_URL" default:"http://127.0.0.1:8123" help:"The server."`
}

func (f serverFlag) client() client.Client {
	return client.Client{URL: f.URL, Password: os.Getenv(passwordVariable)}
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	parsed := kong.Parse(&commands{},
		kong.Name("searchd"),
		kong.Description("A vector and text search server that speaks SQL and REST. The password, if any, is in $"+passwordVariable+"."),
		kong.Vars{"version": version()},
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.BindTo(os.Stdout, (*io.Writer)(nil)),
	)
	parsed.FatalIfErrorf(parsed.Run())
}

func version() string {
	stamped := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		stamped = info.Main.Version
	}
	return "searchd " + cmp.Or(release, stamped, "(devel)") + ", SQL dialect " + sql.Version
}
