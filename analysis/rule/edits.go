package rule

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"handoff/analysis/compose"
	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/redact"
	"handoff/snippets"
)

// findTextEnd returns the offset at which to append text to block. In a table row, that is the end of the last cell.
func findTextEnd(block *document.Block) int {
	if len(block.Cells) > 0 {
		return block.Cells[len(block.Cells)-1].End
	}
	return block.End
}

// appendText returns the edit that appends markdown to the text of block.
func appendText(block *document.Block, markdown string) document.Edit {
	if block.Kind == document.Row {
		markdown = strings.ReplaceAll(markdown, "|", `\|`)
	}
	return insertText(findTextEnd(block), markdown)
}

// appendSentence returns the edit that appends sentence to block, after a period if the text has no final punctuation.
func (p *Pass) appendSentence(block *document.Block, sentence string) document.Edit {
	if end := findTextEnd(block); end > 0 && !strings.ContainsAny(p.Doc.Text[end-1:end], ".!?:;| ") {
		return appendText(block, ". "+sentence)
	}
	return appendText(block, " "+sentence)
}

// appendToPart returns the edit that inserts markdown at the end of part.
func (p *Pass) appendToPart(part *contract.Part, markdown string) document.Edit {
	if part.StartBlock.Kind == document.Tag {
		return p.prependToPart(part, markdown)
	}
	return insertText(p.findPartSpan(part).End, "\n\n"+indentLines(markdown, computeChildIndent(part.StartBlock)))
}

func insertBelowTitle(doc *document.Document, markdown string) document.Edit {
	if title := doc.Title(); title != nil && title.Level == 1 {
		return compose.InsertAfter(doc, title.OuterSpan.End, markdown)
	}
	return insertAtTop(doc, markdown)
}

// newMeasureFix returns the fix that appends a measured block of the given kind to part.
func (p *Pass) newMeasureFix(kind string, part *contract.Part) Fix {
	block := compose.LookupBlockKind(kind)
	return p.newLazyFix("Insert the measured "+block.Title, func() document.Edit {
		return p.appendToPart(part, block.Render(p.Note, p.Repo, p.Contract, nil))
	})
}

// insertFields returns the edit that inserts the contract's header lines with the given labels in the Meta section, or under the title.
func (p *Pass) insertFields(labels []string, companionPath string) document.Edit {
	template := p.Contract.Preamble
	if section := p.findSection(contract.Meta); section != nil {
		template += "\n" + section.Body
	}
	lines := slices.DeleteFunc(strings.Split(p.fillTemplate(template, p.Contract, companionPath), "\n"), func(line string) bool {
		label, _, _ := strings.Cut(strings.TrimLeft(line, "-* "), ":")
		return !slices.Contains(labels, label)
	})
	if part := p.Parts.FindByRole(contract.Meta); part != nil {
		return p.prependToPart(part, strings.Join(lines, "\n"))
	}
	return insertBelowTitle(p.Doc, strings.Join(lines, "\n"))
}

func (p *Pass) fillTemplate(template string, definition *contract.Contract, companionPath string) string {
	return snippets.FillTemplate(template, compose.NewValueFunc(p.Note, p.Repo, definition, companionPath)).Plain
}

// findSection returns the contract's section with role, or nil.
func (p *Pass) findSection(role contract.Role) *contract.Section {
	if index := slices.IndexFunc(p.Contract.Sections, func(section contract.Section) bool { return section.Role == role }); index >= 0 {
		return &p.Contract.Sections[index]
	}
	return nil
}

// editOtherFile returns the change that applies edit to file, whose path is name. The change creates the file if it does not exist.
func editOtherFile(name string, file fact.Fact[fact.File], edit func(*document.Document) document.Edit) (document.Change, error) {
	if !file.OK() {
		return nil, fmt.Errorf("%s could not be read: %s", name, cmp.Or(file.Reason, "timed out"))
	}
	text, _ := document.Decode(file.Value.Bytes)
	doc, err := document.Parse(text, nil)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	change := doc.NewChange(name, edit(doc))
	change.Create = !file.Value.Exists
	return document.Change{change}, nil
}

// formatCode redacts untrusted text and formats it as a code span.
func formatCode(text string) string { return snippets.FormatCode(redact.Text(text)) }
