package fact

import "time"

// The text in the result of a forgeQuery (titles, names, comments) is redacted but not escaped.
type forgeQuery[T any] struct{ ResultType[T] }

func (forgeQuery[T]) Domain() Domain { return Forge }

// Repo identifies a repository on a forge.
type Repo struct {
	Host, Owner, Name string
}

func (r Repo) String() string { return r.Owner + "/" + r.Name }

// URL returns the web URL of the repository.
func (r Repo) URL() string { return "https://" + r.Host + "/" + r.String() }

// ResolveRemote queries the forge repository of RemoteURL, resolving SSH host aliases. It sends no request, and the result is unknown for a
// host that is not allowed.
type ResolveRemote struct {
	forgeQuery[Repo]
	RemoteURL string
}

// Login queries the authentication status for Host.
type Login struct {
	forgeQuery[LoginStatus]
	Host string
}

// LoginStatus is the result of Login.
type LoginStatus struct {
	LoggedIn bool
	// Description is display text, such as "logged in as octocat".
	Description string
}

// Pull queries the pull request or issue Number. If Repo is inaccessible, the result is unknown and not nonexistent.
type Pull struct {
	forgeQuery[PullInfo]
	Repo   Repo
	Number int
}

// PullState is the state of a pull request or an issue.
type PullState string

// The values of PullState.
const (
	Open   PullState = "open"
	Closed PullState = "closed"
	Merged PullState = "merged"
)

// PullInfo describes a pull request or an issue.
type PullInfo struct {
	Exists, IsIssue, IsDraft, HasConflicts bool
	Number                                 int
	Title, URL                             string
	State                                  PullState
	CreatedAt                              time.Time
	// ClosedAt is the merge time or close time.
	ClosedAt                         time.Time
	HeadBranch, HeadSHA, MergeCommit string
	// ReviewDecision is "approved", "changes requested", "review required", or empty if not known.
	ReviewDecision string
}

// PullChecks queries the checks on the head commit of pull request Number.
type PullChecks struct {
	forgeQuery[CheckSummary]
	Repo   Repo
	Number int
}

// CommitChecks queries the checks on the commit SHA.
type CommitChecks struct {
	forgeQuery[CheckSummary]
	Repo Repo
	SHA  string
}

// Outcome is the state of a set of checks or of a workflow run.
type Outcome string

// The values of Outcome. Failing takes precedence over Running.
const (
	NoChecks  Outcome = "absent"
	Passing   Outcome = "passing"
	Failing   Outcome = "failing"
	Running   Outcome = "running"
	Cancelled Outcome = "cancelled"
)

// CheckSummary aggregates the check runs and statuses of a commit.
type CheckSummary struct {
	Outcome          Outcome
	Total            int
	Failing, Running []string
}

// PullComments queries the latest reviews and comments of pull request Number, oldest first.
type PullComments struct {
	forgeQuery[[]Comment]
	Repo   Repo
	Number int
}

// Comment is a review, a review comment or a plain comment. Text is its first line.
type Comment struct {
	Author, Text, URL string
	CreatedAt         time.Time
}

// BranchPulls queries the pull requests into Repo from Branch of HeadOwner, newest first.
type BranchPulls struct {
	forgeQuery[[]PullInfo]
	Repo              Repo
	HeadOwner, Branch string
}

// OpenPulls queries the most recently updated open pull requests of Repo.
type OpenPulls struct {
	forgeQuery[[]PullInfo]
	Repo Repo
}

// ForgeCommit queries the commit ID on any ref of Repo. Commit.SHA is empty if it does not exist.
type ForgeCommit struct {
	forgeQuery[Commit]
	Repo Repo
	ID   string
}

// ForgeBranch queries the SHA of the tip of Branch in Repo. The result is empty if Branch does not exist.
type ForgeBranch struct {
	forgeQuery[string]
	Repo   Repo
	Branch string
}

// WorkflowRun queries the CI run ID.
type WorkflowRun struct {
	forgeQuery[WorkflowRunInfo]
	Repo Repo
	ID   int64
}

// WorkflowRunInfo describes a CI run.
type WorkflowRunInfo struct {
	Exists                     bool
	Workflow, URL, SHA, Branch string
	Outcome                    Outcome
	FailedJobs                 []string
	UpdatedAt                  time.Time
	// NewerRunID is the id of a later run of the same workflow and branch, or 0.
	NewerRunID int64
}
