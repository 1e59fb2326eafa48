// Package fswatch reports when files and directories last changed, without starting a process.
package fswatch

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"time"
)

type keyKind uint8

const (
	targetKind keyKind = iota
	fileKind
	existenceKind
	locationKind
	historyKind
	worktreeKind
	markdownKind
)

// WatchKey is a comparable identifier of watched file system state.
type WatchKey struct {
	kind keyKind
	path string
}

// TargetKey changes with path or its symlink target. It also counts as changed on the first poll,
// because the target's timestamps do not show when a symlink changed.
func TargetKey(path string) WatchKey { return WatchKey{targetKind, path} }

// FileKey changes when the file at path is written, or an entry of the directory at path is created or removed.
func FileKey(path string) WatchKey { return WatchKey{fileKind, path} }

// ExistenceKey changes when path is created or removed.
func ExistenceKey(path string) WatchKey { return WatchKey{existenceKind, path} }

// LocationKey changes when path or one of its ancestors is created, removed, replaced or moved.
func LocationKey(path string) WatchKey { return WatchKey{locationKind, path} }

// IsLocation reports whether k was created by LocationKey.
func (k WatchKey) IsLocation() bool { return k.kind == locationKind }

// HistoryKey changes with any ref, HEAD, stash, fetch or setting of the repository at commonDir.
func HistoryKey(commonDir string) WatchKey { return WatchKey{historyKind, commonDir} }

// WorktreeKey changes with the tracked files, the set of untracked files and the ignore rules of the working tree at root.
func WorktreeKey(root string) WatchKey { return WatchKey{worktreeKind, root} }

// MarkdownKey changes with the set of markdown files under root, including ignored ones.
func MarkdownKey(root string) WatchKey { return WatchKey{markdownKind, root} }

// Monitor polls a set of keys. The zero value has no keys. It is not safe for concurrent use.
type Monitor struct {
	states    map[WatchKey]*keyState
	locations map[string]*location
	trees     map[WatchKey]*tree
}

// SetKeys replaces the set of keys. It calls getWorktree for each WorktreeKey, and getMarkdown for each MarkdownKey.
func (m *Monitor) SetKeys(keys []WatchKey, getWorktree, getMarkdown func(root string) Contents) {
	previous := *m
	*m = Monitor{states: map[WatchKey]*keyState{}, locations: map[string]*location{}, trees: map[WatchKey]*tree{}}
	defer previous.Close()
	for _, key := range keys {
		switch {
		case m.states[key] != nil:
		case key.kind == locationKind:
			m.addLocation(key.path, previous.locations)
		case key.kind == worktreeKind:
			m.addTree(key, getWorktree(key.path), previous)
		case key.kind == markdownKind:
			m.addTree(key, getMarkdown(key.path), previous)
		default:
			m.states[key] = cmp.Or(previous.states[key], &keyState{})
		}
	}
}

func (m *Monitor) addTree(key WatchKey, contents Contents, previous Monitor) {
	t := cmp.Or(previous.trees[key], &tree{key: key, openEvents: openEventSource})
	delete(previous.trees, key)
	m.trees[key], m.states[key] = t, &t.keyState
	m.addLocation(key.path, previous.locations)
	t.setContents(contents)
}

func (m *Monitor) addLocation(path string, previous map[string]*location) *location {
	if m.locations[path] == nil {
		m.locations[path] = cmp.Or(previous[path], &location{})
		if parent := filepath.Dir(path); parent != path {
			m.locations[path].parent = m.addLocation(parent, previous)
		}
	}
	return m.locations[path]
}

// Poll updates the change time of every key.
func (m *Monitor) Poll() {
	for path, l := range m.locations {
		l.poll(path)
	}
	for key, state := range m.states {
		t := m.trees[key]
		if t == nil {
			state.update(computeFingerprint(key, state))
			continue
		}
		// Watches are attached to inodes, so a move of the root or an ancestor invalidates them.
		if m.locations[key.path].hasAncestor(func(l *location) bool { return l.hasJustChanged }) {
			t.markChanged(time.Now())
			t.reset()
		}
		t.poll()
	}
}

// HasChangedSince reports whether key may have changed after timestamp, as of the last Poll.
func (m *Monitor) HasChangedSince(key WatchKey, timestamp time.Time) bool {
	if key.kind == locationKind {
		return m.locations[key.path].hasAncestor(func(l *location) bool { return l.changedAt.After(timestamp) })
	}
	return m.states[key].changedAt.After(timestamp)
}

// LatencyWarnings returns a message for each tree whose scan interval exceeds latencyWarningThreshold.
func (m *Monitor) LatencyWarnings() []string {
	var warnings []string
	for _, t := range m.trees {
		if t.events == nil && t.scanInterval > latencyWarningThreshold {
			warnings = append(warnings, fmt.Sprintf("changes to files in %s can take %s to be detected, because its %d files must be scanned: %v",
				t.key.path, t.scanInterval.Round(time.Second), len(t.contents.Tracked.Files)+len(t.contents.Untracked.Files), t.eventsErr))
		}
	}
	slices.Sort(warnings)
	return warnings
}

// Close releases the monitor's kernel watches.
func (m *Monitor) Close() {
	for _, t := range m.trees {
		t.closeEvents()
	}
}

// location detects that a path was created, removed, replaced or moved, even if it was moved back between two polls.
// It does not change with the entries of a directory.
type location struct {
	parent *location
	keyState
	previous metadata
	// hasJustChanged is true if the last poll detected a change, and followsMove if that change was certain.
	hasJustChanged, followsMove bool
}

func (l *location) poll(path string) {
	current := stat(path)
	isMove := !current.isSameFile(l.previous) || current != l.previous && current.wasMoved()
	// A new directory entry clears wasMoved and can hide a move, so any change directly after a move also counts.
	l.hasJustChanged = l.isInitialized && (isMove || l.followsMove && current != l.previous)
	l.followsMove = l.isInitialized && isMove
	switch {
	case l.hasJustChanged:
		l.markChanged(maxTime(time.Now(), current.getStableTime()))
	case !l.isInitialized && (current.wasMoved() || !current.exists()):
		l.markChanged(estimateChangeTime(path))
	}
	l.isInitialized, l.previous = true, current
}

// hasAncestor reports whether predicate is true of l or one of its ancestors.
func (l *location) hasAncestor(predicate func(*location) bool) bool {
	return l != nil && (predicate(l) || l.parent.hasAncestor(predicate))
}
