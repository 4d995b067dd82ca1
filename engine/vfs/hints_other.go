//go:build !linux

package vfs

import (
	"os"

	"golang.org/x/sys/unix"
)

func adviseHugePages([]byte) {}

func startWriteBack(*os.File, int64, int64) {}

func prefetch(data []byte) { _ = unix.Madvise(data, unix.MADV_WILLNEED) } // only a hint
