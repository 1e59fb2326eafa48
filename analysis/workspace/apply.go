package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"handoff/analysis/document"
	"handoff/analysis/pathutil"
	"handoff/analysis/workspace/atomicfile"
)

// Apply writes a change that was computed for handoff. No concurrent write is overwritten; if a step fails, earlier steps are undone.
func (w *Workspace) Apply(ctx context.Context, handoff File, change document.Change) error {
	change, err := w.ValidateChangePaths(ctx, handoff, change)
	if err != nil {
		return err
	}
	return applyAll(change)
}

func applyAll(change document.Change) error {
	var log undoLog
	for _, step := range change {
		if err := log.applyStep(step); err != nil {
			for _, undo := range slices.Backward(log) {
				err = errors.Join(err, undo())
			}
			return err
		}
	}
	return nil
}

// undoLog holds a function that reverts each completed operation.
type undoLog []func() error

// record appends undo if the operation that returned err succeeded.
func (l *undoLog) record(err error, undo func() error) error {
	if err == nil {
		*l = append(*l, undo)
	}
	return err
}

func (l *undoLog) applyStep(step document.FileChange) error {
	write := l.editFile
	if step.Create {
		write = l.createFile
	}
	if err := write(step); err != nil || step.RenameTo == "" {
		return err
	}
	return l.record(atomicfile.Rename(step.Path, step.RenameTo), func() error { return atomicfile.Rename(step.RenameTo, step.Path) })
}

func (l *undoLog) createFile(step document.FileChange) error {
	content := step.Apply()
	return l.record(atomicfile.Create(step.Path, content, step.MetadataFrom), func() error { return atomicfile.Remove(step.Path, content) })
}

func (l *undoLog) editFile(step document.FileChange) error {
	original, err := ReadUnchanged(step)
	if err != nil || len(step.Edits) == 0 {
		return err
	}
	content := step.Apply()
	// After a backup the file is a new document, which does not inherit the encoding.
	if step.BackupTo == "" {
		if content, err = document.Encode(content, original); err != nil {
			return fmt.Errorf("%s: %w", step.Path, err)
		}
	}
	return l.record(atomicfile.Replace(step.Path, original, content, step.BackupTo), func() error {
		if err := atomicfile.Replace(step.Path, content, original, ""); err != nil || step.BackupTo == "" {
			return err
		}
		return atomicfile.Remove(step.BackupTo, original)
	})
}

// ReadUnchanged returns the bytes on disk at step.Path, or an error if they do not decode to step.Base.
func ReadUnchanged(step document.FileChange) (string, error) {
	original, err := readBytes(step.Path)
	if err != nil {
		return "", err
	}
	if text, err := document.Decode(original); err != nil || text != step.Base {
		return "", fmt.Errorf("%s %w", step.Path, atomicfile.ErrChanged)
	}
	return original, nil
}

// ValidateChangePaths resolves the symlinks in the paths of change, and returns an error if
// a path other than handoff.Path is outside the worktrees of the handoff's repository.
func (w *Workspace) ValidateChangePaths(ctx context.Context, handoff File, change document.Change) (document.Change, error) {
	worktrees := sync.OnceValue(func() []string { return w.listWorktreeRoots(ctx, handoff) })
	validatePath := func(path *string, allowedDirectory string) (err error) {
		if *path == handoff.Path {
			return nil
		}
		if !filepath.IsAbs(*path) {
			return fmt.Errorf("cannot write %q: not an absolute path", *path)
		}
		if *path, err = ResolvePath(*path); err != nil {
			return err
		}
		isInside := func(root string) bool { return isInWorktree(*path, root) }
		if *path == handoff.Path || isInside(allowedDirectory) || slices.ContainsFunc(worktrees(), isInside) {
			return nil
		}
		return fmt.Errorf("cannot write %s: it is inside .git or outside the repository's worktrees", *path)
	}
	change = slices.Clone(change)
	for i := range change {
		step := &change[i]
		err := validatePath(&step.Path, "")
		// A handoff outside the repository can be archived in its own directory.
		allowedDirectory := ""
		if step.Path == handoff.Path {
			allowedDirectory = filepath.Dir(handoff.Path)
		}
		for _, target := range []*string{&step.RenameTo, &step.BackupTo} {
			if err == nil && *target != "" {
				err = validatePath(target, allowedDirectory)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return change, nil
}

func (w *Workspace) listWorktreeRoots(ctx context.Context, handoff File) []string {
	in := w.Input(handoff)
	roots := []string{in.RepositoryRoot}
	for _, worktree := range w.measureWorktrees(ctx, cmp.Or(in.RepositoryRoot, in.FallbackDirectory), Policy{}) {
		roots = append(roots, worktree.Path)
	}
	return roots
}

// isInWorktree reports whether path is below root and outside .git, which contains hooks that git executes.
func isInWorktree(path, root string) bool {
	return root != "" && pathutil.Contains(root, path) &&
		!slices.Contains(strings.Split(strings.ToLower(path[len(root):]), string(filepath.Separator)), ".git")
}
