package rule

import (
	"unicode"

	"handoff/analysis/document"
	"handoff/analysis/phrase"
)

var _ = register(Rule{Name: "not-english", Level: Info, Check: checkNotEnglish}, Doc{
	Summary:   "The prose is not in English. There is one finding per file.",
	Rationale: "The convention requires English for everything that is written to the repository.",
	Contract:  "lineage",
	Bad:       "## 9 · Conventions the owner cares about\n\n- Los cambios se revisan antes de que lleguen a la rama principal.",
	Good: "## 9 · Conventions the owner cares about\n\n" +
		"- The owner said: \"los cambios se revisan antes de que lleguen a la rama principal\".",
	Exceptions: "Quotations, code, names and short phrases.",
})

var (
	englishWord = phrase.Named("rule.english_word")
	foreignWord = phrase.Named("rule.foreign_word")
)

var isForeignLanguage = newBlockMemo(func(text *document.TokenizedText) bool {
	const minLetters, minWords = 12, 3
	if text.Shapes&document.NotASCII == 0 && !text.Contains(foreignWord) {
		return false
	}
	var latin, other, english, foreign int
	for i := range text.Tokens {
		if token := &text.Tokens[i]; !isPlainToken(token) || token.IsLinkTarget {
			continue
		}
		if text.Matches(englishWord, i) {
			english++
		} else if text.Matches(foreignWord, i) {
			foreign++
		}
		for _, r := range text.Word(i) {
			if r >= 'a' && r <= 'z' {
				latin++
			} else if r > unicode.MaxLatin1 && unicode.IsLetter(r) && !unicode.Is(unicode.Latin, r) {
				other++
			}
		}
	}
	return english == 0 && (foreign >= minWords || other >= minLetters && 2*other > latin)
})

func checkNotEnglish(p *Pass) {
	var finding *Finding
	for _, block := range p.authoredBlocks {
		if isCode(block) || block.IsQuoted || !isForeignLanguage(block) {
			continue
		}
		span := p.findFirstLine(block)
		if finding == nil {
			finding = p.Report(span, "%s is not in English; translate it, or mark it as a quotation", p.quoteSpan(span))
		} else {
			finding.Related = append(finding.Related, span)
		}
	}
}
