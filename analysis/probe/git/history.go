package git

import (
	"errors"
	"slices"
	"strings"

	"handoff/analysis/fact"
)

// maxHistoryCommits limits the commits searched for rewrites and merges.
const maxHistoryCommits = 3000

var errHistoryLimit = errors.New("not found in the most recent commits; older history was not searched")

// history holds the newest commits of a revision walk, newest first, up to maxHistoryCommits.
type history []commit

func (r *repo) readDefaultHistory() (history, error) { return r.readTargetHistory("") }

// readTargetHistory reads the history of target, as in fact.MergeStatus.
func (r *repo) readTargetHistory(target string) (history, error) {
	tips, err := r.buildTipArguments(fact.TargetRefs, target)
	if err != nil {
		return nil, err
	}
	return r.collectCommits(newRevList(tips...), maxHistoryCommits)
}

// readReachable excludes the stash, whose commits duplicate changes but are never successors.
func (r *repo) readReachable() (history, error) {
	return r.collectCommits(newRevList("--exclude=refs/stash", "--exclude=refs/notes/*", "--all"), maxHistoryCommits)
}

func (r *repo) readHeadReflog() ([]commit, error) { return r.readReflog("HEAD") }

// readUnreachable returns the commits reachable only from a reflog, children before parents.
func (r *repo) readUnreachable() ([]commit, error) {
	return r.collectCommits(newRevList("--topo-order", "--reflog", "--not", "--all"), maxHistoryCommits)
}

// isCompleteSince reports whether h extends back to the author date of c, and so includes any rewrite or merge of c.
func (h history) isCompleteSince(c commit) bool {
	return len(h) < maxHistoryCommits || c.sha != "" && parseUnixTime(h[len(h)-1].commitTime).Before(parseUnixTime(c.authorTime))
}

// findDescendants returns the descendants of sha in commits, oldest first.
func findDescendants(commits []commit, sha string) (descendants []commit) {
	inSubtree := map[string]bool{sha: true}
	for _, c := range slices.Backward(commits) {
		if slices.ContainsFunc(strings.Fields(c.parents), func(parent string) bool { return inSubtree[parent] }) {
			inSubtree[c.sha] = true
			descendants = append(descendants, c)
		}
	}
	return descendants
}

// findRebasedCopy returns the commit of h with the same author, author date and subject as original, which a rebase preserves.
func (h history) findRebasedCopy(original commit) (found commit) {
	for _, c := range h {
		if c.sha == original.sha || c.authorTime != original.authorTime || c.author != original.author || c.subject != original.subject {
			continue
		}
		// A script can create a parent with identical metadata in the same second.
		if c.sha == original.parents {
			continue
		}
		if c.parents == original.parents {
			return c
		}
		if found.sha == "" {
			found = c
		}
	}
	return found
}
