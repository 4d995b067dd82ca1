package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"runtime/debug"

	"golang.org/x/sync/errgroup"

	"searchd/api"
	"searchd/api/access"
	"searchd/api/config"
	"searchd/api/flight"
	"searchd/api/tour"
	"searchd/engine"
	"searchd/engine/vfs"
	"searchd/internal/egress"
	"searchd/internal/memory"
	"searchd/sources"
	"searchd/sql"
)

// heapFloor is allocated and never touched, so it takes no memory. Data is mapped and the heap tiny, and without
// it the collector, which paces itself by the heap, would run every hundred searches.
const heapFloor = 64 << 20

// heapSlack is room, beyond what is counted against the memory limit, before the collector must work harder.
const heapSlack = heapFloor + 256<<20

type serveCommand struct {
	Flags  config.Config `embed:""`
	Config string        `env:"SEARCHD_CONFIG" placeholder:"FILE" help:"A YAML file of these options and of users."`
}

func (s *serveCommand) Run(ctx context.Context, out io.Writer) (err error) {
	defer runtime.KeepAlive(make([]byte, heapFloor))
	s.Flags.Password = os.Getenv(passwordVariable)
	c, err := s.Flags.Complete(s.Config)
	if err != nil {
		return err
	}
	logger, err := c.Logger(os.Stderr)
	if err != nil {
		return err
	}
	secure, err := c.TLS()
	if err != nil {
		return err
	}
	dialer, err := egress.Restricted(c.AllowHosts)
	if err != nil {
		return err
	}
	guard, err := access.NewGuard(c.Accounts())
	if err != nil {
		return err
	}
	listener, err := listen(guard, c.Listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	url, advice := "http://"+listener.Addr().String(), ""
	if secure != nil {
		url, listener = "https://"+listener.Addr().String(), tls.NewListener(listener, secure)
	}
	folder, err := vfs.OpenDir(c.Data)
	if err != nil {
		return err
	}
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(c.MaxMemory + heapSlack))
	storage := engine.Options{Memory: memory.NewPool(c.MaxMemory)}
	db, err := sql.Open(folder, sql.Options{Logger: logger, Folder: c.Data, UDF: c.UDF, Storage: storage, MaxQueries: c.MaxQueries, Sources: sources.OnServer(c.Data, dialer).All()})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()

	if c.Demo {
		if advice, err = tour.Prepare(ctx, db, url, len(c.Accounts()) > 0); err != nil {
			return fmt.Errorf("cannot set up the demo: %w", err)
		}
	}
	servers, ctx := errgroup.WithContext(ctx)
	if c.FlightListen != "" {
		listener, err := listen(guard, c.FlightListen)
		if err != nil {
			return err
		}
		advice = fmt.Sprintf("Serving Arrow Flight on %s\n%s", listener.Addr(), advice)
		servers.Go(func() error {
			return flight.Serve(ctx, listener, db, flight.Options{Guard: guard, TLS: secure, MaxBodySize: c.MaxBodySize})
		})
	}
	fmt.Fprintf(out, "Serving %s on %s\n%s", c.Data, url, advice)
	logger.Info("started", "version", version(), "url", url, "data", c.Data)
	defer logger.Info("stopped")
	servers.Go(func() error {
		return api.New(db, api.Options{Guard: guard, MaxBodySize: c.MaxBodySize, Logger: logger}).Serve(ctx, listener)
	})
	return servers.Wait()
}

func listen(guard *access.Guard, address string) (net.Listener, error) {
	if err := guard.CheckListen(address); err != nil {
		return nil, err
	}
	return net.Listen("tcp", address)
}
