// Package flightdata carries blocks in the messages of Arrow Flight.
package flightdata

import (
	"cmp"
	"encoding/binary"
	"io"
	"net"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/loaders"
)

const (
	// MaxMessageBytes is the largest record batch that is received.
	MaxMessageBytes = 1 << 30
	// SocketBatchBytes is how much one system call may move, since gRPC's frames of 16 KiB are too small for one each.
	SocketBatchBytes = 256 << 10
)

// NewWriter returns a writer of record batches. The first message carries the descriptor, which may be nil.
func NewWriter(to flight.DataStreamWriter, descriptor *flight.FlightDescriptor, header []types.Field) loaders.Writer {
	w := flight.NewRecordWriter(to, ipc.WithSchema(loaders.ArrowSchema(header)))
	w.SetFlightDescriptor(descriptor)
	return writer{loaders.NewRecordWriter(w, header)}
}

// writer keeps batches small enough for gRPC's pool of buffers, and for clients that take at most 4 MiB.
type writer struct{ loaders.Writer }

func (w writer) Write(block column.Block) error {
	const batchBytes = 896 << 10
	if block.Rows < 2 || block.FlatSize() <= batchBytes {
		return w.Writer.Write(block)
	}
	if err := w.Write(block.Slice(0, block.Rows/2)); err != nil {
		return err
	}
	return w.Write(block.Slice(block.Rows/2, block.Rows))
}

// NewReader reads the messages that receive gives, until io.EOF. They go through the format ArrowStream, and
// so through its checks of damaged input.
func NewReader(receive func() (*flight.FlightData, error), o loaders.ReadOptions) (loaders.Reader, error) {
	s := &stream{receive: receive}
	r, err := loaders.NewReader("ArrowStream", s, o)
	if err != nil {
		return nil, cmp.Or(s.broken, err)
	}
	return reader{r, s}, nil
}

// reader lets no broken stream pass for one that has ended.
type reader struct {
	loaders.Reader
	stream *stream
}

func (r reader) Next() (column.Block, error) {
	block, err := r.Reader.Next()
	if err != nil {
		err = cmp.Or(r.stream.broken, err)
	}
	return block, err
}

// stream frames messages as Arrow's stream format does.
type stream struct {
	receive func() (*flight.FlightData, error)
	unread  net.Buffers
	ended   bool
	broken  error
}

func (s *stream) Read(p []byte) (int, error) {
	for len(s.unread) == 0 {
		if s.ended || s.broken != nil {
			return 0, cmp.Or(s.broken, io.EOF)
		}
		switch message, err := s.receive(); {
		case err == io.EOF: //nolint:errorlint // gRPC's mark of a whole stream
			s.ended, s.unread = true, net.Buffers{prefix(0)}
		case err != nil:
			s.broken = err
		case len(message.DataHeader) > 0:
			padding := make([]byte, -len(message.DataHeader)&7)
			s.unread = net.Buffers{prefix(len(message.DataHeader) + len(padding)), message.DataHeader, padding, message.DataBody}
		}
	}
	n, _ := s.unread.Read(p) // its only error is the end of this message
	return n, nil
}

func prefix(headerBytes int) []byte {
	return binary.LittleEndian.AppendUint32([]byte{0xff, 0xff, 0xff, 0xff}, uint32(headerBytes))
}
