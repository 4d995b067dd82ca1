package flight

import (
	"context"
	"errors"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/google/uuid"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/loaders"
	"searchd/loaders/flightdata"
	"searchd/sql"
	"searchd/sql/ast"
)

// service answers the calls. A ticket is the text of a query, so it needs no state and grants nothing.
type service struct {
	flight.BaseFlightServer
	*gate
	db          *sql.Engine
	maxBodySize int64
}

func (s *service) session(ctx context.Context) *sql.Session {
	user := userOf(ctx)
	session := s.db.NewSession(user.Name)
	session.Settings.Readonly = user.Readonly()
	return session
}

// query runs a statement that changes nothing, since a client may redeem a ticket twice.
func (s *service) query(ctx context.Context, text string, out sql.Output) error {
	session, request := s.session(ctx), sql.Request{ID: uuid.NewString()}
	session.Settings.Readonly = 2
	if err := request.Read(strings.NewReader(text), nil, session.Settings.MaxQuerySize); err != nil {
		return err
	}
	switch request.Statement.(type) {
	case *ast.Query, *ast.Describe, *ast.ShowTables, *ast.Explain:
		_, err := session.Execute(ctx, request, out)
		return err
	}
	return errcode.NotImplemented.Errorf("Flight runs only SELECT, DESCRIBE, SHOW TABLES and EXPLAIN; upload rows with DoPut")
}

func tableOf(d *flight.FlightDescriptor) (ast.TableName, error) {
	switch path := d.GetPath(); {
	case d.GetType() == flight.DescriptorPATH && len(path) == 1:
		return ast.TableName{Database: "default", Name: path[0]}, nil
	case d.GetType() == flight.DescriptorPATH && len(path) == 2:
		return ast.TableName{Database: path[0], Name: path[1]}, nil
	}
	return ast.TableName{}, errcode.BadArguments.Errorf("the descriptor must be a path: a table, or a database and a table")
}

func queryOf(d *flight.FlightDescriptor) (string, error) {
	if d.GetType() == flight.DescriptorCMD {
		return string(d.Cmd), nil
	}
	table, err := tableOf(d)
	return "SELECT * FROM " + ast.QuoteIdent(table.Database) + "." + ast.QuoteIdent(table.Name), err
}

// output is a sql.Output made of two functions.
type output struct {
	start func([]types.Field) error
	write func(column.Block) error
}

func (o *output) Start(header []types.Field) error { return o.start(header) }
func (o *output) Write(block column.Block) error   { return o.write(block) }

var errDescribed = errcode.QueryWasCancelled.Errorf("only the schema was asked for")

// GetFlightInfo plans a query without running it.
func (s *service) GetFlightInfo(ctx context.Context, d *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	text, err := queryOf(d)
	if err != nil {
		return nil, statusOf(err)
	}
	info := &flight.FlightInfo{FlightDescriptor: d, TotalRecords: -1, TotalBytes: -1, Ordered: true}
	info.Endpoint = []*flight.FlightEndpoint{{Ticket: &flight.Ticket{Ticket: []byte(text)}}}
	err = s.query(ctx, text, &output{start: func(header []types.Field) error {
		info.Schema = flight.SerializeSchema(loaders.ArrowSchema(header), memory.DefaultAllocator)
		return errDescribed
	}})
	if errors.Is(err, errDescribed) {
		return info, nil
	}
	return nil, statusOf(err)
}

func (s *service) GetSchema(ctx context.Context, d *flight.FlightDescriptor) (*flight.SchemaResult, error) {
	info, err := s.GetFlightInfo(ctx, d)
	return &flight.SchemaResult{Schema: info.GetSchema()}, err
}

// ListFlights lists the tables of the default database. One that cannot be read just now has no schema.
func (s *service) ListFlights(_ *flight.Criteria, stream flight.FlightService_ListFlightsServer) error {
	var tables []string
	err := s.query(stream.Context(), "SHOW TABLES", &output{
		start: func([]types.Field) error { return nil },
		write: func(block column.Block) error {
			for names, row := column.Flatten(block.Columns[0]).(*column.Strings), 0; row < block.Rows; row++ {
				tables = append(tables, string(names.At(row)))
			}
			return nil
		},
	})
	for i := 0; i < len(tables) && err == nil; i++ {
		d := &flight.FlightDescriptor{Type: flight.DescriptorPATH, Path: tables[i : i+1]}
		info, unreadable := s.GetFlightInfo(stream.Context(), d)
		if unreadable != nil {
			info = &flight.FlightInfo{FlightDescriptor: d, TotalRecords: -1, TotalBytes: -1}
		}
		err = stream.Send(info)
	}
	return statusOf(err)
}

func (s *service) DoGet(ticket *flight.Ticket, stream flight.FlightService_DoGetServer) error {
	var w loaders.Writer
	err := s.query(stream.Context(), string(ticket.GetTicket()), &output{
		start: func(header []types.Field) error {
			w = flightdata.NewWriter(stream, nil, header)
			return nil
		},
		write: func(block column.Block) error { return w.Write(block) },
	})
	if err == nil && w != nil {
		err = w.Close(loaders.Statistics{})
	}
	return statusOf(err)
}

// DoPut inserts a whole stream, or nothing. Columns go by name.
func (s *service) DoPut(stream flight.FlightService_DoPutServer) error {
	return statusOf(s.put(stream))
}

func (s *service) put(stream flight.FlightService_DoPutServer) error {
	first, err := stream.Recv()
	if err != nil {
		return errcode.BadArguments.Errorf("the upload has no first message: %v", err)
	}
	table, err := tableOf(first.FlightDescriptor)
	if err != nil {
		return err
	}
	input, err := flightdata.NewReader(func() (message *flight.FlightData, _ error) {
		if message, first = first, nil; message != nil {
			return message, nil
		}
		return stream.Recv()
	}, loaders.ReadOptions{MaxBytes: s.maxBodySize})
	if err != nil {
		return err
	}
	defer input.Close()
	insert := &ast.Insert{Table: table, DataFormat: "ArrowStream"}
	request := sql.Request{Statement: insert, Input: input, ID: uuid.NewString(), Text: ast.Format(insert)}
	_, err = s.session(stream.Context()).Execute(stream.Context(), request, nil)
	return err
}
