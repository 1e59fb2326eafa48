package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"handoff/analysis/document"
	"handoff/analysis/probe/git/gittest"
)

func buildPrependChange(file File, text string) document.FileChange {
	return file.Doc.NewChange(file.Path, document.Edit{Text: text})
}

func assertContent(t *testing.T, path, expected string) {
	t.Helper()
	if actual, err := os.ReadFile(path); err != nil || string(actual) != expected {
		t.Errorf("%s holds %q (%v), expected %q", filepath.Base(path), actual, err, expected)
	}
}

func TestApplyKeepsEncodingAndLineEndings(t *testing.T) {
	repo, w := gittest.New(t), newWorkspace(t, Options{Offline: true})
	for before, after := range map[string]string{
		"b\n": "a\nb\n", "b\r\n": "a\r\nb\r\n", "\xef\xbb\xbfb\n": "\xef\xbb\xbfa\nb\n", "\xff\xfeb\x00\n\x00": "\xff\xfea\x00\n\x00b\x00\n\x00",
	} {
		repo.WriteFile("HANDOFF.md", before)
		file := Read(repo.Path("HANDOFF.md"))
		requireNoError(t, w.Apply(t.Context(), file, document.Change{buildPrependChange(file, "a\n")}))
		assertContent(t, file.Path, after)
	}
}

func TestApplyRejectsChangedFileAndRollsBack(t *testing.T) {
	repo, w := gittest.New(t), newWorkspace(t, Options{Offline: true})
	repo.WriteFile("a.md", "a")
	repo.WriteFile("b.md", "b")
	a, b := Read(repo.Path("a.md")), Read(repo.Path("b.md"))
	repo.WriteFile("b.md", "changed")
	archive := buildPrependChange(a, "x")
	archive.RenameTo = repo.Path("old.md")
	replacement := buildPrependChange(Parse(a.Path, "new"), "x")
	replacement.BackupTo = repo.Path("backup.md")
	err := w.Apply(t.Context(), a, document.Change{archive, document.NewFile(a.Path, "new"), replacement, buildPrependChange(b, "x")})
	if err == nil || !strings.Contains(err.Error(), "b.md has changed") {
		t.Error(err)
	}
	assertContent(t, a.Path, "a")
	assertContent(t, b.Path, "changed")
	if status := repo.RunGit("status", "--short"); status != "?? a.md\n?? b.md" {
		t.Error(status)
	}
}

func TestExactlyOneConcurrentCreateOrRenameSucceeds(t *testing.T) {
	repo, w := gittest.New(t), newWorkspace(t, Options{Offline: true})
	target := repo.Path("notes/new.md")
	errs := make([]error, 8)
	var all sync.WaitGroup
	for i := range errs {
		name := fmt.Sprint(i)
		repo.WriteFile(name, name)
		file, step := File{Path: target}, document.NewFile(target, name)
		if i%2 == 0 {
			file, step = File{Path: repo.Path(name)}, document.FileChange{Path: repo.Path(name), Base: name, RenameTo: target}
		}
		all.Go(func() { errs[i] = w.Apply(t.Context(), file, document.Change{step}) })
	}
	all.Wait()
	successCount := 0
	for i, err := range errs {
		if name := fmt.Sprint(i); err == nil {
			successCount++
			assertContent(t, target, name)
		} else if assertContent(t, repo.Path(name), name); !errors.Is(err, fs.ErrExist) {
			t.Error(err)
		}
	}
	if successCount != 1 {
		t.Errorf("%d won", successCount)
	}
}

func TestApplyRejectsPathsOutsideWorktrees(t *testing.T) {
	repo, w := gittest.New(t), newWorkspace(t, Options{Offline: true})
	repo.Commit("first")
	outside := gittest.New(t)
	handoff := File{Path: repo.Path("HANDOFF.md")}
	paths := map[string]bool{
		repo.Path("docs/a.md"): true, repo.AddWorktree("side").Path("a.md"): true,
		outside.Path("a.md"): false, repo.Path(".git/a.md"): false, "a.md": false,
	}
	if os.Symlink(outside.Dir, repo.Path("link")) == nil {
		paths[repo.Path("link/b.md")] = false
	}
	for path, allowed := range paths {
		err := w.Apply(t.Context(), handoff, document.Change{document.NewFile(path, "text")})
		if _, absent := os.Stat(path); (err == nil) != allowed || (absent == nil) != allowed {
			t.Errorf("%s: %v", path, err)
		}
	}
}
