package git

import (
	"slices"
	"strconv"
	"strings"

	"handoff/analysis/fact"
)

// newDiffInvocation returns subcommand with flags that disable the repository's external diff, textconv and submodule settings.
func newDiffInvocation(subcommand string, args ...string) invocation {
	return newInvocation(subcommand, "-r", "--root", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none").withArgs(args...)
}

// scanChanges calls visit for each change that c prints under paths. sha is the preceding commit header, or "" if there is none.
func (r *repo) scanChanges(c invocation, paths []string, visit func(sha string, change fact.Change) error) error {
	var sha, status, oldPath string
	return r.scanRecords(c.withArgs("-z", "--name-status", "--format=%H", "--").withArgs(paths...), 0, func(record string) error {
		switch {
		case status == "":
			record = strings.TrimPrefix(record, "\n")
			if fact.IsFullID(record) {
				sha = record
				return nil
			}
			if strings.Trim(record, "ADMRT0123456789") != "" {
				return errUnexpectedOutput
			}
			status = record
			return nil
		case status[0] == 'R' && oldPath == "":
			oldPath = record
			return nil
		}
		change := fact.Change{Kind: parseChangeKind(status), Path: record, OldPath: oldPath}
		status, oldPath = "", ""
		return visit(sha, change)
	})
}

// parseChangeKind converts statusCode, which has one letter per parent, or one each for the index and the working tree.
func parseChangeKind(statusCode string) fact.ChangeKind {
	switch {
	case strings.Contains(statusCode, "D"):
		return fact.Deleted
	case strings.Contains(statusCode, "R"):
		return fact.Renamed
	case strings.ContainsAny(statusCode, "AC"):
		return fact.Added
	}
	return fact.Modified
}

func sortByPath(changes []fact.Change) {
	slices.SortStableFunc(changes, func(a, b fact.Change) int { return strings.Compare(a.Path, b.Path) })
}

func (r *repo) measureDiff(q fact.Diff) (changes []fact.Change, err error) {
	if err := r.expandShortIDs(&q.From, &q.To); err != nil {
		return nil, err
	}
	err = r.scanChanges(newDiffInvocation("diff-tree", "--find-renames", q.From, q.To), nil, func(_ string, change fact.Change) error {
		changes = append(changes, change)
		return nil
	})
	sortByPath(changes)
	return changes, err
}

func (r *repo) measureCommitSize(q fact.CommitSize) (size fact.DiffStat, err error) {
	if err := r.expandShortIDs(&q.SHA); err != nil {
		return size, err
	}
	if r.getShallowBoundary()[q.SHA] {
		return size, errShallowClone
	}
	c := newDiffInvocation("diff-tree", "--no-commit-id", "--diff-merges=first-parent", "--find-renames", "--numstat", q.SHA+"^{commit}", "--")
	err = r.scanRecords(c, '\n', func(line string) error {
		fields := strings.SplitN(line, "\t", 3)
		if len(fields) != 3 {
			return errUnexpectedOutput
		}
		// The counts of a binary file are "-", which parses as 0.
		added, _ := strconv.Atoi(fields[0])
		removed, _ := strconv.Atoi(fields[1])
		size = fact.DiffStat{FileCount: size.FileCount + 1, AddedLines: size.AddedLines + added, RemovedLines: size.RemovedLines + removed}
		return nil
	})
	return size, err
}
