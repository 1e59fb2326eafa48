package compose

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"handoff/analysis/contract"
	"handoff/analysis/fact"
	"handoff/analysis/history"
	"handoff/analysis/repo"
	"handoff/snippets"
)

func (w *blockWriter) formatBranchAndHead() (branch, sha string) {
	head := w.queryHead()
	branch, sha = formatCode(head.Value.Branch), formatCode(AbbreviateSHA(head.Value.SHA))
	switch {
	case !head.OK():
		return w.recordFailure(head.Reason), w.recordFailure(head.Reason)
	case head.Value.Branch == "":
		return "none (HEAD is detached)", sha
	case head.Value.SHA == "":
		return branch, "none (no commit yet)"
	}
	return branch, sha
}

// FormatWorktree returns the root of r's checkout as a code span.
func FormatWorktree(r *repo.Context) string {
	if head := queryCheckout(r, fact.Head{Root: r.Root()}); !head.OK() {
		return FormatUnverified(head.Reason)
	}
	return formatCode(r.Root())
}

func (w *blockWriter) queryTreeState() (string, fact.StatusInfo) {
	status := queryCheckout(w.repo, fact.Status{Root: w.repo.Root()})
	status.Value.Changes = w.repo.ExcludeHandoffFiles(status.Value.Changes)
	switch {
	case !status.OK():
		return w.recordFailure(status.Reason), status.Value
	case w.repo.IsTreeStashed:
		return w.recordFailure(repo.StashedReason), fact.StatusInfo{}
	case len(status.Value.Changes) == 0:
		return "clean", status.Value
	}
	return "dirty", status.Value
}

func (w *blockWriter) writeHeader() {
	label := "Date"
	if index := slices.IndexFunc(w.spec.Fields, func(field contract.Field) bool { return field.Key == "time" }); index >= 0 {
		label = w.spec.Fields[index].Labels[0]
	}
	repository := FormatWorktree(w.repo)
	// The repository name is portable between machines, unlike its path.
	if !w.spec.HasTrait(contract.AbsolutePaths) && w.queryHead().OK() {
		directory := strings.TrimSuffix(w.repo.Checkout.Value.CommonDir, string(filepath.Separator)+".git")
		repository = quoteText(strings.TrimSuffix(filepath.Base(directory), ".git"))
	}
	branch, sha := w.formatBranchAndHead()
	state, _ := w.queryTreeState()
	w.addItem("**%s:** %s", label, snippets.FormatTime(w.marker.WrittenAt))
	w.addItem("**Repository:** %s", repository)
	w.addItem("**Branch:** %s", branch)
	w.addItem("**HEAD:** %s", sha)
	w.addItem("**Tree:** %s", state)
	w.hasTimestamp = true
}

func (w *blockWriter) writeTree() {
	if head := w.queryHead(); !head.OK() {
		w.addItem("The worktree, its branch, changes and unpushed commits %s", w.recordFailure(head.Reason))
		return
	}
	branch, sha := w.formatBranchAndHead()
	state, status := w.queryTreeState()
	w.addItem("Worktree: %s", FormatWorktree(w.repo))
	w.addItem("Branch: %s", branch)
	w.addItem("HEAD: %s", sha)
	w.addItem("Tree: %s", state)
	for _, change := range status.Changes[:min(len(status.Changes), maxListItems)] {
		if w.spec.HasTrait(contract.AbsolutePaths) {
			change.Path = w.repo.Abs(change.Path)
		}
		renameSuffix := ""
		if change.OldPath != "" {
			renameSuffix = ", from " + quoteText(change.OldPath)
		}
		w.addNestedItem("%s: %s%s", change.Kind, formatCode(change.Path), renameSuffix)
	}
	w.addOmittedCount(len(status.Changes))
	if status.Operation != "" {
		w.addItem("A %s is in progress", status.Operation)
	}
	stashes := fact.Get(w.repo, fact.Stashes{Root: w.repo.Root()})
	if !stashes.OK() {
		w.addItem("Stashes: %s", w.recordFailure(stashes.Reason))
	} else if len(stashes.Value) > 0 {
		w.addItem("Stashes: %d", len(stashes.Value))
	}
	for i, stash := range stashes.Value[:min(len(stashes.Value), maxListItems)] {
		w.addNestedItem("`stash@{%d}` %s", i, quoteText(stash.Subject))
	}
	w.writeUnpushed()
}

