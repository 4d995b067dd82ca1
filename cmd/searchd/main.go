// Command searchd is a vector search server that speaks SQL and REST.
package main

import (
	"context"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"

	"searchd/sql"
)

// passwordVariable holds the default user's password, for the server and its clients alike.
const passwordVariable = "SEARCHD_PASSWORD"

type commands struct {
	Serve   serveCommand     `cmd:"" help:"Serve SQL and REST on one port."`
	Load    loadCommand      `cmd:"" help:"Stream files into a collection, and create it if need be."`
	Version kong.VersionFlag `help:"Print the version."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	parsed := kong.Parse(&commands{},
		kong.Name("searchd"),
		kong.Description("A vector search server that speaks SQL and REST. The password, if any, is in $"+passwordVariable+"."),
		kong.Vars{"version": version()},
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.BindTo(os.Stdout, (*io.Writer)(nil)),
	)
	parsed.FatalIfErrorf(parsed.Run())
}

func version() string {
	release := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		release = info.Main.Version
	}
	return "searchd " + release + ", SQL dialect " + sql.Version
}
