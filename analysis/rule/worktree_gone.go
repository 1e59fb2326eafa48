package rule

import "handoff/analysis/claim"

var _ = registerDrift("worktree-gone", Warning, []claim.Mismatch{claim.WorktreeGone}, Doc{
	Summary:      "The stated worktree no longer exists.",
	Rationale:    "Its uncommitted changes are lost, and its HEAD, changes and processes cannot be verified.",
	Precondition: "the repository is at `/srv/uploader`, and there is no `/srv/uploader-retry`.",
	Bad:          "Worktree: `/srv/uploader-retry`",
	Good:         "Worktree: `/srv/uploader`",
})