func (w *blockWriter) writeUnpushed() {
	sha := w.queryHead().Value.SHA
	if sha == "" {
		w.addItem("Unpushed commits: there is no commit yet")
		return
	}
	// writeTree has checked that the checkout is measurable.
	refs, local := w.repo.Refs(), fact.Get(w.repo, fact.Unpushed{Root: w.repo.Root(), Rev: sha})
	switch {
	case !refs.OK() || !local.OK():
		w.addItem("Unpushed commits: %s", w.recordFailure(refs.Reason, local.Reason))
		return
	case len(refs.Value.Remotes) == 0:
		w.addItem("Unpushed commits: every one, as the repository has no remote")
	case local.Value.Ahead == 0:
		w.addItem("Unpushed commits: none")
	default:
		w.addItem("Unpushed commits: %d", local.Value.Ahead)
	}
	w.addCommitList(local.Value.Commits, local.Value.Ahead)
}

func (w *blockWriter) writeCommits() {
	head := w.queryHead()
	if head.OK() && head.Value.SHA == "" {
		w.addItem("There is no commit yet")
		return
	}
	rangeLabel, commitRange := w.listRecentCommits(head.Value)
	local := queryCheckout(w.repo, fact.Unpushed{Root: w.repo.Root(), Rev: head.Value.SHA})
	if !head.OK() || !commitRange.OK() || !local.OK() {
		w.addItem("The commits %s", w.recordFailure(head.Reason, commitRange.Reason, local.Reason))
		return
	}
	if commitRange.Value.Ahead == 0 {
		w.addItem("No commits %s", rangeLabel)
	}
	isLocal := func(commit fact.Commit) bool {
		return slices.ContainsFunc(local.Value.Commits, func(other fact.Commit) bool { return other.SHA == commit.SHA })
	}
	pushed := slices.DeleteFunc(slices.Clone(commitRange.Value.Commits), isLocal)
	unpushed := slices.DeleteFunc(slices.Clone(commitRange.Value.Commits), func(commit fact.Commit) bool { return !isLocal(commit) })
	if len(unpushed) > 0 {
		w.addItem("Local commits %s:", rangeLabel)
		w.addCommitList(unpushed, min(local.Value.Ahead, commitRange.Value.Ahead))
	}
	if len(pushed) > 0 {
		w.addItem("Pushed commits %s:", rangeLabel)
		w.addCommitList(pushed, max(len(pushed), commitRange.Value.Ahead-local.Value.Ahead))
	}
}

// listRecentCommits returns a label and the commits since the previous handoff on head.Branch, or else since the merge base.
func (w *blockWriter) listRecentCommits(head fact.HeadInfo) (string, fact.Fact[fact.RangeInfo]) {
	refs := queryCheckout(w.repo, fact.Refs{Root: w.repo.Root()})
	if !refs.OK() || head.SHA == "" {
		return "", fact.PropagateFailure[fact.RangeInfo](refs)
	}
	if stated := w.findPreviousHead(head.Branch); stated != "" {
		if from := w.repo.Object(stated).Value.Commit.SHA; from != "" {
			if commitRange := w.repo.Range(from, head.SHA); commitRange.Value.Behind == 0 {
				return "since the previous handoff", commitRange
			}
		}
	}
	base := refs.Value.Tracking["origin/"+refs.Value.DefaultBranch]
	if base == "" && head.Branch != refs.Value.DefaultBranch {
		base = refs.Value.Local[refs.Value.DefaultBranch].SHA
	}
	commitRange := w.repo.Range(base, head.SHA)
	if base != "" {
		return "since the merge base", commitRange
	}
	const maxRecentCommits = 10
	commitRange.Value.Ahead = min(commitRange.Value.Ahead, maxRecentCommits)
	commitRange.Value.Commits = commitRange.Value.Commits[:min(len(commitRange.Value.Commits), maxRecentCommits)]
	return "(the latest)", commitRange
}

// findPreviousHead returns the stated HEAD of the newest earlier handoff for branch in the same directory, or "".
func (w *blockWriter) findPreviousHead(branch string) (sha string) {
	if w.note.Path == "" {
		return ""
	}
	var newest time.Time
	for _, other := range fact.Get(w.repo, history.DirectoryQuery{Directory: filepath.Dir(w.note.Path)}).Value.Summaries {
		written, _ := other.Written.Range(w.repo.Now.Location())
		isNewest := written.Unix() <= w.marker.WrittenAt.Unix() && (sha == "" || written.Unix() >= newest.Unix())
		// A note without claims is about to replace the handoff at its path.
		if (other.Path != w.note.Path || len(w.note.Claims) == 0) && other.Branch == branch && other.Head != "" && isNewest {
			newest, sha = written, other.Head
		}
	}
	return sha
}
