package part

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/internal/parallel"
)

// FuzzEncodings changes the contents of a part and gives them right checksums, so that the decoders meet the damage.
func FuzzEncodings(f *testing.F) {
	const rows = 3000
	rng, prose, repeated := rand.New(rand.NewPCG(1, 1)), column.StringsOf(), column.StringsOf()
	for row := range rows {
		prose.Add(fmt.Appendf(nil, "carefully final %d ironic requests %d", row, rng.IntN(50)))
		repeated.Add(fmt.Appendf(nil, "value %d", rng.IntN(40)))
	}
	var refs []ColumnRef
	var contents [][]byte
	add := func(t *types.Type, c column.Flat) {
		ref := ColumnRef{ID: 1, Type: t}
		f.Add(uint8(len(refs)), uint32(10), []byte{0xff})
		refs, contents = append(refs, ref), append(contents, writeColumn(nil, Column{ColumnRef: ref}, c).files[0].data)
	}
	add(types.String, prose)
	add(types.String, repeated)
	for _, name := range []string{"Int64", "LowCardinality(Nullable(String))", "Array(String)", "QBit(Float32, 8)"} {
		t := must(types.Parse(name))
		add(t, randomColumn(rng, t, 200))
	}
	f.Fuzz(func(t *testing.T, which uint8, at uint32, patch []byte) {
		ref, data := refs[int(which)%len(refs)], slices.Clone(contents[int(which)%len(refs)])
		copy(data[int(at)%len(data):], patch)
		w := NewFileWriter(nil, "p")
		must(w.Write(data))
		err := parallel.Guard(func() error {
			r, err := OpenImage("p", must(w.Finish()).mapping.Bytes())
			if err != nil || r.Rows() <= 0 || r.Rows() > rows {
				return err
			}
			if _, err = r.Fetch(ref, []uint32{0, uint32(r.Rows() - 1)}); err != nil {
				return err
			}
			c, err := r.Read(ref, 0, r.Rows())
			if err == nil {
				column.Flatten(c)
			}
			return err
		})
		if code := errcode.Of(err); err != nil && (code == errcode.Unknown || code == errcode.LogicalError) {
			t.Error(err)
		}
	})
}
