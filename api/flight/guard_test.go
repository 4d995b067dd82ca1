package flight

import (
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

func TestAPanicFailsOneCall(t *testing.T) {
	err := guardStream(nil, nil, nil, func(any, grpc.ServerStream) error { panic("a bug") })
	if status.Code(err) != codes.Internal {
		t.Error(err)
	}
}
