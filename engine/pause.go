package engine

// PauseMerges stops or resumes the background merges of a table's stored parts, until the folder is closed.
// One that has begun still ends.
func (db *DB) PauseMerges(t *TableView, paused bool) {
	t.identity.mergesPaused.Store(paused)
	db.alarms.partsChanged()
}

// MergesPaused reports what PauseMerges last set.
func (t *TableView) MergesPaused() bool { return t.identity.mergesPaused.Load() }
