package lanes

import (
	"reflect"
	"runtime"
	"strings"
	"testing"
)

// A stray AVX-512 kernel gives the right answers on a CPU that has both sets, and crashes any other.
func TestAVX2SetHasNoWiderKernel(t *testing.T) {
	var check func(v reflect.Value)
	check = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.Struct:
			for i := range v.NumField() {
				check(v.Field(i))
			}
		case reflect.Array:
			for i := range v.Len() {
				check(v.Index(i))
			}
		default:
			if name := runtime.FuncForPC(v.Pointer()).Name(); !v.IsNil() && !strings.HasSuffix(name, "AVX2") {
				t.Errorf("the AVX2 set holds %s", name)
			}
		}
	}
	check(reflect.ValueOf(avx2()))
}
