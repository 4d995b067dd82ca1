package plan

import (
	"searchd/engine"
	"searchd/sql/external"
	"searchd/sql/settings"
)

// External reads a table that lives outside the data folder.
type External struct {
	leaf
	Name    string // of the function or the table, without arguments
	Table   external.Table
	Columns []StoredColumn   // the ID of a Source is its place in the table's description
	Pruning engine.Condition // implied by the Filter above
	Rows    float64          // an estimate, or 0
	// Settings are those of the SELECT that names the table.
	Settings *settings.Settings
}

// Outputs implements Node.
func (e *External) Outputs() []Column { return appendStored(nil, e.Columns) }
