package fswatch

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"

	"handoff/analysis/fact"
	"handoff/analysis/probe/git"
	"handoff/analysis/probe/git/gittest"
)

// treeFixture drives a Monitor as the store does: it runs git only when the key has changed.
type treeFixture struct {
	*testing.T
	repo       *gittest.Repo
	monitor    Monitor
	key        WatchKey
	measuredAt time.Time
}

// runInEachMode runs test with file events, with an event queue that overflows on every poll, and with scanning.
func runInEachMode(t *testing.T, test func(*treeFixture)) {
	for _, mode := range []string{"events", "overflow", "scanning"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			repo := gittest.New(t)
			for _, file := range []string{"a/b/tracked", "a/forced.tmp", "build/deep/forced", "build/cache/file"} {
				repo.WriteFile(file, "")
			}
			repo.WriteFile(".gitignore", "*.tmp\n!keep.tmp\nbuild/\n")
			repo.WriteFile("a/.gitignore", "*.nested\n")
			repo.WriteFile(".git/info/exclude", "*.local\n")
			repo.WriteFile(".git/global", "*.global\n")
			repo.RunGit("config", "core.excludesFile", ".git/global")
			repo.RunGit("add", "--force", "a/forced.tmp", "build/deep/forced")
			repo.Commit("Initial commit")
			fixture := &treeFixture{T: t, repo: repo, key: WorktreeKey(repo.Dir)}
			t.Cleanup(fixture.monitor.Close)
			fixture.measure()
			if mode == "scanning" {
				fixture.monitor.trees[fixture.key].openEvents = func() (*eventSource, error) { return nil, errors.ErrUnsupported }
			}
			fixture.waitUntilIdle()
			test(fixture)
		})
	}
}

func (f *treeFixture) measure() {
	f.measuredAt = time.Now()
	tracked, status, config := fact.TrackedFiles{Root: f.repo.Dir}, fact.Status{Root: f.repo.Dir}, fact.IgnoreConfig{Root: f.repo.Dir}
	results := git.New().Measure(f.Context(), []fact.Query{tracked, status, config})
	contents := Contents{Changes: fact.Get(results, status).Value.Changes, IgnoreConfig: fact.Get(results, config).Value}
	if files := fact.Get(results, tracked).Value; files != nil {
		contents.Tracked = *files
	}
	if files := fact.Get(results, status).Value.Untracked; files != nil {
		contents.Untracked = *files
	}
	f.monitor.SetKeys([]WatchKey{f.key}, func(string) Contents { return contents }, nil)
}

// poll reports whether the key has changed since the last measurement.
func (f *treeFixture) poll() bool {
	time.Sleep(12 * time.Millisecond) // Exceeds the timestamp granularity in getStableTime.
	watched := f.monitor.trees[f.key]
	if watched.events == nil {
		watched.scanInterval = 0
	} else if strings.HasSuffix(f.Name(), "overflow") {
		watched.events.takeBatch()
		watched.events.recordEvent(fsnotify.Event{})
	}
	f.monitor.Poll()
	return f.monitor.HasChangedSince(f.key, f.measuredAt)
}

func (f *treeFixture) waitUntilIdle() {
	f.Helper()
	for idlePolls, measurements := 0, 0; idlePolls < 3; idlePolls++ {
		if f.poll() {
			f.measure()
			idlePolls, measurements = 0, measurements+1
		}
		if measurements > 20 {
			f.Fatal("the key changes continuously")
		}
	}
}

func (f *treeFixture) assertDetected(description string) {
	f.Helper()
	for deadline := time.Now().Add(20 * time.Second); !f.poll(); {
		if time.Now().After(deadline) {
			f.Fatalf("%s was not detected", description)
		}
	}
	f.waitUntilIdle()
}

// apply runs commands of the form "write PATH [TEXT]", "mkdir PATH", "remove PATH" and "move FROM TO", separated by ", ".
func (f *treeFixture) apply(commands string) {
	f.Helper()
	for command := range strings.SplitSeq(commands, ", ") {
		var err error
		switch words := strings.Fields(command); words[0] {
		case "write":
			f.repo.WriteFile(words[1], strings.Join(words[2:], "\n")+"\n")
		case "mkdir":
			err = os.MkdirAll(f.repo.Path(words[1]), 0o700)
		case "remove":
			err = os.RemoveAll(f.repo.Path(words[1]))
		case "move":
			err = os.Rename(f.repo.Path(words[1]), f.repo.Path(words[2]))
		}
		if err != nil {
			f.Fatal(err)
		}
	}
}

