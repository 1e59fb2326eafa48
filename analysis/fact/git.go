package fact

import "time"

// In a gitQuery, Root is a checkout root from CheckoutInfo or Worktree, and Path is slash-separated and relative to Root.
// A revision is a hexadecimal id or a full ref name (refs/...).
type gitQuery[T any] struct{ ResultType[T] }

func (gitQuery[T]) Domain() Domain { return Git }

// Checkout queries the checkout that contains Dir, which need not exist. The result is unknown without git or outside a repository.
type Checkout struct {
	gitQuery[CheckoutInfo]
	Dir string
}

// CheckoutInfo is the result of Checkout. Its paths are absolute, with symlinks resolved.
type CheckoutInfo struct {
	Root, GitDir, CommonDir string
	IsShallow, IsPartial    bool
}

// Head queries the current commit and branch.
type Head struct {
	gitQuery[HeadInfo]
	Root string
}

// HeadInfo has no SHA before the first commit, and no Branch when detached.
type HeadInfo struct {
	SHA, Branch string
}

// Status queries the state of the working tree.
type Status struct {
	gitQuery[StatusInfo]
	Root string
}

// StatusInfo is the uncommitted state of a checkout.
type StatusInfo struct {
	// Changes is sorted by path, and has one entry for each untracked file and for each changed file in a submodule.
	Changes []Change
	// Untracked indexes the untracked files. It is nil if there are none.
	Untracked *FileSet
	// Operation is "merge", "rebase", "cherry-pick", "revert" or "bisect" while one is in progress.
	Operation string
	// SubmoduleRoots are the roots of the initialised submodules, without those nested in them.
	SubmoduleRoots []string
}

// ChangeKind is the git status of a changed file.
type ChangeKind string

// The values of ChangeKind.
const (
	Modified   ChangeKind = "modified"
	Added      ChangeKind = "added"
	Deleted    ChangeKind = "deleted"
	Renamed    ChangeKind = "renamed"
	Untracked  ChangeKind = "untracked"
	Conflicted ChangeKind = "conflicted"
)

// Change describes a changed file. OldPath is its path before a rename.
type Change struct {
	Kind          ChangeKind
	Path, OldPath string
}

// Stashes queries the stash entries. Index N of the result is stash@{N}.
type Stashes struct {
	gitQuery[[]Commit]
	Root string
}

// Refs queries the branches, tags and remotes.
type Refs struct {
	gitQuery[RefsInfo]
	Root string
}

// RefsInfo is keyed by short names: "main", "origin/main", "v1.0".
type RefsInfo struct {
	Local map[string]Branch
	// Tracking and Tags map a name to its commit SHA.
	Tracking, Tags map[string]string
	Remotes        []Remote
	// DefaultBranch is the short name of the default branch, or "" if unknown.
	DefaultBranch string
	// FetchedAt is the time of the last fetch or clone, or zero if unknown.
	FetchedAt time.Time
}

// Branch is a local branch. Upstream is a key of RefsInfo.Tracking, unless that ref was deleted.
type Branch struct {
	SHA, Upstream string
}

// Remote is a configured remote. URL contains no credentials.
type Remote struct {
	Name, URL string
}

// Worktrees queries the worktrees, the primary one first. It omits those whose directory is missing or belongs to another repository.
type Worktrees struct {
	gitQuery[[]Worktree]
	Root string
}

// Worktree is one checkout of a repository. Path is valid as the Root of a query.
type Worktree struct {
	Path string
	HeadInfo
}

// Commit describes a commit. Subject and Author are redacted.
type Commit struct {
	SHA, Subject, Author string
	CommittedAt          time.Time
	Parents              []string
}

// Object queries the object with the hexadecimal ID. It never resolves ID as a ref name.
type Object struct {
	gitQuery[ObjectInfo]
	Root, ID string
}

// ObjectType is the result category of an Object query.
type ObjectType uint8

// The values of ObjectType. A tag resolves to its commit, and a prefix of exactly one commit and of other objects to that commit.
const (
	NoObject ObjectType = iota
	CommitObject
	OtherObject
	AmbiguousObject
)

// ObjectInfo is the result of Object. Commit is set if Type is CommitObject.
type ObjectInfo struct {
	Type   ObjectType
	Commit Commit
}

// CommitSize queries the diffstat of the commit SHA against its first parent.
type CommitSize struct {
	gitQuery[DiffStat]
	Root, SHA string
}

// DiffStat counts changed files and lines.
type DiffStat struct {
	FileCount, AddedLines, RemovedLines int
}

// TipSet selects the refs at which a history traversal starts.
type TipSet uint8

// The values of TipSet.
const (
	// AnyRef is every ref and every worktree's HEAD, but no reflog.
	AnyRef TipSet = iota
	// RemoteRefs is every remote-tracking branch.
	RemoteRefs
	// HeadRef is this checkout's HEAD.
	HeadRef
	// DefaultRefs is the default branch, local and on each remote.
	DefaultRefs
	// TargetRefs is Reachable.Target.
	TargetRefs
)

