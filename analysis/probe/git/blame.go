package git

import (
	"strconv"
	"strings"

	"handoff/analysis/fact"
)

// measureBlame reads only objects: with a revision and --no-textconv, git runs no filter or converter of the repository.
func (r *repo) measureBlame(q fact.Blame) ([]fact.CommitTime, error) {
	var lines []fact.CommitTime
	var sha string
	commitTimes := map[string]string{}
	blame := newInvocation("blame", "--porcelain", "--no-textconv", "--ignore-revs-file=", "-w", q.SHA, "--", q.Path)
	err := r.scanRecords(blame, '\n', func(record string) error {
		// Each line of the file follows a header with its commit id. A commit's fields appear only the first time.
		switch key, value, _ := strings.Cut(record, " "); {
		case strings.HasPrefix(record, "\t"):
			lines = append(lines, fact.CommitTime{SHA: sha, Time: parseUnixTime(commitTimes[sha])})
		case key == "committer-time":
			commitTimes[sha] = value
		case fact.IsFullID(key):
			sha = key
		}
		return nil
	})
	return lines, err
}

func (r *repo) measureHeadReflog(fact.HeadReflog) ([]fact.ReflogEntry, error) {
	const maxEntries = 1000
	log := newInvocation("log", "--walk-reflogs", "--date=unix", "--format=%H %gd %gs", "--max-count="+strconv.Itoa(maxEntries), "HEAD", "--")
	records, err := r.readRecords(log, "\n")
	return mapSlice(records, func(record string) fact.ReflogEntry {
		selector, message, _ := strings.Cut(record, "} ")
		sha, seconds, _ := strings.Cut(selector, " HEAD@{")
		entry := fact.ReflogEntry{CommitTime: fact.CommitTime{SHA: sha, Time: parseUnixTime(seconds)}}
		entry.IsCommit = strings.HasPrefix(message, "commit")
		if move, isCheckout := strings.CutPrefix(message, "checkout: moving from "); isCheckout {
			entry.PreviousBranch, _, _ = strings.Cut(move, " ")
		}
		return entry
	}), err
}
