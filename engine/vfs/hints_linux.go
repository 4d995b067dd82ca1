package vfs

import (
	"os"

	"golang.org/x/sys/unix"
)

// These are hints: a kernel that refuses one is slower, not wrong.

func adviseHugePages(data []byte) { _ = unix.Madvise(data, unix.MADV_HUGEPAGE) }

func startWriteBack(f *os.File, offset, n int64) {
	_ = unix.SyncFileRange(int(f.Fd()), offset, n, unix.SYNC_FILE_RANGE_WRITE)
}

// prefetch faults pages in within a system call, during which Go runs other goroutines. Unlike
// MADV_WILLNEED, it reads into huge pages.
func prefetch(data []byte) { _ = unix.Madvise(data, unix.MADV_POPULATE_READ) }
