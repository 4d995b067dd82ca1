package external

import (
	"context"

	"searchd/engine"
)

// Forwarding is a table of another server, which fills the columns that an INSERT leaves out.
type Forwarding interface {
	Table
	Writable
	// Definitions returns the columns as that server declares them.
	Definitions(context.Context) ([]engine.ColumnDef, error)
}
