package rule

import (
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"handoff/analysis/claim"
	"handoff/analysis/document"
	"handoff/analysis/pathutil"
	"handoff/analysis/phrase"
)

var _ = register(Rule{Name: "skill-project-specific", Level: Warning, Check: checkSkillProjectSpecific}, Doc{
	Summary:    "The skill contains a commit, a pull request, a path in this project, or a numbered item such as `UG-3`.",
	Rationale:  "The skill should be reusable in another project without changes. Project facts belong in the summary.",
	Contract:   "paired-skill",
	Bad:        "## Pitfalls\n\n- Retrying a write twice broke UG-3; see commit `4be91c0`.",
	Good:       "## Pitfalls\n\n- Retrying a write can store it twice; compare SHA-256 digests first.",
	Exceptions: "The summary's path, files in the skill's directory, names of standards, and text near \"for example\".",
})

var exampleWord = phrase.Named("rule.example_word")

func checkSkillProjectSpecific(p *Pass) {
	report := func(block *document.Block, span document.Span, description string) {
		if !isNearPhrase(block.Tokenized(), findToken(block, span), exampleWord) {
			p.Report(span, "%s is %s; move it to the summary, and keep the skill general", p.quoteSpan(span), description)
		}
	}
	for i := range p.Verified {
		c := &p.Verified[i]
		switch exists := c.Result.IsConfirmed(); {
		case !c.IsID() || !p.isAuthored(c.Block) || c.MayBeExternal:
		case c.Kind == claim.Commit && (exists || c.KindIsExplicit && !isCode(c.Block)):
			report(c.Block, c.Span, "a commit of one project")
		case c.Kind == claim.Pull && (exists || c.KindIsExplicit && !isCode(c.Block)):
			report(c.Block, c.Span, "a pull request of one project")
		case c.Kind == claim.Path && exists && p.isProjectFile(c):
			report(c.Block, c.Span, "a path in this project")
		}
	}
	for _, block := range p.authoredBlocks {
		for _, index := range findNumberedItems(block) {
			report(block, block.TokenSpan(index, index), "a numbered item of one project")
		}
	}
}

func (p *Pass) isProjectFile(c *claim.Verified) bool {
	_, inProject := p.Repo.Rel(c.ResolvedID)
	_, inSkillDirectory := pathutil.Relative(filepath.Dir(p.Path), c.ResolvedID)
	return inProject && !inSkillDirectory && c.KindIsExplicit && strings.Contains(c.ID, "/") &&
		path.Base(c.ID) != "SKILL.md" && !c.Block.Tokenized().Contains(companionWord)
}

var findNumberedItems = newTokenFinder(func(text *document.TokenizedText, i int) bool { return isNumberedItem(text.Raw(i)) })

// isNumberedItem reports whether word has the form UG-3 and is not the name of a standard or a model.
func isNumberedItem(word string) bool {
	const maxPrefixLength = 5
	prefix, number, _ := strings.Cut(word, "-")
	return isNumber(number) && len(prefix) >= 2 && len(prefix) <= maxPrefixLength && strings.TrimFunc(prefix, unicode.IsUpper) == "" &&
		!isOneOf(prefix, "UTF UCS SHA ISO RFC PEP CWE AES RSA CRC GPT TLS HTTP ECMA IEEE BSD GPL LGPL AGPL MPL CC COVID UTC GMT FIPS SOC TOP")
}
