package rule

import "handoff/analysis/claim"

var _ = registerDrift("symbol-missing", Warning, []claim.Mismatch{claim.SymbolMissing}, Doc{
	Summary:      "A function, type, constant, test or quoted line was in the code when its line was written, and no longer is.",
	Rationale:    "The reader searches for code that was renamed, changed or removed.",
	Precondition: "since the handoff was committed, `Send` was renamed to `Upload`.",
	Bad:          "The retries are in `Send()`.",
	Good:         "The retries are in `Upload()`.",
	Fix:          "Offers the new name of a renamed symbol.",
	Exceptions:   "A name that was never in the code, or that the text describes as removed. Markdown and comment lines are not code.",
})
