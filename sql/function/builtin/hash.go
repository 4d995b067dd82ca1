package builtin

import (
	"crypto/md5" //nolint:gosec // halfMD5 is defined by it
	"encoding/binary"
	"slices"

	xxhash32 "github.com/OneOfOne/xxhash"
	"github.com/cespare/xxhash/v2"
	"github.com/dchest/siphash"
	"github.com/dgryski/go-farm"
	"github.com/go-faster/city"
	"github.com/twmb/murmur3"
	"github.com/zeebo/xxh3"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/blob"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

func hashFunctions() []definition {
	hash := func(name string, bind function.Bind, want string) definition {
		return define(name+"([x, ...])", bind, "A hash of the arguments, the same as ClickHouse's.").example("hex("+name+"('a', [1]))", want)
	}
	byRehashing := func(f func([]byte) uint64) function.Bind { return hash64(f, rehash(f)).bind }
	byMixing := func(f func([]byte) uint64) function.Bind {
		return hash64(f, func(a, b uint64) uint64 { return intHash(a) ^ b }).bind
	}
	return []definition{
		hash("cityHash64", hash64(city.CH64, combineHashes).withIntHash().bind, "3FF300766577C79A"),
		hash("farmFingerprint64", hash64(farm.Fingerprint64, combineFingerprints).withIntHash().bind, "E405FC282F05BE98"),
		hash("xxHash64", hash64(xxhash.Sum64, combineHashes).bind, "E1D3BC1F78935188"),
		hash("xxh3", hash64(xxh3.Hash, combineHashes).bind, "A9159673419D4FFE"),
		hash("sipHash64", byRehashing(func(s []byte) uint64 { return siphash.Hash(0, 0, s) }), "BFAD905F4E79B56C"),
		hash("halfMD5", byRehashing(func(s []byte) uint64 { sum := md5.Sum(s); return binary.BigEndian.Uint64(sum[:]) }), "62BFBDE057724985"), //nolint:gosec // as above
		hash("murmurHash2_64", byMixing(func(s []byte) uint64 { return murmur2Long(s, 0) }), "90474E2948EB845D"),
		hash("gccMurmurHash", byMixing(func(s []byte) uint64 { return murmur2Long(s, 0xC70F6907) }), "50B4836071C9DDDA"),
		hash("murmurHash3_64", byMixing(func(s []byte) uint64 { a, b := murmur3.Sum128(s); return a ^ b }), "D9B69BD165125B7A"),
		hash("xxHash32", hash32(xxhash32.Checksum32), "92CE9A50"),
		hash("murmurHash2_32", hash32(func(s []byte) uint32 { return murmur2(s, 0) }), "18F21D42"),
		hash("kafkaMurmurHash", hash32(func(s []byte) uint32 { return murmur2(s, 0x9747B28C) &^ (1 << 31) }), "C2A8D356"),
		hash("murmurHash3_32", hash32(murmur3.Sum32), "183E4C47"),
		hash("murmurHash3_128", hash128(murmur3.Sum128), "894ED2F6540B9689C89893B7390ED5CD"),
		hash("sipHash128", hash128(sipHalves), "8B8779DFFF47F35BA7F9C4D9D54DE1BD"),
		hash("sipHash128Reference", hash128(func(s []byte) (uint64, uint64) { return siphash.Hash128(0, 0, s) }), "8A33551405CBD3A70C13B7BC1E60D41C"),
		define("intHash64(x)", bindIntHash(types.UInt64, intHash), "A fast 64-bit hash of an integer.").example("intHash64(0)", "4761183170873013810"),
		define("intHash32(x)", bindIntHash(types.UInt32, func(x uint64) uint64 { return uint64(intHash32(x)) }), "A fast 32-bit hash of an integer.").
			example("intHash32(7)", "3844986530"),
		define("jumpConsistentHash(key Integer, buckets const Integer)", bindJumpHash, "A bucket from 0, which changes for few keys when there are more buckets.").
			example("jumpConsistentHash(123456789, 10)", "7"),
	}
}

func bindIntHash(t *types.Type, hash func(uint64) uint64) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		if from := args[0].Type; !from.Underlying().IsInteger() || from.Scale > 0 {
			return refuse(args)
		}
		return t, func(in []column.Column, rows int) (column.Column, error) {
			x := numbersOf[uint64](in[0])
			return convert.Wrap(eachRow(rows, func(row int) uint64 { return hash(x.at(row)) }), t), nil
		}, nil
	}
}

func bindJumpHash(args []function.Arg) (*types.Type, function.Eval, error) {
	buckets := int64(constantInt(args[1]))
	if buckets < 1 || buckets >= 1<<31 {
		return nil, nil, errcode.BadArguments.Errorf("the number of buckets must be a positive Int32, not %d", buckets)
	}
	return types.Int32, func(in []column.Column, rows int) (column.Column, error) {
		keys := numbersOf[uint64](in[0])
		return eachRow(rows, func(row int) (bucket int32) {
			for key, next := keys.at(row), int64(0); next < buckets; {
				bucket, key = int32(next), key*2862933555777941757+1
				next = int64(float64(next+1) * (1 << 31 / float64(key>>33+1)))
			}
			return bucket
		}), nil
	}, nil
}

