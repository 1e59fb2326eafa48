package rule

import "handoff/analysis/claim"

var _ = registerDrift("process-gone", Warning, []claim.Mismatch{claim.ProcessGone}, Doc{
	Summary:      "A process, tmux session or port listener described as running has exited, or its id was reused by a later process.",
	Rationale:    "The successor would wait for a job that has ended, or kill the wrong one.",
	Precondition: "process 4242 is running, and process 4199999 has ended.",
	Bad:          "The importer is running, PID `4199999`.",
	Good:         "The importer is running, PID `4242`. The first one was killed (PID `4199999`).",
	Exceptions:   "Processes that the text says have ended, or that run on another machine.",
})
