// Package vfs is all that the engine knows of the disk: a flat set of named files.
//
// Store holds only what an object store can do, and Logs adds files that grow. Dir keeps both in a
// folder. Mem keeps them in memory, and can fail any call and lose what was not synced.
package vfs

import "io"

// FS is a data folder. Its methods are safe for concurrent use.
type FS interface {
	Store
	Logs
	// Reserve keeps that many bytes of the disk from all other use, in place of those it kept before.
	// If there are not enough, it keeps all that there are, and fails.
	Reserve(bytes int) error
	// Close gives up the folder. Mappings stay valid until they are closed.
	Close() error
}

// Store holds files that are written once, and the manifest that lists them.
type Store interface {
	// Create starts a file that does not exist yet. Its name survives a crash only after SyncNames.
	Create(name string) (File, error)
	// SyncNames makes the names of the files created so far durable.
	SyncNames() error
	// Open maps a whole file, from which any range can then be read.
	Open(name string) (Mapping, error)
	// Remove deletes a file. A crash may bring it back.
	Remove(name string) error
	// List returns the names of all files.
	List() ([]string, error)
	// Manifest returns the manifest, which is empty in a new folder.
	Manifest() ([]byte, error)
	// SwapManifest replaces the manifest durably and atomically, if it still equals old. After an
	// error either version may be the one that survives.
	SwapManifest(old, next []byte) error
}

// Logs holds files that are appended to. Store lists and removes them.
type Logs interface {
	// CreateLog starts a log whose name is durable.
	CreateLog(name string) (File, error)
	// ReadLog returns all of a log, having made it durable.
	ReadLog(name string) ([]byte, error)
}

// File is a file being written from start to end.
type File interface {
	io.WriteCloser
	// Sync makes what was written durable. Close does not.
	Sync() error
}

// Mapping is the contents of a file, starting on a 64-byte boundary.
type Mapping interface {
	// Bytes returns the contents, which last until Close and must not be written to.
	Bytes() []byte
	// Prefetch hints that n bytes from offset, a multiple of 64 KiB, will be read soon.
	Prefetch(offset, n int)
	io.Closer
}

// ManifestName is the file that holds the manifest.
const ManifestName = "MANIFEST"
