// Package settings declares the settings of a query, under ClickHouse's names.
//
// A setting is honoured, or is accepted and ignored because it only tunes what searchd does another
// way, or is fixed: it would guard or change results, so any value but the default is refused.
package settings

import (
	"slices"
	"strings"
	"time"

	"searchd/internal/errcode"
	"searchd/internal/suggest"
)

// Settings is a small value, copied freely. Start from Default. A limit of 0 is no limit.
type Settings struct {
	MaxThreads       int // 0 is every core
	MaxBlockSize     int
	MaxMemoryUsage   int64
	MaxExecutionTime time.Duration
	MaxQuerySize     int
	MaxResultRows    int64
	MaxRowsToRead    int64
	Readonly         int

	MaxBytesBeforeExternalGroupBy, MaxBytesBeforeExternalSort, MaxTemporaryData int64

	JoinUseNulls            bool
	PreferColumnNameToAlias bool
	SessionTimezone         *time.Location // nil for UTC
	ValidateEnumLiterals    bool
	MutationsSync           int

	Tables
	Query
	Optimizer
	Joins
	Order
	Vector
	Format
	HTTP
}

// Declaration describes one setting.
type Declaration struct {
	Name    string
	Aliases []string
	Doc     string
	Type    string // as system.settings names it
	Default string
	// Get returns the value as text that Set accepts.
	Get func(*Settings) string
	set func(*Settings, string) error
}

var (
	declarations = slices.Concat(limits, semantics, query, tables, optimizer, joins, order, vector, formats, http, fixedSettings(), ignoredSettings())
	byName       = index(declarations)
	defaults     = func() (s Settings) {
		for _, d := range declarations {
			if err := d.set(&s, d.Default); err != nil {
				panic(err)
			}
		}
		return s
	}()
)

func index(list []Declaration) map[string]*Declaration {
	named := make(map[string]*Declaration, len(list))
	for i, d := range list {
		for _, name := range append([]string{d.Name}, d.Aliases...) {
			named[name] = &list[i]
		}
	}
	return named
}

// Default returns the settings of a new session.
func Default() Settings { return defaults }

// All returns every setting.
func All() []Declaration { return slices.Clone(declarations) }

// Lookup returns the setting of this name.
func Lookup(name string) (*Declaration, error) {
	if d, ok := byName[name]; ok {
		return d, nil
	}
	if strings.HasPrefix(name, "allow_experimental_") {
		d := fixed(name, "1")
		return &d, nil
	}
	names := make([]string, len(declarations))
	for i, d := range declarations {
		names[i] = d.Name
	}
	return nil, errcode.UnknownSetting.Errorf("unknown setting %s%s", name, suggest.Hint(name, names))
}

// Set changes one setting, if readonly allows it.
func (s *Settings) Set(name, value string) error { return s.Apply([][2]string{{name, value}}) }

// Apply makes all of the changes, each a name and a value, or none. They are held to the value that
// readonly had before them, so a request may send readonly=1 beside other settings.
func (s *Settings) Apply(changes [][2]string) error {
	if len(changes) == 0 {
		return nil
	}
	next := *s
	for _, change := range changes {
		d, err := Lookup(change[0])
		if err != nil {
			return err
		}
		if err := d.set(&next, change[1]); err != nil {
			return errcode.Of(err).Errorf("setting %s: %w", change[0], err)
		}
		if !s.mayBecome(&next) {
			return errcode.Readonly.Errorf("cannot modify the setting %s in readonly mode", change[0])
		}
	}
	*s = next
	return nil
}

func (s *Settings) mayBecome(next *Settings) bool {
	if s.Readonly == 1 {
		return *next == *s
	}
	return s.Readonly == 0 || next.Readonly != 0
}
