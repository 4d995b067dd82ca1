package api

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"time"
)

const (
	maxHeaderBytes = 1 << 20 // the URL included
	headerTimeout  = 30 * time.Second
	idleTimeout    = 2 * time.Minute
	// drainTime is how long requests may run on after a shutdown begins, and again after they are cancelled.
	drainTime = 10 * time.Second
)

// Serve answers requests until ctx ends. It then lets running requests finish, and cancels those that take too long.
func (h *Handler) Serve(ctx context.Context, listener net.Listener) error {
	requests, cancelRequests := context.WithCancel(context.WithoutCancel(ctx))
	defer cancelRequests()
	server := &http.Server{
		Handler:           h,
		BaseContext:       func(net.Listener) context.Context { return requests },
		MaxHeaderBytes:    maxHeaderBytes,
		ReadHeaderTimeout: headerTimeout,
		IdleTimeout:       idleTimeout,
		ErrorLog:          slog.NewLogLogger(h.logger.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	defer time.AfterFunc(drainTime, cancelRequests).Stop()
	deadline, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*drainTime)
	defer cancel()
	if server.Shutdown(deadline) != nil {
		return server.Close()
	}
	return nil
}
