package engine

import (
	"context"

	"searchd/internal/parallel"
)

type backgroundKey struct{}

// inBackground marks work that nobody waits for.
func inBackground(ctx context.Context) context.Context {
	return context.WithValue(ctx, backgroundKey{}, true)
}

// Threads returns how many threads an index build may use. One that nobody waits for leaves a core to queries.
func Threads(ctx context.Context) int {
	if ctx.Value(backgroundKey{}) != nil {
		return max(1, parallel.Cores()-1)
	}
	return parallel.Cores()
}
