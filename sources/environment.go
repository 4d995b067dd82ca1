// Package sources declares the table functions and engines over files, wherever they lie, and over Iceberg tables.
package sources

import (
	"cmp"
	"os"
	"path/filepath"

	"searchd/internal/egress"
	"searchd/sources/store"
)

// Environment is what queries may reach.
type Environment struct {
	dialer *egress.Dialer
	files  store.Local
	// getenv gives credentials and endpoints that a query leaves out.
	getenv func(name string) string
}

// OnServer returns the environment of other people's queries: the folder user_files in the data folder, the hosts
// that the dialer allows, and no credentials but their own.
func OnServer(data string, dialer *egress.Dialer) Environment {
	return Environment{dialer, store.Local{Root: filepath.Join(data, "user_files")}, func(string) string { return "" }}
}

// Local returns the environment of a user's own process, which has no limits.
func Local() Environment { return Environment{egress.Unrestricted(), store.Local{}, os.Getenv} }

// lookup returns the first of some variables that is set.
func (e Environment) lookup(names ...string) (value string) {
	for _, name := range names {
		value = cmp.Or(value, e.getenv(name))
	}
	return value
}
