package verify

import (
	"handoff/analysis/claim"
	"handoff/analysis/fact"
	"handoff/snippets"
)

// Run verifies the outcome of a CI run.
var Run = &Handler{(*Verifier).verifyRun, (*Verifier).describeRun, formatRunRecheck, linkForgePage("actions/runs")}

// FindRun returns the run that c cites.
func (v *Verifier) FindRun(c *claim.Claim) fact.Fact[fact.WorkflowRunInfo] {
	repos := v.findRepos(c)
	run := fact.PropagateFailure[fact.WorkflowRunInfo](repos)
	for _, repo := range repos.Value {
		run = fact.Get(v.repo, fact.WorkflowRun{Repo: repo, ID: int64(c.Number)})
		if run.Value.Exists || run.IsPending() {
			break
		}
	}
	return run
}

func (v *Verifier) verifyRun(c *claim.Claim) claim.Verdict {
	run := v.FindRun(c)
	switch outcome := run.Value.Outcome; {
	case !run.OK():
		return verdictFromMissingFact(run)
	case !run.Value.Exists:
		return unknown("the forge has no such run; it may have expired, or belong to another CI service")
	case c.State == claim.Unparsed:
		return unknown(unparsedStateReason).WithResolvedID(run.Value.URL)
	case c.State == claim.Mentioned:
		return exists("it is " + string(outcome)).WithBadge(string(outcome)).WithResolvedID(run.Value.URL)
	default:
		return verifyOutcome(c, "run "+c.ID, outcome, run.Value.FailedJobs).WithResolvedID(run.Value.URL)
	}
}

func (v *Verifier) describeRun(c *claim.Verified, description *Description) {
	run := v.FindRun(c.Claim).Value
	if !run.Exists {
		return
	}
	description.addLine("%s on %s at %s: %s, updated %s",
		run.Workflow, run.Branch, snippets.AbbreviateSHA(run.SHA), run.Outcome, snippets.FormatAge(run.UpdatedAt, v.repo.Now))
	if len(run.FailedJobs) > 0 {
		description.addLine("failed jobs: %s", snippets.FormatList(run.FailedJobs))
	}
	if run.NewerRunID != 0 {
		description.addLine("there is a newer run, %d", run.NewerRunID)
	}
}

func formatRunRecheck(c *claim.Verified) string { return formatGHCommand(c, "run", "view") }
