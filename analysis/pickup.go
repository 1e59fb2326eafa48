package analysis

import (
	"handoff/analysis/history"
	"handoff/analysis/pickup"
	"handoff/analysis/repo"
)

// ChooseCurrent selects the current handoff of the checkout at in.RepositoryRoot from summaries. in.Doc may be nil.
func ChooseCurrent(in Input, summaries []history.Summary) history.Choice {
	return history.ChooseCurrent(resolveCheckout(in), summaries)
}

// resolveCheckout returns the context of the checkout at in.RepositoryRoot, with no handoff.
func resolveCheckout(in Input) *repo.Context {
	in.FallbackDirectory = ""
	return repo.Resolve(in.getEnvironment(), repo.Handoff{Root: in.RepositoryRoot})
}

// FindOrphanedWorktree returns the worktree without a .git entry that contains in.Path, or "". in.Doc may be nil.
func FindOrphanedWorktree(in Input) string {
	return repo.Resolve(in.getEnvironment(), repo.Handoff{Path: in.Path, Root: in.RepositoryRoot}).OrphanedWorktree
}

// Age returns the formatted age of the handoff, or "" if it is unknown. The result contains none of the handoff's text.
func (h *Handoff) Age() string { return pickup.FormatAge(h.repo) }

// Pickup returns the report of the changes since the handoff was written, and of its first action.
func (h *Handoff) Pickup() *pickup.Report {
	h.isPickup = true
	return pickup.Build(pickup.Input{Note: h.note, Repo: h.repo, Verifier: h.verifier, Verified: h.getVerdicts(), PastReason: h.PastReason()})
}
