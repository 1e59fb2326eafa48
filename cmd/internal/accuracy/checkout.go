package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	stateAged    = "aged"
	stateWriting = "writing"
)

var (
	states              = []string{stateAged, stateWriting}
	handoffPathPattern  = regexp.MustCompile(`(?i)(hand-?off|hand-?over|continue-here|handoffs?/).*\.md$`)
	templatePathPattern = regexp.MustCompile(`(?i)skill|template|commands/`)
)

// checkout runs git in directory. After the first failure, err is set and later commands are skipped.
type checkout struct {
	directory string
	err       error
}

func (c *checkout) pipeGit(input string, args ...string) string {
	if c.err != nil {
		return ""
	}
	var stderr strings.Builder
	command := exec.Command("git", append([]string{"-C", c.directory, "-c", "core.quotepath=off"}, args...)...)
	command.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=file")
	command.Stdin, command.Stderr = strings.NewReader(input), &stderr
	output, err := command.Output()
	if err != nil {
		c.err = fmt.Errorf("git %s: %w: %s", strings.Join(args, " "), err, stderr.String())
	}
	return strings.TrimSuffix(string(output), "\n")
}

func (c *checkout) runGit(args ...string) string { return c.pipeGit("", args...) }

func splitRecords(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

// getClonePath returns OWNER+NAME under clonesDirectory, or its subdirectory "repo" if that is a git directory.
func (e evaluator) getClonePath(repository string) string {
	directory := filepath.Join(e.clonesDirectory, strings.Replace(repository, "/", "+", 1))
	if _, err := os.Stat(filepath.Join(directory, "repo", "HEAD")); err == nil {
		return filepath.Join(directory, "repo")
	}
	return directory
}

func (e evaluator) checkClones(sets []labelledSet) error {
	var commands []string
	for _, s := range sets {
		for _, c := range s.cases {
			if _, err := os.Stat(e.getClonePath(c.repository)); err != nil {
				commands = append(commands, fmt.Sprintf("git clone --bare https://github.com/%s.git %q", c.repository, e.getClonePath(c.repository)))
			}
		}
	}
	if len(commands) == 0 {
		return nil
	}
	slices.Sort(commands)
	return fmt.Errorf("missing repositories in %s; clone them with:\n%s", e.clonesDirectory, strings.Join(slices.Compact(commands), "\n"))
}

// buildCheckout returns the cached checkout of h in state, with the default branch checked out and pushed.
func (e evaluator) buildCheckout(h handoffCase, state string) (*checkout, error) {
	digest := sha256.Sum256([]byte(h.commit + h.laterCommit + h.path))
	// The last element is the repository's name, which handoffs refer to.
	c := &checkout{directory: filepath.Join(e.cacheDirectory, fmt.Sprintf("%s-%x", state, digest[:8]), path.Base(h.repository))}
	marker := filepath.Join(c.directory, ".git", "accuracy-complete")
	if _, err := os.Stat(marker); err == nil {
		return c, nil
	}
	c.err = errors.Join(os.RemoveAll(c.directory), os.MkdirAll(c.directory, 0o755))
	c.runGit("clone", "--quiet", "--shared", "--no-checkout", e.getClonePath(h.repository), ".")
	c.runGit("remote", "set-url", "origin", "https://github.com/"+h.repository+".git")
	tip := h.commit
	if state == stateAged {
		tip = c.replayCommits(h)
	}
	c.checkOutCommit(tip)
	tipTime, _ := strconv.ParseInt(c.runGit("log", "-1", "--format=%ct", tip), 10, 64)
	if state == stateWriting {
		c.uncommitHead(time.Unix(tipTime, 0))
	}
	c.deleteNewerRefs(tipTime)
	c.runGit("update-ref", "refs/remotes/origin/"+c.runGit("branch", "--show-current"), "HEAD")
	if c.err != nil {
		return nil, c.err
	}
	// The reflogs describe this function's steps, not the author's.
	return c, errors.Join(os.RemoveAll(filepath.Join(c.directory, ".git", "logs")), os.WriteFile(marker, nil, 0o644))
}

// replayCommits rewrites h.commit..h.laterCommit so that no commit changes a handoff, and returns the new tip.
func (c *checkout) replayCommits(h handoffCase) string {
	rewritten, tip := map[string]string{}, h.commit
	for _, commit := range strings.Fields(c.runGit("rev-list", "--reverse", "--topo-order", "--ancestry-path", h.commit+".."+h.laterCommit)) {
		// Each change is a pair of records: ":OLD_MODE NEW_MODE OLD_ID NEW_ID STATUS" and the path. Mode 0 deletes an index entry.
		var indexEntries string
		for change := range slices.Chunk(splitRecords(c.runGit("diff-tree", "-r", "-z", h.commit, commit)), 2) {
			fields, name := strings.Fields(change[0][1:]), change[1]
			if name == h.path || handoffPathPattern.MatchString(name) && !templatePathPattern.MatchString(name) {
				indexEntries += fmt.Sprintf("%s %s\t%s\x00", fields[0], fields[2], name)
			}
		}
		c.runGit("read-tree", commit)
		c.pipeGit(indexEntries, "update-index", "-z", "--index-info")
		header, message, _ := strings.Cut(c.runGit("cat-file", "commit", commit), "\n\n")
		lines := strings.Split(header, "\n")
		lines[0] = "tree " + c.runGit("write-tree", "--missing-ok")
		for index, line := range lines {
			if parent, found := rewritten[strings.TrimPrefix(line, "parent ")]; found {
				lines[index] = "parent " + parent
			}
		}
		tip = commit
		if newHeader := strings.Join(lines, "\n"); newHeader != header {
			tip = c.pipeGit(newHeader+"\n\n"+message+"\n", "hash-object", "-t", "commit", "-w", "--stdin", "--literally")
			rewritten[commit] = tip
		}
	}
	if c.err == nil && tip == h.commit {
		c.err = fmt.Errorf("later commit %s is not a descendant of %s", h.laterCommit, h.commit)
	}
	return tip
}

// checkOutCommit marks files with missing blobs as skip-worktree, so that a clone without its large files has a clean status.
func (c *checkout) checkOutCommit(commit string) {
	c.runGit("update-ref", "HEAD", commit)
	c.runGit("read-tree", commit)
	if c.err == nil {
		c.runGit("checkout-index", "--all", "--force", "--index")
		c.err = nil
	}
	c.pipeGit(c.runGit("ls-files", "-z", "--deleted", "--modified"), "update-index", "-z", "--skip-worktree", "--stdin")
}

// uncommitHead resets the branch to HEAD's parent and leaves HEAD's changes in the working tree, last modified at commitTime.
func (c *checkout) uncommitHead(commitTime time.Time) {
	for _, name := range splitRecords(c.runGit("diff-tree", "-r", "-z", "--name-only", "HEAD^", "HEAD")) {
		_ = os.Chtimes(filepath.Join(c.directory, name), commitTime, commitTime) // The commit may have deleted name.
	}
	descendantRefs := c.runGit("for-each-ref", "--contains=HEAD", "--format=%(refname)", "refs/remotes", "refs/tags")
	for _, ref := range strings.Fields(descendantRefs) {
		c.deleteRef(ref)
	}
	c.runGit("reset", "--quiet", "HEAD^")
}

// deleteNewerRefs deletes the remote branches and tags whose commit is newer than the Unix time maxTime.
func (c *checkout) deleteNewerRefs(maxTime int64) {
	for line := range strings.Lines(c.runGit("for-each-ref", "--format=%(refname) %(committerdate:unix)%(*committerdate:unix)")) {
		ref, field, _ := strings.Cut(strings.TrimSpace(line), " ")
		if commitTime, _ := strconv.ParseInt(field, 10, 64); commitTime > maxTime && !strings.HasPrefix(ref, "refs/heads/") {
			c.deleteRef(ref)
		}
	}
}

// deleteRef keeps origin/HEAD, whose target buildCheckout recreates.
func (c *checkout) deleteRef(ref string) {
	if ref != "refs/remotes/origin/HEAD" {
		c.runGit("update-ref", "-d", ref)
	}
}
