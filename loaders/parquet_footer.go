package loaders

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/apache/thrift/lib/go/thrift"

	"searchd/internal/errcode"
)

const maxFooterBytes = 64 << 20

// readFooter returns the metadata of a Parquet or Arrow file, which ends with it, its length and a magic word.
func readFooter(file *io.SectionReader, magic string) ([]byte, error) {
	tail := make([]byte, 4+len(magic))
	end := file.Size() - int64(len(tail))
	if _, err := file.ReadAt(tail, end); err != nil && end >= 0 {
		return nil, mustGoOn(err)
	} else if string(tail[4:]) != magic {
		return nil, fmt.Errorf("it does not end in %s", magic)
	}
	size := int64(binary.LittleEndian.Uint32(tail))
	if size > end {
		return nil, errors.New("its footer is longer than it is")
	} else if size > maxFooterBytes {
		return nil, errcode.LimitExceeded.Errorf("the footer has %d bytes, over the limit of %d MiB", size, maxFooterBytes>>20)
	}
	footer := make([]byte, size)
	_, err := file.ReadAt(footer, end-size)
	return footer, mustGoOn(err)
}

// checkParquetSchema bounds the width and depth of the schema, since the library would follow any claim
// until it ran out of memory or stack.
func checkParquetSchema(footer []byte) error {
	const schemaField, childrenField = 2, 5 // of FileMetaData and SchemaElement in parquet.thrift
	ctx, p := context.Background(), thrift.NewTCompactProtocolConf(&thrift.TMemoryBuffer{Buffer: bytes.NewBuffer(footer)}, nil)
	return readThriftField(ctx, p, schemaField, thrift.LIST, func() error {
		_, elements, err := p.ReadListBegin(ctx)
		var open []int32 // how many children each enclosing group has yet to get
		for ; elements > 0 && err == nil; elements-- {
			var children int32
			err = readThriftField(ctx, p, childrenField, thrift.I32, func() (err error) {
				children, err = p.ReadI32(ctx)
				return err
			})
			if len(open) > 0 {
				open[len(open)-1]--
			}
			if open = append(open, children); children > maxColumns {
				return tooManyColumns()
			} else if len(open) > 2*maxNesting+2 { // a list takes two levels
				return nestedTooDeep()
			}
			for len(open) > 0 && open[len(open)-1] <= 0 {
				open = open[:len(open)-1]
			}
		}
		return err
	})
}

// readThriftField reads a struct, calling read at one field and skipping the others.
func readThriftField(ctx context.Context, p thrift.TProtocol, wanted int16, wantedType thrift.TType, read func() error) error {
	_, err := p.ReadStructBegin(ctx)
	for err == nil {
		var t thrift.TType
		var id int16
		switch _, t, id, err = p.ReadFieldBegin(ctx); {
		case err != nil:
		case t == thrift.STOP:
			return p.ReadStructEnd(ctx)
		case id == wanted && t == wantedType:
			err = read()
		default:
			err = p.Skip(ctx, t)
		}
	}
	return mustGoOn(err)
}
