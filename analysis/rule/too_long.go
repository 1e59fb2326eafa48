package rule

import "unicode/utf8"

var _ = register(Rule{Name: "too-long", Level: Warning, Check: checkTooLong}, Doc{
	Summary:      "The handoff exceeds its contract's limit: 149 lines in `compact`, or 65,536 characters in `bullets`.",
	Rationale:    "The successor reads all of it, which uses up context. The `bullets` limit is that of a pull request comment.",
	Precondition: "the last line is repeated 150 times.",
	Contract:     "compact",
	Bad:          "## Completed work\n\n- [x] Ported one more handler in `src/upload.go`.",
	Good:         "## Completed work\n\n- [x] Ported all the handlers in `src/upload.go`.",
})

func checkTooLong(p *Pass) {
	const advice = "This handoff has %d %s, and the %s contract allows %d; shorten it, and link to the details"
	if maxCount := p.Contract.MaxLines; maxCount > 0 && p.Doc.LineCount() > maxCount {
		p.Report(p.findTitleSpan(), advice, p.Doc.LineCount(), "lines", p.Contract.Name, maxCount)
	} else if maxCount := p.Contract.MaxChars; maxCount > 0 && len(p.Doc.Text) > maxCount {
		if count := utf8.RuneCountInString(p.Doc.Text); count > maxCount {
			p.Report(p.findTitleSpan(), advice, count, "characters", p.Contract.Name, maxCount)
		}
	}
}
