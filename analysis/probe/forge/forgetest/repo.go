package forgetest

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"handoff/analysis/fact"
)

// Access is the access level of a repository.
type Access int

// The access levels.
const (
	Public Access = iota
	// Private requires the token.
	Private
	// Hidden responds with "not found", even with the token.
	Hidden
	// Forbidden rejects the token, as single sign-on enforcement does.
	Forbidden
)

// Repo is a repository on the fake server. The embedded fact.Repo is its original name.
type Repo struct {
	fact.Repo
	server *Server
	id     int

	currentName fact.Repo
	access      Access
	pulls       map[int]pull
	comments    map[int][]comment
	commits     map[string]fact.Commit
	checks      map[string][]Check
	branches    map[string]string
	runs        map[int64]fact.WorkflowRunInfo
	updateCount int
}

type pull struct {
	fact.PullInfo
	// forkOwner is the owner of the head repository, if that is a fork.
	forkOwner      string
	updateSequence int
}

// Check is a check run, or a commit status.
type Check struct {
	Name           string
	Outcome        fact.Outcome
	IsCommitStatus bool
	// Workflow is the Actions workflow of a check run. A later check with the same Workflow and Name is a re-run.
	Workflow string
}

// CommentKind distinguishes issue comments, review comments and reviews.
type CommentKind int

// The kinds of comment.
const (
	IssueComment CommentKind = iota
	ReviewComment
	Approval
	PendingReview
)

type comment struct {
	fact.Comment
	kind CommentKind
}

// EnsureRepo returns the repository owner/name, and creates it empty and public if it does not exist.
func (s *Server) EnsureRepo(owner, name string) *Repo {
	s.mu.Lock()
	defer s.mu.Unlock()
	if existing := s.findRepo(owner + "/" + name); existing != nil {
		return existing
	}
	repoID := fact.Repo{Host: Host, Owner: owner, Name: name}
	s.repos = append(s.repos, &Repo{
		Repo: repoID, server: s, id: len(s.repos) + 1, currentName: repoID,
		pulls: map[int]pull{}, comments: map[int][]comment{}, commits: map[string]fact.Commit{},
		checks: map[string][]Check{}, branches: map[string]string{}, runs: map[int64]fact.WorkflowRunInfo{},
	})
	return s.repos[len(s.repos)-1]
}

func (s *Server) findRepo(fullName string) *Repo {
	for _, r := range s.repos {
		if strings.EqualFold(r.String(), fullName) || strings.EqualFold(r.currentName.String(), fullName) {
			return r
		}
	}
	return nil
}

// RemoteURL returns the URL to configure as a git remote. The fake server does not implement the git protocol.
func (r *Repo) RemoteURL() string { return r.URL() + ".git" }

// SetAccess sets the access level of the repository.
func (r *Repo) SetAccess(access Access) { r.server.runLocked(func() { r.access = access }) }

// Rename changes the repository to owner/name. Its original name redirects to the new one.
func (r *Repo) Rename(owner, name string) {
	r.server.runLocked(func() { r.currentName.Owner, r.currentName.Name = owner, name })
}

// SetPull adds or replaces a pull request or issue. Only info.Number is required. It returns info with defaults applied, which is the
// expected probe result.
func (r *Repo) SetPull(info fact.PullInfo) fact.PullInfo { return r.SetForkPull("", info) }

