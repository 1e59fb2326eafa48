package git

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"handoff/analysis/fact"
)

func (r *repo) measureMergeStatus(q fact.MergeStatus) (info fact.MergeStatusInfo, err error) {
	refs, _ := r.getRefs() // readHistory returns any error.
	target, readHistory := cmp.Or(q.Target, refs.DefaultBranch), r.getDefaultHistory
	if target != refs.DefaultBranch {
		readHistory = func() (history, error) { return r.readTargetHistory(target) }
	}
	targetHistory, err := readHistory()
	if err != nil || q.Branch == target && q.Tip == "" {
		return fact.MergeStatusInfo{Contained: true}, err
	}
	branchTips := listBranchTips(refs, q.Branch)
	tip, err := r.findBranchTip(q, branchTips)
	if err != nil {
		return info, err
	}
	namedMerge := slices.IndexFunc(targetHistory, func(c commit) bool { return isMergeOfBranch(c, q.Branch) })
	if tip.sha == "" && namedMerge >= 0 {
		return markMerged(targetHistory[namedMerge], info), nil
	}
	if tip.sha != "" {
		info, err = r.compareWithTarget(q.Branch, target, tip, targetHistory, len(branchTips) == 0)
		if err != nil || info.Merged || info.Contained {
			return info, err
		}
		info.MayBeMerged = info.MayBeMerged || namedMerge >= 0
	}
	if !targetHistory.isCompleteSince(tip) {
		return info, errHistoryLimit
	}
	return info, r.checkSearchComplete(nil)
}

// compareWithTarget searches the history of target for tip, the last commit of branch, or for a rewritten copy. branch is "" for a commit.
func (r *repo) compareWithTarget(branch, target string, tip commit, commits history, isDeleted bool) (fact.MergeStatusInfo, error) {
	var info fact.MergeStatusInfo
	tips, _ := r.buildTipArguments(fact.TargetRefs, target) // Reading commits has returned any error.
	diverged, err := r.findDivergence(tip.sha, tips)
	switch {
	case err != nil:
		return info, err
	case len(diverged.commits) == 0 && (branch == target || branch == ""):
		return fact.MergeStatusInfo{Contained: true}, nil
	case len(diverged.commits) == 0:
		return r.classifyContainedBranch(branch, target, tip, commits)
	}
	candidates, ranges := commits.selectCandidates(diverged), []diffRange{{tip.sha, diverged.mergeBase}}
	if branch == "" {
		// A commit can be cherry-picked without its ancestors.
		ranges[0].base = ""
		if copies, err := r.matchByPatchID(ranges, candidates); err != nil || len(copies) > 0 {
			return markMerged(copies[tip.sha], info), err
		}
	}
	if info, err = r.detectRewrittenMerge(diverged, candidates, isDeleted); err != nil || info.Merged || len(candidates) == 0 {
		return info, err
	}
	// A commit that changes at least half of the same files may be a squash with edits.
	files, err := r.listChangedPaths(ranges, candidates)
	changed := newSet(files[tip.sha])
	info.MayBeMerged = slices.ContainsFunc(candidates, func(c commit) bool {
		sharedCount := len(slices.DeleteFunc(files[c.sha], func(path string) bool { return !changed[path] }))
		return sharedCount > 0 && 2*sharedCount >= len(changed)
	})
	return info, err
}

// findBranchTip returns q.Tip if set, else the first of branchTips, else the last commit of q.Branch in the HEAD reflog.
func (r *repo) findBranchTip(q fact.MergeStatus, branchTips []string) (commit, error) {
	shas := branchTips
	if q.Tip != "" {
		shas = []string{q.Tip}
	}
	if len(shas) > 0 {
		commits, err := r.readCommits(shas[:1])
		return commits[shas[0]], err
	}
	entries, err := r.getHeadReflog()
	for i := 1; i < len(entries); i++ {
		if strings.HasPrefix(entries[i-1].reflogMessage, "checkout: moving from "+q.Branch+" to ") {
			return entries[i], err
		}
	}
	return commit{}, err
}

