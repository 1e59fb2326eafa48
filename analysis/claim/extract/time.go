package extract

import (
	"strings"
	"unicode/utf8"

	"handoff/analysis/claim"
	"handoff/analysis/document"
	"handoff/analysis/phrase"
	"handoff/analysis/timestamp"
)

// Time extracts dates and times of day.
var Time = &Extractor{shapes: hasDigit | isProminent, extractID: (*blockExtractor).extractTime}

var (
	monthNames      = phrase.Named("extract.month_names")
	writeTimeLabels = phrase.Named("extract.write_time_labels")
)

func (x *blockExtractor) extractTime(i int) {
	word := strings.TrimPrefix(x.Word(i), "~")
	if !x.canStartTime(i, word) {
		return
	}
	start := int(x.Tokens[i].End) - len(word)
	parsed, length := timestamp.Parse(x.Text[start:])
	last := x.TokenAfter(start + length - 1)
	if length == 0 || last >= len(x.Tokens) {
		return
	}
	// A date that continues within its token is part of a file name.
	tokenEnd := int(x.Tokens[last].End)
	if !parsed.HasClock && x.Word(last)[0] < utf8.RuneSelf && strings.Trim(x.Text[min(start+length, tokenEnd):tokenEnd], ".") != "" {
		return
	}
	c := x.addSpan(claim.Time, i, last, document.Span{Start: start, End: start + length}, "")
	c.When, c.KindIsExplicit = parsed, true
	label, hasLabel := x.findPrefix(writeTimeLabels, i)
	if hasLabel && x.followsLabel(i) && (x.startsClause(label) || x.startsClause(label-1)) && (x.isHeader || x.isStatusSection()) {
		c.State = claim.Current
	} else if x.isHeader {
		c.State, c.Rank = claim.Current, claim.RankWeakLabel
	}
}

// canStartTime is a cheap test that avoids running the patterns on most tokens.
func (x *blockExtractor) canStartTime(i int, word string) bool {
	return x.Matches(monthNames, i) ||
		word != "" && isDigit(word[0]) && (strings.ContainsAny(word, "-/.:") || x.Matches(monthNames, i+1) || strings.HasPrefix(word, "20"))
}

// FindWriteTime returns the time that a handoff states for itself: the one with such a label, or else the first in its header.
func FindWriteTime(claims []claim.Claim) timestamp.Partial {
	var best *claim.Claim
	for i := range claims {
		c := &claims[i]
		if c.Kind != claim.Time || c.State != claim.Current || !c.When.HasDate || c.InPastText {
			continue
		}
		if best == nil || c.Rank < best.Rank || c.Rank == best.Rank && c.When.HasClock && !best.When.HasClock && c.When.HasSameDate(best.When) {
			best = c
		}
	}
	if best == nil {
		return timestamp.Partial{}
	}
	return best.When
}
