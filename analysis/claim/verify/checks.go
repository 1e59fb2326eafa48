package verify

import (
	"fmt"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/fact"
	"handoff/snippets"
)

// ciRecheckCommand is the recheck command for the CI state of a commit or a branch.
const ciRecheckCommand = "gh run list"

// verifyChecks verifies the CI state of a pull request, a commit or a branch.
func (v *Verifier) verifyChecks(c *claim.Claim) claim.Verdict {
	switch checks, name := v.findChecks(c); {
	case !checks.OK():
		return verdictFromMissingFact(checks)
	case checks.Value.Outcome == fact.NoChecks:
		return unknown(name + " has no checks")
	default:
		return verifyOutcome(c, "CI for "+name, checks.Value.Outcome, checks.Value.Failing)
	}
}

// findChecks returns the checks that c describes, and the name of their subject.
func (v *Verifier) findChecks(c *claim.Claim) (fact.Fact[fact.CheckSummary], string) {
	if c.MayBeExternal && c.Repo == nil {
		return fact.Unavailable[fact.CheckSummary]("the text does not name the pull request, commit or branch of these checks"), ""
	}
	name, sha, noChecks := c.ID, c.ID, fact.CheckSummary{Outcome: fact.NoChecks}
	if c.Kind == claim.Pull {
		switch pull, repo := v.FindPull(c); {
		case pull.Value.Exists && !pull.Value.IsIssue:
			return fact.Get(v.repo, fact.PullChecks{Repo: repo, Number: pull.Value.Number}), formatPullName(&pull.Value)
		case !pull.OK() || c.ID != "":
			return fact.Derive(noChecks, pull), "#" + c.ID
		}
		name = v.repo.WorkBranch().Value
	}
	repos := v.findRepos(c)
	if !repos.OK() {
		return fact.PropagateFailure[fact.CheckSummary](repos), ""
	}
	repo := repos.Value[len(repos.Value)-1]
	if c.Kind != claim.Commit {
		tip := fact.Get(v.repo, fact.ForgeBranch{Repo: repo, Branch: strings.TrimPrefix(name, "origin/")})
		if tip.Value == "" {
			return fact.Derive(noChecks, tip), name
		}
		sha = tip.Value
	}
	return fact.Get(v.repo, fact.CommitChecks{Repo: repo, SHA: sha}), name
}

func verifyOutcome(c *claim.Claim, name string, outcome fact.Outcome, failedJobs []string) claim.Verdict {
	actual := string(outcome)
	if outcome == fact.Failing && len(failedJobs) > 0 {
		actual += ": " + snippets.FormatList(failedJobs)
	}
	if string(c.State) == string(outcome) || c.State == claim.Failing && outcome == fact.Cancelled {
		return holds(name + " is " + actual)
	}
	return differs(claim.CIStateDiffers, name, fmt.Sprintf("%s is listed as %s but is %s", name, c.State, actual)).
		WithBadge(string(outcome)).WithCorrection(c.StateSpan, string(outcome))
}

func describeChecks(checks fact.CheckSummary) string {
	switch {
	case checks.Outcome == fact.NoChecks:
		return "no checks"
	case len(checks.Failing) > 0:
		return "checks failing: " + snippets.FormatList(checks.Failing)
	}
	return "checks " + string(checks.Outcome)
}
