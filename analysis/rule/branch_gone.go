package rule

import "handoff/analysis/claim"

var _ = registerDrift("branch-gone", Warning, []claim.Mismatch{claim.BranchGone, claim.RemoteBranchMissing}, Doc{
	Summary:      "A branch no longer exists. The finding says whether it was merged.",
	Rationale:    "Its commits were either merged or lost.",
	Precondition: "`fix/backoff` was deleted without being merged.",
	Bad:          "The other half is on branch `fix/backoff`.",
	Good:         "Deleted the branch `fix/backoff`.",
	Exceptions:   "Branches that the text calls deleted or merged, or plans to create.",
})
