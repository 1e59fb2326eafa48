package probe

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"handoff/analysis/fact"
	"handoff/analysis/probe/git/gittest"
)

// watchQuery watches query, and returns a function that blocks until a published result satisfies predicate.
func watchQuery[T any](t *testing.T, query fact.TypedQuery[T]) (waitForResult func(description string, predicate func(T) bool)) {
	s := newStore(t)
	s.pollInterval = 10 * time.Millisecond
	notifications := make(chan struct{}, 1)
	s.Subscribe(func(changed []fact.Query) {
		if slices.Contains(changed, fact.Query(query)) {
			select {
			case notifications <- struct{}{}:
			default:
			}
		}
	})
	measureQueries(t, s, AnyAge, query)
	s.Watch("a", []fact.Query{query})
	return func(description string, predicate func(T) bool) {
		t.Helper()
		for {
			select {
			case <-notifications:
			case <-time.After(20 * time.Second):
				t.Fatalf("timed out waiting for %s; the cached result is %+v", description, s.Lookup(query))
			}
			if predicate(fact.Get(s, query).Value) {
				return
			}
		}
	}
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newCommittedRepo(t *testing.T) *gittest.Repo {
	repo := gittest.New(t)
	repo.WriteFile(".gitignore", "*.log\nnotes/\n")
	repo.WriteFile("deep/er/file", "one")
	repo.Commit("Start")
	return repo
}

func TestWatchesHeadInLinkedWorktree(t *testing.T) {
	t.Parallel()
	repo := newCommittedRepo(t).AddWorktree("feature/a")
	waitForResult := watchQuery(t, fact.Head{Root: repo.Dir})
	sha := repo.Commit("More")
	waitForResult("a commit", func(head fact.HeadInfo) bool { return head.SHA == sha })
	repo.RunGit("checkout", "--detach")
	waitForResult("a checkout", func(head fact.HeadInfo) bool { return head.Branch == "" })
}

func TestWatchesFetches(t *testing.T) {
	t.Parallel()
	origin := newCommittedRepo(t)
	clone := origin.Clone()
	sha := origin.Commit("More")
	waitForResult := watchQuery(t, fact.Object{Root: clone.Dir, ID: sha})
	clone.RunGit("fetch")
	waitForResult("a fetch", func(object fact.ObjectInfo) bool { return object.Type == fact.CommitObject })
}

func TestWatchesStatus(t *testing.T) {
	t.Parallel()
	repo := newCommittedRepo(t).AddWorktree("a")
	waitForResult := watchQuery(t, fact.Status{Root: repo.Dir})
	waitForStatus := func(expected string) {
		t.Helper()
		waitForResult(expected, func(status fact.StatusInfo) bool {
			return fmt.Sprintf("{%v %s}", status.Changes, status.Operation) == expected
		})
	}
	repo.WriteFile("deep/er/file", "two")
	waitForStatus("{[{modified deep/er/file }] }")
	repo.WriteFile("new/er/file", "one")
	waitForStatus("{[{modified deep/er/file } {untracked new/er/file }] }")
	repo.Commit("More")
	waitForStatus("{[] }")
	repo.WriteFile("new/er/file", "two")
	waitForStatus("{[{modified new/er/file }] }")
	repo.RunGit("stash")
	waitForStatus("{[] }")
	repo.RunGit("bisect", "start")
	waitForStatus("{[] bisect}")
}

func TestWatchesContentDiff(t *testing.T) {
	t.Parallel()
	repo := newCommittedRepo(t)
	repo.RunGit("submodule", "--quiet", "add", newCommittedRepo(t).Dir, "lib")
	waitForResult := watchQuery(t, fact.ContentDiff{Root: repo.Dir, SHA: repo.Commit("Add a submodule")})
	for _, path := range []string{"deep/er/file", "untracked", "lib/deep/er/file", "lib/untracked"} {
		for _, text := range []string{"two", "three"} {
			repo.WriteFile(path, text)
			objectID := repo.RunGit("hash-object", path)
			waitForResult(path+" to contain "+text, func(diff fact.ContentDiffInfo) bool {
				return slices.ContainsFunc(diff.Files, func(file fact.FileState) bool { return file.Path == path && file.ObjectID == objectID })
			})
		}
	}
}

func TestWatchesIgnoredMarkdown(t *testing.T) {
	t.Parallel()
	repo := newCommittedRepo(t)
	waitForResult := watchQuery(t, fact.MarkdownFiles{Root: repo.Dir})
	repo.WriteFile("notes/a/HANDOFF.md", "one")
	waitForResult("a new markdown file", func(files []string) bool { return len(files) == 1 })
	repo.WriteFile("notes/a/b/data", "")
	repo.WriteFile("notes/a/b/c/first.md", "")
	waitForResult("a nested markdown file", func(files []string) bool { return len(files) == 2 })
	repo.WriteFile("notes/a/b/c/second.md", "")
	waitForResult("its sibling", func(files []string) bool { return len(files) == 3 })
	requireNoError(t, os.Rename(repo.Path("notes/a/b"), filepath.Join(t.TempDir(), "b")))
	waitForResult("the removal of their directory", func(files []string) bool { return len(files) == 1 })
}

func TestWatchesRepositoryCreation(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	requireNoError(t, os.RemoveAll(repo.Path(".git")))
	repo.WriteFile("docs/a.md", "")
	waitForResult := watchQuery(t, fact.Checkout{Dir: repo.Path("docs")})
	repo.RunGit("init")
	waitForResult("git init", func(checkout fact.CheckoutInfo) bool { return checkout.Root == repo.Dir })
}

func TestWatchesFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	path := filepath.Join(dir, "file")
	waitForResult := watchQuery(t, fact.FileContent{Path: path, AllowedRoot: dir})
	for _, text := range []string{"one", "two"} {
		requireNoError(t, os.WriteFile(path, []byte(text), 0o600))
		waitForResult(text, func(file fact.File) bool { return file.Bytes == text })
	}
	requireNoError(t, os.Remove(path))
	waitForResult("a removal", func(file fact.File) bool { return !file.Exists })
}

