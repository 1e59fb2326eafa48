package verify

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/snippets"
)

// Pull verifies the state of a pull request or an issue, and of its checks.
var Pull = &Handler{(*Verifier).verifyPull, (*Verifier).describePull, formatPullRecheck, linkForgePage("issues")}

// FindPull returns the pull request that c cites, and its repository. Of several repositories, it prefers one in which c holds.
func (v *Verifier) FindPull(c *claim.Claim) (fact.Fact[fact.PullInfo], fact.Repo) {
	if c.ID == "" {
		branch := v.repo.WorkBranch()
		if !branch.OK() {
			return fact.PropagateFailure[fact.PullInfo](branch), fact.Repo{}
		}
		pulls, repo := v.repo.FindBranchPulls(branch.Value)
		if len(pulls.Value) == 0 {
			return fact.PropagateFailure[fact.PullInfo](pulls), repo
		}
		return fact.Of(pulls.Value[0]), repo
	}
	repos := v.findRepos(c)
	if !repos.OK() {
		return fact.PropagateFailure[fact.PullInfo](repos), fact.Repo{}
	}
	pulls := make([]fact.Fact[fact.PullInfo], len(repos.Value))
	for i, repo := range repos.Value {
		pulls[i] = fact.Get(v.repo, fact.Pull{Repo: repo, Number: c.Number})
	}
	for _, isPreferred := range []func(fact.Fact[fact.PullInfo]) bool{
		fact.Fact[fact.PullInfo].IsPending,
		func(pull fact.Fact[fact.PullInfo]) bool { return v.isOwnPull(&pull.Value) },
		func(pull fact.Fact[fact.PullInfo]) bool { return pull.Value.Exists && hasState(&pull.Value, c.State) },
		func(pull fact.Fact[fact.PullInfo]) bool { return !pull.OK() },
		func(pull fact.Fact[fact.PullInfo]) bool { return pull.Value.Exists },
	} {
		if index := slices.IndexFunc(pulls, isPreferred); index >= 0 {
			return pulls[index], repos.Value[index]
		}
	}
	return pulls[0], repos.Value[0]
}

// isOwnPull reports whether pull is for the branch that the handoff names.
func (v *Verifier) isOwnPull(pull *fact.PullInfo) bool {
	return pull.HeadBranch != "" && pull.HeadBranch == v.repo.Handoff.Stated.Branch
}

func hasState(pull *fact.PullInfo, state claim.State) bool {
	switch state {
	case claim.Open:
		return pull.State == fact.Open
	case claim.Draft:
		return pull.State == fact.Open && pull.IsDraft
	case claim.Merged:
		return pull.State == fact.Merged
	case claim.Unmerged:
		return pull.State != fact.Merged
	case claim.Closed:
		return pull.State != fact.Open
	}
	return true
}

func formatPullName(pull *fact.PullInfo) string {
	if pull.IsIssue {
		return "issue #" + strconv.Itoa(pull.Number)
	}
	return "PR #" + strconv.Itoa(pull.Number)
}

// formatPullState returns the state of pull as a predicate that follows its name, and as a badge.
func (v *Verifier) formatPullState(pull *fact.PullInfo) (predicate, badge string) {
	switch state := string(pull.State); {
	case pull.State != fact.Open && !pull.ClosedAt.IsZero():
		closedAt, now := pull.ClosedAt, v.repo.Now
		return "was " + state + " " + snippets.FormatAge(closedAt, now), state + " " + snippets.FormatShortAge(closedAt, now)
	case pull.State == fact.Open && pull.IsDraft:
		return "is an open draft", "draft"
	default:
		return "is " + state, state
	}
}

