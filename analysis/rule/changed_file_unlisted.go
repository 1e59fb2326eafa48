package rule

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/repo"
	"handoff/snippets"
)

var _ = register(Rule{Name: "changed-file-unlisted", Level: Warning, Check: checkChangedFileUnlisted}, Doc{
	Summary:      "Git shows a changed file that the handoff does not list.",
	Rationale:    "The successor cannot tell whether the change is part of the work or can be discarded.",
	Precondition: "`src/limit.go` is new, and not committed.",
	Contract:     "compact",
	Bad:          "## Current working tree\n\n- Tests: not run.",
	Good:         "## Current working tree\n\n- created: `src/limit.go`\n- Tests: not run.",
	Fix:          "Lists the files.",
	Exceptions:   "The handoff itself, files in a listed directory, files counted by \"and 12 more\", and handoffs that are not current.",
})

func checkChangedFileUnlisted(p *Pass) {
	part := p.findFilledPart(contract.Tree)
	if part == nil || hasPhrase(part.Content(), unverifiedWord) {
		return
	}
	changes := p.filterUnlisted(p.listChanges())
	if len(changes) <= sumOmittedCounts(part.Content()) {
		return
	}
	count, paths := snippets.FormatCount(len(changes), "changed file"), snippets.FormatList(repo.ChangePaths(changes))
	finding := p.Report(part.Name, "Git shows %s that the handoff does not list: %s", count, paths)
	finding.AddFixes(p.newLazyFix("List the changed files", func() document.Edit {
		const maxListed = 30
		var lines []string
		for _, change := range changes[:min(len(changes), maxListed)] {
			lines = append(lines, "- "+string(change.Kind)+": "+formatCode(change.Path))
		}
		if len(changes) > maxListed {
			lines = append(lines, fmt.Sprintf("- and %d more", len(changes)-maxListed))
		}
		return p.appendToPart(part, strings.Join(lines, "\n"))
	}))
}

// listChanges returns the uncommitted changes, or nil if the handoff is not current or a drift finding already covers them.
func (p *Pass) listChanges() []fact.Change {
	if !p.hasCheckout() || p.HasTooManyClaims ||
		p.hasDrift(claim.TreeDiffers, claim.BranchDiffers, claim.BranchGone, claim.RemoteBranchMissing, claim.WorkLanded) {
		return nil
	}
	changes := p.Repo.ExcludeHandoffFiles(p.Repo.Status().Value.Changes)
	if len(changes) == 0 || !p.isCurrent() {
		return nil
	}
	return changes
}

func (p *Pass) filterUnlisted(changes []fact.Change) []fact.Change {
	if len(changes) == 0 {
		return nil
	}
	listed := map[string]bool{}
	for i := range p.Claims {
		if c := &p.Claims[i]; c.Kind == claim.Path && !c.InPastText {
			listed[path.Base(c.ID)] = true
		}
	}
	// A name such as LICENSE is not extracted as a claim, so the text is also searched for the first few paths.
	remainingSearches := 10
	return slices.DeleteFunc(changes, func(change fact.Change) bool {
		for name := range strings.SplitSeq(change.Path, "/") {
			if listed[name] {
				return true
			}
		}
		remainingSearches--
		return remainingSearches >= 0 && strings.Contains(p.Doc.Text, path.Base(change.Path))
	})
}

// sumOmittedCounts sums the numbers in phrases such as "and 12 more" in blocks.
func sumOmittedCounts(blocks []*document.Block) (sum int) {
	for _, block := range blocks {
		for _, index := range findOmittedCounts(block) {
			count, _ := strconv.Atoi(block.Tokenized().Word(index))
			sum += count
		}
	}
	return sum
}

var findOmittedCounts = newTokenFinder(func(text *document.TokenizedText, i int) bool {
	return text.Word(i-1) == "and" && isNumber(text.Word(i)) && isOneOf(text.Word(i+1), "more other others")
})
