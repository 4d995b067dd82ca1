package parallel

import "context"

type observerKey struct{}

// Observe returns a context under which For tells observer of its helpers: 1 as each starts, and -1 as it stops.
func Observe(ctx context.Context, observer func(helpers int)) context.Context {
	return context.WithValue(ctx, observerKey{}, observer)
}

func observe(ctx context.Context, helpers int) {
	if observer, ok := ctx.Value(observerKey{}).(func(int)); ok {
		observer(helpers)
	}
}
