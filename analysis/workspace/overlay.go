package workspace

import (
	"maps"
	"path/filepath"
	"slices"

	"handoff/analysis/fact"
	"handoff/analysis/pathutil"
)

// overlay maps a path to the editor buffer that overrides the file. It is copied on write.
type overlay map[string]File

// RemoveBuffer removes the overlay on path.
func (w *Workspace) RemoveBuffer(path string) { w.SetBuffer(File{Path: path}) }

// SetBuffer overlays file, an editor's unsaved content, on file.Path. A file without a Doc removes the overlay.
func (w *Workspace) SetBuffer(file File) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if file.Path == "" || w.buffers[file.Path].Doc == file.Doc {
		return
	}
	changed := overlay{}
	maps.Copy(changed, w.buffers)
	changed[file.Path] = file
	if file.Doc == nil {
		delete(changed, file.Path)
	}
	w.buffers = changed
	for subscription := range w.subscriptions {
		subscription.updateState(func() { subscription.editedPaths = append(subscription.editedPaths, file.Path) })
	}
}

// applyTo returns result, which was measured on disk for query, adjusted for the open buffers.
func (b overlay) applyTo(query fact.Query, result fact.Result) fact.Result {
	if len(b) == 0 || !result.OK() {
		return result
	}
	switch q := query.(type) {
	case fact.Stat:
		if file, isOpen := b[q.Path]; isOpen {
			entry, _ := result.Value.(fact.FileInfo)
			if file.EditedAt.After(entry.ModTime) {
				entry.ModTime = file.EditedAt
			}
			result.Value = fact.FileInfo{Exists: true, IsRegular: true, Size: int64(len(file.Doc.Text)), ModTime: entry.ModTime}
		}
	case fact.FileContent:
		if file, isOpen := b[q.Path]; isOpen && pathutil.Contains(q.AllowedRoot, q.Path) {
			result.Value = fact.File{Exists: true, Bytes: file.Doc.Text}
		}
	case fact.DirectoryListing:
		names, _ := result.Value.([]string)
		for path := range b {
			name := filepath.Base(path)
			if index, found := slices.BinarySearch(names, name); !found && filepath.Dir(path) == q.Dir {
				names = slices.Insert(slices.Clone(names), index, name)
			}
		}
		result.Value = names
	}
	return result
}

// affectsQuery reports whether a buffer at path can change the result of query.
func affectsQuery(path string, query fact.Query) bool {
	switch q := query.(type) {
	case fact.Stat:
		return q.Path == path
	case fact.FileContent:
		return q.Path == path
	case fact.DirectoryListing:
		return q.Dir == filepath.Dir(path)
	}
	return false
}
