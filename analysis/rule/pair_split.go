package rule

import (
	"handoff/analysis/fact"
	"handoff/analysis/pathutil"
)

var _ = register(Rule{Name: "pair-split", Level: Info, Check: checkPairSplit}, Doc{
	Summary:      "One file of the pair is committed without the other.",
	Rationale:    "A successor in another clone gets only one of the two files.",
	Precondition: "in the bad case, the summary is committed and the skill is not.",
	Contract:     "paired",
	Bad:          exampleMeta + "`skills/handoff/retries/SKILL.md`",
	Good:         exampleMeta + "`skills/handoff/retries/SKILL.md`",
	Exceptions:   "A skill from an earlier handoff, whose committed text does not name this summary yet.",
})

func checkPairSplit(p *Pass) {
	companion := p.Companion
	name, file := p.readClaimedFile(companion)
	skill, inside := pathutil.Relative(p.Repo.Handoff.Root, name)
	if !inside || !file.Value.Exists {
		return
	}
	summaryCommit, skillCommit := p.Repo.HandoffCommit(), fact.Get(p.Repo, fact.LastCommit{Root: p.Repo.Handoff.Root, Path: skill})
	switch {
	case !summaryCommit.OK() || !skillCommit.OK():
	case summaryCommit.Value.SHA != "" && skillCommit.Value.SHA == "":
		p.Report(companion.Span, "This summary is committed, but the skill %s is not; commit it too", p.quoteSpan(companion.Span))
	case summaryCommit.Value.SHA == "" && skillCommit.Value.SHA != "" &&
		p.hasBacklink(fact.Get(p.Repo, fact.Blob{Root: p.Repo.Handoff.Root, SHA: skillCommit.Value.SHA, Path: skill}).Value):
		p.Report(companion.Span, "The skill %s is committed, but this summary is not; commit it too", p.quoteSpan(companion.Span))
	}
}
