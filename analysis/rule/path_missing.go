package rule

import "handoff/analysis/claim"

var _ = registerDrift("path-missing", Warning, []claim.Mismatch{claim.PathMissing, claim.RequiredPathMissing, claim.AnchorMissing}, Doc{
	Summary:      "A path or a linked heading does not exist, and it did when its line was written or the text relies on it.",
	Rationale:    "The successor's first step fails.",
	Precondition: "`src/upload.go` was renamed to `src/send.go`.",
	Bad:          "Read `src/upload.go` first.",
	Good:         "Read `src/send.go` first.",
	Fix:          "Offers the new name of a renamed file or heading, or the existing name that nearly matches.",
	Exceptions:   "Paths described as removed or planned. A path that is only mentioned, and was already absent, is unknown.",
})
