// Package wal is the write log: a file of records, each of which survives a crash whole or not at all.
//
//	header  magic | format version uint32 | first commit uint64 | CRC32C of those
//	record  length uint32 | CRC32C of the payload | CRC32C of those and the record's offset | payload
//
// The header and every record are synced, and then followed by a seal, which is an empty record. So a bad
// record at the end is a write that was never acknowledged, and one with a seal or a record after it is damage.
// A seal is not synced itself, so a power cut may spoil it, and it is skipped unread after a good record.
package wal

import (
	"encoding/binary"
	"hash/crc32"
	"math"

	"searchd/engine/vfs"
	"searchd/internal/errcode"
)

const (
	magic         = "sdWL"
	formatVersion = 2
	headerBytes   = 20
	prefixBytes   = 12
	sealBytes     = prefixBytes
)

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	le         = binary.LittleEndian
)

// Writer appends to one log. After an error it must only be closed.
type Writer struct {
	file   vfs.File
	size   int
	buffer []byte
}

// Create starts a log whose first record will hold the given commit.
func Create(logs vfs.Logs, name string, firstCommit uint64) (*Writer, error) {
	file, err := logs.CreateLog(name)
	if err != nil {
		return nil, err
	}
	w := &Writer{file: file}
	header := le.AppendUint64(le.AppendUint32([]byte(magic), formatVersion), firstCommit)
	if err := w.write(le.AppendUint32(header, crc32.Checksum(header, castagnoli))); err != nil {
		file.Close()
		return nil, err
	}
	return w, nil
}

// Append writes one record, made of pieces, and syncs it.
func (w *Writer) Append(pieces ...[]byte) error {
	w.buffer = append(w.buffer[:0], make([]byte, prefixBytes)...)
	for _, piece := range pieces {
		w.buffer = append(w.buffer, piece...)
	}
	payload := w.buffer[prefixBytes:]
	if len(payload) > math.MaxUint32 {
		return errcode.LimitExceeded.Errorf("a log record of %d bytes is over the limit of 4 GiB", len(payload))
	}
	return w.write(fillPrefix(w.buffer, w.size))
}

func fillPrefix(record []byte, offset int) []byte {
	le.PutUint32(record, uint32(len(record)-prefixBytes))
	le.PutUint32(record[4:], crc32.Checksum(record[prefixBytes:], castagnoli))
	le.PutUint32(record[8:], prefixSum(record, offset))
	return record
}

func (w *Writer) write(p []byte) error {
	if _, err := w.file.Write(p); err != nil {
		return err
	}
	if err := w.file.Sync(); err != nil {
		return err
	}
	_, err := w.file.Write(fillPrefix(make([]byte, sealBytes), w.size+len(p)))
	w.size += len(p) + sealBytes
	return err
}

// Close closes the file.
func (w *Writer) Close() error { return w.file.Close() }

// prefixSum covers the offset so that a record's bytes inside another's payload are not taken for one.
func prefixSum(prefix []byte, offset int) uint32 {
	return crc32.Update(uint32(offset), castagnoli, prefix[:8])
}

// Log is the contents of a log file.
type Log struct {
	FirstCommit uint64
	Records     [][]byte
}

// Parse splits a log into records that share memory with data. It returns nil for a log whose
// creation was cut short.
func Parse(name string, data []byte) (*Log, error) {
	if len(data) < headerBytes {
		return nil, nil
	}
	if version := le.Uint32(data[4:]); string(data[:4]) == magic && version != formatVersion && len(data) > headerBytes {
		return nil, errcode.UnknownFormatVersion.Errorf("file %s has format version %d, and this searchd reads version %d", name, version, formatVersion)
	}
	if string(data[:4]) != magic || crc32.Checksum(data[:16], castagnoli) != le.Uint32(data[16:]) {
		if len(data) == headerBytes {
			return nil, nil
		}
		return nil, errcode.ChecksumDoesntMatch.Errorf("file %s is damaged: its header does not match its checksum", name)
	}
	log, offset := &Log{FirstCommit: le.Uint64(data[8:])}, headerBytes+sealBytes
	for record := recordAt(data, offset); record != nil; record = recordAt(data, offset) {
		log.Records = append(log.Records, record)
		offset += prefixBytes + len(record) + sealBytes
	}
	for later := offset + 1; later < len(data); later++ {
		if recordAt(data, later) != nil {
			return nil, errcode.ChecksumDoesntMatch.Errorf("file %s is damaged: the record at byte %d does not match its checksum", name, offset)
		}
	}
	return log, nil
}

// recordAt returns nil unless a whole record starts at offset.
func recordAt(data []byte, offset int) []byte {
	rest := data[min(offset, len(data)):]
	if len(rest) < prefixBytes {
		return nil
	}
	end := prefixBytes + int(le.Uint32(rest))
	if end > len(rest) || prefixSum(rest, offset) != le.Uint32(rest[8:]) ||
		crc32.Checksum(rest[prefixBytes:end], castagnoli) != le.Uint32(rest[4:]) {
		return nil
	}
	return rest[prefixBytes:end]
}
