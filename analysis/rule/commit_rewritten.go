package rule

import "handoff/analysis/claim"

var _ = registerDrift("commit-rewritten", Warning, []claim.Mismatch{claim.CommitRewritten, claim.CommitUnreachable}, Doc{
	Summary:      "A commit exists, but is not reachable from any branch or tag.",
	Rationale:    "It was amended, rebased, squashed or abandoned. Git will eventually garbage-collect it.",
	Precondition: "`9a7c3e1` was amended, and is now `4be91c0`.",
	Bad:          "Fixed in commit `9a7c3e1`.",
	Good:         "Fixed in commit `4be91c0` (was `9a7c3e1`).",
	Fix:          "Offers the commit that replaced it.",
	Exceptions: "Ids that the text describes as history, with words such as `was` or `pre-rebase`, and those in a paragraph that " +
		"mentions a rewrite, unless the rewrite came after the text.",
})