// SetForkPull is SetPull for a branch in headOwner's fork.
func (r *Repo) SetForkPull(headOwner string, info fact.PullInfo) fact.PullInfo {
	info.Exists = true
	info.Title = cmp.Or(info.Title, fmt.Sprint("Change ", info.Number))
	info.State = cmp.Or(info.State, fact.Open)
	info.CreatedAt = normalizeTime(info.CreatedAt)
	if info.State != fact.Open {
		info.ClosedAt = normalizeTime(info.ClosedAt)
	}
	if info.State == fact.Merged {
		info.MergeCommit = cmp.Or(info.MergeCommit, DeriveSHA(fmt.Sprint("merge ", info.Number)))
	}
	pathPrefix := "/issues/"
	if !info.IsIssue {
		pathPrefix = "/pull/"
		info.HeadBranch = cmp.Or(info.HeadBranch, fmt.Sprint("change-", info.Number))
		info.HeadSHA = cmp.Or(info.HeadSHA, DeriveSHA(fmt.Sprint("head ", info.Number)))
	}
	r.server.runLocked(func() {
		info.URL = fmt.Sprint(r.currentName.URL(), pathPrefix, info.Number)
		r.updateCount++
		r.pulls[info.Number] = pull{info, headOwner, r.updateCount}
		r.ensureCommits(info.HeadSHA, info.MergeCommit)
	})
	return info
}

// AddComment adds c to the pull request or issue with the given number, and returns c with defaults applied.
func (r *Repo) AddComment(number int, kind CommentKind, c fact.Comment) fact.Comment {
	c.Author, c.CreatedAt = cmp.Or(c.Author, User), normalizeTime(c.CreatedAt)
	r.server.runLocked(func() {
		c.URL = fmt.Sprintf("%s/pull/%d#issuecomment-%d", r.currentName.URL(), number, len(r.comments[number])+1)
		r.comments[number] = append(r.comments[number], comment{c, kind})
	})
	return c
}

// SetCommit adds or replaces commit, and returns it with defaults applied. The other setters create the commits that they refer to.
func (r *Repo) SetCommit(commit fact.Commit) fact.Commit {
	commit = applyCommitDefaults(commit)
	r.server.runLocked(func() { r.commits[commit.SHA] = commit })
	return commit
}

// SetChecks replaces a commit's checks.
func (r *Repo) SetChecks(sha string, checks ...Check) {
	r.server.runLocked(func() {
		r.checks[sha] = slices.Clone(checks)
		r.ensureCommits(sha)
	})
}

// SetBranch points the branch name at sha, or deletes it if sha is empty.
func (r *Repo) SetBranch(name, sha string) {
	r.server.runLocked(func() {
		r.branches[name] = sha
		r.ensureCommits(sha)
	})
}

// SetRun adds or replaces the workflow run id, and returns run with defaults applied. NewerRunID is derived from the other runs.
func (r *Repo) SetRun(id int64, run fact.WorkflowRunInfo) fact.WorkflowRunInfo {
	run.Exists, run.UpdatedAt = true, normalizeTime(run.UpdatedAt)
	run.Workflow, run.Branch = cmp.Or(run.Workflow, "CI"), cmp.Or(run.Branch, "main")
	run.SHA, run.Outcome = cmp.Or(run.SHA, DeriveSHA(fmt.Sprint("run ", id))), cmp.Or(run.Outcome, fact.Passing)
	r.server.runLocked(func() {
		run.URL = fmt.Sprint(r.currentName.URL(), "/actions/runs/", id)
		r.runs[id] = run
		r.ensureCommits(run.SHA)
	})
	return run
}

// DeriveSHA derives a deterministic 40-digit commit ID from seed.
func DeriveSHA(seed string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(seed)))[:40] }

func (r *Repo) ensureCommits(ids ...string) {
	for _, sha := range ids {
		if _, found := r.commits[sha]; !found && sha != "" {
			r.commits[sha] = applyCommitDefaults(fact.Commit{SHA: sha})
		}
	}
}

func applyCommitDefaults(commit fact.Commit) fact.Commit {
	commit.Subject, commit.Author = cmp.Or(commit.Subject, "Make a change"), cmp.Or(commit.Author, "Test Author")
	commit.CommittedAt = normalizeTime(commit.CommittedAt)
	return commit
}

func normalizeTime(timestamp time.Time) time.Time {
	return cmp.Or(timestamp, time.Now()).UTC().Truncate(time.Second)
}
