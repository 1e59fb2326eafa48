package rule

import "handoff/analysis/claim"

var _ = registerDrift("ci-state", Warning, []claim.Mismatch{claim.CIStateDiffers}, Doc{
	Summary:      "The stated CI status (passing, failing or running) differs from the measured one.",
	Rationale:    "An outdated passing status can get broken code merged.",
	Precondition: "a check of pull request 12 fails.",
	Bad:          "PR `#12`: CI is green.",
	Good:         "PR `#12`: CI is failing.",
	Fix:          "Replaces the stated value with the measured one.",
	Exceptions:   "The output of a local command, such as a linter's \"All checks passed\".",
})
