package rule

import (
	"path"
	"slices"
	"strings"

	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/phrase"
)

var _ = register(Rule{Name: "worktree-missing", Level: Warning, Check: checkWorktreeMissing}, Doc{
	Summary:    "The handoff does not state the worktree's path, or whether there are unpushed commits.",
	Rationale:  "The successor may start in the wrong checkout, or remove the only copy of some work.",
	Contract:   "bullets",
	Bad:        "## Working tree\n\n- Clean.",
	Good:       "## Working tree\n\n- Clean, in `/srv/uploader`. Commit `4be91c0` is not pushed.",
	Fix:        "Inserts the measured working tree.",
	Exceptions: "Either may be in the header, the scope section or the branch section. Stating that it could not be verified is enough.",
})

var (
	pushWord       = phrase.Named("rule.push_word")
	unverifiedWord = phrase.Named("rule.unverified_word")
)

func checkWorktreeMissing(p *Pass) {
	part := p.findFilledPart(contract.Tree)
	if part == nil || hasPhrase(part.Content(), unverifiedWord) {
		return
	}
	blocks := slices.Concat(p.listHeaderBlocks(), p.listBlocks(contract.Tree, contract.Pull, contract.Goal))
	var missing []string
	if p.Stated.Worktree == "" && !slices.ContainsFunc(blocks, p.hasWorktreePath) {
		missing = append(missing, "the worktree's path")
	}
	// The first line of "git status -sb" has the upstream and the count of unpushed commits.
	if !hasPhrase(blocks, pushWord) && !hasSubstring(blocks, "...origin/") {
		missing = append(missing, "whether any commit is unpushed")
	}
	if len(missing) > 0 {
		p.Report(part.Name, "%q does not state %s", part.Section.Name, joinAlternatives(missing)).AddFixes(p.newMeasureFix("tree", part))
	}
}

var findDirectories = newTokenFinder(func(text *document.TokenizedText, i int) bool {
	word := strings.ReplaceAll(text.Word(i), `\`, "/")
	return path.Ext(word) != ".md" && (strings.HasPrefix(word, "~/") || strings.HasPrefix(word, "../") || strings.HasPrefix(word, "$home/") ||
		strings.Contains(word, "worktrees/") || word[0] == '/' && strings.Count(word, "/") > 1 || strings.HasPrefix(word[1:], ":/"))
})

// hasWorktreePath reports whether block has a path that could be the root of a checkout.
func (p *Pass) hasWorktreePath(block *document.Block) bool { return len(findDirectories(block)) > 0 }
