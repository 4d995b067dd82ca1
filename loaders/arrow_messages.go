package loaders

import (
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	flatbuffers "github.com/google/flatbuffers/go"

	"searchd/internal/errcode"
)

// The Arrow library allocates and recurses as far as a file's metadata tells it to, and running out of
// memory or stack cannot be recovered from. This file checks the metadata first. An offset that points
// outside it panics, which decoding reports.

// The positions of fields in the tables of Arrow's Schema.fbs, Message.fbs and File.fbs.
const (
	messageKind, messageHeader, messageBodyLength, messageMetadata  = 1, 2, 3, 4
	footerSchema, footerDictionaries, footerBatches, footerMetadata = 1, 2, 3, 4
	schemaFields, schemaMetadata                                    = 1, 2
	fieldName, fieldChildren, fieldMetadata                         = 0, 5, 6
	pairKey, pairValue                                              = 0, 1
	dictionaryData                                                  = 1
	batchBuffers, batchVariadicCounts                               = 2, 4
)

// flatTable is a table of a flatbuffer.
type flatTable struct{ flatbuffers.Table }

func (t flatTable) at(pos flatbuffers.UOffsetT) flatTable {
	return flatTable{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(pos)}}
}

func flatRoot(b []byte) flatTable { return flatTable{flatbuffers.Table{Bytes: b}}.at(0) }

func slot(field int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*field) }

func (t flatTable) table(field int) flatTable {
	return t.at(t.Pos + flatbuffers.UOffsetT(t.Offset(slot(field))))
}

// vector returns where the items of a vector or string start, and how many it claims.
func (t flatTable) vector(field int) (start flatbuffers.UOffsetT, count int) {
	offset := flatbuffers.UOffsetT(t.Offset(slot(field)))
	if offset == 0 {
		return 0, 0
	}
	return t.Vector(offset), t.VectorLen(offset)
}

// metadataBudget is how many more bytes the library may spend on one piece of metadata.
type metadataBudget int

func (b *metadataBudget) spend(t flatTable, field, bytesEach int) {
	_, count := t.vector(field)
	if *b -= metadataBudget(count * bytesEach); *b < 0 {
		panic(errcode.LimitExceeded.Errorf("the metadata of the Arrow input needs more than %d MiB, or is damaged", maxFooterBytes>>20))
	}
}

func (b *metadataBudget) eachTable(t flatTable, field int, check func(flatTable)) {
	const bytesEach = 256
	b.spend(t, field, bytesEach)
	start, count := t.vector(field)
	for i := range flatbuffers.UOffsetT(count) {
		check(t.at(start + 4*i))
	}
}

func (b *metadataBudget) pairs(t flatTable, field int) {
	b.eachTable(t, field, func(pair flatTable) {
		b.spend(pair, pairKey, 1)
		b.spend(pair, pairValue, 1)
	})
}

func (b *metadataBudget) fields(t flatTable, field, depth int) {
	b.eachTable(t, field, func(child flatTable) {
		if depth > maxNesting {
			panic(nestedTooDeep())
		}
		b.spend(child, fieldName, 1)
		b.pairs(child, fieldMetadata)
		b.fields(child, fieldChildren, depth+1)
	})
}

func (b *metadataBudget) schema(t flatTable) {
	b.pairs(t, schemaMetadata)
	b.fields(t, schemaFields, 0)
}

func checkVariadicCounts(batch flatTable) {
	_, buffers := batch.vector(batchBuffers)
	start, count := batch.vector(batchVariadicCounts)
	for i := range flatbuffers.UOffsetT(count) {
		if batch.GetUint64(start+8*i) > uint64(min(buffers, len(batch.Bytes))) {
			panic("a column claims more buffers than its record batch has")
		}
	}
}

// readMessageHead reads and checks the metadata of a message. At the end of a stream it returns io.EOF.
func readMessageHead(in io.Reader) (metadata []byte, bodyLength int64, err error) {
	const continuation = math.MaxUint32
	var size uint32
	if err = binary.Read(in, binary.LittleEndian, &size); err == nil && size == continuation {
		err = mustGoOn(binary.Read(in, binary.LittleEndian, &size))
	}
	switch {
	case err != nil:
		return nil, 0, err
	case size == 0:
		return nil, 0, io.EOF
	case size > maxFooterBytes:
		return nil, 0, errors.New("a message has an impossible length")
	}
	metadata = make([]byte, size)
	if _, err := io.ReadFull(in, metadata); err != nil {
		return nil, 0, mustGoOn(err)
	}
	message, budget := flatRoot(metadata), metadataBudget(maxFooterBytes)
	budget.pairs(message, messageMetadata)
	switch header := message.table(messageHeader); ipc.MessageType(message.GetByteSlot(slot(messageKind), 0)) {
	case ipc.MessageSchema:
		budget.schema(header)
	case ipc.MessageDictionaryBatch:
		checkVariadicCounts(header.table(dictionaryData))
	case ipc.MessageRecordBatch:
		checkVariadicCounts(header)
	default:
		return nil, 0, errors.New("a message is of an unknown kind")
	}
	return metadata, message.GetInt64Slot(slot(messageBodyLength), 0), nil
}

// mustGoOn makes a failure of an end of input.
func mustGoOn(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// checkedMessages is the ipc.MessageReader of a stream.
type checkedMessages struct{ in io.Reader }

func (checkedMessages) Retain()  {}
func (checkedMessages) Release() {}

func (m checkedMessages) Message() (*ipc.Message, error) {
	metadata, size, err := readMessageHead(m.in)
	if err != nil {
		return nil, err
	}
	body := new(boundedAllocator).Allocate(int(size))
	if _, err := io.ReadFull(m.in, body); err != nil {
		return nil, mustGoOn(err)
	}
	return ipc.NewMessage(memory.NewBufferBytes(metadata), memory.NewBufferBytes(body)), nil
}

// checkArrowFile checks the footer of a file, and each message that it lists.
func checkArrowFile(file *io.SectionReader) error {
	metadata, err := readFooter(file, string(ipc.Magic))
	if err != nil {
		return err
	}
	footer, budget := flatRoot(metadata), metadataBudget(maxFooterBytes)
	budget.pairs(footer, footerMetadata)
	budget.schema(footer.table(footerSchema))
	for _, field := range []int{footerDictionaries, footerBatches} {
		const blockSize = 24 // an offset comes first
		start, count := footer.vector(field)
		for i := range flatbuffers.UOffsetT(count) {
			offset := footer.GetInt64(start + blockSize*i)
			if _, _, err := readMessageHead(io.NewSectionReader(file, offset, file.Size()-offset)); err != nil {
				return mustGoOn(err)
			}
		}
	}
	return nil
}
