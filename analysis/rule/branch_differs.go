package rule

import "handoff/analysis/claim"

var _ = registerDrift("branch-differs", Warning, []claim.Mismatch{claim.BranchDiffers}, Doc{
	Summary:      "The stated current branch is not the one that is checked out.",
	Rationale:    "The successor would commit to the wrong branch.",
	Precondition: "`main` is checked out, and `retry` has work that is not merged.",
	Bad:          "Branch: `retry`",
	Good:         "Branch: `main`",
	Fix:          "Replaces the stated value with the measured one.",
	Exceptions:   "If the handoff names a worktree, the branch of that worktree is compared.",
})
