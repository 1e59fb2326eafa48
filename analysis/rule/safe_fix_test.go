package rule_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer/html"

	"handoff/analysis/contract"
	"handoff/analysis/rule"
)

// markFormats add a mark to a line's content or to one word.
var markFormats = []string{
	"~~%s~~", "**%s**", "_%s_", "%s <!-- staging only -->", "<!-- later --> %s", "[x] %s", "[ ] %s", "❌ %s", "%s ✅", "%s.", "(%s)", "%s?",
	"[%s](https://example.com/a)", "[%s]", "<del>%s</del>", `\%s`, "a**%s**b", "`%s`", "> %s", "- %s", "1. %s", "• %s", "%s\tb", "%s[^1]",
}

var extraLines = []string{
	"- In commit 4be91c0.", "- See PR #12 and PID 4242.", "`make deploy`", "Run the deploy", "> Run the deploy\n> twice", "> `make\n> deploy`",
	"<details>", "</details>", "# History", "## History", "---", "<!-- open", "```", "[4be91c0]: https://example.com/b", "\t- nested", "",
}

var (
	lineParts        = regexp.MustCompile(`^(\s*(?:- |\d\. |#+ )?)(.*)$`)
	fencedCode       = regexp.MustCompile("(?s)```\\w*\n(.*?)\n```")
	quotedID         = regexp.MustCompile("`(4be91c0|9a7c3e1|#12|4242)`")
	numberMarker     = regexp.MustCompile(`(?m)^\d\. `)
	tokenPattern     = regexp.MustCompile(`[\pL\d]+|\S`)
	blockMarkers     = regexp.MustCompile("(?m)^([ \t>]|[-*+][ \t]|•|\\d+\\.[ \t])+|```+text|`")
	renderedMarkTags = regexp.MustCompile(`<(del|em|strong|a href[^>]*|input[^>]*|h\d|hr|!--)`)
)

// generateMarkedHandoff breaks text in the ways that safe fixes repair, and adds marks and extra lines at random.
func generateMarkedHandoff(random *rand.Rand, text string) string {
	text = numberMarker.ReplaceAllString(text, []string{"- ", "- ", "• "}[random.IntN(3)])
	text = fencedCode.ReplaceAllStringFunc(text, func(string) string {
		return fmt.Sprintf(append(markFormats, "%s", "%s", "%s")[random.IntN(len(markFormats)+3)], extraLines[2+random.IntN(4)])
	})
	text = quotedID.ReplaceAllStringFunc(text, func(id string) string {
		return fmt.Sprintf(markFormats[random.IntN(len(markFormats))], strings.Trim(id, "`"))
	})
	sections := strings.Split(text, "\n## ")
	if first, second := random.IntN(len(sections)), random.IntN(len(sections)); first > 0 && second > 0 {
		sections[first], sections[second] = sections[second], sections[first]
	}
	lines := strings.Split(strings.Join(sections, "\n## "), "\n")
	for range random.IntN(8) {
		index := 1 + random.IntN(len(lines)-1)
		if parts := lineParts.FindStringSubmatch(lines[index]); parts != nil && parts[2] != "" && random.IntN(3) > 0 {
			lines[index] = parts[1] + fmt.Sprintf(markFormats[random.IntN(len(markFormats))], parts[2])
		} else {
			lines = slices.Insert(lines, index, extraLines[random.IntN(len(extraLines))])
		}
	}
	return strings.ReplaceAll(strings.Join(lines, "\n"), "\n", []string{"\n", "\r\n"}[random.IntN(2)])
}

// countContent counts each word and punctuation mark of text, other than list markers, quote markers and backticks,
// and each mark that a full markdown renderer finds in it.
func countContent(t *testing.T, text string) map[string]int {
	counts := map[string]int{}
	for _, token := range tokenPattern.FindAllString(blockMarkers.ReplaceAllString(text, " "), -1) {
		counts[token]++
	}
	var rendered bytes.Buffer
	source := []byte(text)
	tree := parser.New(parser.WithExtensions(extension.NewStrikethroughParser())).Parse(source)
	renderer := html.New(html.WithUnsafe(), html.WithExtensions(extension.NewStrikethroughHTMLRenderer()))
	if err := renderer.Render(&rendered, source, tree); err != nil {
		t.Fatal(err)
	}
	for _, tag := range renderedMarkTags.FindAllString(rendered.String(), -1) {
		counts["rendered "+tag]++
	}
	return counts
}

