package rule

import "handoff/analysis/claim"

var _ = registerDrift("evidence-outdated", Info, []claim.Mismatch{claim.EvidenceOutdated}, Doc{
	Summary:      "The files differ from the content that was tested.",
	Rationale:    "The result does not apply to the current code.",
	Precondition: "`4be91c0` changed `src/upload.go` after `9a7c3e1`.",
	Bad:          "## Tests\n\n- `make test` passed at `9a7c3e1` on a clean tree.",
	Good:         "## Tests\n\n- `make test` passed at `4be91c0` on a clean tree.",
	Exceptions: "Handoffs and ignored files do not count. The revision defaults to the stated HEAD or the handoff's own commit. The " +
		"verdict is unknown for a result from a dirty tree without a content digest.",
})
