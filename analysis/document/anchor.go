package document

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Anchor is a fragment that a link can name. Line counts from 1.
type Anchor struct {
	Name, NormalizedName string
	Line                 int
}

var (
	// explicitAnchorPattern matches an HTML id or name attribute, and the heading attribute {#id}.
	explicitAnchorPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\s(?:id|name)=["']?([^"'\s>]+)|\{:? ?#([^\s}]+)`)
	})
	// hiddenMarkupPattern matches a code span, as its first group, and the parts of a heading that are not rendered as text.
	hiddenMarkupPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(`[^`]*`)" + `|!\[[^\]]*\]\([^)]*\)|\]\([^)]*\)|</?[a-zA-Z!][^>]*>|&#?\w+;|\b_+|_+\b`)
	})
)

var headingAnchors = NewMemo(func(heading *TokenizedText, _ struct{}) Anchor {
	return newAnchor(formatSlug(strings.TrimSpace(hiddenMarkupPattern().ReplaceAllString(heading.Text, "$1"))))
})

func newAnchor(name string) Anchor { return Anchor{Name: name, NormalizedName: NormalizeAnchor(name)} }

// ListAnchors returns the anchors of the headings as GitHub names them, followed by those that the text declares.
func (d *Document) ListAnchors() (anchors []Anchor) {
	counts := map[string]int{}
	for _, block := range d.Blocks {
		if block.Kind != Heading {
			continue
		}
		anchor := headingAnchors.Get(block, struct{}{})
		if counts[anchor.Name]++; counts[anchor.Name] > 1 {
			anchor = newAnchor(anchor.Name + "-" + strconv.Itoa(counts[anchor.Name]-1))
		}
		anchor.Line = d.LineNumber(block.Span)
		anchors = append(anchors, anchor)
	}
	for index := range d.LineCount() {
		// The pattern is too slow to run on all text at each keystroke.
		line := d.Slice(d.Line(index))
		if !strings.Contains(line, "id=") && !strings.Contains(line, "name=") && (!strings.Contains(line, "{") || !strings.Contains(line, "#")) {
			continue
		}
		for _, match := range explicitAnchorPattern().FindAllStringSubmatch(" "+line, -1) {
			anchor := newAnchor(match[1] + match[2])
			anchor.Line = index + 1
			anchors = append(anchors, anchor)
		}
	}
	return anchors
}

func formatSlug(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || isWordRune(r):
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFC.String(text))
}

// NormalizeAnchor removes from name the differences between renderers: case, punctuation, and repeated or enclosing hyphens.
func NormalizeAnchor(name string) string {
	return strings.Join(strings.FieldsFunc(formatSlug(name), func(r rune) bool { return r == '-' }), "-")
}
