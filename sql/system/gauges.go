package system

import (
	"golang.org/x/sys/unix"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

// Server is the state of the whole server, whoever asks.
type Server struct {
	Running int
	Done    Work   // by the processes that have ended
	Memory  int64  // the bytes that count against the server's limit
	Folder  string // of the data; empty if that is not on a disk
}

type gauge struct {
	name, description string
	value             int64
}

func gaugeFields(key string, value field[gauge]) []field[gauge] {
	name := func(g gauge) string { return g.name }
	return []field[gauge]{text(key, name), value, text("description", func(g gauge) string { return g.description }), text("name", name)}
}

var (
	eventFields  = gaugeFields("event", count("value", func(g gauge) int { return int(g.value) }))
	metricFields = gaugeFields("metric", field[gauge]{types.Field{Name: "value", Type: types.Int64}, func(dst column.Flat, g gauge) {
		dst.Append(column.VectorOf(g.value))
	}})
)

func listEvents(c Context) ([]gauge, error) {
	done := c.Server().Done
	return []gauge{
		{"SelectedRows", "Rows that queries have read", done.ReadRows},
		{"SelectedBytes", "Bytes that queries have read", done.ReadBytes},
		{"InsertedRows", "Rows written to tables", done.WrittenRows},
		{"InsertedBytes", "Bytes written to tables, before compression", done.WrittenBytes},
	}, nil
}

func listMetrics(c Context) ([]gauge, error) {
	views, err := allTables(c)
	server, parts := c.Server(), 0
	for _, t := range views {
		parts += len(t.Parts)
	}
	return []gauge{
		{"Query", "Statements and REST requests that are running", int64(server.Running)},
		{"Merge", "Merges that are running", int64(len(c.Merges(views)))},
		{"PartsActive", "Parts of all tables", int64(parts)},
		{"MemoryTracking", "Bytes that count against the server's memory limit", server.Memory},
	}, err
}

type disk struct {
	path        string
	free, total int
}

var diskFields = []field[disk]{
	text("name", func(disk) string { return "default" }),
	text("path", func(d disk) string { return d.path }),
	count("free_space", func(d disk) int { return d.free }),
	count("total_space", func(d disk) int { return d.total }),
	count("unreserved_space", func(d disk) int { return d.free }),
	blank[disk]("keep_free_space", types.UInt64),
	text("type", func(disk) string { return "Local" }),
}

func listDisks(c Context) ([]disk, error) {
	folder := c.Server().Folder
	if folder == "" {
		return nil, nil
	}
	var stat unix.Statfs_t
	if err := unix.Statfs(folder, &stat); err != nil {
		return nil, errcode.CannotOpenFile.Errorf("cannot measure the disk of %s: %w", folder, err)
	}
	return []disk{{folder, int(stat.Bavail) * int(stat.Bsize), int(stat.Blocks) * int(stat.Bsize)}}, nil
}
