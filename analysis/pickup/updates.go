package pickup

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"time"

	"handoff/analysis/claim"
	"handoff/analysis/fact"
	"handoff/analysis/rule"
	"handoff/snippets"
)

// NewCommit is a commit made since the handoff was written.
type NewCommit struct {
	SHA     string `json:"sha"`
	Subject string `json:"subject"`
}

// PullUpdate is the current state of a pull request.
type PullUpdate struct {
	Number int    `json:"number"`
	URL    string `json:"url"`
	State  string `json:"state"`
	Review string `json:"review,omitempty"`
	// Checks is "unknown" if they could not be measured.
	Checks  string   `json:"checks"`
	Failing []string `json:"failing"`
	// Comments were created after the handoff was written.
	Comments []Comment `json:"comments"`
}

// Comment is the first line of a review or a comment.
type Comment struct {
	Author string    `json:"author"`
	Text   string    `json:"text"`
	When   time.Time `json:"when"`
}

// describeCheckout returns the branch, HEAD and status of the checkout, or "" if they are unknown.
func (b *reportBuilder) describeCheckout() string {
	r := b.Repo
	if !r.Checkout.OK() || r.IsUnavailable() {
		return ""
	}
	head, status := r.Head(), r.CompleteStatus()
	if !head.OK() {
		return ""
	}
	text := "on " + cmp.Or(head.Value.Branch, "a detached HEAD") + " at " + cmp.Or(snippets.AbbreviateSHA(head.Value.SHA), "no commit")
	if changes := r.ExcludeHandoffFiles(status.Value.Changes); len(changes) > 0 {
		text += ", with " + snippets.FormatCount(len(changes), "changed file")
	} else if status.OK() {
		text += ", clean"
	}
	if status.Value.Operation != "" {
		text += ", in the middle of a " + status.Value.Operation
	}
	return text
}

// findBranchTip returns the tip of the stated branch, or HEAD if that branch is missing or not stated.
func (b *reportBuilder) findBranchTip() fact.Fact[string] {
	r := b.Repo
	if sha := r.Refs().Value.Local[r.Handoff.Stated.Branch].SHA; sha != "" {
		return fact.Of(sha)
	}
	if r.IsUnavailable() {
		return fact.Unavailable[string](r.UnavailableReason)
	}
	head := r.Head()
	return fact.Derive(head.Value.SHA, head)
}

func (b *reportBuilder) addCommits() {
	r, baseline := b.Repo, b.Repo.Baseline()
	if !baseline.OK() {
		b.addUnknown(0, "new commits", baseline.Reason)
		return
	}
	b.addChangedFiles(baseline.Value)
	tip := b.findBranchTip()
	commitRange := fact.PropagateFailure[fact.RangeInfo](tip)
	if tip.Value != "" && tip.Value != baseline.Value {
		commitRange = r.Range(baseline.Value, tip.Value)
	}
	if !commitRange.OK() {
		b.addUnknown(0, "new commits", commitRange.Reason)
	}
	b.report.NewCommits = commitRange.Value.Ahead
	for _, commit := range commitRange.Value.Commits {
		b.report.Commits = append(b.report.Commits, NewCommit{commit.SHA, rule.SanitizeLine(commit.Subject)})
	}
}

func (b *reportBuilder) addChangedFiles(baseline string) {
	r, cited := b.Repo, map[string]bool{}
	for _, c := range b.Verified {
		if !c.InPastText && (c.Kind == claim.Path || c.State == claim.Changed) {
			name, _ := r.Rel(cmp.Or(c.ResolvedID, r.ExpandLocal(c.ID)))
			cited[cmp.Or(name, path.Clean(c.ID))] = true
		}
	}
	if len(cited) == 0 || r.IsUnavailable() {
		return
	}
	changed := r.FindChangedSince(baseline, r.WriteTime())
	if !changed.OK() {
		b.addUnknown(0, "changes to cited files", changed.Reason)
	}
	for _, name := range changed.Value {
		if cited[name] {
			b.report.ChangedFiles = append(b.report.ChangedFiles, rule.SanitizeLine(name))
		}
	}
}

// addPulls adds the branch's pull request and the open ones that the handoff cites, up to maxPulls.
func (b *reportBuilder) addPulls() {
	const maxPulls = 5
	r := b.Repo
	pullClaims := []*claim.Claim{{Kind: claim.Pull}}
	for _, c := range b.Verified {
		if c.Kind == claim.Pull && c.ID != "" && c.ResolvedID != "" && !c.InPastText && c.State != claim.NotAsserted {
			pullClaims = append(pullClaims, c.Claim)
		}
	}
	writeTime := r.WriteTime().Value
	for i, c := range pullClaims {
		pull, repo := b.Verifier.FindPull(c)
		if i == 0 && !pull.OK() && r.ForgeRepos().OK() {
			b.addUnknown(0, "the branch's PR", pull.Reason)
		}
		isRelevant := pull.Value.State == fact.Open || i == 0 && pull.Value.ClosedAt.After(writeTime)
		isListed := slices.ContainsFunc(b.report.Pulls, func(u PullUpdate) bool { return u.URL == pull.Value.URL })
		if isRelevant && !isListed && !pull.Value.IsIssue && len(b.report.Pulls) < maxPulls {
			b.addPull(&pull.Value, repo, writeTime)
		}
	}
}

func (b *reportBuilder) addPull(pull *fact.PullInfo, repo fact.Repo, writeTime time.Time) {
	checks := fact.Get(b.Repo, fact.PullChecks{Repo: repo, Number: pull.Number})
	comments := fact.Get(b.Repo, fact.PullComments{Repo: repo, Number: pull.Number})
	update := PullUpdate{
		Number: pull.Number, URL: rule.SanitizeLine(pull.URL), State: string(pull.State), Review: pull.ReviewDecision, Comments: []Comment{},
		Checks: cmp.Or(string(checks.Value.Outcome), "unknown"), Failing: mapSlice(checks.Value.Failing, rule.SanitizeLine),
	}
	if !checks.OK() {
		b.addUnknown(0, fmt.Sprintf("the checks of #%d", pull.Number), checks.Reason)
	}
	if !comments.OK() {
		b.addUnknown(0, fmt.Sprintf("the comments on #%d", pull.Number), comments.Reason)
	}
	for _, comment := range comments.Value {
		if !comment.CreatedAt.Before(writeTime.Add(-time.Second)) {
			author, text := rule.SanitizeLine(comment.Author), rule.SanitizeLine(comment.Text)
			update.Comments = append(update.Comments, Comment{author, text, comment.CreatedAt})
		}
	}
	b.report.Pulls = append(b.report.Pulls, update)
}
