package engine

import "maps"

// DefineFunction durably sets the definition of a function, which the engine only keeps. An empty one drops it.
func (db *DB) DefineFunction(name, definition string) error {
	return db.changeCatalog(func(d *draft) error {
		d.functions = withEntry(d.functions, name, definition)
		return checkText(name)
	})
}

// Functions returns the definitions of functions, by name. The caller must not change the map.
func (s *Snapshot) Functions() map[string]string { return s.state.functions }

// withEntry returns a copy of a map with one entry set, or removed if value is empty.
func withEntry(entries map[string]string, key, value string) map[string]string {
	changed := map[string]string{}
	maps.Copy(changed, entries)
	if changed[key] = value; value == "" {
		delete(changed, key)
	}
	return changed
}
