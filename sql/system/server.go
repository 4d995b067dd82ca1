package system

import (
	"searchd/sql/ddl"
)

var engineFields = []field[ddl.TableEngine]{
	text("name", func(e ddl.TableEngine) string { return e.Name }),
	text("description", func(e ddl.TableEngine) string { return e.Doc }),
}

func listEngines(c Context) ([]ddl.TableEngine, error) {
	engines := ddl.Engines()
	for _, s := range c.Sources {
		if s.Engine != "" && s.Open != nil {
			engines = append(engines, ddl.TableEngine{Name: s.Engine, Doc: s.Doc})
		}
	}
	return engines, nil
}
