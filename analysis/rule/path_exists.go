package rule

import "handoff/analysis/claim"

var _ = registerDrift("path-exists", Warning, []claim.Mismatch{claim.PathExists}, Doc{
	Summary:      "A path exists, but the handoff states that it was removed or does not exist yet.",
	Rationale:    "The removal did not happen, or someone has started that work and the successor might overwrite it.",
	Precondition: "`src/upload.go` exists, and `src/export.go` does not.",
	Bad:          "`src/upload.go` does not exist yet.",
	Good:         "`src/export.go` does not exist yet.",
})
