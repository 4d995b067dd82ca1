package flight

import (
	"context"

	"google.golang.org/grpc"

	"searchd/internal/parallel"
)

// guarded makes a panic or a memory fault the failure of one call. gRPC would let it end the process.
func guarded(handle func() error) (err error) {
	if crash := parallel.Guard(func() error { err = handle(); return nil }); crash != nil {
		return statusOf(crash)
	}
	return err
}

func guardUnary(ctx context.Context, request any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (answer any, err error) {
	err = guarded(func() (err error) {
		answer, err = handle(ctx, request)
		return err
	})
	return answer, err
}

func guardStream(service any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
	return guarded(func() error { return handle(service, stream) })
}
