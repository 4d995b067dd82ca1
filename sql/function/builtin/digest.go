package builtin

import (
	"crypto/md5"  //nolint:gosec // offered by name, and not used for security
	"crypto/sha1" //nolint:gosec // likewise
	"crypto/sha256"
	"crypto/sha512"
	"hash"
	"hash/crc32"
	"hash/crc64"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/sql/function"
)

func digestFunctions() []definition {
	digest := func(name string, start func() hash.Hash, want string) definition {
		return define(name+"(s String)", bindDigest(start), "The "+name+" digest of s, as a FixedString.").example("substring(hex("+name+"('')), 1, 8)", want)
	}
	return []definition{
		digest("MD5", md5.New, "D41D8CD9"), digest("SHA1", sha1.New, "DA39A3EE"),
		digest("SHA224", sha256.New224, "D14A028C"), digest("SHA256", sha256.New, "E3B0C442"),
		digest("SHA384", sha512.New384, "38B060A7"), digest("SHA512", sha512.New, "CF83E135"), digest("SHA512_256", sha512.New512_256, "C672B8D1"),
		define("CRC32(s String)", measuring(types.UInt32, crc32.ChecksumIEEE), "The CRC-32 of zlib.").example("CRC32('p')", "2181537457").anyCase(),
		define("CRC32IEEE(s String)", measuring(types.UInt32, func(s []byte) uint32 { return ^crc32.Update(1<<32-1, crc32.IEEETable, s) }),
			"CRC-32 without its two inversions.").example("CRC32IEEE('a')", "984961486").anyCase(),
		define("CRC64(s String)", measuring(types.UInt64, func(s []byte) uint64 { return ^crc64.Update(1<<64-1, crc64.MakeTable(crc64.ECMA), s) }),
			"The CRC-64 of ECMA, without inversions.").example("CRC64('a')", "3219832958944941148").anyCase(),
		define("javaHash(x)", bindJavaHash, "Java's hashCode of a signed integer, or of a string with one character for each byte.").
			example("javaHash('ticket')", "-873960692"),
		define("hiveHash(s String)", measuring(types.Int32, func(s []byte) int32 { return javaHash(s) &^ (-1 << 31) }), "javaHash without its sign bit.").
			example("hiveHash('abc')", "96354"),
	}
}

func bindDigest(start func() hash.Hash) function.Bind {
	return returns(types.FixedString(start().Size()), func(in []column.Column, rows int) (column.Column, error) {
		s, state := textsOf(in[0]), start()
		return eachText(rows, func(dst []byte, row int) []byte {
			state.Reset()
			state.Write(s.at(row))
			return state.Sum(dst)
		}), nil
	})
}

func javaHash(s []byte) (h int32) {
	for _, b := range s {
		h = 31*h + int32(int8(b))
	}
	return h
}

func bindJavaHash(args []function.Arg) (*types.Type, function.Eval, error) {
	switch t := args[0].Type; {
	case t.IsString():
		return measuring(types.Int32, javaHash)(args)
	case t.Kind == types.KindInt64:
		return bindIntHash(types.Int32, func(x uint64) uint64 { return x ^ x>>32 })(args)
	case t.IsInteger() && t.IsSigned():
		return bindCastTo(t, types.Int32)
	}
	return refuse(args)
}
