package system

import (
	"searchd/sql/ddl"
)

var engineFields = []field[ddl.TableEngine]{
	text("name", func(e ddl.TableEngine) string { return e.Name }),
	text("description", func(e ddl.TableEngine) string { return e.Doc }),
}

func listEngines(Context) ([]ddl.TableEngine, error) { return ddl.Engines(), nil }
