package rule

import (
	"strings"
)

var _ = register(Rule{Name: "ignore-unknown", Level: Info, Scope: AllHandoffs, Check: checkIgnoreUnknown}, Doc{
	Summary:    "A `handoff-ignore` comment names a rule that does not exist.",
	Rationale:  "The comment suppresses nothing.",
	Bad:        "Done. <!-- handoff-ignore head-move -->",
	Good:       "Done. <!-- handoff-ignore head-moved: this is the release commit -->",
	Fix:        "Replaces the name with the most similar rule name.",
	Exceptions: "A reason may follow the names, after a colon or a dash.",
})

func checkIgnoreUnknown(p *Pass) {
	for comment, text := range p.Doc.Comments(ignoreDirective) {
		for _, name := range parseIgnoredNames(text) {
			if Lookup(strings.ToLower(name)) != nil {
				continue
			}
			span := p.findLastOccurrence(comment, name)
			names := make([]string, len(rules))
			for i, rule := range rules {
				names[i] = rule.Name
			}
			p.suggestName(p.Report(span, "Unknown rule %s; `handoff explain` lists the rules", p.quoteSpan(span)), names)
			// The remaining words may be a reason without its colon.
			break
		}
	}
}
