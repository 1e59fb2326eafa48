package rule

import "handoff/analysis/claim"

var _ = registerDrift("line-missing", Warning, []claim.Mismatch{claim.LineMissing}, Doc{
	Summary:      "A cited line is past the end of its file, and already was when the handoff was written.",
	Rationale:    "The line number, or the file, is wrong.",
	Precondition: "`src/upload.go` has three lines.",
	Bad:          "The bug is at `src/upload.go:300`.",
	Good:         "The bug is at `src/upload.go:3`.",
	Exceptions:   "Pasted output, and sentences about removed code.",
})
