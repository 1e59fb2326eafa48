package workspace

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"handoff/analysis"
	"handoff/analysis/compose"
	"handoff/analysis/fact"
)

// Snapshot is the content of a checkout before a command runs.
type Snapshot struct {
	// Root is empty outside a repository.
	Root string
	// Revision is HEAD.
	Revision fact.Fact[string]

	diff fact.ContentDiffInfo
	// changes is diff.Files without handoffs.
	changes []fact.FileState
	err     error
}

// TakeSnapshot measures the checkout of the fallback directory.
func (w *Workspace) TakeSnapshot(ctx context.Context) Snapshot {
	orphan := w.findOrphanedWorktree(ctx, w.Input(File{}).FallbackDirectory)
	snapshot, err := Evaluate(ctx, w, File{}, Policy{}, func(in analysis.Input) (Snapshot, error) {
		if orphan != "" {
			return Snapshot{}, errors.New("the worktree has lost its .git entry")
		}
		checkout := fact.Get(in.Facts, fact.Checkout{Dir: in.FallbackDirectory})
		if !checkout.OK() {
			return Snapshot{}, errors.New(checkout.Reason)
		}
		head := fact.Get(in.Facts, fact.Head{Root: checkout.Value.Root})
		if head.Value.SHA == "" {
			return Snapshot{}, errors.New(cmp.Or(head.Reason, "there is no commit yet"))
		}
		return readSnapshot(in.Facts, checkout.Value.Root, head.Value.SHA), nil
	})
	if err != nil {
		return Snapshot{Revision: fact.Unavailable[string](err.Error()), err: err}
	}
	return snapshot
}

func readSnapshot(facts fact.Source, root, sha string) Snapshot {
	diff := fact.Get(facts, fact.ContentDiff{Root: root, SHA: sha, WithChangeTimes: true})
	snapshot := Snapshot{Root: root, Revision: fact.Of(sha), diff: diff.Value}
	changes := fact.ExcludeHandoffs(facts, root, sha, diff.Value.Files)
	snapshot.changes = changes.Value
	if !diff.OK() || !changes.OK() {
		snapshot.err = errors.New(cmp.Or(diff.Reason, changes.Reason))
	}
	return snapshot
}

// CompareSnapshot measures the checkout again after a command, and returns the content that the command tested.
// previousOutputs is the Outputs of the last run of the same command.
func (w *Workspace) CompareSnapshot(ctx context.Context, before *Snapshot, previousOutputs []fact.FileState) compose.TestedContent {
	if before.err != nil {
		return compose.TestedContent{Err: before.err}
	}
	content, err := Evaluate(ctx, w, File{}, Policy{}, func(in analysis.Input) (compose.TestedContent, error) {
		after := readSnapshot(in.Facts, before.Root, before.Revision.Value)
		headMoved, headErr := hasHeadMoved(in.Facts, before)
		if err := cmp.Or(after.err, headErr); err != nil {
			return compose.TestedContent{}, err
		}
		written := fact.ExcludeHandoffs(in.Facts, before.Root, before.Revision.Value, listWrittenFiles(before, &after))
		if !written.OK() {
			return compose.TestedContent{}, errors.New(written.Reason)
		}
		content := compose.TestedContent{HeadMoved: headMoved}
		oldStates, isOutput := indexByPath(before.changes), map[string]bool{}
		previous := indexByPath(previousOutputs)
		for _, file := range written.Value {
			old, existed := oldStates[file.Path]
			isOutput[file.Path] = !existed && file.IsUntracked || existed && old == previous[file.Path]
			if !isOutput[file.Path] {
				content.Modified = append(content.Modified, file.Path)
			} else if file.IsUntracked {
				content.Outputs = append(content.Outputs, file)
			}
		}
		content.Changes = slices.DeleteFunc(slices.Clone(before.changes), func(file fact.FileState) bool { return isOutput[file.Path] })
		return content, nil
	})
	content.Err = err
	return content
}

// hasHeadMoved reports whether HEAD differs from before.Revision, unless the new commits change only handoffs.
func hasHeadMoved(facts fact.Source, before *Snapshot) (bool, error) {
	head := fact.Get(facts, fact.Head{Root: before.Root})
	if !head.OK() {
		return false, errors.New(head.Reason)
	}
	if head.Value.SHA == before.Revision.Value {
		return false, nil
	}
	var committed []fact.FileState
	for _, change := range fact.Get(facts, fact.Diff{Root: before.Root, From: before.Revision.Value, To: head.Value.SHA}).Value {
		committed = append(committed, fact.FileState{Path: change.Path})
	}
	others := fact.ExcludeHandoffs(facts, before.Root, before.Revision.Value, committed)
	return len(committed) == 0 || len(others.Value) > 0 || !others.OK(), nil
}

// listWrittenFiles returns the new states of the files that were created, written or deleted between two snapshots.
// Change times reveal an edit that was undone. Handoffs in before are omitted, as they may have been deleted since.
func listWrittenFiles(before, after *Snapshot) (written []fact.FileState) {
	oldStates, newStates, nonHandoffs := indexByPath(before.diff.Files), indexByPath(after.diff.Files), indexByPath(before.changes)
	paths := map[string]bool{}
	for _, snapshot := range []*Snapshot{before, after} {
		for path := range snapshot.diff.ChangeTimes {
			if before.diff.ChangeTimes[path] != after.diff.ChangeTimes[path] {
				paths[path] = true
			}
		}
		for _, file := range snapshot.diff.Files {
			if old, current := oldStates[file.Path], newStates[file.Path]; old.Path != current.Path || old.ObjectID != current.ObjectID {
				paths[file.Path] = true
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		if oldStates[path] == nonHandoffs[path] {
			written = append(written, cmp.Or(newStates[path], fact.FileState{Path: path}))
		}
	}
	return written
}

func indexByPath(files []fact.FileState) map[string]fact.FileState {
	index := make(map[string]fact.FileState, len(files))
	for _, file := range files {
		index[file.Path] = file
	}
	return index
}