func TestWatchesProcess(t *testing.T) {
	t.Parallel()
	cmd := gittest.New(t).Command("cat-file", "--batch")
	input, err := cmd.StdinPipe()
	requireNoError(t, err)
	requireNoError(t, cmd.Start())
	waitForResult := watchQuery(t, fact.Process{PID: cmd.Process.Pid})
	waitForResult("the start", func(process fact.ProcessInfo) bool { return process.Alive })
	requireNoError(t, input.Close())
	requireNoError(t, cmd.Wait())
	waitForResult("the exit", func(process fact.ProcessInfo) bool { return !process.Alive })
}

type spyProber struct {
	prober
	callCount atomic.Int32
}

func (s *spyProber) Measure(ctx context.Context, queries []fact.Query) fact.ResultMap {
	s.callCount.Add(1)
	return s.prober.Measure(ctx, queries)
}

func TestIdleWatcherStartsNoGit(t *testing.T) {
	t.Parallel()
	repo, s := newCommittedRepo(t), newStore(t)
	s.pollInterval = 5 * time.Millisecond
	git := &spyProber{prober: s.probers[fact.Git]}
	s.probers[fact.Git] = git
	repo.WriteFile("server.log", "")
	log := fact.Stat{Path: repo.Path("server.log")}
	queries := []fact.Query{log, fact.Status{Root: repo.Dir}, fact.Refs{Root: repo.Dir}, fact.Worktrees{Root: repo.Dir}}
	measureQueries(t, s, AnyAge, queries...)
	// Each detected write to the ignored log proves that the watcher completed a poll.
	for size, idlePolls := 1, 0; idlePolls < 20; size++ {
		if size > 200 {
			t.Fatalf("the git prober was called %d times", git.callCount.Load())
		}
		before := git.callCount.Load()
		s.Watch("a", queries)
		measureQueries(t, s, UseCacheTTL, queries...)
		requireNoError(t, os.Truncate(log.Path, int64(size)))
		waitUntil(t, "the new log size", func() bool { return fact.Get(s, log).Value.Size == int64(size) })
		if idlePolls++; git.callCount.Load() != before {
			idlePolls = 0
		}
	}
}
