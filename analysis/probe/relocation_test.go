package probe

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"handoff/analysis/fact"
	"handoff/analysis/probe/fswatch"
	"handoff/analysis/probe/git/gittest"
)

func waitUntil(t *testing.T, description string, predicate func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !predicate(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting for %s", description)
		}
	}
}

// newWatchingStore returns a store that watches queries and polls at a short interval.
func newWatchingStore(t *testing.T, queries ...fact.Query) *Store {
	s := newStore(t)
	s.pollInterval = 10 * time.Millisecond
	measureQueries(t, s, AnyAge, queries...)
	s.Watch("a", queries)
	return s
}

// assertDetectsWrites modifies and restores the tracked file at path twice, so that no single refresh can satisfy it.
func assertDetectsWrites(t *testing.T, s *Store, root, path string) {
	t.Helper()
	for _, text := range []string{"one", "two", "one", "two", "one"} {
		requireNoError(t, os.WriteFile(path, []byte(text), 0o600))
		waitUntil(t, "the status after writing "+text, func() bool {
			status := fact.Get(s, fact.Status{Root: root})
			return status.OK() && (len(status.Value.Changes) == 0) == (text == "one")
		})
	}
}

func TestWatcherRecoversAfterRelocation(t *testing.T) {
	t.Parallel()
	origin := newCommittedRepo(t)
	for _, target := range []string{"parent", "parent/repo", "parent/repo/deep", "parent/repo/.git"} {
		for _, scenario := range []string{"slow move", "fast move", "slow replacement", "fast replacement"} {
			t.Run(filepath.Base(target)+" "+scenario, func(t *testing.T) {
				t.Parallel()
				base, err := filepath.EvalSymlinks(t.TempDir())
				requireNoError(t, err)
				root, path, spare := filepath.Join(base, "parent", "repo"), filepath.Join(base, target), filepath.Join(base, "spare")
				origin.RunGit("clone", "--quiet", origin.Dir, root)
				origin.RunGit("clone", "--quiet", origin.Dir, filepath.Join(spare, "parent", "repo"))
				file := fact.Stat{Path: filepath.Join(root, "deep", "er", "file")}
				status, head := fact.Status{Root: root}, fact.Head{Root: root}
				s := newWatchingStore(t, status, head, file)
				assertDetectsWrites(t, s, root, file.Path)

				source := filepath.Join(spare, target)
				if scenario[5:] == "move" {
					source = filepath.Join(spare, "moved")
					requireNoError(t, os.Rename(path, source))
				} else {
					requireNoError(t, os.RemoveAll(path))
				}
				if scenario[:4] == "slow" {
					waitUntil(t, "the absence", func() bool { return !s.Lookup(status).OK() || len(fact.Get(s, status).Value.Changes) > 0 })
				}
				measureQueries(t, s, ForceRefresh, head, file)
				requireNoError(t, os.Rename(source, path))

				waitUntil(t, "the recovery", func() bool { return s.Lookup(head).OK() && fact.Get(s, file).Value.Exists })
				assertDetectsWrites(t, s, root, file.Path)
			})
		}
	}
}

func TestWatcherRecoversAfterCloneIntoSamePath(t *testing.T) {
	t.Parallel()
	origin := newCommittedRepo(t)
	clone := origin.Clone()
	s := newWatchingStore(t, fact.Status{Root: clone.Dir}, fact.Head{Root: clone.Dir})
	assertDetectsWrites(t, s, clone.Dir, clone.Path("deep/er/file"))
	sha := origin.Commit("Second commit")
	requireNoError(t, os.RemoveAll(clone.Dir))
	origin.RunGit("clone", "--quiet", origin.Dir, clone.Dir)
	waitUntil(t, "the new HEAD", func() bool { return fact.Get(s, fact.Head{Root: clone.Dir}).Value.SHA == sha })
	assertDetectsWrites(t, s, clone.Dir, clone.Path("deep/er/file"))
}

func TestWatcherRecoversAfterRelatedWorktreeMoves(t *testing.T) {
	t.Parallel()
	main := newCommittedRepo(t)
	linked := main.AddWorktree("linked")
	head, worktrees := fact.Head{Root: linked.Dir}, fact.Worktrees{Root: main.Dir}
	s := newWatchingStore(t, head, worktrees, fact.Status{Root: linked.Dir})
	isComplete := func() bool { return s.Lookup(head).OK() && len(fact.Get(s, worktrees).Value) == 2 }
	for _, repo := range []*gittest.Repo{main, linked} {
		assertDetectsWrites(t, s, linked.Dir, linked.Path("deep/er/file"))
		requireNoError(t, os.Rename(repo.Dir, repo.Dir+".moved"))
		waitUntil(t, "the absence", func() bool { return !s.Lookup(head).OK() && len(fact.Get(s, worktrees).Value) < 2 })
		requireNoError(t, os.Rename(repo.Dir+".moved", repo.Dir))
		waitUntil(t, "the recovery", isComplete)
	}
}

func TestWatchesExcludesFileSetting(t *testing.T) {
	directory := t.TempDir()
	config, excludesFile := filepath.Join(directory, "config"), filepath.Join(directory, "excludes")
	t.Setenv("GIT_CONFIG_GLOBAL", config)
	repo := newCommittedRepo(t)
	repo.WriteFile("output", "")
	status, ignored := fact.Status{Root: repo.Dir}, fact.Ignored{Root: repo.Dir, Path: "output"}
	s := newWatchingStore(t, status, ignored)
	waitForIgnored := func(expected bool) {
		t.Helper()
		waitUntil(t, "the ignore rule", func() bool {
			return fact.Get(s, ignored).Value == expected && (len(fact.Get(s, status).Value.Changes) == 0) == expected
		})
	}
	requireNoError(t, os.WriteFile(excludesFile, []byte("output\n"), 0o600))
	repo.RunGit("config", "--file", config, "core.excludesFile", excludesFile)
	waitForIgnored(true)
	requireNoError(t, os.Remove(excludesFile))
	waitForIgnored(false)
}

func TestWatcherPanicMakesResultsUnknownUntilNextPoll(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, s *Store) {
		installStub(s, fact.Git, getConstantValue)
		s.Subscribe(func([]fact.Query) { panic("injected") })
		measureQueries(t, s, AnyAge, versionQuery)
		s.Watch("a", []fact.Query{versionQuery})
		time.Sleep(s.pollInterval / 2)
		// A key that the monitor does not have makes HasChangedSince panic.
		s.mu.Lock()
		s.watcher.keysByQuery[versionQuery] = []fswatch.WatchKey{fswatch.FileKey("missing")}
		s.mu.Unlock()
		var states []fact.State
		for range 2 {
			time.Sleep(s.pollInterval)
			states = append(states, s.Lookup(versionQuery).State)
		}
		if expected := []fact.State{fact.Unknown, fact.Known}; !slices.Equal(states, expected) {
			t.Errorf("got states %v, expected %v", states, expected)
		}
	})
}
