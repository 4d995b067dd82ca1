package engine

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"

	"searchd/internal/errcode"
)

// jsonFormat is a file of one line, with the format version and a CRC-32 of the rest, which is JSON.
type jsonFormat struct {
	file, kind string
	version    uint32
}

func (f jsonFormat) header(body []byte) []byte {
	return fmt.Appendf(nil, "searchd %s %d %x\n", f.kind, f.version, crc32.ChecksumIEEE(body))
}

func (f jsonFormat) encode(value any) ([]byte, error) {
	body, err := json.Marshal(value)
	return append(f.header(body), body...), err
}

func (f jsonFormat) decode(data []byte, into any) error {
	end := bytes.IndexByte(data, '\n') + 1
	header, body := data[:end], data[end:]
	var version uint32
	if _, err := fmt.Sscanf(string(header), "searchd "+f.kind+" %d", &version); err == nil && version != f.version {
		return errcode.UnknownFormatVersion.Errorf("file %s has format version %d, and this searchd reads version %d", f.file, version, f.version)
	}
	if !bytes.Equal(header, f.header(body)) {
		return errcode.ChecksumDoesntMatch.Errorf("file %s is damaged: it does not match its checksum", f.file)
	}
	if err := json.Unmarshal(body, into); err != nil {
		return errcode.CorruptedData.Errorf("file %s is damaged: %w", f.file, err)
	}
	return nil
}
