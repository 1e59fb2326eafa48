package verify

import (
	"handoff/analysis/claim"
	"handoff/analysis/pathutil"
	"handoff/analysis/repo"
)

// findUnobservableReason returns why verdict rests on files other than those that c describes, or "".
func (v *Verifier) findUnobservableReason(c *claim.Claim, verdict *claim.Verdict) string {
	switch {
	case verdict.Result == claim.NotAClaim || verdict.Result == claim.Pending:
	case v.repo.OrphanedWorktree != "" && describesCheckoutFiles(c):
		return v.repo.UnavailableReason
	case v.repo.IsTreeStashed && dependsOnUnstagedChanges(c, verdict):
		return repo.StashedReason
	}
	return ""
}

func describesCheckoutFiles(c *claim.Claim) bool {
	return c.Kind == claim.Target || c.Kind == claim.Symbol || c.Kind == claim.Path && !pathutil.IsRooted(c.ID)
}

// dependsOnUnstagedChanges reports whether verdict could be another with the changes that pre-commit has stashed.
func dependsOnUnstagedChanges(c *claim.Claim, verdict *claim.Verdict) bool {
	if verdict.Drift == nil {
		return verdict.Result == claim.Holds && c.Kind == claim.Evidence
	}
	return c.Kind == claim.Evidence || verdict.Drift.Cause == causeTree || verdict.Drift.Mismatch == claim.LineMoved
}
