package analysis

import (
	"slices"
	"strings"

	"handoff/analysis/compose"
	"handoff/analysis/contract"
	"handoff/analysis/detect"
	"handoff/analysis/document"
	"handoff/analysis/note"
	"handoff/snippets"
)

// CompletionKind selects the icon of a completion item.
type CompletionKind uint8

// The kinds of completion.
const (
	Snippet CompletionKind = iota
	Reference
	File
	Value
)

// Completion is a completion item.
type Completion struct {
	// Label and Detail are plain text. The client matches the text in Replace against Filter.
	Label, Detail, Filter string
	Kind                  CompletionKind
	// Replace is within the cursor's line.
	Replace document.Span
	Text    snippets.Text
}

// Complete returns the completions at offset. For a file that is not a handoff, it returns only skeletons, and only if the file is empty.
func Complete(in Input, offset int) []Completion {
	source := in.getSource()
	line := in.Doc.Line(in.Doc.LineIndex(offset))
	typed := document.Span{Start: line.Start, End: max(min(offset, line.End), line.Start)}
	needsSkeleton := isNearlyEmpty(in.Doc, line) && isSkeletonPrefix(in.Doc.Slice(typed), &in.getConfig().Catalog)
	if source.Recognition.Method == detect.NotHandoff && (!needsSkeleton || source.Recognition.IsDisabled) {
		return nil
	}
	// The checkout is resolved only for a completion that needs it, so that typing prose queries no fact.
	h := &Handoff{in: in, note: note.Parse(withFreeformFallback(source))}
	if needsSkeleton {
		return h.completeSkeletons(typed)
	}
	return slices.Concat(h.completeSections(typed), h.completeItems(typed), h.completeIDs(typed))
}

// isNearlyEmpty reports whether doc contains only comments, front matter and the short text on line.
func isNearlyEmpty(doc *document.Document, line document.Span) bool {
	const maxLineLength = 40
	return line.End-line.Start <= maxLineLength && !slices.ContainsFunc(doc.Blocks, func(block *document.Block) bool {
		return !line.Contains(block.Span) && block.Kind != document.Comment && block.Kind != document.FrontMatter
	})
}

// isSkeletonPrefix reports whether typed starts with "handoff", or is a prefix of it or of a contract name in catalog.
func isSkeletonPrefix(typed string, catalog *contract.Catalog) bool {
	typed = strings.ToLower(strings.TrimLeft(typed, "# "))
	hasTypedPrefix := func(name string) bool { return strings.HasPrefix(name, typed) }
	return strings.HasPrefix(typed, "handoff") || slices.ContainsFunc(append(catalog.Names(), "handoff"), hasTypedPrefix)
}

func (h *Handoff) newSnippet(label, detail string, replace document.Span, spec *contract.Contract, template string) Completion {
	h.resolveCheckout()
	// replace includes the typed markup, so Filter must start with it.
	typed := h.in.Doc.Slice(replace)
	return Completion{
		Label: label, Detail: detail, Filter: typed[:len(typed)-len(strings.TrimLeft(typed, "#-*| "))] + label, Replace: replace,
		Text: snippets.FillTemplate(template, compose.NewValueFunc(h.note, h.repo, spec, "")),
	}
}

func (h *Handoff) completeSkeletons(typed document.Span) (completions []Completion) {
	detected := h.note.Recognition
	for _, spec := range h.in.getConfig().Catalog.All() {
		isDeclared := detected.Method == detect.ByDeclaration && detected.UnknownName == "" && !typed.Touches(detected.Declaration)
		isDetected := spec.Name == detected.Contract.Name
		if !isDetected && (isDeclared || spec.HasTrait(contract.PermanentSkill)) {
			continue
		}
		template := compose.RenderSkeleton(spec)
		if isDeclared {
			template = strings.TrimPrefix(template, contract.FormatDeclaration(spec.Name)+"\n\n")
		}
		completion := h.newSnippet("handoff: "+spec.Name+" skeleton", spec.Summary, typed, spec, template)
		if detected.IsExplicit() && isDetected {
			completions = slices.Insert(completions, 0, completion)
		} else {
			completions = append(completions, completion)
		}
	}
	return completions
}

// isLabelStart reports whether the line outside a code block consists of typed, which has only markup characters and a few words.
func (h *Handoff) isLabelStart(typed document.Span, markup string) bool {
	const maxWords = 3
	block := h.in.Doc.BlockAt(typed.End)
	text := strings.TrimLeft(h.in.Doc.Slice(typed), markup+" ")
	restOfLine := h.in.Doc.Text[typed.End:h.in.Doc.Line(h.in.Doc.LineIndex(typed.End)).End]
	return (block == nil || block.Kind != document.Code) && strings.TrimSpace(restOfLine) == "" &&
		strings.Count(text, " ") < maxWords && !strings.ContainsAny(text, "`:#-*|")
}

// isPrefixOf reports whether typed, without its leading markup characters, is a case-insensitive prefix of name.
func (h *Handoff) isPrefixOf(typed document.Span, markup, name string) bool {
	return strings.HasPrefix(strings.ToLower(name), strings.ToLower(strings.TrimLeft(h.in.Doc.Slice(typed), markup+" ")))
}

func (h *Handoff) completeSections(typed document.Span) (completions []Completion) {
	// Rendering a section queries facts, so only a blank line or "#" triggers it, and prose does not.
	if text := h.in.Doc.Slice(typed); text != "" && text[0] != '#' || !h.isLabelStart(typed, "#") || h.note.HasUnknownSections {
		return nil
	}
	spec := h.note.Recognition.Contract
	for i := range spec.Sections {
		section := &spec.Sections[i]
		// An incomplete heading may already be bound to section by a fuzzy match.
		part := h.note.Parts.FindBySection(section)
		isMissing := part == nil || part.StartBlock.OuterSpan.Touches(typed) && len(part.Body) == 0
		if isMissing && (h.isPrefixOf(typed, "#", section.Name) || h.isPrefixOf(typed, "#", section.Heading())) {
			template := compose.RenderSection(section) + "\n"
			completions = append(completions, h.newSnippet(section.Name, "Missing section of "+spec.Name, typed, spec, template))
		}
	}
	return completions
}

func (h *Handoff) completeItems(typed document.Span) (completions []Completion) {
	if !h.isLabelStart(typed, "-*|") {
		return nil
	}
	spec, part := h.note.Recognition.Contract, h.note.Parts.PartAt(typed.Start)
	prefix := strings.TrimLeft(h.in.Doc.Slice(typed), "-*| ")
	const minPrefixLength = 3
	for _, item := range spec.ItemTemplates {
		matchesRole := part != nil && slices.Contains(item.Roles, part.Role)
		if (matchesRole || len(prefix) >= minPrefixLength) && h.isPrefixOf(typed, "-*|", item.Name) {
			completions = append(completions, h.newSnippet(item.Name, "Item of "+spec.Name, typed, spec, item.Body))
		}
	}
	if part != nil && part.Section != nil && h.isPrefixOf(typed, "-*|", "none") &&
		!slices.ContainsFunc(part.Content(), func(block *document.Block) bool { return !block.OuterSpan.Touches(typed) }) {
		completions = append(completions, h.newSnippet("none", "Mark this section as empty", typed, spec, spec.EmptySectionTemplate))
	}
	return completions
}
