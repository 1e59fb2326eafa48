package repo

import (
	"slices"
	"strings"
	"time"

	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/pathutil"
)

// HandoffFiles lists the handoff and its related files that are in the checkout, as git would report them.
func (r *Context) HandoffFiles() (paths []string) {
	for _, file := range append([]string{r.Handoff.Path}, r.Handoff.RelatedFiles...) {
		if path, isInside := r.Rel(file); isInside {
			paths = append(paths, path)
		}
	}
	return paths
}

// ExcludeHandoffFiles returns a copy of changes without those to HandoffFiles.
func (r *Context) ExcludeHandoffFiles(changes []fact.Change) []fact.Change {
	paths := r.HandoffFiles()
	return slices.DeleteFunc(slices.Clone(changes), func(change fact.Change) bool { return slices.Contains(paths, change.Path) })
}

// HandoffRelativePath returns the handoff's path in the checkout that contains it, if there is one.
func (r *Context) HandoffRelativePath() (string, bool) {
	return pathutil.Relative(r.Handoff.Root, r.Handoff.Path)
}

// HandoffCommit returns the last commit that changed the handoff. It has no SHA if there is none.
func (r *Context) HandoffCommit() fact.Fact[fact.Commit] {
	path, ok := r.HandoffRelativePath()
	if !ok {
		return fact.Of(fact.Commit{})
	}
	return fact.Get(r, fact.LastCommit{Root: r.Handoff.Root, Path: path})
}

// HandoffCommitChanges lists the changes in HandoffCommit.
func (r *Context) HandoffCommitChanges() fact.Fact[[]fact.Change] {
	commit := r.HandoffCommit()
	if len(commit.Value.Parents) == 0 {
		return fact.PropagateFailure[[]fact.Change](commit)
	}
	return r.Diff(commit.Value.Parents[0], commit.Value.SHA)
}

// IsTextCommitted reports whether the committed version of the handoff contains text, which may then come from another clone.
func (r *Context) IsTextCommitted(text string) fact.Fact[bool] {
	committed := r.readCommittedText()
	return fact.Derive(committed.Value != "" && strings.Contains(committed.Value, text), committed)
}

// readCommittedText returns the handoff at HandoffCommit, or "".
func (r *Context) readCommittedText() fact.Fact[string] {
	return r.committedText.get(r, func() fact.Fact[string] {
		commit := r.HandoffCommit()
		if commit.Value.SHA == "" {
			return fact.PropagateFailure[string](commit)
		}
		path, _ := r.HandoffRelativePath()
		blob := fact.Get(r, fact.Blob{Root: r.Handoff.Root, SHA: commit.Value.SHA, Path: path})
		decoded, _ := document.Decode(blob.Value.Bytes)
		return fact.Derive(decoded, blob)
	})
}

// IsHandoffModified reports whether the handoff's file has uncommitted changes.
func (r *Context) IsHandoffModified() fact.Fact[bool] {
	path, _ := r.HandoffRelativePath()
	status := fact.Get(r, fact.Status{Root: r.Handoff.Root})
	_, isChanged := r.FindChange(status.Value.Changes, path)
	return fact.Derive(isChanged, status)
}

// IsHandoffFromRemote reports whether git wrote the handoff's file, at least a minute after a commit that a remote has.
func (r *Context) IsHandoffFromRemote() fact.Fact[bool] {
	commit, saved := r.HandoffCommit(), r.HandoffModTime()
	if commit.Value.SHA == "" || saved.Value.Sub(commit.Value.CommittedAt) < time.Minute {
		return fact.Derive(false, fact.Combine(commit.Meta(), saved.Meta()))
	}
	pushed, modified := fact.Get(r, fact.Reachable{Root: r.Handoff.Root, SHA: commit.Value.SHA, From: fact.RemoteRefs}), r.IsHandoffModified()
	return fact.Derive(pushed.Value && modified.OK() && !modified.Value, fact.Combine(pushed.Meta(), modified.Meta()))
}

// HandoffModTime returns when the handoff's file was last written, or the current time if it has no file.
func (r *Context) HandoffModTime() fact.Fact[time.Time] {
	if r.Handoff.Path == "" {
		return fact.Of(r.Now)
	}
	entry := r.Stat(r.Handoff.Path)
	if entry.OK() && entry.Value.ModTime.IsZero() {
		return fact.Of(r.Now)
	}
	return fact.Derive(entry.Value.ModTime, entry)
}

// IsListedAsUncommitted reports whether the handoff lists a path that git reported as having uncommitted changes.
func (r *Context) IsListedAsUncommitted(path string) bool {
	return slices.ContainsFunc(r.Handoff.UncommittedPaths, func(listed string) bool {
		prefix, hasSuffix := strings.CutSuffix(path, listed)
		return hasSuffix && (prefix == "" || strings.HasSuffix(prefix, "/")) || pathutil.IsRooted(listed) && listed == r.Abs(path)
	})
}
