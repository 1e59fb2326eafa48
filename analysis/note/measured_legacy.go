package note

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"handoff/analysis/document"
)

// legacyItems is the grammar of each list item in a block without a marks field. Users have stored such blocks, so it must never change.
// ① is a code span, ② quoted text, ③ an autolink, ④ a time, ⑤ an unverified value and ⑥ a live process or pull request.
// Spaces are not significant. Letters and digits need no exact match, because the sum field covers them.
const legacyItems = `[\pL\d]+
\*\*(Date|Written):\*\* ④
(\*\*Repository:\*\*|Worktree:) (①|②|⑤)
(\*\*Branch:\*\*|Branch:) (①|⑤|none \(HEAD is detached\))
(\*\*HEAD:\*\*|HEAD:) (①|⑤|none \(no commit yet\))
(\*\*Tree:\*\*|Tree:|Stashes:|Unpushed commits:|Review:|CI:) ([\pL\d]+|⑤)
(modified|added|deleted|renamed|untracked|conflicted): ①(, from ②)?
A cherry-pick is in progress
① ②
Unpushed commits: every one, as the repository has no remote
No commits \(the latest\)
(Local|Pushed) commits (\pL+|\(the latest\)):
(The worktree, its branch, changes and unpushed commits|\pL+) ⑤
CI: failing \(②(, ②)*\)
none: no job was running from this worktree when measured, ④
⑥
PERISHABLE, measured ④: ⑥\. Re-verify: ①
Measured ④
Measured again ④; first measured ④(, when HEAD was ①)?`

var legacyItemPattern = sync.OnceValue(func() *regexp.Regexp {
	expanded := strings.NewReplacer(
		"④", `\d{4}-\d\d-\d\d \d\d:\d\d:\d\d [-+]\d\d:\d\d`,
		"⑤", `could not be verified: ②`,
		"⑥", `((PR|issue) ① is \pL+, ②, ③|PID ① runs ②\. (Attach: ①|Log: [①②]|It has no log or tmux session; watch it with ①))`,
		"\n", "|",
	).Replace(legacyItems)
	return regexp.MustCompile(`^-(` + strings.ReplaceAll(expanded, " ", "") + `)$`)
})

// literalPattern matches quoted text, in which every markdown delimiter is escaped, and an autolink.
var literalPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`“(?:①|(?:\\.|[^“”①\\*~<>\[\]])*)”|<(?:https?:[^<>]*)?>`)
})

// extractLiterals replaces the code spans, quoted text and autolinks of item with their symbols in legacyItems, and also returns them.
func extractLiterals(item string) (template string, literals []string) {
	for _, code := range slices.Backward(document.Tokenize(item).CodeSpans) {
		literals = append(literals, item[code.OuterSpan.Start:code.OuterSpan.End])
		item = item[:code.OuterSpan.Start] + "①" + item[code.OuterSpan.End:]
	}
	return literalPattern().ReplaceAllStringFunc(item, func(literal string) string {
		if literals = append(literals, literal); literal[0] == '<' {
			return "③"
		}
		return "②"
	}), literals
}

// matchesLegacyGrammar reports whether items, a result of joinLines, has only the marks that legacyItems allows.
func matchesLegacyGrammar(items string) bool {
	for item := range strings.SplitSeq(strings.TrimSpace(items), "\n") {
		if template, _ := extractLiterals(item); !legacyItemPattern().MatchString(normalizeMarkdown(template)) {
			return false
		}
	}
	return true
}

// HasEditedLiterals reports whether a block without a marks field has more marks inside
// a code span or quoted text than the literal with the same words in newBody, its new measurement.
func (m *MeasuredBlock) HasEditedLiterals(doc *document.Document, newBody string) bool {
	if m.marksSum != "" {
		return false
	}
	_, newLiterals := extractLiterals(joinLines(newBody, 0))
	maxLengths := map[string]int{}
	for _, literal := range newLiterals {
		words := extractWords(literal)
		maxLengths[words] = max(maxLengths[words], len(normalizeMarkdown(literal)))
	}
	_, literals := extractLiterals(joinLines(doc.Slice(m.Body), m.getQuoteDepth(doc)))
	return slices.ContainsFunc(literals, func(literal string) bool {
		maxLength, ok := maxLengths[extractWords(literal)]
		return ok && len(normalizeMarkdown(literal)) > maxLength
	})
}
