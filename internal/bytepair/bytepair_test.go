package bytepair

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"searchd/internal/blob"
)

func TestAnyRangeReadsBack(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var addresses, noise []byte
	for len(addresses) < 600_000 {
		addresses = fmt.Appendf(addresses, "https://example.org/%d/page?id=%x", r.IntN(50), r.IntN(5000))
		noise = append(noise, byte(r.IntN(256)))
	}
	for _, text := range [][]byte{addresses, noise, make([]byte, 70_000), addresses[:markBytes], addresses[:1]} {
		encoded := Append([]byte("before"), text)
		if len(text) == len(addresses) && len(encoded) > len(text)/3 {
			t.Errorf("%d bytes of addresses take %d", len(text), len(encoded))
		}
		page, err := Open(blob.Bytes(encoded), len("before"), len(text))
		if err != nil {
			t.Fatal(err)
		}
		for try := range 2000 {
			from := r.IntN(len(text))
			to := min(len(text), from+1+r.IntN(600))
			if try == 0 {
				from, to = 0, len(text)
			}
			got := make([]byte, to-from, to-from+Slack)
			if err := page.Decode(got, from); err != nil || !bytes.Equal(got, text[from:to]) {
				t.Fatalf("bytes %d to %d of %d differ, or fail with %v", from, to, len(text), err)
			}
		}
	}
}

func FuzzDamagedPage(f *testing.F) {
	text := bytes.Repeat([]byte("to be or not to be "), 100)
	intact := Append(nil, text)
	f.Add([]byte{0xff, 0xff, 0xff, 0xff, 1}, uint16(3))
	f.Add(bytes.Repeat([]byte{0xff}, 200), uint16(40))
	f.Fuzz(func(t *testing.T, damage []byte, at uint16) {
		encoded := bytes.Clone(intact)
		copy(encoded[min(vocabularyBytes+int(at), len(encoded)):], damage)
		page, _ := Open(blob.Bytes(encoded), 0, len(text))
		room := make([]byte, len(text)+2*Slack)
		_ = page.Decode(room[:len(text)], 0) // it may fail
		if !bytes.Equal(room[len(text)+Slack:], make([]byte, Slack)) {
			t.Error("bytes past the slack were written")
		}
	})
}
