package forgetest

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"handoff/analysis/fact"
)

// listRoutes returns the handler of each path template in GitHub's OpenAPI description.
func listRoutes() map[string]restHandler {
	return map[string]restHandler{
		"":                                      restRequest.serveRepo,
		"/pulls":                                restRequest.servePullList,
		"/pulls/{pull_number}":                  restRequest.servePull,
		"/pulls/{pull_number}/reviews":          restRequest.serveReviews,
		"/pulls/{pull_number}/comments":         newCommentsHandler(ReviewComment),
		"/issues/{issue_number}":                restRequest.serveIssue,
		"/issues/{issue_number}/comments":       newCommentsHandler(IssueComment),
		"/commits/{ref}/status":                 restRequest.serveStatuses,
		"/commits/{ref}/check-runs":             restRequest.serveCheckRuns,
		"/commits/{ref}":                        restRequest.serveCommit,
		"/git/ref/{ref}":                        restRequest.serveRef,
		"/actions/runs":                         restRequest.serveCommitRuns,
		"/actions/runs/{run_id}":                restRequest.serveRun,
		"/actions/runs/{run_id}/jobs":           restRequest.serveJobs,
		"/actions/workflows/{workflow_id}/runs": restRequest.serveWorkflowRuns,
	}
}

func (c restRequest) serveRepo() any {
	return jsonObject{"owner": jsonObject{"login": c.currentName.Owner}}
}

func buildIssueBody(p pull) jsonObject {
	state := fact.Closed
	if p.State == fact.Open {
		state = fact.Open
	}
	return jsonObject{
		"number": p.Number, "title": p.Title, "html_url": p.URL, "state": string(state),
		"created_at": encodeTime(p.CreatedAt), "closed_at": encodeTime(p.ClosedAt),
	}
}

func buildPullBody(p pull) jsonObject {
	body := buildIssueBody(p)
	body["draft"], body["head"] = p.IsDraft, jsonObject{"ref": p.HeadBranch, "sha": p.HeadSHA}
	// For an unmerged pull request, GitHub returns the SHA of a test merge commit.
	body["merged_at"], body["merge_commit_sha"] = nil, DeriveSHA("test merge")
	if p.State == fact.Merged {
		body["merged_at"], body["merge_commit_sha"] = encodeTime(p.ClosedAt), p.MergeCommit
	}
	return body
}

func (c restRequest) serveIssue() any {
	if p, found := c.pulls[parseInt(c.id)]; found {
		return buildIssueBody(p)
	}
	return http.StatusNotFound
}

func (c restRequest) servePull() any {
	p, found := c.pulls[parseInt(c.id)]
	if !found || p.IsIssue {
		return http.StatusNotFound
	}
	body := buildPullBody(p)
	body["mergeable"] = !p.HasConflicts
	return body
}

func (c restRequest) servePullList() any {
	query := c.url.Query()
	owner, branch, _ := strings.Cut(query.Get("head"), ":")
	pulls := c.listPulls(branch, query.Get("state") != "all", query.Get("sort") == "updated")
	pulls = slices.DeleteFunc(pulls, func(p pull) bool { return owner != "" && !strings.EqualFold(owner, c.getHeadOwner(p)) })
	return c.selectPage(encodeList(pulls, buildPullBody))
}

func buildCommentBody(c comment) jsonObject {
	return jsonObject{"user": jsonObject{"login": c.Author}, "body": c.Text, "html_url": c.URL}
}

func newCommentsHandler(kind CommentKind) restHandler {
	return func(c restRequest) any {
		return c.selectPage(encodeList(c.filterComments(parseInt(c.id), kind), func(entry comment) jsonObject {
			body := buildCommentBody(entry)
			body["created_at"] = encodeTime(entry.CreatedAt)
			return body
		}))
	}
}

// serveReviews omits pending reviews, which are visible only to their author.
func (c restRequest) serveReviews() any {
	return c.selectPage(encodeList(c.filterComments(parseInt(c.id), ReviewComment, Approval), func(entry comment) jsonObject {
		body := buildCommentBody(entry)
		body["state"], body["submitted_at"] = entry.getReviewState()
		if entry.kind == ReviewComment {
			body["body"] = ""
		}
		return body
	}))
}

