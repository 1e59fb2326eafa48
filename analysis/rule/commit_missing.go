package rule

import "handoff/analysis/claim"

var _ = registerDrift("commit-missing", Warning, []claim.Mismatch{claim.CommitMissing, claim.CommitMistyped}, Doc{
	Summary:      "A cited commit exists neither in this clone nor on the forge.",
	Rationale:    "A mistyped or invented id makes the successor search for work that does not exist.",
	Precondition: "`4be91c0` is a commit, and `9a7c3e1` is not.",
	Bad:          "Fixed in commit `9a7c3e1`.",
	Good:         "Fixed in commit `4be91c0`.",
	Fix:          "Offers the commit with the same prefix or subject, if there is one.",
	Exceptions: "The verdict is unknown in a shallow clone, for another repository's id, for an id that a project file contains, and for a " +
		"committed line if the forge cannot be queried. With no contract declared or configured, three or more ids that resemble no real " +
		"commit are one finding.",
})
