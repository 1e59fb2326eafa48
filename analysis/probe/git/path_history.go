package git

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"

	"handoff/analysis/fact"
)

// maxRenames limits the length of the rename chain that is followed for one file.
const maxRenames = 8

// buildPathspec returns a pathspec that covers paths. Matching many entries is slower than no filter, so it substitutes parent
// directories until the list is within the limits, and returns nil on reaching the root.
func buildPathspec(paths []string) []string {
	const maxPaths, maxBytes = 32, 16 << 10
	for !slices.Contains(paths, ".") {
		paths = slices.Compact(slices.Sorted(slices.Values(paths)))
		size := 0
		for _, p := range paths {
			size += len(p)
		}
		if len(paths) <= maxPaths && size <= maxBytes {
			return paths
		}
		paths = mapSlice(paths, path.Dir)
	}
	return nil
}

// findNewestChanges maps each of paths to the newest commit of HEAD that changes it, or a file below it, in a way that isRelevant
// accepts. It uses one revision walk. On error, the entries already found remain valid.
func (r *repo) findNewestChanges(paths []string, isRelevant func(fact.Change) bool, flags ...string) (map[string]string, error) {
	remaining, found := newSet(paths), map[string]string{}
	// With -c, a merge commit lists only the files that differ from all of its parents.
	log := newDiffInvocation("log", "-c", "--no-renames", "--no-notes", "--no-color", "--ignore-missing", "HEAD").withArgs(flags...)
	log.flushPerCommit = true
	return found, r.scanChanges(log, buildPathspec(paths), func(sha string, change fact.Change) error {
		for name := change.Path; name != path.Dir(name) && isRelevant(change); name = path.Dir(name) {
			if remaining[name] {
				found[name] = sha
				delete(remaining, name)
			}
		}
		if len(remaining) == 0 {
			return errStopReading
		}
		return nil
	})
}

func (r *repo) measureLastCommits(queries []fact.LastCommit) resultLookup[fact.LastCommit, fact.Commit] {
	paths := mapSlice(queries, func(q fact.LastCommit) string { return q.Path })
	// Skip paths that are not in HEAD, such as most handoffs: each would cause a walk of the full history.
	present, walkErr := r.findPathsInHead(paths)
	var found map[string]commit
	if paths = slices.DeleteFunc(paths, func(p string) bool { return !present[p] }); len(paths) > 0 {
		found, walkErr = r.findLastCommits(paths)
	}
	return func(q fact.LastCommit) (fact.Commit, error) {
		// A shallow boundary commit appears to add every file.
		if c := found[q.Path]; c.sha != "" && !r.getShallowBoundary()[c.sha] {
			return c.toFact(), nil
		}
		return fact.Commit{}, r.checkSearchComplete(walkErr)
	}
}

// findLastCommits uses git's default history simplification, which skips a merge parent whose version was discarded.
func (r *repo) findLastCommits(paths []string) (map[string]commit, error) {
	found := map[string]commit{}
	// A single path, as in a hover, needs no per-commit file list, which saves one process.
	if len(paths) == 1 {
		return found, r.walkCommits(newRevList("--max-count=1", "HEAD"), func(c commit) error {
			found[paths[0]] = c
			return nil
		}, paths[0])
	}
	shas, walkErr := r.findNewestChanges(paths, func(fact.Change) bool { return true })
	commits, err := r.readCommits(slices.Collect(maps.Values(shas)))
	for path, sha := range shas {
		found[path] = commits[sha]
	}
	return found, cmp.Or(walkErr, err)
}

// measureDeletedFiles compares every Since with HEAD in one process.
func (r *repo) measureDeletedFiles(queries []fact.DeletedFiles) resultLookup[fact.DeletedFiles, *fact.FileSet] {
	deleted := map[string][]string{}
	head, err := r.getHead()
	if err == nil && head.SHA != "" {
		// Each line gives HEAD as the parent of Since, so that Since is the header of its output and a deletion appears as an addition.
		pairs := mapSlice(queries, func(q fact.DeletedFiles) string { return q.Since + " " + head.SHA })
		c := newDiffInvocation("diff-tree", "--stdin", "--no-renames", "--diff-filter=A").withStdin(pairs, "\n")
		err = r.scanChanges(c, nil, func(sha string, change fact.Change) error {
			deleted[sha] = append(deleted[sha], change.Path)
			return nil
		})
	}
	return func(q fact.DeletedFiles) (*fact.FileSet, error) {
		return fact.NewFileSet(slices.Sorted(slices.Values(deleted[q.Since])), nil), err
	}
}

