package github

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"time"

	"handoff/analysis/fact"
	"handoff/analysis/redact"
)

type restRun struct {
	ID                              int64
	Name, Event, Status, Conclusion string
	WorkflowID                      int64              `json:"workflow_id"`
	SuiteID                         int64              `json:"check_suite_id"`
	Branch                          string             `json:"head_branch"`
	SHA                             string             `json:"head_sha"`
	HeadRepository                  struct{ ID int64 } `json:"head_repository"`
	URL                             string             `json:"html_url"`
	Updated                         time.Time          `json:"updated_at"`
}

type runPage struct {
	Runs []restRun `json:"workflow_runs"`
}

func (s *session) getRun(ctx context.Context, q fact.WorkflowRun) (fact.WorkflowRunInfo, error) {
	var run restRun
	if err := s.getResource(ctx, q.Repo, fmt.Sprint("/actions/runs/", q.ID), &run); err != nil {
		return fact.WorkflowRunInfo{}, replaceNotFound(nil, err)
	}
	outcome, err := parseOutcome(selectState(run.Status, run.Conclusion))
	if err = cmp.Or(err, validateSHA("", run.SHA)); err != nil {
		return fact.WorkflowRunInfo{}, err
	}
	info := fact.WorkflowRunInfo{
		Exists: true, Workflow: redact.Text(run.Name), URL: s.sanitizeURL(run.URL), SHA: run.SHA,
		Branch: redact.Text(run.Branch), Outcome: outcome, UpdatedAt: run.Updated,
	}
	if run.Conclusion == "skipped" {
		info.Outcome = fact.NoChecks
	}
	if outcome != fact.Passing {
		if info.FailedJobs, err = s.getFailedJobs(ctx, q); err != nil {
			return fact.WorkflowRunInfo{}, err
		}
	}
	info.NewerRunID, err = s.getNewerRun(ctx, q.Repo, run)
	return info, err
}

func (s *session) getFailedJobs(ctx context.Context, q fact.WorkflowRun) ([]string, error) {
	path := fmt.Sprintf("/actions/runs/%d/jobs?per_page=100", q.ID)
	jobs, err := getPages(ctx, s, q.Repo, path, func(page struct{ Jobs []restCheck }) []restCheck { return page.Jobs })
	if err != nil {
		return nil, replaceNotFound(nil, err)
	}
	checks := make([]check, len(jobs))
	for i, job := range jobs {
		checks[i] = job.toCheck(fmt.Sprint(job.ID))
	}
	summary, err := summarizeChecks(checks)
	return summary.Failing, err
}

func (s *session) getNewerRun(ctx context.Context, repo fact.Repo, run restRun) (int64, error) {
	if run.Branch == "" {
		return 0, nil
	}
	var page runPage
	path := fmt.Sprintf("/actions/workflows/%d/runs?per_page=10&exclude_pull_requests=true&branch=%s",
		run.WorkflowID, url.QueryEscape(run.Branch))
	if err := s.getResource(ctx, repo, path, &page); err != nil {
		return 0, replaceNotFound(nil, err)
	}
	var newerID int64
	for _, other := range page.Runs {
		// A fork's branch may have the same name, and one push may start a run for each of two events.
		isSamePush := other.SHA == run.SHA && other.Event != run.Event
		if other.ID > run.ID && other.HeadRepository == run.HeadRepository && !isSamePush {
			newerID = max(newerID, other.ID)
		}
	}
	return newerID, nil
}
