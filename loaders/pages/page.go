package pages

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"

	"searchd/internal/blob"
	"searchd/internal/errcode"
)

func sizeOf[T Element]() int { return int(unsafe.Sizeof(*new(T))) }

// page is what is left of one data page. An entry is an element, or stands for an empty or null list.
type page[T Element] struct {
	entries                 int
	repetition, definitions runs
	encoding                parquet.Encoding
	values                  []byte
	taken                   int // values
	indexes                 runs
}

func openPage[T Element](source file.Page, maxDefinition uint32) (p page[T], err error) {
	p = page[T]{entries: int(source.NumValues()), encoding: parquet.Encoding(source.Encoding()), values: source.Data()}
	p.repetition.width, p.definitions.width = 1, uint(bits.Len32(maxDefinition))
	switch source := source.(type) {
	case *file.DataPageV1:
		if source.RepetitionLevelEncoding() != parquet.Encodings.RLE || source.DefinitionLevelEncoding() != parquet.Encodings.RLE {
			return p, errBitPackedLevels
		}
		if p.values, err = p.repetition.cutSized(p.values); err == nil {
			p.values, err = p.definitions.cutSized(p.values)
		}
	case *file.DataPageV2:
		if p.values, err = p.repetition.cut(p.values, int(source.RepetitionLevelByteLen())); err == nil {
			p.values, err = p.definitions.cut(p.values, int(source.DefinitionLevelByteLen()))
		}
	}
	switch p.encoding {
	case parquet.Encodings.Plain, parquet.Encodings.ByteStreamSplit:
	case parquet.Encodings.RLEDict, parquet.Encodings.PlainDict:
		p.indexes = indexesOf(p.values)
	default:
		return p, errcode.NotImplemented.Errorf("floats in the %s encoding are not supported", p.encoding)
	}
	return p, err
}

// appendValues decodes the next n elements.
func (p *page[T]) appendValues(dst []T, n int, dictionary []T) ([]T, error) {
	size, from := sizeOf[T](), p.taken
	stored := len(p.values) / size
	isIndexed := p.encoding != parquet.Encodings.Plain && p.encoding != parquet.Encodings.ByteStreamSplit
	if p.taken += n; !isIndexed && p.taken > stored {
		return dst, errShortPage
	}
	dst = slices.Grow(dst, n)[:len(dst)+n]
	added := dst[len(dst)-n:]
	switch raw := blob.Cast[byte](added); {
	case isIndexed:
		return dst, gather(added, dictionary, &p.indexes)
	case p.encoding == parquet.Encodings.Plain:
		copy(raw, p.values[from*size:])
	default: // one stream for each byte of a float
		for k := 0; k < size; k += 2 {
			low, high := p.values[k*stored+from:][:n], p.values[(k+1)*stored+from:][:n]
			for i, b := range low {
				binary.LittleEndian.PutUint16(raw[i*size+k:], uint16(b)|uint16(high[i])<<8)
			}
		}
	}
	return dst, nil
}