// findCommonAncestor returns the newest commit that is an ancestor of all of shas.
func (r *repo) findCommonAncestor(shas []string) (string, error) {
	shas = slices.Compact(slices.Sorted(slices.Values(shas)))
	if len(shas) == 1 {
		return shas[0], nil
	}
	bases, err := r.readRecords(newInvocation("merge-base", "--octopus").withArgs(shas...), "\n")
	if len(bases) == 0 || !fact.IsFullID(bases[0]) {
		return "", cmp.Or(err, errUnexpectedOutput)
	}
	return bases[0], err
}

// removalTrace records the commit that deleted or renamed a path in the history of HEAD.
type removalTrace struct {
	isInHead       bool
	sha, renamedTo string
	err            error
}

func (r *repo) measureRemovals(queries []fact.Removal) resultLookup[fact.Removal, fact.RemovalInfo] {
	paths := mapSlice(queries, func(q fact.Removal) string { return q.Path })
	traces := map[string]removalTrace{}
	boundary, boundaryErr := r.findCommonAncestor(mapSlice(queries, func(q fact.Removal) string { return q.Since }))
	if boundaryErr != nil {
		return func(fact.Removal) (fact.RemovalInfo, error) { return fact.RemovalInfo{}, boundaryErr }
	}
	for round, next := 0, paths; len(next) > 0 && round <= maxRenames; round++ {
		next = r.traceRemovals(next, boundary, traces)
	}
	shas := mapSlice(paths, func(p string) string { return traces[p].sha })
	commits, err := r.readCommits(slices.DeleteFunc(shas, func(sha string) bool { return sha == "" }))
	return func(q fact.Removal) (fact.RemovalInfo, error) {
		last := traces[q.Path]
		if last.isInHead {
			return fact.RemovalInfo{}, errors.New("the path exists in HEAD; its deletion is not committed")
		}
		info := fact.RemovalInfo{Commit: commits[last.sha].toFact()}
		for range maxRenames {
			name := last.renamedTo
			if name == "" {
				break
			}
			if last = traces[name]; last.isInHead {
				info.RenamedTo = name
			}
		}
		return info, cmp.Or(last.err, err)
	}
}

// traceRemovals stores an entry in traces for each of paths, and returns the rename targets that are not yet traced.
// It skips the commit boundary and its ancestors.
func (r *repo) traceRemovals(paths []string, boundary string, traces map[string]removalTrace) (next []string) {
	present, err := r.findPathsInHead(paths)
	for _, p := range paths {
		traces[p] = removalTrace{isInHead: present[p], err: err}
	}
	absent := slices.DeleteFunc(slices.Clone(paths), func(p string) bool { return present[p] })
	if err != nil || len(absent) == 0 {
		return nil
	}
	existed := map[string]bool{}
	deleted, walkErr := r.findNewestChanges(absent, func(change fact.Change) bool {
		existed[change.Path] = true
		return change.Kind == fact.Deleted
	}, "--full-history", "^"+boundary)
	renamed, err := r.findRenames(deleted)
	for _, p := range absent {
		if deleted[p] == "" {
			reason := r.checkSearchComplete(walkErr)
			if reason == nil && existed[p] {
				reason = errors.New("the path was dropped by a merge commit")
			}
			traces[p] = removalTrace{err: reason}
			continue
		}
		traces[p] = removalTrace{sha: deleted[p], renamedTo: renamed[p], err: err}
		_, traced := traces[renamed[p]]
		if renamed[p] != "" && !traced {
			next = append(next, renamed[p])
		}
	}
	return next
}

func (r *repo) findPathsInHead(paths []string) (map[string]bool, error) {
	c := newInvocation("ls-tree", "-r", "-t", "-z", "--name-only", "HEAD", "--").withArgs(buildPathspec(paths)...)
	names, err := r.readRecords(c, "\x00")
	if slices.Contains(names, "") {
		return nil, errUnexpectedOutput
	} else if err != nil {
		if head, headErr := r.getHead(); headErr == nil && head.SHA == "" {
			return nil, nil
		}
	}
	return newSet(names), err
}

// findRenames takes a map from path to deleting commit, and returns the new path of each file that its commit renamed.
func (r *repo) findRenames(deleted map[string]string) (map[string]string, error) {
	renamed := map[string]string{}
	if len(deleted) == 0 {
		return renamed, nil
	}
	shas := slices.Compact(slices.Sorted(maps.Values(deleted)))
	c := newDiffInvocation("diff-tree", "--stdin", "--diff-merges=first-parent", "--find-renames", "--diff-filter=R").withStdin(shas, "\n")
	return renamed, r.scanChanges(c, nil, func(sha string, change fact.Change) error {
		if deleted[change.OldPath] == sha {
			renamed[change.OldPath] = change.Path
		}
		return nil
	})
}
