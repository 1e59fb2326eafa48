package git

import (
	"cmp"
	"errors"
	"maps"
	"math/big"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"handoff/analysis/fact"
)

var errUnknownDefaultBranch = errors.New("the default branch is not known: run `git remote set-head origin --auto`")

// measureReachability requires that all queries have the same From and Target.
func (r *repo) measureReachability(queries []fact.Reachable) resultLookup[fact.Reachable, bool] {
	tipSet, target, shas := queries[0].From, queries[0].Target, mapSlice(queries, func(q fact.Reachable) string { return q.SHA })
	unreachable, err := r.findUnreachable(tipSet, target, shas)
	var present map[string]commit
	if errors.Is(err, errCommitNotFound) || errors.Is(err, errPartialClone) {
		// Retry without pruned commits, so that one of them does not fail the whole batch.
		if present, err = r.readCommits(shas); err == nil {
			unreachable, err = r.findUnreachable(tipSet, target, slices.Collect(maps.Keys(present)))
		}
	}
	var isAboveBoundary map[string]bool
	if err == nil && len(unreachable) > 0 && r.isShallow() {
		isAboveBoundary, err = r.findAboveShallowBoundary(slices.Collect(maps.Keys(unreachable)))
	}
	return func(q fact.Reachable) (bool, error) {
		switch {
		case err != nil:
			return false, err
		case present != nil && present[q.SHA].sha == "":
			return false, errCommitNotFound
		case unreachable[q.SHA] && r.isShallow() && !isAboveBoundary[q.SHA]:
			return false, errShallowClone
		}
		return !unreachable[q.SHA], nil
	}
}

// findUnreachable returns the commits in shas that are unreachable from tipSet.
func (r *repo) findUnreachable(tipSet fact.TipSet, target string, shas []string) (map[string]bool, error) {
	tips, err := r.buildTipArguments(tipSet, target)
	if err != nil || len(shas) == 0 {
		return nil, err
	}
	// --stdin precedes --ignore-missing, so only a missing tip, such as an unborn HEAD, is ignored.
	c := newInvocation("rev-list", "--stdin", "--ignore-missing", "--not").withArgs(tips...).withStdin(shas, "\n")
	unreachable, err := r.findInOutput(c, newSet(shas))
	if err != nil || len(unreachable) == 0 || tipSet != fact.AnyRef {
		return unreachable, err
	}
	// That walk depends on commit dates. Confirm unreachable commits with a plain listing, which clock skew does not affect.
	found, err := r.findInOutput(newInvocation("rev-list", "--all", "--max-count="+strconv.Itoa(maxHistoryCommits)), unreachable)
	maps.DeleteFunc(unreachable, func(sha string, _ bool) bool { return found[sha] })
	return unreachable, err
}

// findInOutput returns the subset of targets that c prints.
func (r *repo) findInOutput(c invocation, targets map[string]bool) (map[string]bool, error) {
	found := map[string]bool{}
	return found, r.scanRecords(c.withArgs("--"), '\n', func(sha string) error {
		if !fact.IsFullID(sha) {
			return errUnexpectedOutput
		}
		if targets[sha] {
			found[sha] = true
		}
		if len(found) == len(targets) {
			return errStopReading
		}
		return nil
	})
}

// buildTipArguments converts tipSet, with the target of fact.TargetRefs, to git rev-list arguments.
func (r *repo) buildTipArguments(tipSet fact.TipSet, target string) ([]string, error) {
	switch tipSet {
	case fact.AnyRef:
		return []string{"--all"}, nil
	case fact.RemoteRefs:
		return []string{"--remotes"}, nil
	case fact.HeadRef:
		return []string{"HEAD"}, nil
	}
	if strings.HasPrefix(target, "refs/") && isRefName(target) {
		if strings.HasSuffix(target, "/") {
			target = "--glob=" + target + "*"
		}
		return []string{target}, nil
	}
	refs, err := r.getRefs()
	tips := listBranchTips(refs, cmp.Or(target, refs.DefaultBranch))
	switch {
	case err == nil && target == "" && refs.DefaultBranch == "":
		err = errUnknownDefaultBranch
	case err == nil && target != "" && len(tips) == 0:
		err = errors.New("there is no branch called " + target)
	}
	return tips, err
}

