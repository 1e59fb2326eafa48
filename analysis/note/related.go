package note

import (
	"path/filepath"
	"slices"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/contract"
	"handoff/analysis/pathutil"
	"handoff/analysis/phrase"
	"handoff/analysis/repo"
)

var (
	predecessorLabels = phrase.Named("note.predecessor_labels")
	summaryWords      = phrase.Named("note.summary_words")
)

// ResolveCheckout returns the context that n's claims are verified in. It is the first step that queries facts.
func (n *Note) ResolveCheckout(environment repo.Environment) *repo.Context {
	handoff := repo.Handoff{Path: n.Path, Root: n.RepositoryRoot, Doc: n.Doc, Stated: n.Stated, UncommittedPaths: n.uncommittedPaths}
	for _, c := range append([]*claim.Claim{n.Companion}, n.Predecessors...) {
		if c != nil {
			handoff.RelatedFiles = append(handoff.RelatedFiles, n.ListCandidatePaths(c, environment.Home)...)
		}
	}
	return repo.Resolve(environment, handoff)
}

// findRelatedFiles sets Companion and Predecessors.
func (n *Note) findRelatedFiles() {
	for i := range n.Claims {
		c := &n.Claims[i]
		if c.Kind != claim.Path || !strings.HasSuffix(c.ID, ".md") {
			continue
		}
		if n.Companion == nil && n.isCompanion(c) {
			n.Companion = c
		}
		if hasPredecessorLabel(c) {
			n.Predecessors = append(n.Predecessors, c)
		}
	}
}

func (n *Note) isCompanion(c *claim.Claim) bool {
	spec, name := n.Recognition.Contract, filepath.Base(c.ID)
	if spec.Companion == "" || c.InPastText || name == filepath.Base(n.Path) {
		return false
	}
	if !spec.HasTrait(contract.PermanentSkill) {
		return name == contract.SkillFile
	}
	lower := strings.ToLower(name)
	return name != contract.SkillFile &&
		(c.Block.Tokenized().Mentions(summaryWords) || strings.Contains(lower, "summary") || strings.Contains(lower, "handoff"))
}

func hasPredecessorLabel(c *claim.Claim) bool {
	const maxLabelDistance = 4
	text := c.Block.Tokenized()
	for distance := 1; distance <= maxLabelDistance && text.Contains(predecessorLabels); distance++ {
		first := c.FirstToken()
		if _, ok := text.MatchEndingAt(predecessorLabels, first-distance); ok && text.SameSentence(first-distance, first) {
			return true
		}
	}
	return false
}

// ListCandidatePaths returns the absolute paths that the path claim c can mean: from the repository root, or from n's directory.
func (n *Note) ListCandidatePaths(c *claim.Claim, home string) (paths []string) {
	if local := pathutil.ExpandLocal(c.ID, home); local != "" {
		return []string{local}
	}
	for _, directory := range []string{n.RepositoryRoot, filepath.Dir(n.Path)} {
		if filepath.IsAbs(directory) {
			paths = append(paths, filepath.Join(directory, filepath.FromSlash(c.ID)))
		}
	}
	return slices.Compact(paths)
}
