package rule

import (
	"slices"
	"strings"

	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/phrase"
)

var _ = register(Rule{Name: "prediction-as-fact", Level: Info, Check: checkPredictionAsFact}, Doc{
	Summary:    "A prediction is labelled only `measured`.",
	Rationale:  "`measured` means that the session ran a command and read its output. A prediction is less reliable.",
	Contract:   "lineage",
	Bad:        "## 4 · Gotchas and observations\n\n- measured, v2.4: the store will probably drop idle connections.",
	Good:       "## 4 · Gotchas and observations\n\n- measured, v2.4: the store drops idle connections, so you should reconnect.",
	Fix:        "Changes the label to `predicted`. In an item with several sentences, labels only the prediction.",
	Exceptions: "\"You should\" is advice, not a prediction.",
})

var (
	uncertaintyWord = phrase.Named("rule.uncertainty_word")
	predictedWord   = phrase.Named("rule.predicted_word")
)

// prediction holds the token range of an uncertaintyWord, and the token index of the label "measured" in the same block.
type prediction struct{ first, last, labelIndex int }

var findPrediction = newBlockMemo(func(text *document.TokenizedText) *prediction {
	label := slices.IndexFunc(text.Tokens, func(token document.Token) bool {
		return strings.EqualFold(text.Text[token.Start:token.End], "measured")
	})
	for first, last := range text.FindAll(uncertaintyWord) {
		isAdvice := text.Word(first) == "should" && (!text.SameClause(last, last+1) ||
			isOneOf(text.Word(first-1), "you we it successor") && !isOneOf(text.Word(last+1), "be work pass finish"))
		if label >= 0 && !isAdvice {
			return &prediction{first, last, label}
		}
	}
	return nil
})

func checkPredictionAsFact(p *Pass) {
	for _, block := range p.authoredBlocks {
		text := block.Tokenized()
		if !text.Contains(uncertaintyWord) || !text.Contains(labelWord) || text.Contains(predictedWord) || isCode(block) {
			continue
		}
		found := findPrediction(block)
		if found == nil || p.hasRole(block, contract.Conventions) {
			continue
		}
		span, edit := block.TokenSpan(found.first, found.last), replaceSpan(block.TokenSpan(found.labelIndex, found.labelIndex), "predicted")
		if end := len(text.Tokens) - 1; !text.SameSentence(0, end) || text.Contains(perishableWord) {
			for end = found.last; text.SameSentence(end, end+1) && text.Tokens[end+1].CodeSpanID == 0 && !text.Tokens[end+1].IsLinkTarget; {
				end++
			}
			edit = insertText(block.TokenSpan(end, end).End, " (predicted)")
		}
		p.Report(span, "%s is a prediction in an item labelled measured; label it predicted", p.quoteSpan(span)).
			AddFixes(p.NewFix("Label it predicted", edit))
	}
}