func (r *repo) measureRange(q fact.Range) (fact.RangeInfo, error) {
	if err := r.expandShortIDs(&q.From, &q.To); err != nil {
		return fact.RangeInfo{}, err
	}
	if q.From == "" {
		commits, err := r.collectCommits(newRevList("--max-count="+strconv.Itoa(fact.MaxCommits), q.To), fact.MaxCommits)
		return fact.RangeInfo{Ahead: len(commits), Commits: mapSlice(commits, commit.toFact)}, err
	}
	return r.countAheadBehind(newRevList("--left-right", q.From+"..."+q.To))
}

func (r *repo) measureUnpushed(q fact.Unpushed) (fact.RangeInfo, error) {
	if err := r.expandShortIDs(&q.Rev); err != nil {
		return fact.RangeInfo{}, err
	}
	tipSet := fact.TargetRefs
	if q.Target == "" {
		tipSet = fact.RemoteRefs
	}
	tips, err := r.buildTipArguments(tipSet, q.Target)
	if err != nil {
		return fact.RangeInfo{}, err
	}
	return r.countAheadBehind(newRevList(q.Rev, "--not").withArgs(tips...))
}

func (r *repo) measureNarrowFetch(fact.NarrowFetch) (bool, error) {
	lines, err := r.readRecords(newSearch("config", "--get-regexp", `^remote\..*\.fetch$`), "\n")
	fetchesAll := map[string]bool{}
	for _, line := range lines {
		key, refspec, _ := strings.Cut(line, " ")
		fetchesAll[key] = fetchesAll[key] || strings.HasPrefix(strings.TrimPrefix(refspec, "+"), "refs/heads/*:")
	}
	return slices.Contains(slices.Collect(maps.Values(fetchesAll)), false), err
}

func (r *repo) countAheadBehind(c invocation) (info fact.RangeInfo, err error) {
	err = r.walkCommits(c, func(entry commit) error {
		switch {
		case r.getShallowBoundary()[entry.sha]:
			return errShallowClone
		case entry.mark == "<":
			info.Behind++
		default:
			if info.Ahead++; info.Ahead <= fact.MaxCommits {
				info.Commits = append(info.Commits, entry.toFact())
			}
		}
		return nil
	})
	return info, err
}

// readShallowBoundary returns the commits whose parents are missing from a shallow clone.
func (r *repo) readShallowBoundary() map[string]bool {
	return newSet(strings.Fields(readMetadataFile(filepath.Join(r.commonDir, "shallow"))))
}

func (r *repo) isShallow() bool { return len(r.getShallowBoundary()) > 0 }

// checkSearchComplete returns the reason that an empty history search is inconclusive: err, errShallowClone, or nil if it is conclusive.
func (r *repo) checkSearchComplete(err error) error {
	if err == nil && r.isShallow() {
		return errShallowClone
	}
	return err
}

// findAboveShallowBoundary reports which of shas descend from every shallow boundary commit, and so cannot be an ancestor of one.
func (r *repo) findAboveShallowBoundary(shas []string) (map[string]bool, error) {
	ancestorMasks := map[string]*big.Int{}
	fullMask := new(big.Int)
	boundaryCount := 0
	err := r.walkCommits(newRevList("--topo-order", "--reverse", "--stdin").withStdin(shas, "\n"), func(c commit) error {
		mask := new(big.Int)
		if r.getShallowBoundary()[c.sha] {
			fullMask.Or(fullMask, mask.SetBit(mask, boundaryCount, 1))
			boundaryCount++
		}
		for parent := range strings.FieldsSeq(c.parents) {
			if inherited := ancestorMasks[parent]; inherited != nil {
				mask.Or(mask, inherited)
			}
		}
		ancestorMasks[c.sha] = mask
		return nil
	})
	isAbove := map[string]bool{}
	for _, sha := range shas {
		isAbove[sha] = boundaryCount == len(r.getShallowBoundary()) && ancestorMasks[sha] != nil && ancestorMasks[sha].Cmp(fullMask) == 0
	}
	return isAbove, err
}