func TestTreeDetectsRelevantChanges(t *testing.T) {
	runInEachMode(t, func(f *treeFixture) {
		for _, commands := range []string{
			"write a/b/tracked 1", "write a/forced.tmp 1", "write build/deep/forced 1", "remove a/forced.tmp",
			"write a/keep.tmp", "remove a/keep.tmp", "write x.nested", "write x/y/z/new", "write x/y/z/other",
			"write a/1.tmp, move a/1.tmp a/visible", "move a/visible a/1.tmp",
			"remove a, write a/b/tracked 2", "write a/b/tracked 3",
			"move a x/a", "write x/a/b/new", "move x/a a", "write a/b/tracked 4",
			"move a c, move c a, write a/b/tracked 5", "write a/b/tracked 6",
			"move a c, write a/b/tracked 7", "write a/b/tracked 8", "write c/b/newer",
			"write .git/info/exclude", "write 1.local", "write .git/global", "write 1.global",
			"write x/.gitignore *", "write x/.gitignore .gitignore", "write x/y/z/third",
			"write .gitignore", "write build/cache/new",
		} {
			f.apply(commands)
			f.assertDetected(commands)
		}
	})
}

func TestTreeSkipsIgnoredChanges(t *testing.T) {
	runInEachMode(t, func(f *treeFixture) {
		for index, extension := range []string{"tmp", "nested", "local", "global"} {
			for _, template := range []string{
				"write a/N.E", "write a/N.E text", "move a/N.E a/b/N.E", "remove a/b/N.E", "write a/N.E, remove a/N.E", "write N.tmp",
				"mkdir a/N/empty", "write a/N/empty/file.E", "remove a/N", "mkdir a/build, remove a/build", "write a/build/N",
				"remove a/build", "write build/N/file", "write build/deep/N", "write build/deep/.gitignore !*", "remove build/N",
				"mkdir .git/N, write .git/N/.gitignore *, write .git/N/file, move .git/N cacheN", "remove cacheN/file",
			} {
				commands := strings.NewReplacer("N", fmt.Sprint(index), "E", extension).Replace(template)
				if f.apply(commands); f.poll() {
					f.Fatalf("%s was reported as a change", commands)
				}
			}
		}
		if f.monitor.trees[f.key].root.children["build"].children["cache"].isLoaded() {
			f.Error("an ignored directory is watched")
		}
	})
}

func TestTreeDetectsTransientFileSeenByGit(t *testing.T) {
	runInEachMode(t, func(f *treeFixture) {
		f.apply("write a/transient")
		f.measure()
		f.apply("remove a/transient")
		f.assertDetected("the removal")
	})
}

func TestTreeDetectsNestedRepositoryButNotItsFiles(t *testing.T) {
	runInEachMode(t, func(f *treeFixture) {
		f.repo.RunGit("init", "--quiet", "nested")
		f.assertDetected("git init")
		if f.apply("write nested/file"); f.poll() {
			f.Error("a file of a nested repository was reported as a change")
		}
		f.apply("remove nested/.git")
		f.assertDetected("the removal of .git")
		f.apply("write nested/other")
		f.assertDetected("a new file")
	})
}

func TestTreeScansAfterEventSourceFails(t *testing.T) {
	runInEachMode(t, func(f *treeFixture) {
		if source := f.monitor.trees[f.key].events; source != nil {
			source.mu.Lock()
			source.batch.events = nil // Makes recordEvent panic.
			source.mu.Unlock()
		}
		for _, commands := range []string{"write a/b/tracked 1", "write a/b/tracked 2"} {
			f.apply(commands)
			f.assertDetected(commands)
		}
	})
}

func TestLongScanIntervalIsReported(t *testing.T) {
	large := &tree{key: WorktreeKey("large"), scanInterval: 9 * time.Second, eventsErr: errors.New("no events")}
	monitor := Monitor{trees: map[WatchKey]*tree{large.key: large, WorktreeKey("small"): {scanInterval: time.Second}}}
	expected := []string{"changes to files in large can take 9s to be detected, because its 0 files must be scanned: no events"}
	if actual := monitor.LatencyWarnings(); !slices.Equal(actual, expected) {
		t.Errorf("got %q, expected %q", actual, expected)
	}
}
