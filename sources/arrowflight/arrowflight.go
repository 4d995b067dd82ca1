// Package arrowflight reads and writes the datasets of an Arrow Flight server.
package arrowflight

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"net"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/egress"
	"searchd/internal/errcode"
	"searchd/loaders"
	"searchd/loaders/flightdata"
	"searchd/sql/external"
)

const syntax = "[grpc+tls://]host:port, dataset[, user, password]"

// Sources declares arrowFlight.
func Sources(dialer *egress.Dialer) external.Sources {
	return external.Sources{{
		Function: "arrowFlight", Engine: "ArrowFlight", Syntax: syntax,
		Open:    func(call external.Call) (external.Table, error) { return open(dialer, call) },
		Example: "SELECT count() FROM arrowFlight('grpc+tls://flight.example.com:9090', 'notes', 'reader', 'password')",
		Doc:     "Reads or writes a dataset of an Arrow Flight server.",
	}}
}

type dataset struct {
	dialer     *egress.Dialer
	call       external.Call
	address    string
	security   credentials.TransportCredentials
	descriptor *flight.FlightDescriptor
	columns    []types.Field
}

func open(dialer *egress.Dialer, call external.Call) (external.Table, error) {
	if len(call.Args) != 2 && len(call.Args) != 4 || call.Headers != nil {
		return nil, errcode.NumberOfArgumentsDoesntMatch.Errorf("the arguments of arrowFlight are %s", syntax)
	}
	d := &dataset{dialer: dialer, call: call, security: insecure.NewCredentials(), columns: call.Columns}
	d.descriptor = &flight.FlightDescriptor{Type: flight.DescriptorPATH, Path: call.Args[1:2]}
	address, secure := strings.CutPrefix(call.Args[0], "grpc+tls://")
	if d.address = strings.TrimPrefix(address, "grpc://"); secure {
		d.security = credentials.NewTLS(dialer.Transport().TLSClientConfig)
	}
	if _, _, err := net.SplitHostPort(d.address); err != nil || strings.ContainsAny(d.address, "/@?#") {
		return nil, errcode.BadArguments.Errorf("the address of a Flight server is host:port, or grpc+tls://host:port")
	}
	return d, nil
}

// connect returns a client that lasts as long as ctx, and the context of its calls.
func (d *dataset) connect(ctx context.Context) (flight.Client, context.Context, error) {
	dial := func(ctx context.Context, address string) (net.Conn, error) {
		return d.dialer.DialContext(ctx, "tcp", address)
	}
	client, err := flight.NewClientWithMiddleware("passthrough:///"+d.address, nil, nil, grpc.WithContextDialer(dial),
		grpc.WithReadBufferSize(flightdata.SocketBatchBytes), grpc.WithWriteBufferSize(flightdata.SocketBatchBytes),
		grpc.WithTransportCredentials(d.security), grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(flightdata.MaxMessageBytes)))
	if err != nil {
		return nil, nil, err
	}
	context.AfterFunc(ctx, func() { _ = client.Close() })
	if len(d.call.Args) == 4 {
		ctx, err = client.AuthenticateBasicToken(ctx, d.call.Args[2], d.call.Args[3])
	}
	return client, ctx, err
}

var classes = map[codes.Code]errcode.Code{
	codes.Unauthenticated: errcode.AuthenticationFailed, codes.PermissionDenied: errcode.AccessDenied,
	codes.NotFound: errcode.UnknownTable, codes.Unavailable: errcode.NetworkError,
}

// explain names the server in an error of gRPC.
func (d *dataset) explain(ctx context.Context, err error) error {
	s, isStatus := status.FromError(err)
	switch {
	case err == nil || !isStatus:
		return err
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return cmp.Or(classes[s.Code()], errcode.RemoteServerError).Errorf("the Flight server %s: %s", d.address, s.Message())
}

func (d *dataset) Describe(ctx context.Context) (external.Description, error) {
	if d.columns != nil {
		return external.Description{Columns: d.columns}, nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	_, _, info, err := d.plan(ctx)
	if err != nil {
		return external.Description{}, err
	}
	schema, err := loaders.NewReader("ArrowStream", bytes.NewReader(info.Schema), d.call.Read)
	if err != nil {
		return external.Description{}, err
	}
	d.columns = schema.Header()
	return external.Description{Columns: d.columns, Rows: float64(max(info.TotalRecords, 0))}, schema.Close()
}

func (d *dataset) plan(ctx context.Context) (client flight.Client, calls context.Context, info *flight.FlightInfo, err error) {
	if client, calls, err = d.connect(ctx); err == nil {
		info, err = client.GetFlightInfo(calls, d.descriptor)
	}
	return client, calls, info, d.explain(ctx, err)
}

// Read redeems every ticket at the address that was given, since the password is for no other.
func (d *dataset) Read(ctx context.Context, request external.Request) iter.Seq2[external.Piece, error] {
	options := d.call.Read
	options.SkipUnknown, options.Columns = true, d.columns[:1] // some column must be read to count rows
	if len(request.Columns) > 0 {
		options.Columns = nil
	}
	for _, place := range request.Columns {
		options.Columns = append(options.Columns, d.columns[place])
	}
	return func(yield func(external.Piece, error) bool) {
		client, calls, info, err := d.plan(ctx)
		if err != nil {
			yield(nil, err)
		}
		for _, endpoint := range info.GetEndpoint() {
			piece := func(push func(column.Block) error) error {
				stream, err := client.DoGet(calls, endpoint.Ticket)
				if err == nil {
					err = pushAll(stream, options, len(request.Columns), push)
				}
				return d.explain(ctx, err)
			}
			if !yield(piece, nil) {
				return
			}
		}
	}
}

func pushAll(stream flight.DataStreamReader, o loaders.ReadOptions, columns int, push func(column.Block) error) error {
	reader, err := flightdata.NewReader(stream.Recv, o)
	if err != nil {
		return err
	}
	defer reader.Close()
	for {
		block, err := reader.Next()
		if err == io.EOF { //nolint:errorlint // a wrapped one is input that was cut short
			return nil
		}
		if err == nil {
			err = push(column.Block{Columns: block.Columns[:columns], Rows: block.Rows})
		}
		if err != nil {
			return err
		}
	}
}

func (d *dataset) Declared() []types.Field { return d.call.Columns }

// Write cancels its stream if the rows fail, which tells the server to keep none.
func (d *dataset) Write(ctx context.Context, columns []types.Field, fill external.Piece) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer func() { err = d.explain(ctx, err) }()
	client, calls, err := d.connect(ctx)
	if err != nil {
		return err
	}
	stream, err := client.DoPut(calls)
	if err != nil {
		return err
	}
	sender := &sender{stream: stream}
	w := flightdata.NewWriter(sender, d.descriptor, columns)
	if err = fill(w.Write); err == nil {
		err = w.Close(loaders.Statistics{})
	}
	if err == nil {
		err = stream.CloseSend()
	} else if !sender.refused {
		return err
	}
	for {
		if _, verdict := stream.Recv(); errors.Is(verdict, io.EOF) {
			return err
		} else if verdict != nil {
			return verdict
		}
	}
}

// sender notes that the server has ended the stream, whose reason is then to be received.
type sender struct {
	stream  flight.DataStreamWriter
	refused bool
}

func (s *sender) Send(message *flight.FlightData) error {
	err := s.stream.Send(message)
	s.refused = s.refused || errors.Is(err, io.EOF)
	return err
}
