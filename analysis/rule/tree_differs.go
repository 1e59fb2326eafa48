package rule

import "handoff/analysis/claim"

var _ = registerDrift("tree-differs", Warning, []claim.Mismatch{claim.TreeDiffers}, Doc{
	Summary:      "The working tree is not clean or dirty as stated, or a listed change no longer exists.",
	Rationale:    "The files were edited since the handoff, or the changes were committed or discarded.",
	Precondition: "`src/upload.go` has uncommitted changes.",
	Bad:          "Working tree: clean",
	Good:         "Working tree: dirty",
	Fix:          "Replaces the stated value with the measured one.",
	Exceptions:   "The handoff's own file, and changes that were committed together with it.",
})