func (v *Verifier) verifyPull(c *claim.Claim) claim.Verdict {
	if c.State.IsCI() {
		return v.verifyChecks(c)
	}
	if c.State == claim.NoPull && c.MayBeExternal {
		return unknown(otherRepositoryReason)
	}
	switch pull, repo := v.FindPull(c); {
	case pull.State == fact.Unknown && c.State != claim.Mentioned:
		return verdictFromMissingFact(pull).WithResolvedID(c.ID)
	case !pull.OK():
		return verdictFromMissingFact(pull)
	case c.State == claim.NoPull:
		return v.verifyNoPull(c, &pull.Value)
	case pull.Value.Exists:
		return v.verifyPullState(c, &pull.Value).WithResolvedID(pull.Value.URL)
	case !c.KindIsExplicit:
		return notAClaim
	case c.Block.Kind == document.Code || c.Block.IsUnchecked:
		return unknown(fmt.Sprintf("%s has no #%d", repo, c.Number))
	default:
		return differs(claim.PullStateDiffers, "#"+c.ID, fmt.Sprintf("#%d does not exist in %s", c.Number, repo)).WithBadge("missing")
	}
}

func (v *Verifier) verifyPullState(c *claim.Claim, pull *fact.PullInfo) claim.Verdict {
	switch actual, badge := v.formatPullState(pull); {
	case c.State == claim.Unparsed, pull.IsIssue && (c.State == claim.Merged || c.State == claim.Unmerged || c.State == claim.Draft):
		return unknown(unparsedStateReason).WithBadge(badge)
	case !hasState(pull, c.State):
		cause := "#" + c.ID
		if v.isOwnPull(pull) {
			cause = causeOwnPull
		}
		return differs(claim.PullStateDiffers, cause, fmt.Sprintf("%s is listed as %s but %s", formatPullName(pull), c.State, actual)).
			WithCorrection(c.StateSpan, string(pull.State)).WithBadge(badge)
	case c.State == claim.Mentioned, c.State == claim.NotAsserted:
		return exists("it " + actual).WithBadge(badge)
	default:
		return holds("it " + actual)
	}
}

func (v *Verifier) verifyNoPull(c *claim.Claim, pull *fact.PullInfo) claim.Verdict {
	written := v.repo.ClaimWriteTime(c.When)
	// A pull request that was merged before the handoff was written belongs to an earlier use of the branch name.
	if !pull.Exists || pull.State == fact.Closed || pull.State == fact.Merged && written.OK() && pull.ClosedAt.Before(written.Value) {
		return holds("the branch has no open pull request")
	}
	if written.IsPending() {
		return pending
	}
	actual, _ := v.formatPullState(pull)
	detail := fmt.Sprintf("the branch is listed as having no PR, but %s %s", formatPullName(pull), actual)
	return differs(claim.PullStateDiffers, causeOwnPull, detail).WithBadge("#" + strconv.Itoa(pull.Number)).WithResolvedID(pull.URL)
}

func (v *Verifier) describePull(c *claim.Verified, description *Description) {
	if c.State == claim.NoPull && c.ResolvedID == "" {
		return
	}
	found, repo := v.FindPull(c.Claim)
	pull := &found.Value
	if !pull.Exists {
		return
	}
	actual, _ := v.formatPullState(pull)
	description.addLine("%s “%s” %s", formatPullName(pull), pull.Title, actual)
	if pull.IsIssue {
		return
	}
	attributes := []string{pull.HeadBranch + " at " + snippets.AbbreviateSHA(pull.HeadSHA)}
	if pull.ReviewDecision != "" {
		attributes = append(attributes, pull.ReviewDecision)
	}
	if pull.HasConflicts {
		attributes = append(attributes, "has conflicts")
	}
	description.addLine("%s", strings.Join(attributes, "; "))
	if checks := fact.Get(v.repo, fact.PullChecks{Repo: repo, Number: pull.Number}); checks.OK() {
		description.addLine("%s", describeChecks(checks.Value))
	}
}

func formatPullRecheck(c *claim.Verified) string {
	switch {
	case c.State.IsCI():
		return formatGHCommand(c, "pr", "checks")
	case strings.Contains(c.ResolvedID, "/issues/"):
		return formatGHCommand(c, "issue", "view")
	}
	return formatGHCommand(c, "pr", "view")
}
