package forge_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"handoff/analysis/fact"
	"handoff/analysis/probe/forge"
	"handoff/analysis/probe/forge/forgetest"
)

// fixture holds a Prober and a fake server with one repository.
type fixture struct {
	*testing.T
	*forge.Prober
	server   *forgetest.Server
	repo     *forgetest.Repo
	repoID   fact.Repo
	loggedIn bool
}

func newFixture(t *testing.T, loggedIn bool) fixture {
	server := forgetest.New(t)
	if !loggedIn {
		server.LogOut()
	}
	server.Setenv(t)
	repo := server.EnsureRepo("acme", "widgets")
	return fixture{t, forge.New(nil), server, repo, repo.Repo, loggedIn}
}

// runWithAndWithoutToken runs test with a token (GraphQL) and without one (REST).
func runWithAndWithoutToken(t *testing.T, test func(fixture)) {
	t.Run("token", func(t *testing.T) { test(newFixture(t, true)) })
	t.Run("anonymous", func(t *testing.T) { test(newFixture(t, false)) })
}

func (f fixture) measureQuery(query fact.Query) fact.Result {
	return f.Measure(f.Context(), []fact.Query{query})[query]
}

func (f fixture) expectValue(query fact.Query, expected any) {
	f.Helper()
	if actual := f.measureQuery(query); !actual.OK() || !reflect.DeepEqual(actual.Value, expected) {
		f.Errorf("%+v\n got %#v (%s)\nexpected %#v", query, actual.Value, actual.Reason, expected)
	}
}

func (f fixture) expectUnknown(query fact.Query, reason string) {
	f.Helper()
	if actual := f.measureQuery(query); actual.State != fact.Unknown || !strings.Contains(actual.Reason, reason) {
		f.Errorf("%+v\n got %+v\nexpected unknown with %q", query, actual, reason)
	}
}

func (f fixture) expectRequestCount(expected int) {
	f.Helper()
	if actual := f.server.Requests(); len(actual) != expected {
		f.Errorf("got %d requests, expected %d: %.200v", len(actual), expected, actual)
	}
}

func dateInMarch(day int) time.Time { return time.Date(2026, 3, day, 12, 0, 0, 0, time.UTC) }

func TestPull(t *testing.T) {
	runWithAndWithoutToken(t, func(f fixture) {
		for i, info := range []fact.PullInfo{
			{Title: "Add *widgets*", IsDraft: true, HasConflicts: true, ReviewDecision: "changes requested"},
			{State: fact.Merged, CreatedAt: dateInMarch(1), ClosedAt: dateInMarch(2), ReviewDecision: "approved"},
			{State: fact.Closed, CreatedAt: dateInMarch(1), ClosedAt: dateInMarch(3)},
			{IsIssue: true},
			{IsIssue: true, State: fact.Closed},
		} {
			info.Number = i + 1
			expected := f.repo.SetPull(info)
			if !f.loggedIn {
				expected.ReviewDecision = ""
			}
			f.expectValue(fact.Pull{Repo: f.repoID, Number: info.Number}, expected)
		}
		f.expectValue(fact.Pull{Repo: f.repoID, Number: 99}, fact.PullInfo{Number: 99})
		f.expectUnknown(fact.PullChecks{Repo: f.repoID, Number: 99}, "no such pull request")
		f.expectUnknown(fact.PullChecks{Repo: f.repoID, Number: 4}, "no such pull request")
		f.expectUnknown(fact.PullComments{Repo: f.repoID, Number: 99}, "no such pull request")
	})
}

