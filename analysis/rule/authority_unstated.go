package rule

import (
	"slices"

	"handoff/analysis/contract"
	"handoff/analysis/note"
	"handoff/analysis/phrase"
)

var _ = register(Rule{Name: "authority-unstated", Level: Info, Check: checkAuthorityUnstated}, Doc{
	Summary:   "The identity section does not name the harness or does not state a push policy.",
	Rationale: "The successor must run on the same harness, and must know whether it may push.",
	Contract:  "lineage",
	Bad:       "## 1 · Identity and authority\n\n- Owner: the storage team\n- Harness: Claude Code",
	Good:      "## 1 · Identity and authority\n\nYou work for the storage team, in Claude Code. Ask before you push.",
})

var pushPolicyWord = phrase.Named("rule.push_policy_word")

func checkAuthorityUnstated(p *Pass) {
	part := p.findFilledPart(contract.Identity)
	if part == nil {
		return
	}
	var missing []string
	if !hasPhrase(p.authoredBlocks, note.HarnessLabels) && !hasPhrase(slices.Concat(p.listHeaderBlocks(), part.Content()), aiName) {
		missing = append(missing, "the harness")
	}
	if !hasPhrase(p.listBlocks(contract.Identity, contract.Conventions), pushPolicyWord) {
		missing = append(missing, "the push policy")
	}
	if len(missing) > 0 {
		p.Report(part.Name, "%q does not state %s", part.Section.Name, joinAlternatives(missing))
	}
}
