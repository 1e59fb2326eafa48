package github

import (
	"cmp"
	"context"
	"fmt"

	"handoff/analysis/fact"
)

const contextFields = pageFields + " nodes { ... on StatusContext { context state } ... on CheckRun { databaseId name status conclusion " +
	"checkSuite { id workflowRun { event workflow { id } } } } }"

type commitWithChecks struct {
	OID               string
	StatusCheckRollup *struct{ Contexts connection[checkContext] }
}

type checkContext struct {
	Context, State           string
	DatabaseID               int64
	Name, Status, Conclusion string
	CheckSuite               struct {
		ID          string
		WorkflowRun *struct {
			Event    string
			Workflow struct{ ID string }
		}
	}
}

func (c checkContext) toCheck() check {
	if c.Context != "" {
		return check{name: c.Context, state: c.State}
	}
	source := c.CheckSuite.ID
	// A re-triggered workflow gets a new check suite, and the checks of the old suite remain on the commit.
	if run := c.CheckSuite.WorkflowRun; run != nil {
		source = fmt.Sprint(*run)
	}
	return check{name: c.Name, source: source, id: c.DatabaseID, state: selectState(c.Status, c.Conclusion)}
}

// checksPager accumulates the checks of one commit across GraphQL pages.
type checksPager struct {
	query     fact.Query
	repo      fact.Repo
	checks    []check
	pageCount int
}

func selectPullChecks(q fact.PullChecks) *fieldSelection {
	const fields = "... on PullRequest { commits(last: 1) { nodes { commit { oid statusCheckRollup { contexts(first: 100) { " +
		contextFields + " } } } } } }"
	type node struct {
		Commits connection[struct{ Commit commitWithChecks }]
	}
	return selectByNumber(q, q.Repo, q.Number, fields, newDecoder(func(p node) (any, error) {
		switch {
		case p.Commits.Nodes == nil:
			return nil, errPullNotFound
		case len(p.Commits.Nodes) == 0:
			return summarizeChecks(nil)
		}
		return checksPager{query: q, repo: q.Repo}.decodePage("", p.Commits.Nodes[0].Commit)
	}))
}

func (p checksPager) selectPage(id string, cursor any) *fieldSelection {
	const field = "object(expression: %s) { ... on Commit { oid statusCheckRollup { contexts(first: 100, after: %s) { " +
		contextFields + " } } } }"
	arguments := []argument{{"String!", id}, {"String", cursor}}
	return &fieldSelection{p.query, p.repo, field, arguments, newDecoder(func(commit *commitWithChecks) (any, error) {
		if commit == nil {
			return nil, errCommitNotFound
		}
		return p.decodePage(id, *commit)
	})}
}

func (p checksPager) decodePage(id string, commit commitWithChecks) (any, error) {
	if err := validateSHA(id, commit.OID); err != nil {
		return nil, err
	}
	if commit.StatusCheckRollup == nil {
		return summarizeChecks(p.checks)
	}
	page := commit.StatusCheckRollup.Contexts
	for _, node := range page.Nodes {
		p.checks = append(p.checks, node.toCheck())
	}
	p.pageCount++
	switch {
	case page.Nodes == nil:
		return nil, errInvalidResponse
	case !page.PageInfo.HasNextPage:
		return summarizeChecks(p.checks)
	case p.pageCount == maxPages:
		return nil, errTooManyResults
	}
	return p.selectPage(commit.OID, page.PageInfo.EndCursor), nil
}

// restCheck is a check run or a job.
type restCheck struct {
	ID                       int64
	Name, Status, Conclusion string
	Suite                    struct{ ID int64 } `json:"check_suite"`
}

func (c restCheck) toCheck(source string) check {
	return check{name: c.Name, source: source, id: c.ID, state: selectState(c.Status, c.Conclusion)}
}

func (s *session) getPullChecks(ctx context.Context, q fact.PullChecks) (fact.CheckSummary, error) {
	info, err := s.getPull(ctx, fact.Pull{Repo: q.Repo, Number: q.Number})
	if info.HeadSHA == "" {
		return fact.CheckSummary{}, cmp.Or(err, errPullNotFound)
	}
	return s.getCommitChecks(ctx, q.Repo, info.HeadSHA)
}

func (s *session) getCommitChecks(ctx context.Context, repo fact.Repo, id string) (fact.CheckSummary, error) {
	type status struct{ Context, State string }
	type statusPage struct {
		SHA      string
		Statuses []status
	}
	var sha string
	statuses, err := getPages(ctx, s, repo, "/commits/"+id+"/status?per_page=100", func(page statusPage) []status {
		sha = page.SHA
		return page.Statuses
	})
	if err = cmp.Or(err, validateSHA(id, sha)); err != nil {
		return fact.CheckSummary{}, replaceNotFound(errCommitNotFound, err)
	}
	checks, err := s.getCheckRuns(ctx, repo, sha)
	if err != nil {
		return fact.CheckSummary{}, err
	}
	for _, commitStatus := range statuses {
		checks = append(checks, check{name: commitStatus.Context, state: commitStatus.State})
	}
	return summarizeChecks(checks)
}

func (s *session) getCheckRuns(ctx context.Context, repo fact.Repo, sha string) ([]check, error) {
	type checkPage struct {
		Runs []restCheck `json:"check_runs"`
	}
	runs, err := getPages(ctx, s, repo, "/commits/"+sha+"/check-runs?per_page=100", func(page checkPage) []restCheck { return page.Runs })
	if err != nil {
		return nil, err
	}
	names := map[string]bool{}
	for _, run := range runs {
		names[run.Name] = true
	}
	// With duplicate names, the workflow ID and event distinguish a re-run from a different check.
	sources := map[int64]string{}
	if len(names) < len(runs) {
		workflows, err := getPages(ctx, s, repo, "/actions/runs?per_page=100&head_sha="+sha, func(page runPage) []restRun { return page.Runs })
		if err != nil {
			return nil, err
		}
		for _, run := range workflows {
			sources[run.SuiteID] = fmt.Sprint(run.WorkflowID, " ", run.Event)
		}
	}
	checks := make([]check, len(runs))
	for i, run := range runs {
		checks[i] = run.toCheck(cmp.Or(sources[run.Suite.ID], fmt.Sprint(run.Suite.ID)))
	}
	return checks, nil
}
