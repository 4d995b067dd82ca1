// Package udf runs the outside programs behind user-defined functions, and the drivers that build such programs.
//
// Only what Config names is ever started: without a shell, in a process group of its own, and without the
// server's environment, which may hold passwords.
package udf

import (
	"errors"
	"time"
)

// Config is the programs that the operator allows.
type Config struct {
	Functions []Function `yaml:"functions"`
	Drivers   []Driver   `yaml:"drivers"`
}

// Function is a program that the operator has named.
type Function struct {
	Name      string `yaml:"name"`
	Arguments string `yaml:"arguments"` // such as "a UInt8, b String"
	Returns   string `yaml:"returns"`
	Program   `yaml:",inline"`
}

// Program reads rows of arguments on its standard input, and prints a row for each.
type Program struct {
	Command []string          `yaml:"command"`
	Env     map[string]string `yaml:"env,omitempty"`
	Format  string            `yaml:"format,omitempty"`
	Timeout time.Duration     `yaml:"timeout,omitempty"` // for one block
	// PoolSize is how many processes stay alive between blocks. With none, each block gets a new one.
	PoolSize int `yaml:"pool_size,omitempty"`
	// ChunkHeader sends a line with the number of rows before each block.
	ChunkHeader bool `yaml:"send_chunk_header,omitempty"`
	// Deterministic lets a call be computed once for constant or repeated arguments.
	Deterministic bool `yaml:"deterministic,omitempty"`
}

const (
	defaultFormat  = "TabSeparated"
	defaultTimeout = 10 * time.Second
	buildTimeout   = 2 * time.Minute
	maxOutputBytes = 256 << 20 // for one block
)

// Check returns what is wrong with the declaration of a program.
func (p Program) Check() error {
	switch {
	case len(p.Command) == 0:
		return errors.New("it has no command")
	case p.Timeout < 0 || p.PoolSize < 0:
		return errors.New("timeout and pool_size cannot be negative")
	case p.PoolSize > 0 && p.Format != "" && p.Format != defaultFormat && p.Format != "JSONEachRow":
		return errors.New("a pool needs a format with one row on a line: TabSeparated or JSONEachRow")
	}
	return nil
}