func assertSameContent(t *testing.T, name, before, after string) {
	t.Helper()
	expected, actual := countContent(t, before), countContent(t, after)
	if maps.Equal(expected, actual) {
		return
	}
	for token, count := range expected {
		if actual[token] -= count; actual[token] == 0 {
			delete(actual, token)
		}
	}
	t.Fatalf("%s changes the counts by %v; before:\n%s\nafter:\n%s", name, actual, before, after)
}

func TestSafeFixesPreserveWordsAndMarks(t *testing.T) {
	const handoffsPerContract, minFixCount = 60, 10
	random := rand.New(rand.NewPCG(3, 4))
	fixCounts := map[string]int{}
	for _, name := range new(contract.Catalog).Names() {
		for range handoffsPerContract {
			text := generateMarkedHandoff(random, readFilledHandoff(t, name))
			handoff := openHandoff(t, text)
			for _, finding := range handoff.Findings() {
				if fix := finding.Fixes[0]; fix.IsSafe {
					if change, err := fix.Change(); err == nil {
						fixCounts[finding.Rule]++
						assertSameContent(t, finding.Rule, text, change[0].Apply())
					}
				}
			}
			if change, err := handoff.ConvergeFixes(); err != nil {
				t.Fatalf("%v:\n%s", err, text)
			} else if change != nil {
				assertSameContent(t, "fix-all", text, change[0].Apply())
			}
		}
	}
	for _, r := range rule.All() {
		if isSafe := strings.Contains(r.Doc.Fix, "(safe)"); isSafe && fixCounts[r.Name] < minFixCount || !isSafe && fixCounts[r.Name] > 0 {
			t.Errorf("%s: %d safe fixes were applied, and its page says %q", r.Name, fixCounts[r.Name], r.Doc.Fix)
		}
	}
}

// applySafeFixes returns text after fix-all.
func applySafeFixes(t *testing.T, text string) string {
	change, err := openHandoff(t, text).ConvergeFixes()
	if err != nil {
		t.Fatal(err)
	} else if change == nil {
		return text
	}
	return change[0].Apply()
}

func TestOnlyUnmarkedCommandIsFenced(t *testing.T) {
	const prefix = "<!-- handoff: compact -->\n# Handoff\n\n## Resumption command\n\n"
	for body, expectedCode := range map[string]string{
		"`make *.o`": "make *.o", "- `make`": "make", "> `make\n> deploy`": "make deploy", "Run `a_b *`, then stop.": "Run `a_b *`, then stop.",
		"`make` <!-- staging -->": "", "~~`make`~~": "", "~~make~~": "", "- [x] `make`": "", "- [ ] `make`": "", "- [x] make": "",
		"**`make`**": "",
		"`make` ❌":   "", "❌ make": "", "`make`?": "", "2. `make`": "", "<del>make</del>": "", "[make](a.md)": "", "`a\tb`": "", "make :x:": "",
	} {
		expected := prefix + body + "\n"
		if expectedCode != "" {
			quote := strings.Repeat("> ", strings.Count(body[:1], ">"))
			expected = prefix + quote + "```text\n" + quote + expectedCode + "\n" + quote + "```\n"
		}
		if actual := applySafeFixes(t, prefix+body+"\n"); actual != expected {
			t.Errorf("%q became %q", body, strings.TrimPrefix(actual, prefix))
		}
	}
}

func TestSectionsAreNotMovedAcrossBoundaries(t *testing.T) {
	const format = "<!-- handoff: compact -->\n# Handoff\n\n## Completed work\n\nThe retry.\n\n%s\n\n## Goal\n\nUploads retry.\n"
	for boundary, isReordered := range map[string]bool{
		"More text.": true, "# Cancelled": false, "<details>": false, "<del>": false,
	} {
		text := fmt.Sprintf(format, boundary)
		if actual := applySafeFixes(t, text); (actual != text) != isReordered {
			t.Errorf("with %q:\n%s", boundary, actual)
		}
	}
}
