// Package gittest creates temporary repositories with the real git program. They ignore the global and system git configuration, and are
// safe to use in parallel tests.
package gittest

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// Repo is a temporary checkout. Its methods call t.Fatal on error.
type Repo struct {
	// Dir is the repository root, with symlinks resolved.
	Dir string
	// Date, if non-zero, is the author and committer date of later commits.
	Date time.Time

	t testing.TB
}

// New creates an empty repository on branch main. flags are passed to git init.
func New(t testing.TB, flags ...string) *Repo {
	t.Helper()
	repo := newTempRepo(t)
	repo.RunGit(append([]string{"init", "--quiet", "--template=", "--initial-branch=main"}, flags...)...)
	return repo
}

func newTempRepo(t testing.TB) *Repo {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	requireNoError(t, err)
	return Open(t, dir)
}

// Open returns a Repo that runs git in dir. It creates nothing.
func Open(t testing.TB, dir string) *Repo { return &Repo{Dir: dir, t: t} }

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Command returns an unstarted git command with args, for a caller that supplies stdin or expects a failure.
func (r *Repo) Command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.t.Context(), "git", append([]string{"-c", "gc.auto=0", "-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir = r.Dir
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "GIT_") })
	cmd.Env = append(cmd.Env,
		"GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file", "GIT_EDITOR=true", "LC_ALL=C",
		"XDG_CONFIG_HOME="+os.DevNull,
		"GIT_AUTHOR_NAME=Test Author", "GIT_AUTHOR_EMAIL=author@example.com",
		"GIT_COMMITTER_NAME=Test Author", "GIT_COMMITTER_EMAIL=author@example.com")
	if !r.Date.IsZero() {
		date := r.Date.Format(time.RFC3339)
		cmd.Env = append(cmd.Env, "GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date)
	}
	return cmd
}

// RunGit runs git and returns its output without the final newline.
func (r *Repo) RunGit(args ...string) string {
	r.t.Helper()
	var stderr bytes.Buffer
	cmd := r.Command(args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		r.t.Fatalf("git %s: %v\n%s%s", strings.Join(args, " "), err, out, &stderr)
	}
	return strings.TrimSuffix(string(out), "\n")
}

// Path makes a slash-separated path in the checkout absolute.
func (r *Repo) Path(path string) string {
	return filepath.Join(r.Dir, filepath.FromSlash(path))
}

// WriteFile creates or replaces the file at path with text, and creates its parent directories.
func (r *Repo) WriteFile(path, text string) {
	r.t.Helper()
	requireNoError(r.t, os.MkdirAll(filepath.Dir(r.Path(path)), 0o750))
	requireNoError(r.t, os.WriteFile(r.Path(path), []byte(text), 0o600))
}

// Commit stages all changes, commits them with subject, and returns the full SHA. An empty commit is allowed.
func (r *Repo) Commit(subject string) string {
	r.t.Helper()
	r.RunGit("add", "--all")
	r.RunGit("commit", "--quiet", "--allow-empty", "--message", subject)
	return r.RunGit("rev-parse", "HEAD")
}

// AddRemote adds a new, empty, bare repository as a remote and returns it.
func (r *Repo) AddRemote(name string) *Repo {
	r.t.Helper()
	remote := New(r.t, "--bare", "--object-format="+r.RunGit("rev-parse", "--show-object-format"))
	r.RunGit("remote", "add", name, remote.Dir)
	return remote
}

// AddWorktree creates branch in a new linked worktree, and returns that worktree.
func (r *Repo) AddWorktree(branch string) *Repo {
	r.t.Helper()
	linked := newTempRepo(r.t)
	r.RunGit("worktree", "add", "--quiet", "-b", branch, linked.Dir)
	return linked
}

// Clone returns a clone of r. flags, such as --depth=1, are passed to git clone.
func (r *Repo) Clone(flags ...string) *Repo {
	r.t.Helper()
	clone := newTempRepo(r.t)
	clone.RunGit(slices.Concat([]string{"clone", "--quiet", "--template=", "--no-local"}, flags, []string{r.Dir, "."})...)
	return clone
}

// NewProcessCounter returns a function that counts the git processes started by the code under test after this call.
// It excludes those of Repo methods, and sets GIT_CONFIG_GLOBAL.
func NewProcessCounter(t testing.TB) func() int {
	t.Helper()
	// If the trace2 target is a directory, git writes one file per process.
	traceDirectory, config := t.TempDir(), filepath.Join(t.TempDir(), "config")
	requireNoError(t, os.WriteFile(config, fmt.Appendf(nil, "[trace2]\nnormalTarget = %q\n", filepath.ToSlash(traceDirectory)), 0o600))
	t.Setenv("GIT_CONFIG_GLOBAL", config)
	return func() int {
		entries, _ := os.ReadDir(traceDirectory)
		return len(entries)
	}
}