func TestChecks(t *testing.T) {
	type checks = []forgetest.Check
	var manyChecks checks
	for i := range 230 {
		manyChecks = append(manyChecks, forgetest.Check{Name: fmt.Sprint("shard ", i), Outcome: fact.Passing, IsCommitStatus: i%2 == 0})
	}
	manyChecks[229].Outcome = fact.Failing
	runWithAndWithoutToken(t, func(f fixture) {
		sha := f.repo.SetPull(fact.PullInfo{Number: 1}).HeadSHA
		for _, test := range []struct {
			checks   checks
			expected fact.CheckSummary
		}{
			{nil, fact.CheckSummary{Outcome: fact.NoChecks}},
			{checks{{Name: "test"}, {Name: "deploy", IsCommitStatus: true}}, fact.CheckSummary{Outcome: fact.Passing, Total: 2}},
			{checks{{Name: "test"}, {Name: "lint", Outcome: fact.Cancelled}}, fact.CheckSummary{Outcome: fact.Cancelled, Total: 2}},
			{
				checks{{Name: "deploy", Outcome: fact.Running, IsCommitStatus: true}, {Name: "lint", Outcome: fact.Cancelled}},
				fact.CheckSummary{Outcome: fact.Running, Total: 2, Running: []string{"deploy"}},
			},
			{
				checks{{Name: "test", Outcome: fact.Running}, {Name: "lint", Outcome: fact.Failing}},
				fact.CheckSummary{Outcome: fact.Failing, Total: 2, Failing: []string{"lint"}, Running: []string{"test"}},
			},
			{
				checks{{Name: "build", Workflow: "CI", Outcome: fact.Failing}, {Name: "build", Workflow: "CI"}},
				fact.CheckSummary{Outcome: fact.Passing, Total: 1},
			},
			{
				checks{{Name: "build", Workflow: "CI", Outcome: fact.Failing}, {Name: "build", Workflow: "Docs"}},
				fact.CheckSummary{Outcome: fact.Failing, Total: 2, Failing: []string{"build"}},
			},
			{manyChecks, fact.CheckSummary{Outcome: fact.Failing, Total: 230, Failing: []string{"shard 229"}}},
		} {
			f.repo.SetChecks(sha, test.checks...)
			f.expectValue(fact.PullChecks{Repo: f.repoID, Number: 1}, test.expected)
			f.expectValue(fact.CommitChecks{Repo: f.repoID, SHA: sha[:8]}, test.expected)
		}
		f.expectUnknown(fact.CommitChecks{Repo: f.repoID, SHA: forgetest.DeriveSHA("local")}, "does not have the commit")
	})
}

func TestComments(t *testing.T) {
	runWithAndWithoutToken(t, func(f fixture) {
		f.repo.SetPull(fact.PullInfo{Number: 1})
		approval := f.repo.AddComment(1, forgetest.Approval, fact.Comment{CreatedAt: dateInMarch(3)})
		issueComment := f.repo.AddComment(1, forgetest.IssueComment, fact.Comment{Text: "\nFirst line\r\nSecond", CreatedAt: dateInMarch(2)})
		reviewComment := f.repo.AddComment(1, forgetest.ReviewComment, fact.Comment{Text: "Rename this", CreatedAt: dateInMarch(1)})
		f.repo.AddComment(1, forgetest.PendingReview, fact.Comment{Text: "Not sent"})
		approval.Text, issueComment.Text = "approved", "First line"
		f.expectValue(fact.PullComments{Repo: f.repoID, Number: 1}, []fact.Comment{reviewComment, issueComment, approval})

		f.repo.SetPull(fact.PullInfo{Number: 2, IsIssue: true})
		var all []fact.Comment
		for i := range 120 {
			all = append(all, f.repo.AddComment(2, forgetest.IssueComment, fact.Comment{Text: fmt.Sprint(i), CreatedAt: dateInMarch(i)}))
		}
		f.expectValue(fact.PullComments{Repo: f.repoID, Number: 2}, all[90:])
	})
}

func TestPullLists(t *testing.T) {
	runWithAndWithoutToken(t, func(f fixture) {
		newer := f.repo.SetPull(fact.PullInfo{Number: 2, HeadBranch: "fix/a#b", CreatedAt: dateInMarch(2)})
		older := f.repo.SetPull(fact.PullInfo{Number: 1, HeadBranch: "fix/a#b", CreatedAt: dateInMarch(1), State: fact.Merged})
		forked := f.repo.SetForkPull("fork", fact.PullInfo{Number: 3, HeadBranch: "fix/a#b", CreatedAt: dateInMarch(0)})
		f.expectValue(fact.OpenPulls{Repo: f.repoID}, []fact.PullInfo{forked, newer})
		for i := range 110 {
			f.repo.SetForkPull("other", fact.PullInfo{Number: 10 + i, HeadBranch: "fix/a#b", CreatedAt: dateInMarch(5)})
		}
		f.expectValue(fact.BranchPulls{Repo: f.repoID, HeadOwner: "ACME", Branch: "fix/a#b"}, []fact.PullInfo{newer, older})
		f.expectValue(fact.BranchPulls{Repo: f.repoID, HeadOwner: "fork", Branch: "fix/a#b"}, []fact.PullInfo{forked})
		f.expectValue(fact.BranchPulls{Repo: f.repoID, HeadOwner: "acme", Branch: "none"}, []fact.PullInfo(nil))
	})
}

