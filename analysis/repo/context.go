// Package repo resolves the checkout that a handoff describes, and derives its baseline and merge status from facts.
package repo

import (
	"cmp"
	"slices"
	"time"

	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/pathutil"
	"handoff/analysis/timestamp"
)

// Environment holds the inputs from outside the handoff.
type Environment struct {
	Facts fact.Source
	Now   time.Time
	Home  string
	// FallbackDirectory is searched for a checkout when the handoff is in none.
	FallbackDirectory string
	// WorkspaceDirectories are those that the user has opened or named.
	WorkspaceDirectories []string
	// NewSpans cover the text that has just been typed or written.
	NewSpans []document.Span
	// IsTreeStashed is true under pre-commit, which removes the unstaged changes while its hooks run.
	IsTreeStashed bool
}

// Work is what a handoff states about its own work. Every field is optional.
type Work struct {
	Worktree, Branch, Head string
	Written                timestamp.Partial
	// IsRefreshed is true if the measured blocks are newer than the prose.
	IsRefreshed bool
}

// Handoff is the input to Resolve.
type Handoff struct {
	// Path is absolute, and Root is the nearest directory above it with a .git entry. Either may be empty.
	Path, Root string
	Doc        *document.Document
	Stated     Work
	// UncommittedPaths are the paths that it lists as changed.
	UncommittedPaths []string
	// RelatedFiles are the absolute paths of its companion and predecessors.
	RelatedFiles []string
}

// Context answers queries about one handoff's checkout. It serves one run of the core, on one goroutine.
type Context struct {
	Environment
	// Handoff.Root is the root as git reports it, or empty if git cannot.
	Handoff Handoff
	// Checkout is the checkout that claims are verified against.
	Checkout fact.Fact[fact.CheckoutInfo]
	// UnavailableReason is set if the worktree that the handoff names cannot be measured.
	UnavailableReason string
	// OrphanedWorktree is the directory of that worktree if it remains without a usable .git entry.
	OrphanedWorktree string

	oldestFactTime time.Time
	branchStatus   memo[BranchStatus]
	baseline       memo[fact.Fact[string]]
	committedText  memo[fact.Fact[string]]
	lineCommits    memo[fact.Fact[map[string]fact.CommitTime]]
	removedPaths   memo[*fact.FileSet]
	changesSince   map[changesKey]*memo[fact.Fact[[]string]]
	changeIndexes  map[*fact.Change]map[string]fact.Change
}

// Resolve selects the checkout for handoff. The handoff's text can select only a worktree of its repository or a workspace directory.
func Resolve(environment Environment, handoff Handoff) *Context {
	r := &Context{Environment: environment, Handoff: handoff}
	r.changesSince, r.changeIndexes = map[changesKey]*memo[fact.Fact[[]string]]{}, map[*fact.Change]map[string]fact.Change{}
	switch {
	case handoff.Root != "":
		r.Checkout = fact.Get(r, fact.Checkout{Dir: handoff.Root})
		r.Handoff.Root = r.Root()
	case r.FallbackDirectory != "":
		r.Checkout = fact.Get(r, fact.Checkout{Dir: r.FallbackDirectory})
	default:
		r.Checkout = fact.Unavailable[fact.CheckoutInfo]("the file is in no git repository")
	}
	if handoff.Stated.Worktree != "" && !r.Checkout.IsPending() {
		r.selectWorktree(handoff.Stated.Worktree)
	} else if r.Checkout.OK() {
		r.checkHandoffDirectory()
	}
	return r
}

func (r *Context) selectWorktree(stated string) {
	local := r.ExpandLocal(stated)
	if local == r.Root() && local != "" {
		return
	}
	r.UnavailableReason = "the handoff's worktree, " + stated + ", is not on this machine"
	if local == "" {
		return
	}
	resolved, entry, worktrees := fact.Get(r, fact.RealPath{Path: local}), r.Stat(local), fact.Of([]fact.Worktree(nil))
	if r.Checkout.OK() {
		worktrees = r.Worktrees()
	}
	if resolved.IsPending() || entry.IsPending() || worktrees.IsPending() {
		r.Checkout = fact.Fact[fact.CheckoutInfo]{}
		return
	}
	if entry.Value.Exists {
		r.selectDirectory(stated, resolved.Value, worktrees.Value)
	}
}

// selectDirectory selects the checkout that contains directory, the real path of the stated worktree.
func (r *Context) selectDirectory(stated, directory string, worktrees []fact.Worktree) {
	root, isOrphaned := r.findGitAncestor(directory), fact.Of(false)
	isWorktree := slices.ContainsFunc(worktrees, func(worktree fact.Worktree) bool { return worktree.Path == root.Value })
	if root.OK() && root.Value != directory && (isWorktree || root.Value == "") {
		isOrphaned = r.isOrphanedWorktree(directory, root.Value, r.isCalledWorktree(directory, root.Value))
	} else if root.Value == directory && !isWorktree {
		isOrphaned = r.hasDanglingGitFile(directory)
	}
	switch {
	case root.IsPending() || isOrphaned.IsPending():
		r.Checkout = fact.Fact[fact.CheckoutInfo]{}
	case isOrphaned.Value:
		r.markOrphaned(directory)
	case isWorktree, slices.Contains(r.WorkspaceDirectories, directory), slices.Contains(r.WorkspaceDirectories, r.ExpandLocal(stated)):
		r.UnavailableReason, r.Checkout = "", fact.Get(r, fact.Checkout{Dir: cmp.Or(root.Value, directory)})
	default:
		r.UnavailableReason = "the handoff's worktree, " + stated + ", is not a worktree of this repository or an open directory"
	}
}

// StashedReason explains a result that depends on the working tree while IsTreeStashed is set.
const StashedReason = "pre-commit stashes the unstaged changes while its hooks run"

// CompleteStatus is Status, but unknown if unstaged changes may be missing from it.
func (r *Context) CompleteStatus() fact.Fact[fact.StatusInfo] {
	if r.IsTreeStashed {
		return fact.Unavailable[fact.StatusInfo](StashedReason)
	}
	return r.Status()
}

// Root returns the root directory of the checkout, or "".
func (r *Context) Root() string { return r.Checkout.Value.Root }

// IsUnavailable reports whether the worktree that the handoff names cannot be measured.
func (r *Context) IsUnavailable() bool { return r.UnavailableReason != "" }

// Abs returns the absolute form of a path that git reported.
func (r *Context) Abs(path string) string { return pathutil.JoinClean(r.Root(), path) }

// Rel returns an absolute path as git would report it, and whether it is inside the checkout.
func (r *Context) Rel(path string) (string, bool) { return pathutil.Relative(r.Root(), path) }

// ExpandLocal is pathutil.ExpandLocal with the user's home directory.
func (r *Context) ExpandLocal(path string) string { return pathutil.ExpandLocal(path, r.Home) }
