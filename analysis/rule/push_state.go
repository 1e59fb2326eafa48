package rule

import "handoff/analysis/claim"

var _ = registerDrift("push-state", Warning, []claim.Mismatch{claim.PushStateDiffers}, Doc{
	Summary:      "The stated push status (pushed, unpushed, ahead or behind) differs from the measured one.",
	Rationale:    "Commits that are wrongly assumed to be pushed are lost when their checkout is deleted.",
	Precondition: "no remote has `4be91c0`.",
	Bad:          "Commit `4be91c0` is pushed.",
	Good:         "Commit `4be91c0` is not pushed.",
	Fix:          "Replaces the stated value with the measured one.",
	Exceptions:   "The handoff's own commit is not counted. A push that this clone cannot observe is unknown.",
})
