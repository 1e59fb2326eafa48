package rule

import "handoff/analysis/claim"

var _ = registerDrift("target-missing", Warning, []claim.Mismatch{claim.TargetMissing}, Doc{
	Summary:      "A command names a target of make or just, or a script of npm, pnpm, yarn or bun, that its build file does not define.",
	Rationale:    "The command was renamed, or never existed.",
	Precondition: "the Makefile defines only `test`.",
	Bad:          "## Next steps\n\n1. Run `make check`.",
	Good:         "## Next steps\n\n1. Run `make test`.",
	Exceptions: "A command that the reader is not told to run is reported only if its target existed when the line was written. " +
		"The build file is parsed, never executed, so the verdict is unknown for targets that it may generate.",
})
