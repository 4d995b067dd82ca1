package loaders

import (
	"errors"

	"searchd/internal/errcode"
)

// IsFormatName reports whether a word names one of ClickHouse's formats, supported or not.
func IsFormatName(word string) bool {
	const longest = 64
	if len(word) > longest {
		return false
	}
	_, err := Lookup(word)
	return !errors.Is(err, errcode.UnknownFormat)
}
