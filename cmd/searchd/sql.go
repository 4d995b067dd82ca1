package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"slices"

	"github.com/alecthomas/kong"

	"searchd/api/console"
	"searchd/engine/vfs"
	"searchd/sources"
	"searchd/sql"
)

type sqlCommand struct {
	Query string `short:"q" placeholder:"SQL" help:"Run these statements and exit. An INSERT's rows may come from the standard input."`
	serverFlag
	Data     string            `placeholder:"DIR" help:"Open this data folder, with no server."`
	Database string            `short:"d" default:"default" help:"The database to start in."`
	Format   string            `short:"f" placeholder:"NAME" help:"The format of results (default PrettyCompact on a terminal, else TabSeparated)."`
	Param    map[string]string `placeholder:"NAME=VALUE" mapsep:"none" help:"The value of {NAME:Type}."`
	Time     bool              `short:"t" help:"Print each statement's rows, time and memory to the standard error."`
	History  string            `env:"SEARCHD_HISTORY" type:"path" default:"~/.searchd_history" placeholder:"FILE" help:"Where the prompt keeps its history."`
}

func (s *sqlCommand) Run(ctx context.Context, parsed *kong.Context) (err error) {
	server := console.Server{URL: s.URL, Password: os.Getenv(passwordVariable)}
	if s.Data != "" {
		if slices.ContainsFunc(parsed.Path, func(p *kong.Path) bool { return p.Flag != nil && p.Flag.Name == "url" }) {
			return errors.New("--data and --url cannot be used together")
		}
		db, openErr := openLocal(s.Data)
		if openErr != nil {
			return openErr
		}
		var stop func() error
		server, stop = console.Local(db)
		defer func() { err = errors.Join(err, stop(), db.Close()) }()
	}
	return console.Run(ctx, server, console.Options{Database: s.Database, Params: s.Param, Format: s.Format, Time: s.Time, History: s.History}, s.Query)
}

func openLocal(path string) (*sql.Engine, error) {
	folder, err := vfs.OpenDir(path)
	if err != nil {
		return nil, err
	}
	logger := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	return sql.Open(folder, sql.Options{Logger: logger, Folder: path, Sources: sources.Local().All()})
}
