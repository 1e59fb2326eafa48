package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// createFixture returns the path of a file that holds "old", alone in its directory.
func createFixture(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "HANDOFF.md")
	requireNoError(t, Create(path, "old", ""))
	return path
}

// assertFile checks the content of path, and the number of files in its directory.
func assertFile(t *testing.T, path, expected string, fileCount int) {
	t.Helper()
	actual, err := os.ReadFile(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	if err != nil || string(actual) != expected || len(entries) != fileCount {
		t.Errorf("%s holds %q (%v) among %v; expected %q among %d files", path, actual, err, entries, expected, fileCount)
	}
}

func TestReplaceVerifiesContentAndKeepsBackup(t *testing.T) {
	for name, replace := range map[string]func(string, string, string, string) error{"default": Replace, "in place": replaceInPlace} {
		t.Run(name, func(t *testing.T) {
			path := createFixture(t)
			backupPath := path + ".backup"
			if err := replace(path, "other", "new", backupPath); !errors.Is(err, ErrChanged) {
				t.Errorf("expected ErrChanged, got %v", err)
			}
			assertFile(t, path, "old", 1)
			requireNoError(t, replace(path, "old", "longer", ""))
			assertFile(t, path, "longer", 1)
			requireNoError(t, replace(path, "longer", "new", backupPath))
			if err := replace(path, "new", "newer", backupPath); !errors.Is(err, fs.ErrExist) {
				t.Errorf("expected fs.ErrExist, got %v", err)
			}
			assertFile(t, path, "new", 2)
			assertFile(t, backupPath, "longer", 2)
		})
	}
}

func TestReplaceKeepsHardLinks(t *testing.T) {
	path := createFixture(t)
	requireNoError(t, os.Link(path, path+".link"))
	requireNoError(t, Replace(path, "old", "new", ""))
	assertFile(t, path+".link", "new", 2)
}

func TestRenameNeverOverwrites(t *testing.T) {
	for _, rename := range []func(oldPath, newPath string) error{Rename, renameByLink} {
		path := createFixture(t)
		requireNoError(t, Create(path+".other", "other", ""))
		if err := rename(path+".other", path); !errors.Is(err, fs.ErrExist) {
			t.Errorf("expected fs.ErrExist, got %v", err)
		}
		requireNoError(t, rename(path, path+".new"))
		assertFile(t, path+".new", "old", 2)
	}
}

func TestRemoveKeepsChangedFile(t *testing.T) {
	path := createFixture(t)
	if err := Remove(path, "other"); !errors.Is(err, ErrChanged) {
		t.Errorf("expected ErrChanged, got %v", err)
	}
	assertFile(t, path, "old", 1)
}
