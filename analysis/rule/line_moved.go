package rule

import "handoff/analysis/claim"

var _ = registerDrift("line-moved", Info, []claim.Mismatch{claim.LineMoved}, Doc{
	Summary:      "A cited line or range has moved or changed since the handoff was written.",
	Rationale:    "The line number refers to different code.",
	Precondition: "since the handoff was committed, two lines were added after line 1 of `src/upload.go`.",
	Bad:          "The bug is at `src/upload.go:3`.",
	Good:         "The bug is at `src/upload.go:1`.",
	Fix:          "Offers the new numbers, in the same spelling.",
})
