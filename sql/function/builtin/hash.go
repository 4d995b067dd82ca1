package builtin

import (
	"slices"

	"github.com/go-faster/city"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

func hashFunctions() []definition {
	return []definition{
		define("cityHash64([x, ...])", bindCityHash, "A 64-bit hash of the arguments, the same as ClickHouse's.").
			example("cityHash64('a', 1, [2])", "5454280305285774097"),
		define("intHash64(x Integer)", returns(types.UInt64, evalIntHash), "A fast 64-bit hash of an integer.").
			example("intHash64(0)", "4761183170873013810"),
	}
}

func intHash(x uint64) uint64 {
	x ^= 0x4CF2D2BAAE6DA887
	x = (x ^ x>>33) * 0xFF51AFD7ED558CCD
	x = (x ^ x>>33) * 0xC4CEB9FE1A85EC53
	return x ^ x>>33
}

// combineHashes is CityHash's reduction of 128 bits to 64.
func combineHashes(low, high uint64) uint64 {
	const multiplier = 0x9DDFEA08EB382D69
	a := (low ^ high) * multiplier
	b := (high ^ a ^ a>>47) * multiplier
	return (b ^ b>>47) * multiplier
}

func evalIntHash(in []column.Column, rows int) (column.Column, error) {
	x := numbersOf[uint64](in[0])
	return eachRow(rows, func(row int) uint64 { return intHash(x.at(row)) }), nil
}

func bindCityHash(args []function.Arg) (*types.Type, function.Eval, error) {
	if len(args) == 0 {
		return types.UInt64, function.Always(column.VectorOf[uint64](0xE28DBDE7FE22E41C)), nil
	}
	if slices.ContainsFunc(args, func(arg function.Arg) bool {
		return arg.Type.Contains(types.KindNullable) || arg.Type.Contains(types.KindQBit)
	}) {
		return nil, nil, errcode.NotImplemented.Errorf("hashing a QBit, or a Nullable inside an array or tuple, is not supported")
	}
	return types.UInt64, func(in []column.Column, rows int) (column.Column, error) {
		var hashes []uint64
		for i, arg := range in {
			values, mask := unpack(arg)
			hashes = mixHashes(hashes, values, args[i].Type, mask, rows)
		}
		return column.VectorOf(hashes...), nil
	}, nil
}

// mixHashes folds c into the hash of each row, or starts those if there are none yet.
func mixHashes(hashes []uint64, c column.Flat, t *types.Type, mask, rows int) []uint64 {
	switch c := c.(type) {
	case *column.Tuple:
		for i, field := range c.Fields {
			hashes = mixHashes(hashes, field, t.Fields[i].Type, mask, rows)
		}
		return hashes
	case *column.Array:
		lengths := eachRow(c.Len(), func(row int) uint64 { return uint64(c.Offsets.Length(row)) })
		hashes = mixHashes(hashes, lengths, types.UInt64, mask, rows)
		elems := mixHashes(nil, c.Elems, t.Elem, -1, c.Elems.Len())
		for row := range hashes {
			for _, hash := range elems[c.Offsets[row&mask]:c.Offsets[row&mask+1]] {
				hashes[row] = combineHashes(hashes[row], hash)
			}
		}
		return hashes
	}
	own := hashValues(c, t.Plain())
	if hashes == nil {
		return eachRow(rows, func(row int) uint64 { return own[row&mask] }).Values
	}
	for row := range hashes {
		hashes[row] = combineHashes(hashes[row], own[row&mask])
	}
	return hashes
}

func hashValues(c column.Flat, t *types.Type) []uint64 {
	if t.IsString() || t.Kind == types.KindDateTime64 || t.Kind == types.KindBFloat16 {
		raw := rawBytes(c, t)
		return eachRow(c.Len(), func(row int) uint64 { return city.CH64(raw.At(row)) }).Values
	}
	x := convert.Bits(c)
	return eachRow(len(x), func(row int) uint64 { return intHash(x[row]) }).Values
}
