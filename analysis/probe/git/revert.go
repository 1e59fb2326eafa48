package git

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"handoff/analysis/fact"
)

var (
	getRevertPattern     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\breverts\s+commit\s+([0-9a-f]{7,64})\b`) })
	getPullSuffixPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` \(#\d+\)$`) })
)

// revertCandidate is a commit with the ids that its message says it reverts.
type revertCandidate struct {
	commit
	revertedIDs []string
	// title is the subject without the number of a pull request.
	title string
}

// revertHistory is ordered newest first.
type revertHistory []revertCandidate

func (r *repo) measureReverts(queries []fact.Revert) resultLookup[fact.Revert, fact.Commit] {
	since := slices.Min(mapSlice(queries, func(q fact.Revert) int64 { return q.Since }))
	commits, err := r.readRevertHistory(since)
	return func(q fact.Revert) (fact.Commit, error) {
		index := slices.IndexFunc(commits, func(c revertCandidate) bool { return c.sha == q.SHA })
		if index < 0 {
			return commits.findRevert(revertCandidate{commit: commit{sha: q.SHA}}).toFact(), err
		}
		return commits[:index].findRevert(commits[index]).toFact(), err
	}
}

func (r *repo) readRevertHistory(since int64) (commits revertHistory, err error) {
	log := newInvocation("log", "-z", "--format=%H%n%ct%n%an%n%s%n%b", "--date-order", "--max-age="+strconv.FormatInt(since, 10),
		"--max-count="+strconv.Itoa(maxHistoryCommits), "--ignore-missing", "HEAD", "--")
	err = r.scanRecords(log, 0, func(record string) error {
		fields := strings.SplitN(record, "\n", 5)
		if len(fields) != 5 || !fact.IsFullID(fields[0]) {
			return errUnexpectedOutput
		}
		c := revertCandidate{commit: commit{sha: fields[0], commitTime: fields[1], author: fields[2], subject: fields[3]}}
		c.title = getPullSuffixPattern().ReplaceAllString(c.subject, "")
		if strings.Contains(record, "everts") {
			c.revertedIDs = mapSlice(getRevertPattern().FindAllStringSubmatch(record, -1), func(match []string) string { return match[1] })
		}
		commits = append(commits, c)
		return nil
	})
	return commits, err
}

// reverts reports whether c names target by id or, as a forge's squashed revert does, only by title.
func (c *revertCandidate) reverts(target *revertCandidate) bool {
	if len(c.revertedIDs) > 0 {
		return slices.ContainsFunc(c.revertedIDs, func(id string) bool { return strings.HasPrefix(target.sha, id) })
	}
	quoted, isRevert := strings.CutPrefix(c.title, `Revert "`)
	return isRevert && target.title != "" && (quoted == target.title+`"` || quoted == target.subject+`"`)
}

// findRevert returns the revert of target that is still in effect. h holds the commits after target.
func (h revertHistory) findRevert(target revertCandidate) commit {
	var revert commit
	// Each commit in the chain undoes the previous one, so the change is in effect after an even number of them.
	last := &target
	for i := len(h) - 1; i >= 0; i-- {
		switch c := &h[i]; {
		case revert.sha == "" && (c.reverts(last) || c.reverts(&target)):
			revert, last = c.commit, c
		case revert.sha != "" && (c.reverts(last) || target.title != "" && c.title == target.title):
			revert, last = commit{}, c
		}
	}
	return revert
}
