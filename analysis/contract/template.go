package contract

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
	"sync"

	"handoff/analysis/document"
	"handoff/snippets"
)

// TeamName is the name of the contract derived from a team template.
const TeamName = "template"

// placeholderPattern matches {text}, {{text}}, <some text> and [text].
var placeholderPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\{\{[^{}\n]+\}\}|\{[^{}\n]+\}|<[A-Za-z][^<>\n:=/]*[ _-][^<>\n:=/]*>|\[[^\[\]\n]{2,}\](?:[^(\[:]|$)`)
})

// FromTemplate derives a contract from the team template doc. Top-level headings become sections, and placeholders and instructions become
// hints.
func FromTemplate(doc *document.Document) (*Contract, error) {
	team := &Contract{
		Name: TeamName, Summary: "The team's own template", Title: "Handoff: " + snippets.FormatHint("the task"),
		File: "HANDOFF.md", EmptySectionTemplate: "none",
		Rules: []string{"section-missing", "section-empty", "section-order", "section-duplicate", "section-misnamed"},
	}
	headings, title := findSectionHeadings(doc)
	if len(headings) == 0 {
		return nil, errors.New("it has no section headings; add one for each section, such as \"## Next steps\"")
	}
	start := 0
	if title != nil {
		team.Title, start = team.convertPlaceholders(doc, title.Span), title.OuterSpan.End
	}
	preamble := document.Span{Start: start, End: headings[0].OuterSpan.Start}
	team.Preamble = strings.TrimSpace(team.convertPlaceholders(doc, preamble) + "\n\n{{header}}")
	for i, heading := range headings {
		body := document.Span{Start: heading.OuterSpan.End, End: len(doc.Text)}
		if i+1 < len(headings) {
			body.End = headings[i+1].OuterSpan.Start
		}
		name := strings.TrimSpace(placeholderPattern().ReplaceAllString(heading.Text(), ""))
		bodyTemplate := cmp.Or(team.convertPlaceholders(doc, body), snippets.FormatHint(strings.ToLower(name)))
		if normalizeName(name) != "" {
			team.Sections = append(team.Sections, Section{Role: InferRole(heading.Tokenized()), Name: name, Body: bodyTemplate})
		}
	}
	team.resetNameIndex()
	return team, nil
}

// findSectionHeadings returns the highest-level headings of doc, excluding a title that is the only heading of its level.
func findSectionHeadings(doc *document.Document) (headings []*document.Block, title *document.Block) {
	var byLevel [7][]*document.Block
	for _, block := range doc.Blocks {
		if block.Kind == document.Heading {
			byLevel[block.Level] = append(byLevel[block.Level], block)
		}
	}
	for _, blocks := range byLevel {
		if title == nil && len(blocks) == 1 && blocks[0] == doc.Title() {
			title = blocks[0]
		} else if len(blocks) > 0 {
			return blocks, title
		}
	}
	return nil, title
}

// convertPlaceholders returns the text of span with its placeholders replaced by hints, and appends them to c.Hints.
func (c *Contract) convertPlaceholders(doc *document.Document, span document.Span) string {
	edits := []document.Edit{{Span: document.Span{End: span.Start}}, {Span: document.Span{Start: span.End, End: len(doc.Text)}}}
	for _, block := range doc.Blocks {
		if !span.Contains(block.Span) {
			continue
		}
		matches := placeholderPattern().FindAllStringIndex(block.Text(), -1)
		switch {
		case block.Kind == document.Comment:
			edits = append(edits, document.Edit{Span: block.OuterSpan})
		case block.Kind == document.Item && block.Start == block.End:
			content := document.Span{Start: block.Marker.End, End: block.End}
			edits = append(edits, document.Edit{Span: content, Text: " " + snippets.FormatHint("an item")})
		case len(matches) == 0 && isInstruction(doc, block):
			c.Hints = append(c.Hints, block.Text())
			edits = append(edits, document.Edit{Span: block.Span, Text: snippets.FormatHint(strings.Join(strings.Fields(block.Text()), " "))})
		default:
			for _, match := range matches {
				text := block.Text()[match[0]:match[1]]
				if text[0] == '[' {
					text = text[:strings.IndexByte(text, ']')+1]
				}
				c.Hints = append(c.Hints, text)
				edits = append(edits, document.Edit{
					Span: document.Span{Start: match[0], End: match[0] + len(text)}.Shift(block.Start),
					Text: snippets.FormatHint(strings.TrimPrefix(strings.Trim(text, "{}<>[] "), "TODO: ")),
				})
			}
		}
	}
	text := doc.NewChange("", edits...).Apply()
	return strings.TrimSpace(strings.ReplaceAll(text, doc.Newline(), "\n"))
}

// isInstruction reports whether block is an unlabeled paragraph that is the only content of its section.
func isInstruction(doc *document.Document, block *document.Block) bool {
	_, hasLabel := block.Label()
	next := block.Index + 1
	return block.Kind == document.Paragraph && !hasLabel && !block.IsQuoted && !strings.HasSuffix(block.Text(), ":") &&
		block.Index > 0 && doc.Blocks[block.Index-1].Kind == document.Heading && doc.Blocks[block.Index-1] != doc.Title() &&
		(next == len(doc.Blocks) || doc.Blocks[next].Kind == document.Heading)
}
