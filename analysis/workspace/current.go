package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"handoff/analysis"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/history"
	"handoff/analysis/parallel"
	"handoff/analysis/rule"
)

// ErrNoHandoff reports that a checkout has no current handoff.
var ErrNoHandoff = errors.New("no current handoff found")

// AmbiguousHandoffError lists the candidates when every handoff names another branch or worktree.
type AmbiguousHandoffError struct{ Others []history.Summary }

func (e *AmbiguousHandoffError) Error() string {
	const maxListed = 20
	text := fmt.Sprintf("none of the %d handoffs matches this branch or worktree; pass one of these paths:", len(e.Others))
	for _, other := range e.Others[max(len(e.Others)-maxListed, 0):] {
		text += "\n" + rule.SanitizeLine(other.Path+" ("+cmp.Or(other.Branch, other.Worktree)+")")
	}
	return text
}

// FindCurrent returns the current handoff of the checkout that contains dir, or of dir itself
// outside a checkout. The error may be ErrNoHandoff or an *AmbiguousHandoffError.
func (w *Workspace) FindCurrent(ctx context.Context, dir string) (File, error) {
	root, files, err := w.findInCheckout(ctx, dir)
	if err != nil {
		return File{}, err
	}
	// The handoffs of the checkout around a worktree that lost its .git describe other work.
	orphan := w.findOrphanedWorktree(ctx, dir)
	if orphan != "" {
		root = orphan
		if files, err = w.Find(ctx, root); err != nil {
			return File{}, err
		}
	}
	isLinked := map[string]bool{}
	for _, file := range files {
		isLinked[file.Path] = file.OpenedPath != file.Path
	}
	// A linked worktree's handoffs may be stored in the primary checkout.
	if worktrees := w.Worktrees(ctx, root); orphan == "" && len(worktrees) > 0 && worktrees[0].Path != root {
		primary, _ := w.Find(ctx, worktrees[0].Path)
		files = mergeByRelativePath(primary, worktrees[0].Path, files, root)
	}
	if err := findDecodingError(files); err != nil {
		return File{}, err
	}
	summaries := w.summarizeFiles(files)
	for i := range summaries {
		summaries[i].IsLinked = isLinked[summaries[i].Path]
	}
	choice, err := Evaluate(ctx, w, File{Path: buildPlaceholderPath(root)}, Policy{}, func(in analysis.Input) (history.Choice, error) {
		return analysis.ChooseCurrent(in, summaries), nil
	})
	switch {
	case err != nil:
		return File{}, err
	case choice.Current != "":
		return files[slices.IndexFunc(files, func(file File) bool { return file.Path == choice.Current })], nil
	case len(choice.Candidates) > 0:
		return File{}, &AmbiguousHandoffError{choice.Candidates}
	}
	for _, file := range files {
		if file.Err != nil {
			return File{}, file.Err
		}
	}
	return File{}, fmt.Errorf("%w in %s", ErrNoHandoff, root)
}

// findOrphanedWorktree returns the worktree without a .git entry that contains dir, or "".
func (w *Workspace) findOrphanedWorktree(ctx context.Context, dir string) string {
	dir, _ = ResolvePath(dir)
	if root := w.findCheckoutRoot(dir); root == "" || root == dir {
		return ""
	}
	policy := Policy{MaxLocalAge: UseCacheTTL}
	orphan, _ := Evaluate(ctx, w, File{Path: buildPlaceholderPath(dir)}, policy, func(in analysis.Input) (string, error) {
		return analysis.FindOrphanedWorktree(in), nil
	})
	return orphan
}

// findDecodingError returns the error of the first of files that cannot be decoded, because that may be the current handoff.
func findDecodingError(files []File) error {
	if index := slices.IndexFunc(files, func(file File) bool { return errors.Is(file.Err, document.ErrNotText) }); index >= 0 {
		return files[index].Err
	}
	return nil
}

// Worktrees returns the worktrees of the repository that contains dir, the primary one first.
func (w *Workspace) Worktrees(ctx context.Context, dir string) []fact.Worktree {
	dir, _ = ResolvePath(dir)
	if root := w.findCheckoutRoot(dir); root != "" {
		return w.measureWorktrees(ctx, root, Policy{MaxLocalAge: UseCacheTTL})
	}
	return nil
}

func (w *Workspace) measureWorktrees(ctx context.Context, root string, policy Policy) []fact.Worktree {
	worktrees, _ := Evaluate(ctx, w, File{}, policy, func(in analysis.Input) ([]fact.Worktree, error) {
		if checkout := fact.Get(in.Facts, fact.Checkout{Dir: root}); checkout.OK() {
			return fact.Get(in.Facts, fact.Worktrees{Root: checkout.Value.Root}).Value, nil
		}
		return nil, nil
	})
	return worktrees
}

// findInCheckout returns the root of the checkout that contains dir, or dir itself if there is none, and the handoffs below it.
// If a symlink leads to dir from another checkout, it returns the root of that one and the handoffs below dir.
func (w *Workspace) findInCheckout(ctx context.Context, dir string) (root string, files []File, err error) {
	openedDir, _ := filepath.Abs(dir)
	if dir, err = ResolvePath(dir); err != nil {
		return "", nil, err
	}
	in := w.Input(File{Path: buildPlaceholderPath(dir), OpenedPath: buildPlaceholderPath(openedDir)})
	root = cmp.Or(in.RepositoryRoot, dir)
	if in.LinkPath == "" {
		openedDir = root
	}
	files, err = w.Find(ctx, openedDir)
	return root, files, err
}

// mergeByRelativePath concatenates primary and linked, omitting each file of primary that linked also has.
func mergeByRelativePath(primary []File, primaryRoot string, linked []File, linkedRoot string) []File {
	isInLinked := map[string]bool{}
	for _, file := range linked {
		isInLinked[strings.TrimPrefix(file.Path, linkedRoot)] = true
	}
	isDuplicate := func(file File) bool { return isInLinked[strings.TrimPrefix(file.Path, primaryRoot)] }
	return append(slices.DeleteFunc(primary, isDuplicate), linked...)
}

// buildPlaceholderPath returns a path that selects the settings and the checkout of dir.
func buildPlaceholderPath(dir string) string { return filepath.Join(dir, "HANDOFF.md") }

// summarizeFiles returns the summaries of the handoffs in files, and sets Err on each file that fails.
func (w *Workspace) summarizeFiles(files []File) []history.Summary {
	all := make([]summary, len(files))
	parallel.ForEach(len(files), 1, func(i int) {
		if files[i].Err == nil {
			all[i], files[i].Err = w.summarizeFile(files[i].Path, fileVersion{doc: files[i].Doc})
		}
	})
	return selectHandoffs(all)
}
