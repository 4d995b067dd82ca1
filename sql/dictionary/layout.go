package dictionary

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"searchd/engine/types"
	"searchd/internal/errcode"
)

// Layout says how a dictionary is kept. The zero value is a hash table of all rows.
type Layout struct {
	MaxFlatKey uint64 // above 0 for an array, all of whose keys are less
	Cells      int    // above 0 for a cache, of at most so many keys

	// A cache keeps its values in a file of FileBytes if that is above 0, in the folder Path below Root.
	FileBytes  int64
	Root, Path string
}

const (
	defaultMaxFlatKey = 500_000
	defaultFileBytes  = 4 << 30
	defaultFileCells  = 1 << 20
	largestArray      = 1 << 28
)

// ParseLayout reads LAYOUT(name(options)). Any path is taken to be below root.
func ParseLayout(name string, options map[string]string, keys []types.Field, root string) (l Layout, err error) {
	unread := maps.Clone(options)
	number := func(option string, byDefault, most uint64) uint64 {
		text, given := unread[option]
		if delete(unread, option); !given {
			text = strconv.FormatUint(byDefault, 10)
		}
		n, _ := strconv.ParseUint(text, 10, 64)
		if n == 0 || n > most {
			err = cmp.Or(err, errcode.BadArguments.Errorf("the layout %s needs %s, from 1 to %d", name, option, most))
		}
		return n
	}
	switch strings.TrimPrefix(name, "COMPLEX_KEY_") {
	case "FLAT":
		if l.MaxFlatKey = number("MAX_ARRAY_SIZE", defaultMaxFlatKey, largestArray); !isSimple(keys) {
			return l, errcode.BadArguments.Errorf("the layout FLAT needs one integer key")
		}
	case "HASHED", "SPARSE_HASHED", "HASHED_ARRAY":
	case "CACHE":
		l.Cells = int(number("SIZE_IN_CELLS", 0, largestArray))
	case "SSD_CACHE":
		l.Cells, l.FileBytes = int(number("SIZE_IN_CELLS", defaultFileCells, largestArray)), int64(number("FILE_SIZE", defaultFileBytes, 1<<40))
		if l.Root, l.Path = root, unread["PATH"]; root == "" || l.Path == "" {
			return l, errcode.BadArguments.Errorf("the layout %s needs PATH, a folder in user_files", name)
		}
		delete(unread, "PATH")
	default:
		return l, errcode.NotImplemented.Errorf("the layout %s is not supported; use FLAT, HASHED, CACHE or SSD_CACHE", name)
	}
	// These tune how ClickHouse allocates and reads, and change no answer.
	for _, option := range []string{"INITIAL_ARRAY_SIZE", "SHARDS", "MAX_LOAD_FACTOR", "BLOCK_SIZE", "READ_BUFFER_SIZE", "WRITE_BUFFER_SIZE"} {
		delete(unread, option)
	}
	if len(unread) > 0 {
		return l, errcode.NotImplemented.Errorf("the layout %s does not support %s", name, strings.Join(slices.Sorted(maps.Keys(unread)), ", "))
	}
	return l, err
}

// isSimple reports whether a key is one integer of at most 64 bits.
func isSimple(keys []types.Field) bool {
	return len(keys) == 1 && keys[0].Type.IsInteger() && keys[0].Type.Width() <= 8
}