// Reachable queries whether SHA, the full id of an existing commit, is an ancestor of a ref in From.
type Reachable struct {
	gitQuery[bool]
	Root, SHA string
	From      TipSet
	// Target is a full ref name, "refs/remotes/NAME/" for a whole remote, or a branch name for that branch locally and on each remote.
	Target string
}

// MaxCommits is the maximum length of a commit list in a result.
const MaxCommits = 200

// Range compares the revisions From and To. If From is empty, it lists and counts only the newest commits of To.
type Range struct {
	gitQuery[RangeInfo]
	Root, From, To string
}

// RangeInfo counts the commits only in To (Ahead) and only in From (Behind).
type RangeInfo struct {
	Ahead, Behind int
	// Commits holds the commits that are only in To, newest first.
	Commits []Commit
}

// Unpushed queries the commits of Rev that are not reachable from Target, as in Reachable, or else from any remote-tracking branch.
type Unpushed struct {
	gitQuery[RangeInfo]
	Root, Rev, Target string
}

// NarrowFetch queries whether a remote fetches only some branches, as in a single-branch clone. A push to another updates no ref.
type NarrowFetch struct {
	gitQuery[bool]
	Root string
}

// Diff queries the files that differ between the commits From and To, with rename detection.
type Diff struct {
	gitQuery[[]Change]
	Root, From, To string
}

// TrackedFiles queries the files in the index.
type TrackedFiles struct {
	gitQuery[*FileSet]
	Root string
}

// MarkdownFiles queries the markdown files under Root, including untracked and ignored ones, but excluding nested repositories and
// dependency directories.
type MarkdownFiles struct {
	gitQuery[[]string]
	Root string
}

// Ignored queries whether an ignore rule matches Path, even if it is tracked.
type Ignored struct {
	gitQuery[bool]
	Root, Path string
}

// LastCommit queries the newest commit of HEAD that changed Path. Commit.SHA is empty if Path is not in HEAD.
type LastCommit struct {
	gitQuery[Commit]
	Root, Path string
}

// DeletedFiles queries the files that are in the commit Since, a full id, and not in HEAD.
type DeletedFiles struct {
	gitQuery[*FileSet]
	Root, Since string
}

// Removal queries the commit in Since..HEAD that deleted or renamed Path, a missing file or directory. Since is a full id.
type Removal struct {
	gitQuery[RemovalInfo]
	Root, Since, Path string
}

// RemovalInfo is the result of Removal. Commit is zero if no commit in that range removed the path.
type RemovalInfo struct {
	Commit Commit
	// RenamedTo is the path of a renamed file at HEAD.
	RenamedTo string
}

// Blob queries the content of Path at the commit SHA, up to MaxContentBytes.
type Blob struct {
	gitQuery[File]
	Root, SHA, Path string
}

// CommitsBySubject queries the commits on any ref whose subject starts with Prefix, ignoring case, newest first.
type CommitsBySubject struct {
	gitQuery[[]Commit]
	Root, Prefix string
}

// Successor queries the reachable commit that replaced the unreachable commit SHA.
type Successor struct {
	gitQuery[SuccessorInfo]
	Root, SHA string
}

// SuccessorInfo is the result of Successor. Commit is zero if there is no successor.
type SuccessorInfo struct {
	Commit Commit
	// RewriteKind is "amended", "rebased" or "squashed".
	RewriteKind string
}

// MergeStatus queries whether Branch, which may be deleted, was merged by any merge method into Target, as in Reachable, or else the
// default branch. Tip is the full id of its last known commit, or "". Without a Branch, the query is about the commit Tip.
type MergeStatus struct {
	gitQuery[MergeStatusInfo]
	Root, Branch, Tip, Target string
}

// MergeStatusInfo is the result of MergeStatus. An ancestor of the target that no merge names is Contained but not Merged.
type MergeStatusInfo struct {
	Merged, Squashed, Contained bool
	// MayBeMerged is true if the target has a merge of an earlier tip, or a commit that changes the same files.
	MayBeMerged bool
	// MergeCommit is the merge or squash commit, and PullNumber the number in its subject, or 0.
	MergeCommit Commit
	PullNumber  int
}

// GitVersion queries the version of git, such as "2.39.5".
type GitVersion struct {
	gitQuery[string]
}

// IgnoreConfig queries the git configuration that determines which files of the checkout at Root are ignored.
type IgnoreConfig struct {
	gitQuery[IgnoreConfigInfo]
	Root string
}

// IgnoreConfigInfo holds absolute paths, which need not exist.
type IgnoreConfigInfo struct {
	// ExcludeFiles are core.excludesFile and info/exclude, in ascending order of precedence.
	ExcludeFiles []string
	// ConfigFiles are the files whose modification can change this result.
	ConfigFiles []string
	// IgnoreCase is core.ignoreCase.
	IgnoreCase bool
}
