package forgetest

import (
	"cmp"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"handoff/analysis/fact"
)

type jsonObject = map[string]any

// resolveRevision resolves expression in GitHub's order: as a branch name, then as a SHA prefix.
func (r *Repo) resolveRevision(expression string) (fact.Commit, bool) {
	prefix := cmp.Or(r.branches[expression], strings.ToLower(expression))
	for sha, commit := range r.commits {
		if strings.HasPrefix(sha, prefix) {
			return commit, true
		}
	}
	return fact.Commit{}, false
}

// listPulls returns pull requests in descending order of creation, or of update if byUpdate is set. An empty branch matches all.
func (r *Repo) listPulls(branch string, onlyOpen, byUpdate bool) []pull {
	var matches []pull
	for _, p := range r.pulls {
		if !p.IsIssue && (branch == "" || p.HeadBranch == branch) && (!onlyOpen || p.State == fact.Open) {
			matches = append(matches, p)
		}
	}
	slices.SortFunc(matches, func(a, b pull) int {
		if byUpdate {
			return b.updateSequence - a.updateSequence
		}
		return cmp.Or(b.CreatedAt.Compare(a.CreatedAt), b.Number-a.Number)
	})
	return matches
}

func (r *Repo) getHeadOwner(p pull) string { return cmp.Or(p.forkOwner, r.currentName.Owner) }

func (r *Repo) filterComments(number int, kinds ...CommentKind) []comment {
	return slices.DeleteFunc(slices.Clone(r.comments[number]), func(c comment) bool { return !slices.Contains(kinds, c.kind) })
}

// getReviewState returns the state and submission time of the review that c belongs to.
func (c comment) getReviewState() (state string, submitted any) {
	switch c.kind {
	case Approval:
		return "APPROVED", encodeTime(c.CreatedAt)
	case PendingReview:
		return "PENDING", nil
	}
	return "COMMENTED", encodeTime(c.CreatedAt)
}

func hashWorkflowID(name string) int64 { return int64(crc32.ChecksumIEEE([]byte(name))) }

// encodeOutcome converts outcome to the lowercase status and conclusion of the REST API.
func encodeOutcome(outcome fact.Outcome) (status, conclusion string) {
	switch outcome {
	case fact.Running:
		return "in_progress", ""
	case fact.Failing:
		return "completed", "failure"
	case fact.Cancelled:
		return "completed", "cancelled"
	case fact.NoChecks:
		return "completed", "skipped"
	}
	return "completed", "success"
}

// getCommitStatusState converts c.Outcome to the state of a commit status.
func (c Check) getCommitStatusState() string {
	_, conclusion := encodeOutcome(c.Outcome)
	return cmp.Or(conclusion, "pending")
}

func encodeTime(timestamp time.Time) any {
	if timestamp.IsZero() {
		return nil
	}
	return timestamp.Format(time.RFC3339)
}

func encodeNullable(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func encodeList[T any](items []T, convert func(T) jsonObject) []jsonObject {
	converted := make([]jsonObject, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
