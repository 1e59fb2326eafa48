package rule

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/phrase"
)

var _ = register(Rule{Name: "header-missing", Level: Warning, Check: checkHeaderMissing}, Doc{
	Summary: "A required header field is missing. `compact`: date and branch. `lineage`: also repository, working tree state and HEAD. " +
		"`paired`: file name, lifetime and companion.",
	Rationale:  "Without them a reader cannot tell how old the handoff is, or which work it is about.",
	Contract:   "compact",
	Bad:        "# Session handoff: retry uploads\n\n**Date:** 2026-03-10 14:20",
	Good:       "# Session handoff: retry uploads\n\nWritten 2026-03-10 14:20 on branch `main`.",
	Fix:        "Inserts the missing fields with measured values.",
	Exceptions: "A recognizable value, such as a date, needs no label.",
})

var treeWord = phrase.Named("rule.tree_word")

func checkHeaderMissing(p *Pass) {
	span, ok := p.findHeaderSpan()
	if !ok {
		return
	}
	header := p.listHeaderBlocks()
	var missing, labels []string
	for _, field := range p.Contract.Fields {
		if !slices.ContainsFunc(header, func(block *document.Block) bool {
			return hasField(block, field.Labels) || p.hasFieldValue(block, field.Key)
		}) && !p.isReportedElsewhere(field.Key) {
			missing, labels = append(missing, strconv.Quote(field.Labels[0])), append(labels, field.Labels...)
		}
	}
	if len(missing) > 0 {
		finding := p.Report(span, "The header does not state %s", joinAlternatives(missing))
		finding.AddFixes(p.newLazyFix("Insert the missing fields", func() document.Edit { return p.insertFields(labels, "") }))
	}
}

// isReportedElsewhere reports whether another rule reports the absence of the header field key.
func (p *Pass) isReportedElsewhere(key string) bool {
	return key == "companion" && !p.isCompanionNamed() || key == "lifetime" && p.isLifetimeMissing()
}

// hasField reports whether block has one of labels followed by a value.
func hasField(block *document.Block, labels []string) bool {
	text := block.Tokenized()
	for i := 0; i+1 < len(text.Tokens); i++ {
		if (text.Tokens[i].HasColon || block.Kind == document.Row) && slices.ContainsFunc(labels, func(label string) bool {
			return strings.EqualFold(text.Word(i), label[strings.LastIndexByte(label, ' ')+1:])
		}) {
			return true
		}
	}
	return false
}

func (p *Pass) hasFieldValue(block *document.Block, key string) bool {
	switch key {
	case "time":
		return p.matchIDKinds(claim.Time)(block)
	case "repository":
		return p.hasWorktreePath(block)
	case "branch":
		return p.matchIDKinds(claim.Branch)(block)
	case "tree":
		return block.Tokenized().Contains(treeWord)
	case "head":
		return p.matchIDKinds(claim.Commit)(block)
	case "file":
		return p.Path != "" && strings.Contains(block.Text(), filepath.Base(p.Path))
	case "lifetime":
		return block.Tokenized().Contains(lifetimeWord) || block.Tokenized().Contains(deletionWord)
	default:
		return p.Companion != nil && p.Companion.Block == block
	}
}

// findHeaderSpan returns the span for a finding about the header. ok is false if the contract has a Meta section that is not filled in.
func (p *Pass) findHeaderSpan() (span document.Span, ok bool) {
	if p.findSection(contract.Meta) == nil {
		return p.findTitleSpan(), true
	} else if part := p.findFilledPart(contract.Meta); part != nil {
		return part.Name, true
	}
	return span, false
}