// classifyContainedBranch distinguishes a merged branch from one that never diverged from target.
func (r *repo) classifyContainedBranch(branch, target string, tip commit, commits history) (fact.MergeStatusInfo, error) {
	info := fact.MergeStatusInfo{Contained: true}
	descendants := findDescendants(commits, tip.sha)
	containsTip := newSet(append(mapSlice(descendants, commit.id), tip.sha))
	for _, c := range descendants {
		if !c.isMerge() {
			continue
		}
		mergedParents := strings.Fields(c.parents)[1:]
		namesBranch := isMergeOfBranch(c, branch) && slices.ContainsFunc(mergedParents, func(sha string) bool { return containsTip[sha] })
		isPullMerge := mergedParents[0] == tip.sha && !strings.HasPrefix(c.subject, "Merge ") && parsePullNumber(c.subject) != 0
		if namesBranch || isPullMerge {
			return markMerged(c, info), nil
		}
	}
	// After a fast-forward, or a merge with a custom message, only the reflog records the branch name.
	entries, err := r.readReflog(localPrefix + strings.TrimPrefix(target, trackingPrefix+"origin/"))
	info.Merged = slices.ContainsFunc(entries, func(entry commit) bool {
		command, outcome, _ := strings.Cut(entry.reflogMessage, ": ")
		// A branch that starts at the merge commit only reuses the name.
		introducedTip := containsTip[entry.sha] && (entry.sha != tip.sha || strings.HasPrefix(outcome, "Fast-forward"))
		return introducedTip && (command == "merge "+branch || command == "merge origin/"+branch)
	})
	return info, err
}

// detectRewrittenMerge searches candidates for a squash of diverged, or for a rebased copy of each of its commits.
func (r *repo) detectRewrittenMerge(diverged divergence, candidates []commit, isBranchDeleted bool) (fact.MergeStatusInfo, error) {
	squash, err := r.findSquashCommit(diverged, candidates, isBranchDeleted)
	if squash.sha != "" {
		rebased := history{squash}.findRebasedCopy(diverged.commits[0]).sha != "" && len(diverged.commits) == 1
		return markMerged(squash, fact.MergeStatusInfo{Squashed: !rebased}), nil
	}
	nonMerges := slices.DeleteFunc(slices.Clone(diverged.commits), commit.isMerge)
	if err != nil || len(nonMerges) < 2 || len(nonMerges) > maxPatches {
		return fact.MergeStatusInfo{}, err
	}
	copies, err := r.matchByPatchID(mapSlice(nonMerges, func(c commit) diffRange { return diffRange{tip: c.sha} }), candidates)
	if len(copies) < len(nonMerges) {
		return fact.MergeStatusInfo{}, err
	}
	return markMerged(copies[nonMerges[0].sha], fact.MergeStatusInfo{}), nil
}

func markMerged(c commit, info fact.MergeStatusInfo) fact.MergeStatusInfo {
	info.Merged, info.MergeCommit, info.PullNumber = true, c.toFact(), parsePullNumber(c.subject)
	return info
}

// This pattern matches the default merge subjects of GitHub, git, GitLab, Gitea and Bitbucket, and captures the branch name.
var getMergeSubjectPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^Merge(?: pull request #\d+ from [^/ ]+/(\S+)| branch '(\S+)'| remote-tracking branch '[^/ ]+/(\S+)'` +
		`| pull request '.*' \(#\d+\) from (\S+)|d in (\S+))`)
})

func isMergeOfBranch(c commit, branch string) bool {
	if !c.isMerge() {
		return false
	}
	// The merge commit of a git pull has the same branch as source and target, and is excluded.
	match := getMergeSubjectPattern().FindStringSubmatch(c.subject)
	return match != nil && cmp.Or(match[1:]...) == branch && !strings.HasSuffix(c.subject, " into "+branch)
}

var getPullSubjectPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^Merge pull request #(\d+)|\((?:pull request )?#(\d+)\)(?:$| from )`)
})

func parsePullNumber(subject string) int {
	match := getPullSubjectPattern().FindStringSubmatch(subject)
	if match == nil {
		return 0
	}
	number, _ := strconv.Atoi(cmp.Or(match[1:]...))
	return number
}
