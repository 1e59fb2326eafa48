package history

import (
	"path/filepath"
	"slices"
	"time"

	"handoff/analysis/fact"
	"handoff/analysis/repo"
)

// Choice is the result of ChooseCurrent.
type Choice struct {
	// Current is a path. It is empty if there is no handoff, or if there are several and all state another branch or worktree.
	Current string
	// Candidates lists the handoffs in the latter case.
	Candidates []Summary
}

// How closely a handoff matches a checkout, in ascending order.
const (
	matchesOtherWork int64 = iota
	matchesAnyWork
	matchesWorktree
	matchesBranch
)

// ChooseCurrent finds the current handoff of r's checkout. One in another checkout counts only if it names this branch or directory.
func ChooseCurrent(r *repo.Context, summaries []Summary) Choice {
	branch := ""
	if r.Checkout.OK() {
		branch = r.Head().Value.Branch
	}
	scoreMatch := func(s Summary) int64 {
		switch {
		case s.Branch != "" && s.Branch == branch:
			return matchesBranch
		case s.Worktree != "" && isCheckoutRoot(r, s.Worktree):
			return matchesWorktree
		case s.Branch == "" && s.Worktree == "":
			return matchesAnyWork
		}
		return matchesOtherWork
	}
	summaries = slices.DeleteFunc(slices.Clone(summaries), func(s Summary) bool {
		_, isInside := r.Rel(s.Path)
		return s.IsPermanentSkill || r.Checkout.OK() && !isInside && !s.IsLinked && scoreMatch(s) < matchesWorktree
	})
	if len(summaries) > 1 {
		summaries = removeSuperseded(summaries)
	}
	best := selectMax(summaries, scoreMatch)
	if len(best) == 0 || len(best) > 1 && scoreMatch(best[0]) == matchesOtherWork {
		return Choice{Candidates: best}
	}
	return Choice{Current: FindNewest(r, best).Path}
}

func isCheckoutRoot(r *repo.Context, stated string) bool {
	local := r.ExpandLocal(stated)
	return local != "" && (local == r.Root() || r.Checkout.OK() && fact.Get(r, fact.RealPath{Path: local}).Value == r.Root())
}

// removeSuperseded removes the handoffs that are archived, or that another in their directory follows.
func removeSuperseded(summaries []Summary) []Summary {
	hasSuccessor := map[string]bool{}
	for _, s := range summaries {
		for _, name := range s.Predecessors {
			if !s.IsArchived && name != filepath.Base(s.Path) {
				hasSuccessor[filepath.Join(filepath.Dir(s.Path), name)] = true
			}
		}
	}
	return slices.DeleteFunc(summaries, func(s Summary) bool { return s.IsArchived || hasSuccessor[s.Path] })
}

// FindNewest returns the newest of one or more handoffs, by stated time, then commit time, then modification time.
func FindNewest(r *repo.Context, summaries []Summary) Summary {
	var newest time.Time
	for _, s := range summaries {
		if earliest, _ := s.Written.Range(r.Now.Location()); s.Written.HasDate && earliest.After(newest) {
			newest = earliest
		}
	}
	// A date and a time on that date are a tie.
	summaries = slices.DeleteFunc(slices.Clone(summaries), func(s Summary) bool {
		_, latest := s.Written.Range(r.Now.Location())
		return !newest.IsZero() && (!s.Written.HasDate || !latest.After(newest))
	})
	getModTime := func(s Summary) int64 { return r.Stat(s.Path).Value.ModTime.UnixNano() }
	getCommitTime := func(s Summary) int64 {
		if path, isInside := r.Rel(s.Path); isInside {
			if commit := fact.Get(r, fact.LastCommit{Root: r.Root(), Path: path}).Value; commit.SHA != "" {
				return commit.CommittedAt.UnixNano()
			}
		}
		return getModTime(s)
	}
	summaries = selectMax(selectMax(summaries, getCommitTime), getModTime)
	return summaries[len(summaries)-1]
}

// selectMax returns the summaries with the highest score. A single one is not scored, so it queries no fact.
func selectMax(summaries []Summary, getScore func(Summary) int64) (best []Summary) {
	if len(summaries) < 2 {
		return summaries
	}
	var maxScore int64
	for _, s := range summaries {
		if score := getScore(s); best == nil || score > maxScore {
			best, maxScore = []Summary{s}, score
		} else if score == maxScore {
			best = append(best, s)
		}
	}
	return best
}
