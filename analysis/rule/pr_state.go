package rule

import "handoff/analysis/claim"

var _ = registerDrift("pr-state", Warning, []claim.Mismatch{claim.PullStateDiffers, claim.BranchMerged}, Doc{
	Summary:      "A pull request is missing, unexpected or not in the stated state, or a branch or commit is not in the stated merge state.",
	Rationale:    "The successor would push to a pull request that is closed, or open a second one.",
	Precondition: "pull request 11 was merged.",
	Bad:          "PR `#11` is open.",
	Good:         "PR `#11` is merged.",
	Fix:          "Replaces the stated value with the measured one.",
	Exceptions:   "Plans and conditions, such as \"after PR #57 merges\". Offline, the verdict is unknown.",
})
