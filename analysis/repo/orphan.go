package repo

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"handoff/analysis/fact"
	"handoff/analysis/pathutil"
)

// A worktree is orphaned if its directory remains without a .git entry. Git then answers for the checkout around it.

func (r *Context) markOrphaned(directory string) {
	r.OrphanedWorktree, r.UnavailableReason = directory, "the worktree "+directory+" has lost its .git entry"
}

// findGitAncestor returns directory or its nearest ancestor that has a .git entry, or "". It runs no git process there.
func (r *Context) findGitAncestor(directory string) fact.Fact[string] {
	state := fact.Of("")
	for previous := ""; directory != previous; previous, directory = directory, filepath.Dir(directory) {
		entry := r.Stat(filepath.Join(directory, ".git"))
		if entry.Value.Exists {
			return fact.Derive(directory, state)
		}
		if entry.IsPending() {
			state = fact.Fact[string]{}
		}
	}
	return state
}

// hasDanglingGitFile reports whether the .git file of directory names a git directory that does not exist, as after a prune.
func (r *Context) hasDanglingGitFile(directory string) fact.Fact[bool] {
	content := fact.Get(r, fact.FileContent{Path: filepath.Join(directory, ".git"), AllowedRoot: directory})
	target, isGitFile := strings.CutPrefix(strings.TrimSpace(content.Value.Bytes), "gitdir: ")
	if !filepath.IsAbs(target) {
		target = filepath.Join(directory, target)
	}
	if target = r.ExpandLocal(target); !isGitFile || target == "" {
		return fact.Derive(false, content)
	}
	entry := r.Stat(target)
	return fact.Derive(entry.OK() && !entry.Value.Exists, entry)
}

// isCalledWorktree reports whether directory, the stated worktree, is named as a git worktree and not just as a working directory.
// Below root, the root of a checkout, only the path counts, because authors also give that label to subdirectories.
func (r *Context) isCalledWorktree(directory, root string) bool {
	if relative, isInside := pathutil.Relative(root, directory); isInside {
		return strings.Contains(strings.ToLower(path.Dir(relative)), "worktree")
	}
	doc, work := r.Handoff.Doc, r.Handoff.Stated
	if doc == nil || !r.Checkout.OK() && work.Branch == "" && work.Head == "" {
		return false
	}
	line := doc.Line(doc.LineIndex(strings.Index(doc.Text, work.Worktree)))
	return strings.Contains(strings.ToLower(doc.Slice(line)), "worktree")
}

// isOrphanedWorktree reports whether directory was a worktree, and is not just a subdirectory of the checkout at root, which may be empty.
func (r *Context) isOrphanedWorktree(directory, root string, isCalledWorktree bool) fact.Fact[bool] {
	if root == "" && !r.Checkout.OK() {
		return fact.Of(isCalledWorktree)
	}
	tracked := fact.Get(r, fact.TrackedFiles{Root: cmp.Or(root, r.Root())})
	if !tracked.OK() {
		return fact.PropagateFailure[bool](tracked)
	}
	names := tracked.Value.Files
	relative, isInside := pathutil.Relative(root, directory)
	if isInside && slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, relative+"/") }) {
		return fact.Of(false)
	}
	if isCalledWorktree {
		return fact.Of(true)
	}
	// A worktree has its own copy of most tracked files.
	const maxSampleCount = 8
	sampleCount, copyCount, state := min(len(names), maxSampleCount), 0, tracked.Meta()
	for i := range sampleCount {
		entry := r.Stat(pathutil.JoinClean(directory, names[i*len(names)/sampleCount]))
		state = fact.Combine(state, entry.Meta())
		if entry.Value.Exists {
			copyCount++
		}
	}
	return fact.Derive(2*copyCount > sampleCount, state)
}

// checkHandoffDirectory marks the checkout as unavailable if the handoff is in an orphaned worktree below its root.
func (r *Context) checkHandoffDirectory() {
	root := r.Root()
	directory := filepath.Dir(r.Handoff.Path)
	for ; len(directory) > len(root) && pathutil.Contains(root, directory); directory = filepath.Dir(directory) {
		// Comparing names first saves a git process for a directory of notes.
		outer, inner := fact.Get(r, fact.DirectoryListing{Dir: root}), fact.Get(r, fact.DirectoryListing{Dir: directory})
		if !slices.ContainsFunc(outer.Value, func(name string) bool { return !fact.IsMarkdown(name) && slices.Contains(inner.Value, name) }) {
			continue
		}
		if isOrphaned := r.isOrphanedWorktree(directory, root, false); isOrphaned.IsPending() {
			r.Checkout = fact.Fact[fact.CheckoutInfo]{}
		} else if isOrphaned.Value {
			r.markOrphaned(directory)
		}
	}
}
