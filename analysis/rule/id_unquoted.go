package rule

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"handoff/analysis/claim"
	"handoff/analysis/document"
)

var _ = register(Rule{Name: "id-unquoted", Level: Warning, Check: checkIDUnquoted}, Doc{
	Summary:    "A commit, pull request, run, process id, UUID or tracker key is outside backticks.",
	Rationale:  "An id in backticks is easy to copy, and markdown renderers do not alter it.",
	Contract:   "lineage",
	Bad:        "## 2 · What was built\n\n- The retry, in commit 4be91c0.",
	Good:       "## 2 · What was built\n\n- The retry, in commit `4be91c0`.",
	Fix:        "Puts it in backticks (safe).",
	Exceptions: "Ids in URLs, code blocks, quotations and front matter, and words that only look like ids.",
})

func checkIDUnquoted(p *Pass) {
	reportedEnd := 0
	for i := range p.Claims {
		c := &p.Claims[i]
		if !isUnquotedID(c) || !p.isAuthored(c.Block) || c.Block.Kind == document.FrontMatter {
			continue
		}
		text, first, last := c.Block.Tokenized(), findToken(c.Block, c.Span), findToken(c.Block, document.EmptySpan(c.Span.End-1))
		if last >= len(text.Tokens) || !isPlainToken(&text.Tokens[last]) || text.Tokens[last].IsLinkTarget ||
			c.Kind != claim.Custom && !c.KindIsExplicit && !p.isConfirmed(c) {
			continue
		}
		span := c.Block.TokenSpan(first, last)
		if span.Start < reportedEnd {
			continue
		}
		reportedEnd = span.End
		finding := p.Report(span, "%s is an id; put it in backticks", p.quoteSpan(span))
		if canAddBackticks(c.Block, span.Shift(-c.Block.Start)) {
			fix := p.NewFix("Put it in backticks", replaceSpan(span, "`"+p.Doc.Slice(span)+"`"))
			fix.IsSafe = true
			finding.AddFixes(fix)
		}
	}
}

func isUnquotedID(c *claim.Claim) bool {
	return !c.InCode && !c.LabeledAsOtherID && (c.Kind == claim.Commit || c.Kind != claim.Port && isLiveID(c)) && c.IsID()
}

// canAddBackticks reports whether backticks around span, an offset range in block's text, leave all other inline markup intact.
func canAddBackticks(block *document.Block, span document.Span) bool {
	text := block.Text()
	before, id, after := text[:span.Start], text[span.Start:span.End], text[span.End:]
	// A delimiter between a word and a backtick neither opens nor closes emphasis.
	outerBefore, outerAfter := strings.TrimRight(before, "*_~"), strings.TrimLeft(after, "*_~")
	previous, _ := utf8.DecodeLastRuneInString(outerBefore)
	next, _ := utf8.DecodeRuneInString(outerAfter)
	breaksEmphasis := outerBefore != before && unicode.In(previous, unicode.L, unicode.N) ||
		outerAfter != after && unicode.In(next, unicode.L, unicode.N)
	// The text of a reference link is its label, and markdown is not parsed inside an HTML tag.
	_, afterBracket, _ := strings.Cut(after, "]")
	isLabel := isEnclosed(before, after, "[", "]") && !strings.HasPrefix(afterBracket, "(")
	isEscaped := strings.HasSuffix(before, `\`) || strings.HasSuffix(before, "&")
	// A stray or adjacent backtick would pair with a new one.
	pairsBacktick := hasStrayBacktick(block) || strings.HasSuffix(before, "`") || strings.HasPrefix(after, "`")
	return !breaksEmphasis && !isLabel && !isEscaped && !pairsBacktick &&
		!isEnclosed(before, after, "<", ">") && !strings.ContainsAny(id, "`\\*~[]<>&\r\n")
}

// isEnclosed reports whether before has an unclosed opener, and after has a closer.
func isEnclosed(before, after, opening, closing string) bool {
	return strings.LastIndex(before, opening) > strings.LastIndex(before, closing) && strings.Contains(after, closing)
}

var hasStrayBacktick = newBlockMemo(func(text *document.TokenizedText) bool {
	count := strings.Count(text.Text, "`")
	for _, span := range text.CodeSpans {
		count -= strings.Count(text.Text[span.OuterSpan.Start:span.OuterSpan.End], "`")
	}
	return count > 0
})

func (p *Pass) isConfirmed(c *claim.Claim) bool {
	verified := p.findVerified(c)
	return verified != nil && verified.Result.IsConfirmed()
}
