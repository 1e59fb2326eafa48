package rule

import "handoff/analysis/claim"

var _ = registerDrift("work-landed", Info, []claim.Mismatch{claim.WorkLanded}, Doc{
	Summary:      "The handoff's branch was merged and is not checked out in any worktree. This finding replaces the resulting drift.",
	Rationale:    "The work is probably finished, and the handoff can be archived.",
	Precondition: "`retry` was merged into `main` and deleted.",
	Bad:          "Branch: `retry`",
	Good:         "Branch: `main`",
	Exceptions:   "A branch that has new commits since its merge, and the default branch.",
})
