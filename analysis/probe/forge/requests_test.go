package forge_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"handoff/analysis/fact"
	"handoff/analysis/probe/forge/forgetest"
)

func TestQueriesAreBatchedIntoOneRequest(t *testing.T) {
	f := newFixture(t, true)
	queries := []fact.Query{fact.Login{Host: forgetest.Host}}
	for i := range 50 {
		repo := f.server.EnsureRepo("acme", fmt.Sprint("part", i%3))
		sha := repo.SetPull(fact.PullInfo{Number: i + 1}).HeadSHA
		repo.SetChecks(sha, forgetest.Check{Name: "test"})
		queries = append(queries,
			fact.Pull{Repo: repo.Repo, Number: i + 1}, fact.PullChecks{Repo: repo.Repo, Number: i + 1},
			fact.ForgeCommit{Repo: repo.Repo, ID: sha}, fact.ForgeBranch{Repo: repo.Repo, Branch: `odd"){name}`})
	}
	results := f.Measure(t.Context(), append(queries, queries...))
	for _, query := range queries {
		if !results[query].OK() {
			t.Errorf("%+v: %+v", query, results[query])
		}
	}
	f.expectRequestCount(1)
	graphQLText, _, _ := strings.Cut(f.server.Requests()[0].Body, `"variables"`)
	if strings.Contains(graphQLText, "acme") || strings.Contains(graphQLText, "odd") {
		t.Error("the GraphQL text contains an argument value instead of a variable")
	}
}

func TestLargeBatchIsSplit(t *testing.T) {
	f := newFixture(t, true)
	var queries []fact.Query
	for i := range 300 {
		queries = append(queries, fact.Pull{Repo: f.repoID, Number: i + 1})
	}
	last := f.repo.SetPull(fact.PullInfo{Number: 300})
	if actual := f.Measure(t.Context(), queries)[queries[299]]; actual.Value != last {
		t.Errorf("got %+v", actual)
	}
	f.expectRequestCount(2)
}

func TestConditionalRequests(t *testing.T) {
	f := newFixture(t, false)
	query := fact.Pull{Repo: f.repoID, Number: 1}
	open := f.repo.SetPull(fact.PullInfo{Number: 1})
	f.expectValue(query, open)
	f.expectValue(query, open)
	f.expectValue(query, f.repo.SetPull(fact.PullInfo{Number: 1, State: fact.Merged}))
	if log := f.server.Requests(); len(log) != 3 || log[0].IsConditional || !log[1].IsConditional {
		t.Errorf("got %+v", log)
	}
}

func TestCachedListDetectsNewPage(t *testing.T) {
	f := newFixture(t, false)
	query := fact.PullComments{Repo: f.repoID, Number: 1}
	f.repo.SetPull(fact.PullInfo{Number: 1, IsIssue: true})
	var all []fact.Comment
	for i := range 101 {
		all = append(all, f.repo.AddComment(1, forgetest.IssueComment, fact.Comment{Text: "Again", CreatedAt: dateInMarch(i)}))
		if len(all) >= 100 {
			f.expectValue(query, all[len(all)-30:])
		}
	}
}

func TestInvalidValuesAreNotSent(t *testing.T) {
	runWithAndWithoutToken(t, func(f fixture) {
		for _, query := range []fact.Query{
			fact.Pull{Repo: fact.Repo{Host: f.repoID.Host, Owner: "..", Name: "user"}, Number: 1},
			fact.OpenPulls{Repo: fact.Repo{Host: f.repoID.Host, Owner: "acme", Name: "a/b?c"}},
			fact.Pull{Repo: f.repoID}, fact.PullChecks{Repo: f.repoID, Number: 1 << 31}, fact.WorkflowRun{Repo: f.repoID, ID: -1},
			fact.ForgeCommit{Repo: f.repoID, ID: "main"}, fact.CommitChecks{Repo: f.repoID, SHA: "abcd/../abcd"},
			fact.ForgeBranch{Repo: f.repoID, Branch: "../../user"}, fact.ForgeBranch{Repo: f.repoID, Branch: "a\nb"},
			fact.BranchPulls{Repo: f.repoID, HeadOwner: "a:b", Branch: "main"}, fact.Login{Host: "a@" + f.repoID.Host},
		} {
			f.expectUnknown(query, "not a valid")
		}
		f.expectUnknown(fact.Object{}, "unsupported forge query")
		f.expectRequestCount(0)
	})
}

func TestConcurrentCalls(t *testing.T) {
	runWithAndWithoutToken(t, func(f fixture) {
		var group sync.WaitGroup
		for i := range 8 {
			group.Go(func() {
				f.expectValue(fact.Pull{Repo: f.repoID, Number: i + 1}, f.repo.SetPull(fact.PullInfo{Number: i + 1}))
			})
		}
		group.Wait()
	})
}
