package repo

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"handoff/analysis/fact"
)

// ChangePaths returns the path of each of changes.
func ChangePaths(changes []fact.Change) []string {
	paths := make([]string, len(changes))
	for i, change := range changes {
		paths[i] = change.Path
	}
	return paths
}

// FindChange returns the change to the file at path, or to any file below it. changes must be the value of a fact.
func (r *Context) FindChange(changes []fact.Change, path string) (fact.Change, bool) {
	if len(changes) == 0 {
		return fact.Change{}, false
	}
	index := r.changeIndexes[&changes[0]]
	if index == nil {
		index = make(map[string]fact.Change, len(changes))
		for _, change := range changes {
			for _, name := range []string{change.Path, change.OldPath} {
				for ; name != "" && index[name].Path == ""; name = name[:max(strings.LastIndexByte(name, '/'), 0)] {
					index[name] = change
				}
			}
		}
		r.changeIndexes[&changes[0]] = index
	}
	change, ok := index[path]
	return change, ok
}

// IndexRemovedPaths returns the deleted files in changes, and the old paths of the renamed ones. changes must be the value of Status.
func (r *Context) IndexRemovedPaths(changes []fact.Change) *fact.FileSet {
	return r.removedPaths.get(r, func() *fact.FileSet {
		var paths []string
		for _, change := range changes {
			if change.Kind == fact.Deleted || change.OldPath != "" {
				paths = append(paths, cmp.Or(change.OldPath, change.Path))
			}
		}
		slices.Sort(paths)
		return fact.NewFileSet(paths, nil)
	})
}

type changesKey struct {
	sha       string
	writeTime fact.Fact[time.Time]
}

// FindChangedSince returns the sorted paths, other than HandoffFiles, that differ from the commit sha and were written after writeTime.
func (r *Context) FindChangedSince(sha string, writeTime fact.Fact[time.Time]) fact.Fact[[]string] {
	key := changesKey{sha, writeTime}
	if r.changesSince[key] == nil {
		r.changesSince[key] = new(memo[fact.Fact[[]string]])
	}
	return r.changesSince[key].get(r, func() fact.Fact[[]string] { return r.listChangedSince(sha, writeTime) })
}

func (r *Context) listChangedSince(sha string, writeTime fact.Fact[time.Time]) fact.Fact[[]string] {
	head, status, committed := r.Head(), r.Status(), fact.Of([]fact.Change(nil))
	if head.OK() && head.Value.SHA != sha {
		committed = r.Diff(sha, head.Value.SHA)
	}
	state := fact.Combine(head.Meta(), status.Meta(), committed.Meta(), writeTime.Meta())
	if !state.OK() {
		return fact.PropagateFailure[[]string](state)
	}
	// Files past this count are taken as changed, without a stat.
	const maxStatCount = 200
	var paths []string
	for i, change := range r.ExcludeHandoffFiles(slices.Concat(committed.Value, status.Value.Changes)) {
		if i < maxStatCount {
			entry := r.Stat(r.Abs(change.Path))
			state = fact.Combine(state, entry.Meta())
			modTime := entry.Value.ModTime
			_, isUncommitted := slices.BinarySearchFunc(status.Value.Changes, change.Path, func(other fact.Change, path string) int {
				return strings.Compare(other.Path, path)
			})
			if entry.Value.Exists && (!modTime.After(writeTime.Value) || isUncommitted && r.IsDuringWriting(modTime, writeTime.Value)) ||
				!entry.Value.Exists && r.IsListedAsUncommitted(change.Path) {
				continue
			}
		}
		paths = append(paths, change.Path)
	}
	slices.Sort(paths)
	return fact.Derive(slices.Compact(paths), state)
}