func TestCommitsAndBranches(t *testing.T) {
	runWithAndWithoutToken(t, func(f fixture) {
		parents := []string{forgetest.DeriveSHA("b")}
		commit := f.repo.SetCommit(fact.Commit{SHA: forgetest.DeriveSHA("a"), Subject: "Fix it\n\nAt length", Parents: parents})
		commit.Subject = "Fix it"
		f.expectValue(fact.ForgeCommit{Repo: f.repoID, ID: strings.ToUpper(commit.SHA[:7])}, commit)
		f.expectValue(fact.ForgeCommit{Repo: f.repoID, ID: "1234567"}, fact.Commit{})

		for _, branch := range []string{"deadbeef", `fix/50%#"é"&x=1`} {
			f.repo.SetBranch(branch, commit.SHA)
			f.expectValue(fact.ForgeBranch{Repo: f.repoID, Branch: branch}, commit.SHA)
		}
		f.expectValue(fact.ForgeBranch{Repo: f.repoID, Branch: "fix"}, "")
		f.expectUnknown(fact.ForgeCommit{Repo: f.repoID, ID: "deadbeef"}, "same name as this commit id")
	})
}

func TestRun(t *testing.T) {
	runWithAndWithoutToken(t, func(f fixture) {
		const id = 20_000_000_000
		failed := f.repo.SetRun(id, fact.WorkflowRunInfo{Outcome: fact.Failing, FailedJobs: []string{"lint", "test"}})
		latest := f.repo.SetRun(id+1, fact.WorkflowRunInfo{Outcome: fact.Running})
		f.repo.SetRun(id+2, fact.WorkflowRunInfo{Branch: "other"})
		f.repo.SetRun(id+3, fact.WorkflowRunInfo{Workflow: "Docs"})
		failed.NewerRunID = id + 1
		f.expectValue(fact.WorkflowRun{Repo: f.repoID, ID: id}, failed)
		f.expectValue(fact.WorkflowRun{Repo: f.repoID, ID: id + 1}, latest)
		f.expectValue(fact.WorkflowRun{Repo: f.repoID, ID: 5}, fact.WorkflowRunInfo{})
	})
}

func TestRenamedRepository(t *testing.T) {
	runWithAndWithoutToken(t, func(f fixture) {
		f.repo.Rename("newco", "gadgets")
		info := f.repo.SetPull(fact.PullInfo{Number: 1, HeadBranch: "topic"})
		f.expectValue(fact.Pull{Repo: f.repoID, Number: 1}, info)
		f.expectValue(fact.Pull{Repo: f.repoID, Number: 2}, fact.PullInfo{Number: 2})
		f.expectValue(fact.BranchPulls{Repo: f.repoID, HeadOwner: "acme", Branch: "topic"}, []fact.PullInfo{info})
	})
}

func TestResponseTextIsRedacted(t *testing.T) {
	const secret = "s3cr3tPassw0rd"
	const text = "postgres://admin:" + secret + "@db.example.com/app"
	runWithAndWithoutToken(t, func(f fixture) {
		sha := f.repo.SetPull(fact.PullInfo{Number: 1, Title: text, HeadBranch: "topic"}).HeadSHA
		f.repo.SetCommit(fact.Commit{SHA: sha, Subject: text, Author: text})
		f.repo.SetChecks(sha, forgetest.Check{Name: text, Outcome: fact.Failing})
		f.repo.AddComment(1, forgetest.IssueComment, fact.Comment{Text: text})
		f.repo.SetRun(1, fact.WorkflowRunInfo{Workflow: text, Outcome: fact.Failing, FailedJobs: []string{text}})
		for query, result := range f.Measure(f.Context(), listAllQueries(f.repoID, sha)) {
			if !result.OK() || strings.Contains(fmt.Sprint(result.Value), secret) {
				f.Errorf("%T: %+v", query, result)
			}
		}
	})
}

func listAllQueries(repo fact.Repo, sha string) []fact.Query {
	return []fact.Query{
		fact.Pull{Repo: repo, Number: 1}, fact.PullChecks{Repo: repo, Number: 1}, fact.PullComments{Repo: repo, Number: 1},
		fact.OpenPulls{Repo: repo}, fact.BranchPulls{Repo: repo, HeadOwner: repo.Owner, Branch: "topic"},
		fact.ForgeCommit{Repo: repo, ID: sha}, fact.CommitChecks{Repo: repo, SHA: sha},
		fact.ForgeBranch{Repo: repo, Branch: "topic"}, fact.WorkflowRun{Repo: repo, ID: 1},
	}
}
