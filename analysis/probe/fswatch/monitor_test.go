package fswatch

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

// A query is measured before its keys are known, so the first poll of a key must report the changes since then.
func TestFirstPollReportsEarlierChanges(t *testing.T) {
	for _, test := range []struct {
		name   string
		newKey func(string) WatchKey
		path   string
		// The change removes target, and then renames source to it, if source is set.
		target, source string
	}{
		{"removed file", FileKey, "a/b/file", "a/b/file", ""},
		{"removed ancestor", FileKey, "a/b/file", "a", ""},
		{"replaced ancestor", FileKey, "a/b/file", "a/b", "other"},
		{"removed symlink target", FileKey, "links/file", "a/b/file", ""},
		{"replaced symlink", FileKey, "links/file", "links/file", "links/other"},
		{"removed file below a symlink", FileKey, "links/directory/file", "a/b/file", ""},
		{"existence", ExistenceKey, "a/b/file", "a/b/file", ""},
		{"location", LocationKey, "a/b", "a/b", ""},
		{"removed worktrees", HistoryKey, "git", "git/worktrees", ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			requireSuccess := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			for _, file := range []string{"a/b/file", "other/file", "links/keep", "git/worktrees/a/HEAD"} {
				requireSuccess(os.MkdirAll(filepath.Dir(file), 0o750))
				requireSuccess(os.WriteFile(file, nil, 0o600))
			}
			for name, target := range map[string]string{"file": "../a/b/file", "other": "../other/file", "directory": "../a/b"} {
				if err := os.Symlink(target, filepath.Join("links", name)); err != nil {
					t.Skip(err)
				}
			}
			path, err := filepath.Abs(test.path)
			requireSuccess(err)
			key := test.newKey(path)
			time.Sleep(time.Until(lstat("links").getStableTime()))
			measuredAt := time.Now()
			hasChanged := func() bool {
				var monitor Monitor
				monitor.SetKeys([]WatchKey{key}, nil, nil)
				monitor.Poll()
				return monitor.HasChangedSince(key, measuredAt)
			}
			if hasChanged() {
				t.Error("the first poll reported a change before any was made")
			}
			time.Sleep(20 * time.Millisecond) // File timestamps lag behind the clock.
			requireSuccess(os.RemoveAll(test.target))
			if test.source != "" {
				requireSuccess(os.Rename(test.source, test.target))
			}
			if !hasChanged() {
				t.Error("the first poll missed the change")
			}
		})
	}
}
