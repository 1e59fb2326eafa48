//go:build unix

package git

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"handoff/analysis/fact"
	"handoff/analysis/probe/git/gittest"
)

// wrapGit puts a script on PATH that runs before the real git.
func wrapGit(t *testing.T, script string) {
	program, err := exec.LookPath("git")
	requireNoError(t, err)
	dir := t.TempDir()
	requireNoError(t, os.WriteFile(filepath.Join(dir, "git"), []byte("#!/bin/sh\n"+script+"\nexec '"+program+"' \"$@\"\n"), 0o700))
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
}

func TestProcessCountIsIndependentOfQueryCount(t *testing.T) {
	repo, shas := generateRepository(t, 100, 100)
	countProcesses := gittest.NewProcessCounter(t)
	measureProcessCount := func(shas []string) int {
		var queries []fact.Query
		for i, sha := range shas {
			root, path := repo.Dir, gittest.HistoryPath(i)
			queries = append(queries, fact.Object{Root: root, ID: sha[:9]}, fact.Reachable{Root: root, SHA: sha},
				fact.Ignored{Root: root, Path: path}, fact.LastCommit{Root: root, Path: path}, fact.DeletedFiles{Root: root, Since: sha},
				fact.Removal{Root: root, Since: sha, Path: path + "x"},
				fact.Blob{Root: root, SHA: sha, Path: path}, fact.CommitsBySubject{Root: root, Prefix: fmt.Sprint("Change ", i)})
		}
		before := countProcesses()
		for q, result := range measureQueries(t, queries...) {
			if !result.OK() {
				t.Fatalf("%T: %s", q, result.Reason)
			}
		}
		return countProcesses() - before
	}
	expectEqual(t, measureProcessCount(shas), measureProcessCount(shas[:2]))
}

func TestBrokenGitGivesUnknown(t *testing.T) {
	repo := gittest.New(t)
	sha := commitFile(repo, "a", "1", "Add")
	for name, script := range map[string]string{
		"killed":              "kill -9 $$",
		"fails":               "echo 'fatal: broken' >&2; exit 128",
		"invalid output":      "echo invalid; exit 0",
		"unterminated record": "printf invalid; exit 0",
		"empty records":       `printf '\0\0x\0\0\n\0\0'; exit 0`,
		"missing":             "",
	} {
		t.Run(name, func(t *testing.T) {
			wrapGit(t, script)
			if script == "" {
				t.Setenv("PATH", t.TempDir())
			}
			for q, result := range measureQueries(t, listAllQueries(repo.Dir, sha, sha, "a")...) {
				if result.State != fact.Unknown || result.Reason == "" {
					t.Errorf("%T: got %+v", q, result)
				}
			}
		})
	}
}

func TestUnboundedOutputIsRejected(t *testing.T) {
	repo := gittest.New(t)
	wrapGit(t, "exec cat /dev/zero")
	expectUnknown(t, fact.Range{Root: repo.Dir, To: "HEAD"}, "size limit")
}

func TestTimeoutKillsChildProcesses(t *testing.T) {
	fifo := filepath.Join(t.TempDir(), "fifo")
	requireNoError(t, syscall.Mkfifo(fifo, 0o600))
	wrapGit(t, "sleep 600 >"+fifo+" & wait")
	prober := New()
	prober.timeout = time.Second
	results := make(chan fact.ResultMap)
	go func() { results <- prober.Measure(t.Context(), []fact.Query{fact.GitVersion{}}) }()

	// The read returns EOF when the child process that has the FIFO open exits.
	fifoReader, err := os.Open(fifo)
	requireNoError(t, err)
	defer fifoReader.Close()
	_, err = io.ReadAll(fifoReader)
	requireNoError(t, err)
	expectEqual(t, (<-results)[fact.GitVersion{}], fact.NewUnknown("git timed out"))
}

func TestRepositoryOfAnotherUser(t *testing.T) {
	repo := gittest.New(t)
	sha := commitFile(repo, "a", "1", "Add")
	wrapGit(t, "export GIT_TEST_ASSUME_DIFFERENT_OWNER=1")
	for q, result := range measureQueries(t, listAllQueries(repo.Dir, sha, sha, "a")[1:]...) {
		if !strings.Contains(result.Reason, "safe.directory") {
			t.Errorf("%T: got %+v", q, result)
		}
	}
	t.Setenv("GIT_CONFIG_COUNT", "1")
	t.Setenv("GIT_CONFIG_KEY_0", "safe.directory")
	t.Setenv("GIT_CONFIG_VALUE_0", repo.Dir)
	expectEqual(t, measureValue(t, fact.Head{Root: repo.Dir}).SHA, sha)
}
