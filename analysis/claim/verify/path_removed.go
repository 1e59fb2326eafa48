package verify

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"handoff/analysis/claim"
	"handoff/analysis/fact"
	"handoff/analysis/pathutil"
	"handoff/analysis/repo"
	"handoff/snippets"
)

// verifyRemoval decides the verdict of the missing path c if it existed at its baseline. candidates are the paths that it could mean.
func (v *Verifier) verifyRemoval(c *claim.Claim, candidates []string) (verdict claim.Verdict, isDecided bool) {
	if !v.repo.Checkout.OK() {
		return verdict, false
	}
	files, baseline, head := v.repo.TrackedFiles(), v.repo.FindLineBaseline(c), v.repo.Head()
	if fact.Combine(files.Meta(), baseline.Meta(), head.Meta()).IsPending() {
		return pending, true
	}
	if !files.OK() {
		return verdictFromMissingFact(files), true
	}
	for _, name := range candidates {
		if slices.ContainsFunc(files.Value.Submodules, func(module string) bool { return strings.HasPrefix(name, module+"/") }) {
			return unknown("it is in a submodule"), true
		}
	}
	if baseline.OK() && baseline.Value.SHA != head.Value.SHA {
		deleted := fact.Get(v.repo, fact.DeletedFiles{Root: v.repo.Root(), Since: baseline.Value.SHA})
		if deleted.IsPending() {
			return pending, true
		}
		if name := findCitedPath(c, candidates, deleted.Value); name != "" {
			return v.verifyCommittedRemoval(c, name, baseline.Value.SHA), true
		}
	}
	return v.verifyUncommittedRemoval(c, candidates, files.Value, baseline.Value)
}

// findCitedPath returns the one of candidates that is in files, or else a path that c abbreviates, or "". files may be nil.
func findCitedPath(c *claim.Claim, candidates []string, files *fact.FileSet) string {
	if files == nil {
		return ""
	}
	if index := slices.IndexFunc(candidates, files.Has); index >= 0 {
		return candidates[index]
	}
	var matches []string
	if !pathutil.IsRooted(c.ID) {
		matches = files.FindBySuffix(path.Clean(c.ID))
	} else if len(candidates) == 0 {
		matches = findRootedPathSuffix(c.ID, files)
	}
	if len(matches) == 0 {
		return ""
	}
	return matches[0]
}

// verifyCommittedRemoval reports name, which is in the commit baseline and not in HEAD.
func (v *Verifier) verifyCommittedRemoval(c *claim.Claim, name, baseline string) claim.Verdict {
	ignored, removal := v.repo.IsIgnored(name), fact.Get(v.repo, fact.Removal{Root: v.repo.Root(), Since: baseline, Path: name})
	// Build output and local settings that git once tracked are absent from any fresh clone.
	if isTrueOrPending(ignored) {
		return unknownUnlessPending(ignored, "it does not exist here, and git now ignores it")
	}
	if commit := removal.Value.Commit; commit.SHA != "" {
		return reportRemoval(c, name, removal.Value.RenamedTo, v.formatRemovalCommit(commit))
	}
	if removal.OK() {
		if status := v.repo.BranchStatus(); status.IsPending {
			return pending
		} else if status.IsSwitched || v.repo.IsUnavailable() {
			return unknown(otherCheckoutReason)
		}
	}
	// The finding does not wait for the commit that removed the file.
	detail := fmt.Sprintf("%s existed at %s, and does not exist now", c.ID, snippets.AbbreviateSHA(baseline))
	return differs(claim.PathMissing, c.ID, detail).WithBadge("missing")
}

// verifyUncommittedRemoval decides the verdict of c if HEAD or the index has the missing path.
func (v *Verifier) verifyUncommittedRemoval(
	c *claim.Claim, candidates []string, tracked *fact.FileSet, baseline repo.LineBaseline,
) (verdict claim.Verdict, isDecided bool) {
	status := v.repo.Status()
	if !status.OK() {
		return verdictFromMissingFact(status), true
	}
	name := findCitedPath(c, candidates, v.repo.IndexRemovedPaths(status.Value.Changes))
	if name == "" {
		index := slices.IndexFunc(candidates, tracked.Has)
		if index < 0 {
			return verdict, false
		}
		return exists("it is tracked, but not checked out").WithResolvedID(candidates[index]), true
	}
	if change, _ := v.repo.FindChange(status.Value.Changes, name); change.OldPath == name {
		verdict = reportRemoval(c, name, change.Path, "in the working tree")
	} else {
		verdict = reportRemoval(c, name, "", "in the working tree")
	}
	if baseline.Source == repo.CommittedLine || c.State == claim.RequiredReading {
		return verdict, true
	}
	isLater := v.isRemovedAfterSave(name)
	switch {
	case isLater.IsPending():
		return pending, true
	case isLater.Value && baseline.Source == repo.UncommittedHandoff:
	case c.State != claim.Mentioned || c.Ambiguity.HasAny(claim.OtherLanguage):
		return unknown("it was deleted in the working tree; the text may be describing that").WithResolvedID(name), true
	default:
		verdict.Drift.Ambiguity |= claim.RecentDeletion
	}
	return verdict, true
}

// isRemovedAfterSave reports whether the nearest existing directory above name changed after the handoff was saved.
// Git records no time for an uncommitted deletion.
func (v *Verifier) isRemovedAfterSave(name string) fact.Fact[bool] {
	saved, directory := v.repo.HandoffModTime(), filepath.Dir(v.repo.Abs(name))
	entry := v.repo.Stat(directory)
	for entry.OK() && !entry.Value.Exists && directory != v.repo.Root() {
		directory = filepath.Dir(directory)
		entry = v.repo.Stat(directory)
	}
	// An atomic save changes the handoff's own directory just after the file.
	if directory == filepath.Dir(v.repo.Handoff.Path) {
		saved.Value = saved.Value.Add(time.Second)
	}
	return fact.Derive(entry.Value.ModTime.After(saved.Value), fact.Combine(entry.Meta(), saved.Meta()))
}

// reportRemoval returns the mismatch for name, which was deleted or, unless newName is empty, renamed. when follows the verb.
func reportRemoval(c *claim.Claim, name, newName, when string) claim.Verdict {
	if newName == "" {
		return differs(claim.PathMissing, "removed "+when, c.ID+" was deleted "+when).WithBadge("deleted")
	}
	verdict := differs(claim.PathMissing, "removed "+when, fmt.Sprintf("%s was renamed to %s %s", c.ID, newName, when)).WithBadge("renamed")
	return withPathCorrection(verdict, c, name, newName)
}

// withPathCorrection offers to make c, which means name, cite newName. The text need not have the directories that the two share.
func withPathCorrection(verdict claim.Verdict, c *claim.Claim, name, newName string) claim.Verdict {
	for {
		if offset := strings.LastIndex(c.Text, name); offset >= 0 {
			return withNameCorrection(verdict, c, c.Text[:offset]+newName+c.Text[offset+len(name):])
		}
		directory, rest, isNested := strings.Cut(name, "/")
		newRest, isShared := strings.CutPrefix(newName, directory+"/")
		if !isNested || !isShared && (isLinkTarget(c) || strings.HasPrefix(c.ID, ".")) {
			return verdict
		}
		if !isShared && strings.HasPrefix(c.Text, c.ID) && !pathutil.IsRooted(c.ID) {
			return withNameCorrection(verdict, c, newName+c.Text[len(c.ID):])
		} else if !isShared {
			return verdict
		}
		name, newName = rest, newRest
	}
}
