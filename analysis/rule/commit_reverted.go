package rule

import "handoff/analysis/claim"

var _ = registerDrift("commit-reverted", Warning, []claim.Mismatch{claim.CommitReverted}, Doc{
	Summary:      "A cited commit was reverted after the line was written.",
	Rationale:    "The commit is still in the history, but its change is not in the code.",
	Precondition: "`9a7c3e1` was reverted by `4be91c0`.",
	Bad:          "Date: 2026-03-10 13:00 UTC\n\nFixed in commit `9a7c3e1`.",
	Good:         "Date: 2026-03-10 13:00 UTC\n\nThe fix in commit `9a7c3e1` was reverted.",
	Exceptions: "A commit whose revert was itself reverted, or that was applied again with the same subject, and one that the text " +
		"mentions with a word such as `revert` or `rolled back`.",
})
