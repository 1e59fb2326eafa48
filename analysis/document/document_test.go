package document

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"handoff/analysis/phrase"
)

var negations = phrase.Named("rule.negation")

func mustParse(t testing.TB, text string) *Document {
	t.Helper()
	doc, err := Parse(text, nil)
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func formatOutline(doc *Document) string {
	var lines []string
	for _, block := range doc.Blocks {
		kind := [...]string{"p", "h", "item", "row", "code", "comment", "tag", "meta"}[block.Kind]
		line := kind + ":" + strings.Join(strings.Fields(block.Text()), " ")
		if block.Parent != nil {
			line = ">" + line
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

const sample = "---\nbranch: main\n---\n# Title\n\n**Date:** today\n**Branch:** x\nwrapped\n\n- [ ] one\n  Re-verify: it\n  - two\n\n" +
	"• dot\nA. letter\n\n<state>\n- in tag\n</state>\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n```sh\nmake\n```\n<!-- note -->\n"

const sampleOutline = `meta:branch: main
h:Title
p:**Date:** today
p:**Branch:** x wrapped
item:one
>p:Re-verify: it
>item:two
item:dot
item:letter
tag:<state>
item:in tag
tag:</state>
row:| a | b |
row:| 1 | 2 |
code:make
comment:<!-- note -->`

func TestParseIgnoresWhitespaceEncoding(t *testing.T) {
	for name, text := range map[string]string{
		"lf":    sample,
		"crlf":  strings.ReplaceAll(sample, "\n", "\r\n"),
		"cr":    strings.ReplaceAll(sample, "\n", "\r"),
		"bom":   "\ufeff" + sample,
		"nbsp":  strings.ReplaceAll(sample, "# ", "#\u00a0"),
		"noeol": strings.TrimSpace(sample),
	} {
		if actual := formatOutline(mustParse(t, text)); actual != sampleOutline {
			t.Errorf("%s:\n%s", name, actual)
		}
	}
}

func TestOuterSpanIncludesMarkupAndNestedBlocks(t *testing.T) {
	doc := mustParse(t, sample)
	for index, expected := range map[int]string{1: "# Title", 4: "- [ ] one\n  Re-verify: it\n  - two", 14: "```sh\nmake\n```"} {
		if actual := doc.Slice(doc.Blocks[index].OuterSpan); actual != expected {
			t.Errorf("block %d covers %q, expected %q", index, actual, expected)
		}
	}
	if subtree := doc.Subtree(doc.Blocks[4]); len(subtree) != 3 || !subtree[0].IsUnchecked {
		t.Errorf("subtree has %d blocks", len(subtree))
	}
}

func TestTokenize(t *testing.T) {
	for text, expected := range map[string]string{
		"**HEAD:** 4be91c0.":                   "HEAD 4be91c0",
		"完了4be91c0を確認":                         "完了 4be91c0 を確認",
		"see [x](<a b.md>) and src/*.go":       "see x a b.md and src/*.go",
		"`app/(x)/[id].tsx`, _very nice_":      "app/(x)/[id].tsx very nice",
		"`` a`b `` <https://h/x> <!-- no -->y": "a`b https://h/x y",
		"docs/설계.md를 ✅":                        "docs/설계.md 를 ✅",
	} {
		tokenized := Tokenize(text)
		var actual []string
		for i := range tokenized.Tokens {
			actual = append(actual, tokenized.Raw(i))
		}
		if strings.Join(actual, " ") != expected {
			t.Errorf("%q returned %q, expected %q", text, actual, expected)
		}
	}
}

func TestFindAllSkipsCodeQuotationsAndStrikeThrough(t *testing.T) {
	tokenized := Tokenize("Never, `never`, ~~never~~, “never”, nevertheless. Don’t")
	var actual []string
	for first, last := range tokenized.FindAll(negations) {
		span := tokenized.Span(first, last)
		actual = append(actual, tokenized.Text[span.Start:span.End])
	}
	if expected := "Never|Don’t"; strings.Join(actual, "|") != expected {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}

// manyNegationSets registers more sets than TokenizedText.bitsetBuffer has bits. lastSet has a higher index than all of them.
var manyNegationSets, lastSet = func() (sets []phrase.Set, last phrase.Set) {
	for range 300 {
		sets = append(sets, phrase.Named("rule.negation"))
	}
	return sets, phrase.Named("analysis.pull_labels")
}()

func TestMoreThan256PhraseSets(t *testing.T) {
	withNegation, withPull := Tokenize("Never push."), Tokenize("Open a pull request.")
	for _, set := range manyNegationSets {
		if !withNegation.Matches(set, 0) || withPull.Contains(set) {
			t.Fatalf("set %d: expected a match in %q only", set, withNegation.Text)
		}
	}
	if first, last, ok := withPull.FindFirst(lastSet); !ok || first != 2 || last != 3 || withNegation.Contains(lastSet) {
		t.Errorf("FindFirst(%d) = %d, %d, %v, expected tokens 2 to 3 of %q only", lastSet, first, last, ok, withPull.Text)
	}
}

var computeCount int

var testMemo = NewMemo(func(p *TokenizedText, _ struct{}) int { computeCount++; return len(p.Tokens) })

func TestMemoReusesUnchangedBlocks(t *testing.T) {
	computeCount = 0
	var doc *Document
	for _, text := range []string{"one\n\ntwo", "new\n\none\n\ntwo"} {
		doc, _ = Parse(text, doc)
		for _, block := range doc.Blocks {
			testMemo.Get(block, struct{}{})
		}
	}
	if computeCount != 3 {
		t.Errorf("computeCount %d times, expected 3", computeCount)
	}
}

func TestPositionsRoundTrip(t *testing.T) {
	lines := NewLines("a\r\n🚀 완 x\rend")
	x := strings.Index(lines.Text, "x")
	for encoding, column := range map[Encoding]int{UTF8: 9, UTF16: 5, UTF32: 4} {
		expected := Position{1, column}
		if actual := lines.Position(x, encoding); actual != expected || lines.Offset(expected, encoding) != x {
			t.Errorf("encoding %d: actual %v, expected %v", encoding, actual, expected)
		}
	}
	if actual := lines.Offset(Position{0, 99}, UTF16); actual != 1 {
		t.Errorf("a column past the end returned offset %d", actual)
	}
}

func TestEncodePreservesEncoding(t *testing.T) {
	for original, expected := range map[string]string{
		"a\r\n":                       "b\r\na\r\n",
		"\xef\xbb\xbfa\n":             "\xef\xbb\xbfb\na\n",
		"\xff\xfea\x00\n\x00":         "\xff\xfeb\x00\n\x00a\x00\n\x00",
		"\xfe\xff\x00a\x00\r":         "\xfe\xff\x00b\x00\r\x00a\x00\r",
		"caf\xe9":                     "",
		"a\x00b\x00":                  "",
		"\xff\xfe\x00\xd8a\x00\n\x00": "",
	} {
		text, _ := Decode(original)
		actual, err := Encode(NewLines(text).NewChange("", Edit{Text: "b\n"}).Apply(), original)
		if actual != expected || (err != nil) != (expected == "") {
			t.Errorf("%q returned %q, %v", original, actual, err)
		}
	}
}

func formatIndentedList(depth int) (text string) {
	for level := range depth {
		text += strings.Repeat("  ", level) + "- item\n"
	}
	return text
}

func TestLimitErrorsNameTheLimit(t *testing.T) {
	for cause, text := range map[string]string{
		"MiB":    strings.Repeat("a", MaxBytes+1),
		"nested": strings.Repeat("> - ", 5000) + "x",
		"100":    formatIndentedList(MaxNesting + 1),
		"cells":  strings.Repeat("|a", 2000) + "\n" + strings.Repeat("|-", 2000) + "\n" + strings.Repeat("x\n", 2000),
	} {
		for _, previous := range []*Document{nil, mustParse(t, "- item\n")} {
			if _, err := Parse(text, previous); err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("error = %v, expected it to contain %q", err, cause)
			}
		}
	}
}

func checkSpans(t *testing.T, text string) {
	doc, err := Parse(text, nil)
	if err != nil {
		return
	}
	documentSpan, previousStart := Span{0, len(text)}, 0
	for _, block := range doc.Blocks {
		if block.Start < previousStart || block.End < block.Start || !documentSpan.Contains(block.OuterSpan) ||
			!block.OuterSpan.Contains(block.Span) {
			t.Fatalf("%q: block %d has span %v in %v", text, block.Index, block.Span, block.OuterSpan)
		}
		previousStart = block.Start
		for i := range block.Tokenized().Tokens {
			if span := block.TokenSpan(i, i); span.Start >= span.End || !block.Contains(span) {
				t.Fatalf("%q: token at %v", text, span)
			}
		}
	}
}

var fragments = []string{
	"\n", "\n", "\r\n", "\r", "\t", " ", "  ", "- ", "1. ", "> ", "# ", "#", "```", "`", "|", "|-|", "---", "===",
	"•", "A. ", "[ ]", "](", ")", "<a>", "<!--", "-->", "**", "X: ", "word", "완", "\u00a0", "~~", "\"", "\\", "_", "'",
}

func TestSpansAreOrderedAndInBounds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		var text strings.Builder
		for range random.IntN(14) {
			text.WriteString(fragments[random.IntN(len(fragments))])
		}
		checkSpans(t, text.String())
	}
}

func TestIncrementalParseEqualsFullParse(t *testing.T) {
	formatBlocks := func(doc *Document) (lines []string) {
		for _, block := range doc.Blocks {
			copied := *block
			copied.Parent, copied.HeaderRow, copied.tokenized = nil, nil, nil
			parentIndex, headerIndex := slices.Index(doc.Blocks, block.Parent), slices.Index(doc.Blocks, block.HeaderRow)
			lines = append(lines, fmt.Sprint(copied, block.Text(), parentIndex, headerIndex))
		}
		return lines
	}
	random := rand.New(rand.NewPCG(5, 6))
	for range 100 {
		doc := mustParse(t, sample+"\n## Two\n- a\n-\n* b\n  - c\n\nd\n\n1. e\n2. f\n\n  g\n\nh\n## Three\r\n|a|\n|-|\n|b|\n# Four\nend")
		for range 40 {
			start := random.IntN(len(doc.Text) + 1)
			text := doc.Text[:start] + fragments[random.IntN(len(fragments))] + doc.Text[min(start+random.IntN(3), len(doc.Text)):]
			edited, err := Parse(text, doc)
			if err != nil || !slices.Equal(formatBlocks(edited), formatBlocks(mustParse(t, text))) {
				t.Fatalf("from %q\nto %q (%v):\n%q\nexpected\n%q", doc.Text, text, err, formatBlocks(edited), formatBlocks(mustParse(t, text)))
			}
			doc = edited
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Fuzz(checkSpans)
}

func TestPositionsRoundTripOnLongLine(t *testing.T) {
	text := "é\n" + strings.Repeat("a😀é語", 400)
	lines := NewLines(text)
	for offset := range text + " " {
		for _, encoding := range []Encoding{UTF8, UTF16, UTF32} {
			if position := lines.Position(offset, encoding); lines.Offset(position, encoding) != offset {
				t.Fatalf("offset %d is at %v in encoding %d", offset, position, encoding)
			}
		}
	}
}
