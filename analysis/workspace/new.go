package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"handoff/analysis"
	"handoff/analysis/document"
)

// Plan computes a new handoff for the checkout that contains dir, or for dir itself outside a checkout. It writes nothing.
func (w *Workspace) Plan(ctx context.Context, dir string, request analysis.NewRequest, policy Policy) (analysis.Creation, error) {
	root, files, err := w.findInCheckout(ctx, dir)
	if err == nil && request.Next {
		err = findDecodingError(files)
	}
	if err != nil {
		return analysis.Creation{}, err
	}
	existing := w.summarizeFiles(files)
	creation, err := Evaluate(ctx, w, File{Path: buildPlaceholderPath(root)}, policy, func(in analysis.Input) (analysis.Creation, error) {
		return analysis.New(in, request, existing)
	})
	for _, step := range creation.Change {
		// A repository can contain a symlink to any path.
		if resolved, err := ResolvePath(step.Path); err != nil || !isInWorktree(resolved, root) {
			return analysis.Creation{}, errors.Join(err, fmt.Errorf("cannot write %s: it resolves to a path outside %s", step.Path, root))
		} else if info, err := os.Lstat(step.Path); err == nil && !info.Mode().IsRegular() {
			return analysis.Creation{}, fmt.Errorf("cannot write %s: not a regular file", step.Path)
		}
	}
	return creation, err
}

// Create writes the files of creation without overwriting any.
func Create(creation analysis.Creation) error {
	if creation.IgnoreFile != "" {
		// The pattern also matches the ignore file, so git ignores the whole directory.
		if err := applyAll(document.Change{document.NewFile(creation.IgnoreFile, "*\n")}); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return applyAll(creation.Change)
}

// New plans and creates a handoff. If another process takes a lineage's next file name first, it retries with the following name.
func (w *Workspace) New(ctx context.Context, dir string, request analysis.NewRequest) (analysis.Creation, error) {
	for conflictingPath := ""; ; {
		creation, err := w.Plan(ctx, dir, request, Policy{})
		if err == nil {
			err = Create(creation)
		}
		if !errors.Is(err, fs.ErrExist) || creation.IgnoreFile == "" || creation.Path == conflictingPath {
			return creation, err
		}
		conflictingPath = creation.Path
	}
}
