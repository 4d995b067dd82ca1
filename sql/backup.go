package sql

import (
	"context"
	"strings"

	"github.com/google/uuid"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/binder"
)

// backup runs a BACKUP or a RESTORE.
func (r *run) backup(ctx context.Context, s *ast.Backup) error {
	place, err := r.backupStore(s.Place)
	if err != nil {
		return err
	}
	var all *engine.Backup
	if !s.Restore {
		all = r.snapshot.Backup()
	} else if all, err = engine.ReadBackup(ctx, place); err != nil {
		return err
	}
	chosen, err := chooseBackup(all, s, r.session.Database)
	if err != nil {
		return err
	}
	id, status := uuid.NewString(), "BACKUP_CREATED"
	if s.Restore {
		defer r.session.engine.sweepHidden(detachedPrefix)
		status, err = "RESTORED", r.restore(ctx, chosen, place, s.CreateFunction)
	} else {
		err = chosen.Write(ctx, place, id)
	}
	if err != nil {
		return err
	}
	return r.answer([]types.Field{{Name: "id", Type: types.String}, {Name: "status", Type: types.String}},
		column.Block{Columns: []column.Column{column.StringsOf(id), column.StringsOf(status)}, Rows: 1})
}

func (r *run) backupStore(place *ast.Call) (engine.BackupStore, error) {
	call, err := binder.ExternalCall(r.env(), place)
	if err != nil {
		return nil, err
	}
	use, err := outside{r}.newCall(call)
	if err != nil {
		return nil, err
	}
	name := call.Name
	if strings.EqualFold(name, "Disk") {
		if len(use.Args) != 2 || use.Args[0] != "backups" {
			return nil, errcode.BadArguments.Errorf("the only disk is 'backups', as in Disk('backups', 'folder')")
		}
		name, use.Args = "File", use.Args[1:]
	}
	source := r.session.engine.sources.Function(name)
	if source == nil || source.OpenBackup == nil {
		return nil, errcode.BackupEngineNotFound.Errorf("%s cannot hold a backup here; use File, Disk, S3 or AzureBlobStorage", call.Name)
	}
	return source.OpenBackup(use)
}
