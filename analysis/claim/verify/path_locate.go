package verify

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/fact"
	"handoff/analysis/pathutil"
)

// location is the result of searching for a cited path.
type location struct {
	// absolute is the file that exists, or "". isAmbiguous is true if other files match too.
	absolute                string
	isAmbiguous, isDangling bool
	// candidates are the missing paths in the checkout that it could mean. They are set unless it exists as written.
	candidates []string
}

// locatePath searches for c as given, from the checkout's root, from the handoff's directory, and as the suffix of a longer path.
func (v *Verifier) locatePath(c *claim.Claim) fact.Fact[location] {
	checkout := v.repo.Checkout
	if checkout.IsPending() {
		return fact.Fact[location]{}
	}
	var missing location
	paths, relative := v.listSearchPaths(c)
	for i, absolute := range paths {
		entry := v.repo.Stat(absolute)
		if entry.IsPending() {
			for _, next := range paths[i+1:] {
				v.repo.Prefetch(fact.Stat{Path: next})
			}
		}
		if entry.Value.Exists || !entry.OK() {
			return fact.Derive(location{absolute: absolute, isDangling: entry.Value.IsDangling}, entry)
		}
		if name, ok := v.repo.Rel(absolute); ok && name != "" && !slices.Contains(missing.candidates, name) {
			missing.candidates = append(missing.candidates, name)
		}
	}
	if !checkout.OK() && relative == "" {
		return fact.Of(missing)
	} else if !checkout.OK() {
		return fact.PropagateFailure[location](checkout)
	}
	return v.locateBySuffix(c, relative, missing)
}

// locateBySuffix returns the first existing file that c abbreviates, or else missing.
func (v *Verifier) locateBySuffix(c *claim.Claim, relative string, missing location) fact.Fact[location] {
	matches := v.findBySuffix(c, relative, missing.candidates)
	// The index still lists a file whose deletion is not staged.
	for len(matches.Value) > 0 {
		entry := v.repo.Stat(v.repo.Abs(matches.Value[0]))
		if entry.IsPending() {
			return fact.Fact[location]{}
		} else if entry.Value.Exists || !entry.OK() {
			break
		}
		missing.candidates, matches.Value = append(missing.candidates, matches.Value[0]), matches.Value[1:]
		if len(matches.Value) == 0 {
			matches = v.findBySuffix(c, relative, missing.candidates)
		}
	}
	if len(matches.Value) == 0 {
		return fact.Derive(missing, matches)
	}
	isAmbiguous := len(matches.Value) > 1 && matches.Value[0] != relative
	return fact.Of(location{absolute: v.repo.Abs(matches.Value[0]), isAmbiguous: isAmbiguous, candidates: missing.candidates})
}

// listSearchPaths returns the absolute paths to stat for c, and its clean form if it is relative.
func (v *Verifier) listSearchPaths(c *claim.Claim) (paths []string, relative string) {
	if pathutil.IsRooted(c.ID) {
		return v.listRootedSearchPaths(c), ""
	}
	relative = path.Clean(c.ID)
	if v.repo.Checkout.OK() {
		// Most slashes in prose, and most dots in code, are not paths, and are not worth a stat.
		isBareWord := relative[0] != '.' && !strings.Contains(relative, "/") && !pathutil.HasKnownExtension(relative)
		if !c.KindIsExplicit && (!c.InCode || isBareWord) {
			return nil, relative
		}
		paths = append(paths, v.repo.Abs(relative))
	}
	if handoff := v.repo.Handoff.Path; handoff != "" {
		paths = append(paths, pathutil.JoinClean(handoff[:max(strings.LastIndexByte(handoff, filepath.Separator), 1)], relative))
	}
	return slices.Compact(paths), relative
}

func (v *Verifier) listRootedSearchPaths(c *claim.Claim) (paths []string) {
	if local := v.repo.ExpandLocal(c.ID); local != "" {
		paths = append(paths, local)
	}
	// The path may be below a stated worktree that is unavailable, or be a link from the repository's root.
	worktree := v.repo.Handoff.Stated.Worktree
	rest, isBelow := strings.CutPrefix(strings.ReplaceAll(c.ID, `\`, "/"), strings.TrimSuffix(strings.ReplaceAll(worktree, `\`, "/"), "/")+"/")
	if isBelow && v.repo.Checkout.OK() && (v.repo.IsUnavailable() || worktree == "" && !c.KindIsExplicit) {
		paths = append(paths, v.repo.Abs(rest))
	}
	return paths
}

// findBySuffix returns the tracked, or else untracked, files that c can abbreviate, other than those known to be missing.
func (v *Verifier) findBySuffix(c *claim.Claim, relative string, missing []string) fact.Fact[[]string] {
	files := v.repo.TrackedFiles()
	if !files.OK() || relative == "" && len(missing) > 0 {
		return fact.PropagateFailure[[]string](files)
	}
	if relative == "" {
		return fact.Of(findRootedPathSuffix(c.ID, files.Value))
	}
	matches, isMissing := files.Value.FindBySuffix(relative), func(match string) bool { return slices.Contains(missing, match) }
	isFileName := len(matches) > 0 || c.KindIsExplicit || c.InCode && pathutil.HasKnownExtension(relative)
	if matches = slices.DeleteFunc(matches, isMissing); len(matches) == 0 && isFileName {
		if status := v.repo.Status(); status.IsPending() {
			return fact.Fact[[]string]{}
		} else if status.Value.Untracked != nil {
			matches = slices.DeleteFunc(status.Value.Untracked.FindBySuffix(relative), isMissing)
		}
	}
	return fact.Of(matches)
}

// findRootedPathSuffix returns the longest suffix of a path from another machine that is in files, if there is one.
func findRootedPathSuffix(rooted string, files *fact.FileSet) []string {
	rest := strings.Trim(strings.ReplaceAll(rooted, `\`, "/"), "/")
	if !slices.Contains([]string{"home", "Users", "~"}, strings.Split(rest, "/")[0]) && rooted[0] == '/' && strings.Count(rest, "/") < 3 {
		return nil
	}
	for depth := 0; strings.Count(rest, "/") > 1; depth++ {
		_, rest, _ = strings.Cut(rest, "/")
		// A hidden directory in a home directory holds that user's settings.
		if depth < 2 && rest[0] == '.' {
			return nil
		}
		if files.Has(rest) {
			return []string{rest}
		}
	}
	return nil
}
