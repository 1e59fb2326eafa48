package rule

import "handoff/analysis/claim"

var _ = registerDrift("head-moved", Warning, []claim.Mismatch{claim.HeadMoved}, Doc{
	Summary:      "HEAD, a branch or a tag is not at the stated commit. The finding says whether it advanced, was reset or was rewritten.",
	Rationale:    "What the handoff says about the code may no longer be true.",
	Precondition: "`4be91c0` was committed on top of `9a7c3e1`.",
	Bad:          "HEAD: `9a7c3e1`",
	Good:         "HEAD: `4be91c0`",
	Fix:          "Replaces the stated value with the measured one.",
	Exceptions:   "The commit that adds the handoff itself.",
})
