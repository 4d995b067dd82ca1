package sources

import (
	"context"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"searchd/engine"
	"searchd/internal/errcode"
	"searchd/sources/store"
	"searchd/sql/external"
)

// locateBackup keeps a server's backups beside user_files, since file() must not show the keys that they hold.
func (e Environment) locateBackup(path string, a access) (location, error) {
	folder := e.files
	if folder.Root != "" {
		folder.Root = filepath.Join(filepath.Dir(folder.Root), "backups")
	}
	return location{folder, path}, a.refuseCredentials("a local path")
}

var archiveName = regexp.MustCompile(`(?i)\.(zip|zipx|tar|tgz|tzst|tar\.\w+)$`)

func openBackup(locate locator) func(external.Call) (engine.BackupStore, error) {
	return func(call external.Call) (engine.BackupStore, error) {
		at, rest, err := locate(call)
		if err != nil {
			return nil, err
		}
		switch at.path = strings.TrimRight(at.path, "/"); {
		case len(rest) > 0 || call.Headers != nil:
			return nil, errcode.NumberOfArgumentsDoesntMatch.Errorf("the place of a backup takes no format and no headers")
		case at.path == "" || store.IsPattern(at.store, at.path):
			return nil, errcode.BadArguments.Errorf("a backup needs the name of one folder")
		case archiveName.MatchString(at.path):
			return nil, errcode.NotImplemented.Errorf("a backup in an archive is not supported; name a folder")
		}
		return backupFolder(at), nil
	}
}

// backupFolder is an engine.BackupStore.
type backupFolder location

func (f backupFolder) Put(ctx context.Context, name string, content *io.SectionReader) error {
	path := f.path + "/" + name
	return store.About(f.store.Show(path), f.store.Put(ctx, path, content, false))
}

func (f backupFolder) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	path := f.path + "/" + name
	object, err := f.store.Stat(ctx, path)
	if err != nil {
		return nil, store.About(f.store.Show(path), err)
	}
	return object.NewReader(ctx, 0, -1), nil
}
