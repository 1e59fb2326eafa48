package git

import (
	"slices"
	"strings"

	"handoff/analysis/fact"
)

func (r *repo) measureSuccessor(q fact.Successor) (fact.SuccessorInfo, error) {
	original, err := r.resolveCommit(q.SHA)
	if err != nil {
		return fact.SuccessorInfo{}, err
	}
	reachable, err := r.getReachable()
	isReachable := newSet(mapSlice(reachable, commit.id))
	if err != nil || isReachable[original.sha] {
		return fact.SuccessorInfo{}, err
	}
	versions, err := r.listAmendments(original)
	if err != nil {
		return fact.SuccessorInfo{}, err
	}
	for _, version := range slices.Backward(versions) {
		if isReachable[version.sha] {
			return classifyRewrite(original, version), nil
		}
		if found := reachable.findRebasedCopy(version); found.sha != "" {
			return classifyRewrite(original, found), nil
		}
	}
	info, err := r.findSuccessorByPatch(versions[len(versions)-1], reachable)
	switch {
	case info.RewriteKind != "":
		return info, nil
	case err == nil && !reachable.isCompleteSince(original):
		return info, errHistoryLimit
	}
	return info, r.checkSearchComplete(err)
}

// listAmendments returns original followed by its successive amended versions, according to the HEAD reflog.
func (r *repo) listAmendments(original commit) ([]commit, error) {
	entries, err := r.getHeadReflog()
	versions := []commit{original}
	for i := len(entries) - 1; i > 0; i-- {
		next := entries[i-1]
		if entries[i].sha == versions[len(versions)-1].sha && strings.HasPrefix(next.reflogMessage, "commit (amend)") {
			versions = append(versions, next)
		}
	}
	return versions, err
}

func (r *repo) findSuccessorByPatch(original commit, reachable history) (fact.SuccessorInfo, error) {
	diverged, err := r.findDivergence(original.sha, []string{"--all"})
	if err != nil || len(diverged.commits) == 0 {
		return fact.SuccessorInfo{}, err
	}
	candidates := reachable.selectCandidates(diverged)
	matches, err := r.matchByPatchID([]diffRange{{tip: original.sha}}, candidates)
	if err != nil {
		return fact.SuccessorInfo{}, err
	}
	found, isSamePatch := matches[original.sha]
	if isSamePatch && parsePullNumber(found.subject) == parsePullNumber(original.subject) {
		return classifyRewrite(original, found), nil
	}
	if !isSamePatch {
		found, err = r.findSquashCommit(diverged, candidates, true)
	}
	if found.sha == "" && err == nil {
		found, err = r.findSquashByBody(original, candidates)
	}
	if found.sha == "" {
		return fact.SuccessorInfo{}, err
	}
	return fact.SuccessorInfo{Commit: found.toFact(), RewriteKind: "squashed"}, nil
}

// findSquashByBody returns the unique pull request commit in candidates whose message lists the subject of original as a bullet, as a
// forge's squash merge does.
func (r *repo) findSquashByBody(original commit, candidates []commit) (commit, error) {
	const minSubjectLength = 20
	pullCommits := slices.DeleteFunc(slices.Clone(candidates), func(c commit) bool { return parsePullNumber(c.subject) == 0 })
	if len(original.subject) < minSubjectLength || len(pullCommits) == 0 {
		return commit{}, nil
	}
	c := newRevList("--no-walk", "--stdin", "--fixed-strings", "--grep=* "+original.subject)
	matches, err := r.collectCommits(c.withStdin(mapSlice(pullCommits, commit.id), "\n"), 2)
	if len(matches) != 1 {
		return commit{}, err
	}
	return matches[0], err
}

func classifyRewrite(original, successor commit) fact.SuccessorInfo {
	if original.parents == successor.parents {
		return fact.SuccessorInfo{Commit: successor.toFact(), RewriteKind: "amended"}
	}
	return fact.SuccessorInfo{Commit: successor.toFact(), RewriteKind: "rebased"}
}
