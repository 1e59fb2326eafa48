package extract

import (
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/phrase"
)

// Run extracts the ids of CI runs.
var Run = &Extractor{shapes: hasDigit, extractID: (*blockExtractor).extractRun, extractState: (*blockExtractor).extractRunState}

var runLabels = phrase.Named("extract.run_labels")

func (x *blockExtractor) extractRun(i int) {
	const minRunIDLength = 8
	id := strings.TrimPrefix(x.Word(i), "#")
	number, ok := parseNumber(id)
	if !ok {
		x.extractForgeURL(i, claim.Run, "actions/runs")
		return
	}
	label, hasLabel := x.findPrefix(runLabels, i)
	if hasLabel && x.Word(label-1) == "gh" || len(id) >= minRunIDLength && (hasLabel || x.findColumn(i) == runColumn) {
		c := x.addToken(claim.Run, i, id)
		c.Number, c.KindIsExplicit, c.Repo = number, true, x.findRepoFlag(i)
	}
}

func (x *blockExtractor) extractRunState(index int) {
	c := &x.claims[index]
	if !x.isAsserted(c.first) || x.isInCommand(c.first) {
		return
	}
	if match := x.findStateAfter(index, ciStates); match.isFound() && x.isAssertedNow(match.first) {
		x.setState(c, match)
	} else if !match.isFound() && x.seemsToHaveState(c) {
		c.State = claim.Unparsed
	}
}
