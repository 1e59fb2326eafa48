package workspace

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"handoff/analysis"
	"handoff/analysis/detect"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/parallel"
	"handoff/analysis/pathutil"
	"handoff/analysis/probe/files"
)

// Find reads the handoffs in and below dir, including git-ignored ones, sorted by path.
// An unreadable file is included, with Err set, if IsHandoff accepts it.
func (w *Workspace) Find(ctx context.Context, dir string) ([]File, error) {
	return w.FindMatching(ctx, dir, w.IsHandoff)
}

// FindMatching is like Find, but returns the markdown files that satisfy matches.
func (w *Workspace) FindMatching(ctx context.Context, dir string, matches func(File) bool) ([]File, error) {
	openedDir, _ := filepath.Abs(dir)
	dir, err := ResolvePath(dir)
	if err != nil {
		return nil, err
	}
	if entry, err := queryDisk(fact.Stat{Path: dir}); err != nil {
		return nil, err
	} else if !entry.IsDir {
		return nil, fmt.Errorf("%s: no such directory", dir)
	}
	paths, err := w.listMarkdownFiles(ctx, dir)
	if err != nil {
		return nil, err
	}
	found := make([]File, len(paths))
	parallel.ForEach(len(paths), 1, func(i int) {
		if ctx.Err() == nil {
			relative, _ := pathutil.Relative(dir, paths[i])
			found[i] = w.readMatching(ctx, paths[i], filepath.Join(openedDir, relative), dir, matches)
		}
	})
	// A symlink and its target count as one handoff.
	seen := map[string]bool{"": true}
	return slices.DeleteFunc(found, func(file File) bool {
		repeated := seen[file.Path]
		seen[file.Path] = true
		return repeated
	}), ctx.Err()
}

func (w *Workspace) listMarkdownFiles(ctx context.Context, dir string) (paths []string, err error) {
	if root := w.findCheckoutRoot(dir); root != "" {
		if names := MeasureFact(ctx, w, fact.MarkdownFiles{Root: root}); names.OK() {
			for _, name := range names.Value {
				if path := filepath.Join(root, filepath.FromSlash(name)); pathutil.Contains(dir, path) {
					paths = append(paths, path)
				}
			}
			// A directory that MarkdownFiles omits is walked if it is requested explicitly.
			if len(paths) > 0 || dir == root {
				return paths, nil
			}
		}
	}
	names, err := files.ListMarkdown(ctx, dir)
	for _, name := range names {
		paths = append(paths, filepath.Join(dir, filepath.FromSlash(name)))
	}
	return paths, err
}

// readMatching returns the zero File unless matches accepts it. The user did not name path, so a
// symlink is followed only within dir and the worktrees of the repository that contains the symlink.
func (w *Workspace) readMatching(ctx context.Context, path, openedPath, dir string, matches func(File) bool) (file File) {
	file.Path = path
	defer Recover(&file.Err)
	target, err := ResolvePath(path)
	isInside := func(root string) bool { return isInWorktree(target, root) }
	switch {
	case err != nil:
		file.Err = err
	case target == path || isInside(dir) || slices.ContainsFunc(w.listWorktreeRoots(ctx, file), isInside):
		file = readResolved(target)
		file.OpenedPath = openedPath
	default:
		file.Err = fmt.Errorf("%s is a symlink out of the repository; pass its path explicitly to read it", path)
	}
	if !matches(file) {
		return File{}
	}
	return file
}

// IsHandoff reports whether file is a handoff, even if it cannot be read or decoded.
func (w *Workspace) IsHandoff(file File) bool {
	return w.recognizeFile(file).Method != detect.NotHandoff
}

// NeedsCheck reports whether file is a handoff, or is named as one and so is checked for secrets.
func (w *Workspace) NeedsCheck(file File) bool {
	recognition := w.recognizeFile(file)
	return recognition.Method != detect.NotHandoff || recognition.IsNamedAsHandoff
}

// recognizeFile classifies a file without a Doc by its path and, if it cannot be decoded, by its ASCII content.
func (w *Workspace) recognizeFile(file File) detect.Result {
	recognizeText := func(doc *document.Document) detect.Result {
		file.Doc = doc
		in := w.Input(file)
		// Options.Contract does not make every file a handoff.
		in.ForcedContract = nil
		return analysis.Detect(in)
	}
	if file.Doc != nil {
		return recognizeText(file.Doc)
	}
	if errors.Is(file.Err, document.ErrNotText) {
		if doc, err := document.Parse(readASCII(file.Path), nil); err == nil {
			if recognition := recognizeText(doc); recognition.Method != detect.NotHandoff || recognition.IsDisabled {
				return recognition
			}
		}
	}
	empty, _ := document.Parse("", nil)
	return recognizeText(empty)
}

// readASCII returns the ASCII characters of the file at path, which include any contract declaration, or "" on error.
func readASCII(path string) string {
	bytes, _ := readBytes(path)
	return strings.Map(func(char rune) rune {
		if char == 0 || char > unicode.MaxASCII {
			return -1
		}
		return char
	}, bytes)
}
