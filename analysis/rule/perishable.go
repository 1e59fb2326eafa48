package rule

import (
	"slices"
	"strings"
	"time"

	"handoff/analysis/claim"
	"handoff/analysis/compose"
	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/phrase"
	"handoff/snippets"
)

var (
	perishableWord = phrase.Named("rule.perishable_word")
	recheckWord    = phrase.Named("rule.recheck_word")
)

// findPerishableMark returns the span of the word PERISHABLE if block uses it as a label.
func findPerishableMark(block *document.Block) (document.Span, bool) {
	text := block.Tokenized()
	for i := 0; text.Contains(perishableWord) && i < len(text.Tokens); i++ {
		if text.Matches(perishableWord, i) && isLabelPosition(text, i) && text.Raw(i) == "PERISHABLE" {
			return block.TokenSpan(i, i), true
		}
	}
	return document.Span{}, false
}

// listPerishables returns the items that are marked as perishable, starting with those in the Live section.
func (p *Pass) listPerishables() []item {
	items := slices.DeleteFunc(slices.Clone(p.listItems(p.Parts.FindByRole(contract.Live))), func(it item) bool { return !it.isMarked() })
	for _, block := range p.authoredBlocks {
		if _, ok := findPerishableMark(block); ok && (block.Kind == document.Item || block.Kind == document.Paragraph) &&
			!p.hasRole(block, contract.Live, contract.Conventions) {
			if it := p.newItem(block); !slices.ContainsFunc(it.blocks, p.isUnfilled) {
				items = append(items, it)
			}
		}
	}
	return items
}

func (it *item) isMarked() bool { return it.hasBlock(matchPhrase(perishableWord)) }

// findMarkSpan returns the span for a finding about a perishable item: its mark, or else its first line.
func (p *Pass) findMarkSpan(it *item) document.Span {
	if span, ok := findPerishableMark(it.Block); ok {
		return span
	}
	return p.findItemSpan(it)
}

func (p *Pass) isTimed(it *item) bool {
	return p.HasTooManyClaims || it.hasBlock(func(block *document.Block) bool {
		claims := p.listClaims(block)
		for i := range claims {
			if claims[i].Kind == claim.Time && claims[i].When.HasClock {
				return true
			}
		}
		return false
	})
}

func (it *item) hasRecheck() bool {
	return it.hasBlock(func(block *document.Block) bool {
		text := block.Tokenized()
		hasCommandOrURL := len(text.CodeSpans) > 0 && block.Kind != document.Row || strings.Contains(text.Text, "://")
		return isCode(block) || text.Contains(recheckWord) && hasCommandOrURL ||
			slices.ContainsFunc(text.CodeSpans, func(span document.CodeSpan) bool { return span.Last > span.First })
	})
}

// isLiveID reports whether c is an id whose state can change without a change to the repository.
func isLiveID(c *claim.Claim) bool {
	return c.IsID() && slices.Contains([]claim.Kind{claim.Process, claim.Port, claim.Pull, claim.Run, claim.Custom}, c.Kind)
}

// findMeasurementTime returns the oldest measurement time of the item's live ids. ok is false if it has none or a claim does not hold.
func (p *Pass) findMeasurementTime(it *item) (oldest time.Time, ok bool) {
	oldest = p.Repo.Now
	for _, c := range p.listVerified(it.blocks...) {
		if live := isLiveID(c.Claim); !c.Result.IsConfirmed() && (live || c.Result == claim.Differs || !c.IsID()) {
			return oldest, false
		} else if live && !c.MeasuredAt.IsZero() {
			ok = true
			if c.MeasuredAt.Before(oldest) {
				oldest = c.MeasuredAt.In(p.Repo.Now.Location())
			}
		}
	}
	return oldest, ok
}

// findRecheckCommand returns the recheck command for the item's first live id, or else for its first id that is not a path.
func (p *Pass) findRecheckCommand(it *item) (command string) {
	for _, c := range p.listVerified(it.blocks...) {
		if recheck := p.Verifier.FormatRecheck(&c); recheck != "" && isLiveID(c.Claim) {
			return recheck
		} else if command == "" && c.Kind != claim.Path {
			command = recheck
		}
	}
	return command
}

// newPerishableFix returns the fix that adds the item's missing mark, time and recheck command, where they are known.
func (p *Pass) newPerishableFix(it item) Fix {
	return Fix{Title: "Complete the perishable item", Change: func() (document.Change, error) {
		var edits []document.Edit
		measuredAt, measured := p.findMeasurementTime(&it)
		timestamp, command := snippets.FormatTime(measuredAt), p.findRecheckCommand(&it)
		prefix, suffix, _ := strings.Cut(compose.FormatPerishable(timestamp, "\n", command), "\n")
		start := p.findItemSpan(&it).Start
		if len(it.Cells) > 0 {
			start = it.Cells[0].Start
		}
		switch timed := measured && !p.isTimed(&it); {
		case !it.isMarked() && timed:
			edits = append(edits, insertText(start, prefix))
		case !it.isMarked():
			edits = append(edits, insertText(start, "PERISHABLE: "))
		case timed:
			edits = append(edits, p.insertTime(&it, timestamp))
		}
		if command != "" && !it.hasRecheck() {
			edits = append(edits, p.appendSentence(it.Block, strings.TrimLeft(suffix, ". ")))
		}
		return document.Change{p.Doc.NewChange(p.Path, edits...)}, nil
	}}
}

func (p *Pass) insertTime(it *item, timestamp string) document.Edit {
	text := it.Tokenized()
	for first, last := range text.FindAll(labelWord) {
		if text.Word(first) == "measured" && (text.Tokens[last].HasColon || !text.SameClause(last, last+1)) {
			return insertText(it.TokenSpan(first, last).End, " "+timestamp)
		}
	}
	if mark, ok := findPerishableMark(it.Block); ok && text.Tokens[findToken(it.Block, mark)].CodeSpanID == 0 {
		return insertText(mark.End, ", measured "+timestamp)
	}
	return appendText(it.Block, " (measured "+timestamp+")")
}
