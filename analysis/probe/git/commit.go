package git

import (
	"strconv"
	"strings"
	"time"

	"handoff/analysis/fact"
)

// commitFormat prints one line per commit. Git strips newlines from these fields.
const commitFormat = "--format=%H%x00%P%x00%ct%x00%at%x00%m%x00%gs%x00%an%x00%s"

// commit holds the unredacted fields of commitFormat. Redaction is deferred to toFact, because most commits are never returned.
type commit struct {
	sha, parents, commitTime, authorTime string
	// mark is "<" for a commit only on the left side of A...B, and "-" for a boundary commit.
	mark string
	// reflogMessage is the message of a reflog entry.
	reflogMessage   string
	author, subject string
}

func (c commit) toFact() fact.Commit {
	if c.sha == "" {
		return fact.Commit{}
	}
	info := fact.Commit{SHA: c.sha, Subject: sanitizeText(c.subject), Author: sanitizeText(c.author), CommittedAt: parseUnixTime(c.commitTime)}
	if c.parents != "" {
		info.Parents = strings.Fields(c.parents)
	}
	return info
}

func (c commit) id() string { return c.sha }

func (c commit) isMerge() bool { return strings.Contains(c.parents, " ") }

func parseUnixTime(seconds string) time.Time {
	n, _ := strconv.ParseInt(seconds, 10, 64)
	return time.Unix(n, 0)
}

func newRevList(args ...string) invocation {
	return newInvocation("rev-list", "--no-commit-header", commitFormat).withArgs(args...)
}

// walkCommits calls visit for each commit that c prints in commitFormat. Non-empty paths restrict it to commits that change them.
func (r *repo) walkCommits(c invocation, visit func(commit) error, paths ...string) error {
	return r.scanRecords(c.withArgs("--").withArgs(paths...), '\n', func(line string) error {
		fields := strings.SplitN(line, "\x00", 8)
		if len(fields) != 8 || !fact.IsFullID(fields[0]) {
			return errUnexpectedOutput
		}
		return visit(commit{fields[0], fields[1], fields[2], fields[3], fields[4], fields[5], fields[6], fields[7]})
	})
}

// collectCommits returns the first limit commits that c prints.
func (r *repo) collectCommits(c invocation, limit int) (commits []commit, err error) {
	err = r.walkCommits(c, func(entry commit) error {
		if commits = append(commits, entry); len(commits) >= limit {
			return errStopReading
		}
		return nil
	})
	return commits, err
}

// readCommits returns the commits for the full IDs in shas. An ID that is not a commit has no entry.
func (r *repo) readCommits(shas []string) (map[string]commit, error) {
	commits := make(map[string]commit, len(shas))
	if len(shas) == 0 {
		return commits, nil
	}
	return commits, r.walkCommits(newRevList("--no-walk=unsorted", "--ignore-missing", "--stdin").withStdin(shas, "\n"), func(c commit) error {
		commits[c.sha] = c
		return nil
	})
}

// readReflog returns the reflog entries of ref, newest first, or none if ref does not exist.
func (r *repo) readReflog(ref string) ([]commit, error) {
	const maxEntries = 2000
	// git rev-list does not print reflog messages, so this uses git log.
	return r.collectCommits(newInvocation("log", commitFormat, "--walk-reflogs", "--ignore-missing", ref), maxEntries)
}

func (r *repo) measureStashes(fact.Stashes) ([]fact.Commit, error) {
	entries, err := r.readReflog("refs/stash")
	return mapSlice(entries, commit.toFact), err
}

func (r *repo) measureBySubject(queries []fact.CommitsBySubject) resultLookup[fact.CommitsBySubject, []fact.Commit] {
	const maxSearchedCommits = 100_000
	prefixes := mapSlice(queries, func(q fact.CommitsBySubject) string { return strings.ToLower(q.Prefix) })
	matches := map[fact.CommitsBySubject][]fact.Commit{}
	commitCount := 0
	err := r.walkCommits(newRevList("--all"), func(c commit) error {
		if commitCount++; commitCount > maxSearchedCommits {
			return errHistoryLimit
		}
		subject := strings.ToLower(c.subject)
		for i, q := range queries {
			if strings.HasPrefix(subject, prefixes[i]) && len(matches[q]) < fact.MaxCommits {
				matches[q] = append(matches[q], c.toFact())
			}
		}
		return nil
	})
	return func(q fact.CommitsBySubject) ([]fact.Commit, error) {
		if len(matches[q]) > 0 {
			return matches[q], nil
		}
		return nil, r.checkSearchComplete(err)
	}
}
