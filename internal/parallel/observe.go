package parallel

import "context"

type observerKey struct{}

// Observe returns a context under which For tells observer how the number of threads at work changes.
func Observe(ctx context.Context, observer func(change int)) context.Context {
	return context.WithValue(ctx, observerKey{}, observer)
}

func observe(ctx context.Context, change int) {
	if observer, ok := ctx.Value(observerKey{}).(func(int)); ok {
		observer(change)
	}
}
