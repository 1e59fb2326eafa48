package git

import (
	"fmt"
	"slices"
	"strings"

	"handoff/analysis/fact"
)

// maxTipCandidates limits the unreachable descendants that are tested as the final tip of a deleted branch.
const maxTipCandidates = 10

// divergence is the part of a commit's history that is unreachable from a set of tips.
type divergence struct {
	// commits are ordered newest first. mergeBase is the latest common ancestor with the tips.
	commits   []commit
	mergeBase string
}

func (r *repo) findDivergence(sha string, tips []string) (diverged divergence, err error) {
	commits, err := r.collectCommits(newRevList("--boundary", "--topo-order", sha, "--not").withArgs(tips...), maxHistoryCommits)
	var bases []string
	for _, c := range commits {
		if c.mark == "-" {
			bases = append(bases, c.sha)
		} else {
			diverged.commits = append(diverged.commits, c)
		}
	}
	if err == nil && len(bases) > 1 {
		// Merging the tips into the branch creates several boundary commits; use the latest.
		bases, err = r.readRecords(newInvocation("merge-base", sha).withArgs(bases...), "\n")
	}
	if len(bases) > 0 && fact.IsFullID(bases[0]) {
		diverged.mergeBase = bases[0]
	}
	return diverged, err
}

// selectCandidates returns the commits of h that could be rewrites of diverged. It excludes merges, ancestors of diverged.mergeBase, and
// commits older than the first diverged commit.
func (h history) selectCandidates(diverged divergence) (candidates []commit) {
	ancestors := map[string]bool{diverged.mergeBase: true}
	for _, c := range h {
		if ancestors[c.sha] {
			for parent := range strings.FieldsSeq(c.parents) {
				ancestors[parent] = true
			}
		} else if !c.isMerge() && !parseUnixTime(c.commitTime).Before(parseUnixTime(diverged.commits[len(diverged.commits)-1].authorTime)) {
			candidates = append(candidates, c)
		}
	}
	return candidates
}

// findSquashCommit returns the candidate whose patch equals the combined diff of diverged. If isBranchDeleted, the branch may have
// advanced before the merge, so unreachable descendants of its tip are tested too.
func (r *repo) findSquashCommit(diverged divergence, candidates []commit, isBranchDeleted bool) (commit, error) {
	if diverged.mergeBase == "" {
		return commit{}, nil
	}
	ranges := []diffRange{{diverged.commits[0].sha, diverged.mergeBase}}
	if isBranchDeleted {
		unreachable, err := r.getUnreachable()
		if err != nil {
			return commit{}, err
		}
		base := diverged.mergeBase
		isUnreachable := newSet(mapSlice(unreachable, commit.id))
		for _, c := range findDescendants(unreachable, diverged.commits[0].sha) {
			// A merge of a reachable commit advances the merge base.
			if _, secondParent, _ := strings.Cut(c.parents, " "); fact.IsFullID(secondParent) && !isUnreachable[secondParent] {
				base = secondParent
			}
			ranges = append(ranges, diffRange{c.sha, base})
		}
		ranges = slices.Delete(ranges, 1, max(1, len(ranges)-maxTipCandidates))
	}
	matches, err := r.matchByPatchID(ranges, candidates)
	for _, d := range ranges {
		if match, ok := matches[d.tip]; ok {
			return match, nil
		}
	}
	if isBranchDeleted {
		if match := findSquashBySubject(diverged.commits[0], candidates); match.sha != "" {
			return match, nil
		}
	}
	return commit{}, err
}

// findSquashBySubject returns the unique candidate with the author of original and its subject followed by " (#N)". Patches are not
// compared, because review can change them.
func findSquashBySubject(original commit, candidates []commit) (found commit) {
	for _, c := range candidates {
		suffix, ok := strings.CutPrefix(c.subject, original.subject)
		if ok && c.author == original.author && suffix == fmt.Sprintf(" (#%d)", parsePullNumber(suffix)) {
			if found.sha != "" {
				return commit{}
			}
			found = c
		}
	}
	return found
}

const (
	// maxComparedCommits limits the commits whose changed paths are listed, and maxPatches those whose patches are read.
	maxComparedCommits = 1000
	maxPatches         = 100
)

// diffRange is the diff from base to tip. An empty base means the parent of tip.
type diffRange struct{ tip, base string }

func (d diffRange) formatInput() string { return strings.TrimSpace(d.tip + " " + d.base) }

// matchByPatchID maps the tip of each of ranges to the oldest of candidates with the same patch ID. Tips must be unique and must not be
// in candidates.
func (r *repo) matchByPatchID(ranges []diffRange, candidates []commit) (map[string]commit, error) {
	if len(ranges) == 0 || len(candidates) == 0 {
		return nil, nil
	}
	lines := mapSlice(ranges, diffRange.formatInput)

	// Comparing changed paths reads only tree objects, which is cheap and excludes most candidates.
	files, err := r.listChangedPaths(ranges, candidates)
	joinPaths := func(sha string) string { return strings.Join(files[sha], "\x00") }
	targets := newSet(mapSlice(ranges, func(d diffRange) string { return joinPaths(d.tip) }))
	var samePathCommits []commit
	for _, c := range slices.Backward(candidates) {
		if len(samePathCommits) < maxPatches && len(files[c.sha]) > 0 && targets[joinPaths(c.sha)] {
			samePathCommits = append(samePathCommits, c)
		}
	}
	if err != nil || len(samePathCommits) == 0 {
		return nil, err
	}

	ids, err := r.computePatchIDs(slices.Concat(mapSlice(samePathCommits, commit.id), lines))
	matches := map[string]commit{}
	for _, d := range ranges {
		index := slices.IndexFunc(samePathCommits, func(c commit) bool { return ids[c.sha] == ids[d.tip] })
		if index >= 0 && ids[d.tip] != "" {
			matches[d.tip] = samePathCommits[index]
		}
	}
	return matches, err
}

// listChangedPaths maps the tip of each of ranges, and each of the oldest maxComparedCommits candidates, to the paths that it changes.
func (r *repo) listChangedPaths(ranges []diffRange, candidates []commit) (map[string][]string, error) {
	files, shas := map[string][]string{}, mapSlice(candidates[max(0, len(candidates)-maxComparedCommits):], commit.id)
	c := newDiffInvocation("diff-tree", "--stdin", "--no-renames").withStdin(append(shas, mapSlice(ranges, diffRange.formatInput)...), "\n")
	return files, r.scanChanges(c, nil, func(sha string, change fact.Change) error {
		files[sha] = append(files[sha], change.Path)
		return nil
	})
}

// computePatchIDs omits context lines, which other commits may have changed before the merge.
func (r *repo) computePatchIDs(lines []string) (map[string]string, error) {
	c := newDiffInvocation("diff-tree", "--stdin", "--no-renames", "--patch", "--unified=0", "--full-index")
	patches, err := r.readOutput(c.withStdin(lines, "\n"))
	if err != nil {
		return nil, err
	}
	pairs, err := r.readRecords(invocation{args: []string{"patch-id", "--verbatim"}, stdin: patches}, "\n")
	ids := map[string]string{}
	for _, pair := range pairs {
		id, sha, _ := strings.Cut(pair, " ")
		ids[sha] = id
	}
	return ids, err
}
