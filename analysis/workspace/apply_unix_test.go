//go:build unix

package workspace

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"handoff/analysis/document"
	"handoff/analysis/probe/git/gittest"
)

func TestApplyPreservesSymlinkAndMode(t *testing.T) {
	repo, otherRepo, w := gittest.New(t), gittest.New(t), newWorkspace(t, Options{Offline: true})
	link, target := repo.Path("HANDOFF.md"), otherRepo.Path("real.md")
	otherRepo.WriteFile("real.md", "b")
	requireNoError(t, os.Chmod(target, 0o640))
	requireNoError(t, os.Symlink(target, link))
	file := Read(link)
	requireNoError(t, w.Apply(t.Context(), file, document.Change{buildPrependChange(file, "a")}))
	assertContent(t, target, "ab")
	info, _ := os.Stat(target)
	if to, err := os.Readlink(link); err != nil || to != target || info.Mode() != 0o640 {
		t.Errorf("the link leads to %q (%v), with mode %v", to, err, info.Mode())
	}

	requireNoError(t, os.Chmod(target, 0o444))
	file = Read(link)
	if err := w.Apply(t.Context(), file, document.Change{buildPrependChange(file, "a")}); err == nil {
		t.Error("a read-only file was replaced")
	}
}

func TestReadDoesNotBlockOnFIFO(t *testing.T) {
	path := gittest.New(t).Path("HANDOFF.md")
	requireNoError(t, syscall.Mkfifo(path, 0o600))
	if err := Read(path).Err; err == nil || !strings.Contains(err.Error(), "not a regular file") {
		t.Error(err)
	}
}

// RLIMIT_FSIZE causes a partial write, as a full disk does. It is set in a child process.
func TestFailedWritePreservesContent(t *testing.T) {
	const variable = "HANDOFF_TEST_LIMITED_FILE"
	if path := os.Getenv(variable); path != "" {
		w, file := newWorkspace(t, Options{Offline: true}), Read(path)
		var before syscall.Rlimit
		requireNoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &before))
		requireNoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 100, Max: before.Max}))
		err := w.Apply(t.Context(), file, document.Change{buildPrependChange(file, strings.Repeat("x", 200))})
		requireNoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &before))
		if err == nil {
			t.Error("the write succeeded")
		}
		return
	}
	repo := gittest.New(t)
	repo.WriteFile("HANDOFF.md", "old")
	repo.WriteFile("linked.md", "old")
	requireNoError(t, os.Link(repo.Path("linked.md"), repo.Path("other.md")))
	for _, path := range []string{repo.Path("HANDOFF.md"), repo.Path("linked.md")} {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), variable+"="+path)
		if out, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		assertContent(t, path, "old")
	}
	if status := repo.RunGit("status", "--short"); status != "?? HANDOFF.md\n?? linked.md\n?? other.md" {
		t.Error(status)
	}
}