// hasher extends a hash of bytes to values of any type, in the way that ClickHouse does.
type hasher[H any] struct {
	result   *types.Type
	bytes    func([]byte) H
	combine  func(a, b H) H
	length   func(uint64) H     // of an array
	integers func([]uint64) []H // nil if they count as bytes
	empty    H                  // of no arguments
	null     H                  // of a NULL inside an array, map or tuple
	column   func([]H) column.Column
}

const (
	hashOfNothing  = 0xE28DBDE7FE22E41C
	hashOfNull     = 0xC58AD2DA03D9A871
	hashOfNullHigh = 0x5715F196CBEA7A40 // its upper half, in a hash of 128 bits
)

func hash64(bytes func([]byte) uint64, combine func(a, b uint64) uint64) hasher[uint64] {
	return hasher[uint64]{types.UInt64, bytes, combine, intHash, nil, hashOfNothing, hashOfNull, func(h []uint64) column.Column { return column.VectorOf(h...) }}
}

func (h hasher[H]) withIntHash() hasher[H] {
	h.integers = func(x []uint64) []H {
		return any(eachRow(len(x), func(row int) uint64 { return intHash(x[row]) }).Values).([]H)
	}
	return h
}

func hash32(bytes func([]byte) uint32) function.Bind {
	return hasher[uint32]{
		types.UInt32, bytes, func(a, b uint32) uint32 { return intHash32(uint64(a)) ^ b }, intHash32, nil, hashOfNothing % (1 << 32), hashOfNull % (1 << 32),
		func(h []uint32) column.Column { return column.VectorOf(h...) },
	}.bind
}

func hash128(halves func([]byte) (low, high uint64)) function.Bind {
	type words = [2]uint64
	bytes := func(s []byte) words { low, high := halves(s); return words{low, high} }
	return hasher[words]{
		types.FixedString(16), bytes, rehash(bytes), func(n uint64) words { return words{uint64(intHash32(n))} }, nil, words{hashOfNothing}, words{hashOfNull, hashOfNullHigh},
		func(h []words) column.Column {
			return &column.Strings{Offsets: column.EvenOffsets(len(h), 16), Data: blob.Cast[byte](h)}
		},
	}.bind
}

// rehash combines two hashes by hashing their bytes.
func rehash[H any](bytes func([]byte) H) func(a, b H) H {
	return func(a, b H) H { return bytes(blob.Cast[byte]([]H{a, b})) }
}

func (h hasher[H]) bind(args []function.Arg) (*types.Type, function.Eval, error) {
	if len(args) == 0 {
		return h.result, function.Always(h.column([]H{h.empty})), nil
	}
	for _, kind := range []types.Kind{types.KindQBit, types.KindVariant, types.KindDynamic, types.KindJSON} {
		if i := slices.IndexFunc(args, func(arg function.Arg) bool { return arg.Type.Contains(kind) }); i >= 0 {
			return nil, nil, errcode.NotImplemented.Errorf("hashing %s is not supported", args[i].Type)
		}
	}
	return h.result, func(in []column.Column, rows int) (column.Column, error) {
		var hashes []H
		for i, arg := range in {
			values, mask := unpack(arg)
			hashes = h.mix(hashes, values, args[i].Type, mask, rows)
		}
		return h.column(hashes), nil
	}, nil
}

// mix folds c into the hash of each row, or starts those if there are none yet.
func (h hasher[H]) mix(hashes []H, c column.Flat, t *types.Type, mask, rows int) []H {
	switch t = t.Plain(); t.Kind {
	case types.KindTuple:
		for i, field := range c.(*column.Tuple).Fields {
			hashes = h.mix(hashes, field, t.Fields[i].Type, mask, rows)
		}
		return hashes
	case types.KindArray, types.KindMap:
		a, lengths := c.(*column.Array), make([]H, c.Len())
		for row := range lengths {
			lengths[row] = h.length(uint64(a.Offsets.Length(row)))
		}
		hashes = h.fold(hashes, lengths, mask, rows)
		elems := h.mix(nil, a.Elems, t.Elem, -1, a.Elems.Len())
		for row := range hashes {
			for _, hash := range elems[a.Offsets[row&mask]:a.Offsets[row&mask+1]] {
				hashes[row] = h.combine(hashes[row], hash)
			}
		}
		return hashes
	}
	return h.fold(hashes, h.values(c, t), mask, rows)
}

func (h hasher[H]) fold(hashes, own []H, mask, rows int) []H {
	if hashes == nil && mask == 0 {
		return slices.Repeat(own, rows)
	} else if hashes == nil {
		return own
	}
	for row := range hashes {
		hashes[row] = h.combine(hashes[row], own[row&mask])
	}
	return hashes
}

func (h hasher[H]) values(c column.Flat, t *types.Type) []H {
	if t.NotNull().Kind == types.KindNothing {
		return slices.Repeat([]H{h.null}, c.Len())
	}
	if t.IsNullable() {
		present, nulls := column.SplitNulls(c)
		hashes := h.values(column.Flatten(present), t.NotNull())
		for _, row := range column.RowsWith(nulls, 1) {
			hashes[row] = h.null
		}
		return hashes
	}
	if h.integers != nil && t.Width() > 0 && !t.IsDecimal() && t.Kind != types.KindDateTime64 && !t.IsTimeOfDay() && t.Kind != types.KindBFloat16 {
		return h.integers(convert.Bits(c))
	}
	raw, hashes := rawBytes(c, t), make([]H, c.Len())
	for row := range hashes {
		hashes[row] = h.bytes(raw.At(row))
	}
	return hashes
}
