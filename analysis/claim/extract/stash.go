package extract

import (
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/fact"
)

func (x *blockExtractor) extractStash(i int) {
	rest, isStash := strings.CutPrefix(x.Word(i), "stash@{")
	if number, ok := parseNumber(strings.TrimSuffix(rest, "}")); ok && isStash {
		c := x.addToken(claim.Worktree, i, x.Word(i))
		c.KindIsExplicit, c.Number, c.Operand = true, number, x.readStashEntry(i)
		if !x.isAssertedNow(i) && !x.restoresExistingStash(i) || x.occursNear(branchRemovalWords, i) {
			c.State = claim.NotAsserted
		}
	}
}

// readStashEntry reads what follows the stash at token i, up to the next stash or the end of the line.
func (x *blockExtractor) readStashEntry(i int) (entry claim.StashEntry) {
	const maxDescriptionLength = 1000
	start := int(x.Tokens[i].End)
	entry.Description, _, _ = strings.Cut(x.Text[start:min(start+maxDescriptionLength, len(x.Text))], "\n")
	entry.Description, _, _ = strings.Cut(entry.Description, "stash@")
	last := i
	if code, ok := x.CodeSpanAt(i); ok {
		last = code.Last
	}
	if x.Word(last+1) == "stash" && fact.IsObjectID(x.Word(last+2)) {
		entry.SHA = x.Word(last + 2)
	}
	return entry
}

// restoresExistingStash is true for "git stash pop" or "apply" before token i, unless an earlier command in the block creates the entry.
func (x *blockExtractor) restoresExistingStash(i int) bool {
	if x.Word(i-2) != "stash" || !x.isWord(i-1, "pop", "apply") || x.occursBefore(pastTenseWords, i) {
		return false
	}
	for other := max(i-maxTokenDistance, 0); other < i-2; other++ {
		if x.Word(other) == "stash" && !x.isWord(other+1, "list", "show", "pop", "apply", "drop") && x.Word(other-1) == "git" {
			return false
		}
	}
	return true
}
