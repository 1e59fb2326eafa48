package rule

import (
	"path/filepath"
	"slices"

	"handoff/analysis/fact"
	"handoff/analysis/history"
)

var _ = register(Rule{Name: "lineage-broken", Level: Error, Check: checkLineageBroken}, Doc{
	Summary:      "The file's number is a duplicate or is out of sequence, or its predecessor's file is missing.",
	Rationale:    "The files record the sequence of sessions.",
	Precondition: "the file is `api-handoff-01-handoff-02.md`. In the bad case, `api-handoff-01.md` was deleted.",
	Contract:     "lineage",
	Bad:          "# Session handoff: api-handoff-01-handoff-02" + lineageHeader,
	Good:         "# Session handoff: api-handoff-01-handoff-02" + lineageHeader,
	Exceptions:   "Lineages with different root session names are numbered separately.",
})

func checkLineageBroken(p *Pass) {
	name := filepath.Base(p.Path)
	predecessor, number, ok := history.ParseLineage(name)
	if !ok || number == 0 || !p.isInContractDirectory() {
		return
	}
	listing := fact.Get(p.Repo, fact.DirectoryListing{Dir: filepath.Dir(p.Path)})
	if !listing.OK() {
		return
	}
	duplicate, hasPrevious, rootName := "", number == 1, history.RootSessionName(name)
	for _, other := range listing.Value {
		if _, otherNumber, ok := history.ParseLineage(other); ok && other != name && history.RootSessionName(other) == rootName {
			hasPrevious = hasPrevious || otherNumber == number-1
			if otherNumber == number {
				duplicate = other
			}
		}
	}
	_, predecessorNumber, hasPredecessor := history.ParseLineage(predecessor + ".md")
	switch {
	case hasPredecessor && !slices.Contains(listing.Value, predecessor+".md"):
		p.Report(p.findTitleSpan(), "The predecessor's handoff, %s.md, is missing; restore it, because a lineage keeps every file", predecessor)
	case duplicate != "":
		p.Report(p.findTitleSpan(), "The number %02d is also used by %s; renumber the later file with the next unused number", number, duplicate)
	case !hasPrevious || number <= predecessorNumber:
		p.Report(p.findTitleSpan(), "The number %02d is out of sequence in this lineage; expected %02d",
			number, predecessorNumber+1)
	}
}
