package verify

import (
	"path/filepath"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/fact"
	"handoff/analysis/pathutil"
)

// isInOtherCheckout reports whether c.Directory is another checkout, so that this one must not answer for c.
func (v *Verifier) isInOtherCheckout(c *claim.Claim) fact.Fact[bool] {
	if c.Directory == "" || !v.repo.Checkout.OK() {
		return fact.Of(false)
	}
	directory := v.repo.ExpandLocal(c.Directory)
	if strings.HasPrefix(c.Directory, "../") {
		directory = filepath.Join(v.repo.Root(), c.Directory)
	}
	if directory == "" {
		return fact.Of(true)
	}
	resolved, worktrees := fact.Get(v.repo, fact.RealPath{Path: directory}), v.repo.Worktrees()
	root := ""
	for _, worktree := range worktrees.Value {
		if len(worktree.Path) > len(root) && (pathutil.Contains(worktree.Path, directory) || pathutil.Contains(worktree.Path, resolved.Value)) {
			root = worktree.Path
		}
	}
	// Worktrees share their refs, but not their HEAD or their changes.
	isShared := c.ID != "" && c.State != claim.Current && c.Ref != "HEAD"
	isOwn := root == v.repo.Root() || root != "" && isShared
	return fact.Derive(!isOwn, fact.Combine(resolved.Meta(), worktrees.Meta()))
}