func (c restRequest) serveCommit() any {
	commit, found := c.resolveRevision(c.id)
	if !found {
		return http.StatusUnprocessableEntity
	}
	return jsonObject{
		"sha": commit.SHA, "parents": encodeList(commit.Parents, func(sha string) jsonObject { return jsonObject{"sha": sha} }),
		"commit": jsonObject{
			"message": commit.Subject, "author": jsonObject{"name": commit.Author}, "committer": jsonObject{"date": encodeTime(commit.CommittedAt)},
		},
	}
}

func (c restRequest) serveRef() any {
	if sha := c.branches[strings.TrimPrefix(c.id, "heads/")]; sha != "" {
		return jsonObject{"object": jsonObject{"sha": sha}}
	}
	return http.StatusNotFound
}

func buildStatusBody(id int64, name string, outcome fact.Outcome) jsonObject {
	status, conclusion := encodeOutcome(outcome)
	return jsonObject{"id": id, "name": name, "status": status, "conclusion": encodeNullable(conclusion)}
}

func (c restRequest) serveStatuses() any {
	commit, found := c.resolveRevision(c.id)
	if !found {
		return http.StatusNotFound
	}
	var statuses []jsonObject
	for _, check := range c.checks[commit.SHA] {
		if check.IsCommitStatus {
			statuses = append(statuses, jsonObject{"context": check.Name, "state": check.getCommitStatusState()})
		}
	}
	body := c.buildCountedPage("statuses", statuses)
	body["sha"] = commit.SHA
	return body
}

// serveCheckRuns puts each check run in a separate check suite with the same ID.
func (c restRequest) serveCheckRuns() any {
	var runs []jsonObject
	for i, check := range c.checks[c.id] {
		if !check.IsCommitStatus {
			body := buildStatusBody(int64(i+1), check.Name, check.Outcome)
			body["check_suite"] = jsonObject{"id": i + 1}
			runs = append(runs, body)
		}
	}
	return c.buildCountedPage("check_runs", runs)
}

func (c restRequest) serveCommitRuns() any {
	var runs []jsonObject
	for i, check := range c.checks[c.url.Query().Get("head_sha")] {
		if check.Workflow != "" {
			runs = append(runs, jsonObject{"check_suite_id": i + 1, "workflow_id": hashWorkflowID(check.Workflow), "event": "push"})
		}
	}
	return c.buildCountedPage("workflow_runs", runs)
}

func (c restRequest) buildRunBody(id int64) jsonObject {
	run := c.runs[id]
	body := buildStatusBody(id, run.Workflow, run.Outcome)
	maps.Copy(body, jsonObject{
		"workflow_id": hashWorkflowID(run.Workflow), "event": "push", "head_branch": run.Branch, "head_sha": run.SHA,
		"head_repository": jsonObject{"id": c.Repo.id}, "html_url": run.URL, "updated_at": encodeTime(run.UpdatedAt),
	})
	return body
}

func (c restRequest) serveRun() any {
	if id := int64(parseInt(c.id)); c.runs[id].Exists {
		return c.buildRunBody(id)
	}
	return http.StatusNotFound
}

func (c restRequest) serveJobs() any {
	jobs := []jsonObject{buildStatusBody(1, "set up", fact.Passing)}
	for i, name := range c.runs[int64(parseInt(c.id))].FailedJobs {
		jobs = append(jobs, buildStatusBody(int64(i+2), name, fact.Failing))
	}
	return c.buildCountedPage("jobs", jobs)
}

func (c restRequest) serveWorkflowRuns() any {
	var runs []jsonObject
	for _, id := range slices.Backward(slices.Sorted(maps.Keys(c.runs))) {
		if run := c.runs[id]; hashWorkflowID(run.Workflow) == int64(parseInt(c.id)) && run.Branch == c.url.Query().Get("branch") {
			runs = append(runs, c.buildRunBody(id))
		}
	}
	return c.buildCountedPage("workflow_runs", runs)
}
