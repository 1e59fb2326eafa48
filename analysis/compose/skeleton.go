package compose

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/note"
	"handoff/analysis/pathutil"
	"handoff/analysis/phrase"
	"handoff/analysis/redact"
	"handoff/analysis/repo"
	"handoff/snippets"
)

// RenderSkeleton returns the template of a whole handoff. It declares spec, so detection does not depend on its path.
func RenderSkeleton(spec *contract.Contract) string {
	parts := []string{contract.FormatDeclaration(spec.Name) + "\n\n# " + spec.Title}
	if spec.Preamble != "" {
		parts = append(parts, spec.Preamble)
	}
	for i := range spec.Sections {
		parts = append(parts, RenderSection(&spec.Sections[i]))
	}
	return strings.Join(parts, "\n\n") + "\n"
}

// RenderFile returns the text of a new handoff at n.Path. A non-empty task replaces the placeholder in its title.
func RenderFile(n *note.Note, r *repo.Context, spec *contract.Contract, task, companion string, inheritance Inheritance) string {
	extended, extraValues := inheritance.extendContract(spec)
	if before, hint, ok := strings.Cut(extended.Title, snippets.HintPrefix); ok && task != "" {
		_, after, _ := strings.Cut(hint, "]")
		extended.Title, extraValues["task"] = before+"{{task}}"+after, snippets.EscapeMarkdown(redact.Text(task))
	}
	if inheritance.PredecessorPath != "" {
		extended.Preamble = strings.TrimLeft(extended.Preamble+"\n\nPrevious handoff: {{previous}}", "\n")
		extraValues["previous"] = FormatPath(r, spec, inheritance.PredecessorPath)
	}
	values := NewValueFunc(n, r, spec, companion)
	return snippets.FillTemplate(RenderSkeleton(extended), func(name string) (string, bool) {
		if value, ok := extraValues[name]; ok {
			return value, true
		}
		return values(name)
	}).Plain
}

// FormatPath returns the absolute path as a code span. It is relative to the checkout unless spec requires absolute paths.
func FormatPath(r *repo.Context, spec *contract.Contract, path string) string {
	relativePath, isInside := pathutil.Relative(cmp.Or(r.Handoff.Root, filepath.Dir(r.Handoff.Path)), path)
	if isInside && !spec.HasTrait(contract.AbsolutePaths) {
		path = relativePath
	}
	return formatCode(path)
}

// RenderSection returns the template of section, with no final line ending.
func RenderSection(section *contract.Section) string {
	return "## " + section.Heading() + "\n\n" + section.Body
}

// NewValueFunc returns the values of spec's template variables for n.
// companion is the absolute path of the other file of a pair. If it is empty, n.Companion is used.
func NewValueFunc(n *note.Note, r *repo.Context, spec *contract.Contract, companion string) snippets.ValueFunc {
	formatPathOrHint := func(path, hint string) string {
		if path != "" {
			return FormatPath(r, spec, path)
		}
		return snippets.FormatHint(hint)
	}
	return func(name string) (string, bool) {
		if kind := LookupBlockKind(name); kind != nil {
			return kind.Render(n, r, spec, nil), true
		}
		switch name {
		case "worktree":
			return FormatWorktree(r), true
		case "file":
			return formatPathOrHint(n.Path, "this file's name"), true
		case "companion":
			if n.Companion != nil && companion == "" {
				return formatCode(n.Companion.ID), true
			}
			return formatPathOrHint(companion, "the path of the companion file"), true
		case "name":
			if n.Path == "" {
				return snippets.FormatHint("the successor's name"), true
			}
			return snippets.EscapeMarkdown(strings.TrimSuffix(filepath.Base(n.Path), filepath.Ext(n.Path))), true
		}
		return "", false
	}
}

// inheritedSuffix ends the first paragraph of each inherited item.
const inheritedSuffix = "(inherited from the previous handoff, unverified)"

// criterionLabels start a completion criterion, which belongs to the preceding step.
var criterionLabels = phrase.Named("compose.criterion_labels")

// Inheritance is the content that a new handoff copies from its predecessor.
type Inheritance struct {
	// PredecessorPath is the predecessor's absolute path after the new handoff is written.
	PredecessorPath string
	// Steps and Blockers are markdown list items without their markers.
	Steps, Blockers []string
}

// AddOpenWork appends the open steps and blockers of predecessor.
func (in *Inheritance) AddOpenWork(predecessor *note.Note) {
	steps := predecessor.ListOpenSteps()
	for _, block := range steps {
		if last := len(in.Steps) - 1; last >= 0 && block.Tokenized().Matches(criterionLabels, 0) {
			in.Steps[last] += "\n- " + formatSingleLine(predecessor, block)
		} else {
			in.Steps = append(in.Steps, formatInheritedItem(predecessor, block))
		}
	}
	for _, block := range predecessor.ListBlockers() {
		if !slices.ContainsFunc(steps, func(step *document.Block) bool { return predecessor.SubtreeSpan(step).Contains(block.Span) }) {
			in.Blockers = append(in.Blockers, formatInheritedItem(predecessor, block))
		}
	}
}

func formatSingleLine(predecessor *note.Note, block *document.Block) string {
	return strings.Trim(strings.Join(strings.Fields(predecessor.Excerpt(block.Span)), " "), "| ")
}

func formatInheritedItem(predecessor *note.Note, block *document.Block) string {
	splitLines := func(span document.Span) []string {
		return strings.Split(strings.ReplaceAll(strings.TrimRight(predecessor.Excerpt(span), "\r\n"), predecessor.Doc.Newline(), "\n"), "\n")
	}
	if block.Kind == document.Code {
		return "Run or send this " + inheritedSuffix + ":\n\n" + snippets.FormatFence("text", splitLines(block.Span)...)
	}
	text := formatSingleLine(predecessor, block)
	if !strings.Contains(text, inheritedSuffix) {
		text += " " + inheritedSuffix
	}
	// Nested lines are dedented by their minimum indentation, which preserves their structure.
	nested := splitLines(document.Span{Start: block.End, End: predecessor.SubtreeSpan(block).End})[1:]
	minIndent := -1
	for _, line := range nested {
		if indent := len(line) - len(strings.TrimLeft(line, " \t")); indent < len(line) && (minIndent < 0 || indent < minIndent) {
			minIndent = indent
		}
	}
	for _, line := range nested {
		text += "\n" + line[min(max(minIndent, 0), len(line)):]
	}
	return text
}

// extendContract returns a copy of spec with a template variable for each inherited list, and the values of those variables.
func (in *Inheritance) extendContract(spec *contract.Contract) (*contract.Contract, map[string]string) {
	extended, values := *spec, map[string]string{}
	extended.Sections = slices.Clone(spec.Sections)
	addList := func(title string, items []string, isOrdered bool, roles ...contract.Role) {
		if len(items) == 0 {
			return
		}
		section := ensureSection(&extended, title, roles)
		lastLine := section.Body[strings.LastIndexByte(section.Body, '\n')+1:]
		separator, firstNumber := "\n\n", 1
		if isOrdered && strings.HasPrefix(lastLine, "1. ") || !isOrdered && strings.HasPrefix(lastLine, "- ") {
			separator, firstNumber = "\n", 2
		}
		section.Body = strings.TrimLeft(section.Body+separator, "\n") + "{{" + title + "}}"
		values[title] = formatList(items, isOrdered, firstNumber)
	}
	addList("Next steps", in.Steps, true, contract.Steps, contract.Later)
	addList("Blockers", in.Blockers, false, contract.Gotchas, contract.Progress, contract.Goal)
	return &extended, values
}

// ensureSection returns the section of spec with the earliest of roles, or appends a section named title.
func ensureSection(spec *contract.Contract, title string, roles []contract.Role) *contract.Section {
	for _, role := range roles {
		if index := slices.IndexFunc(spec.Sections, func(section contract.Section) bool { return section.Role == role }); index >= 0 {
			return &spec.Sections[index]
		}
	}
	spec.Sections = append(spec.Sections, contract.Section{Name: title})
	return &spec.Sections[len(spec.Sections)-1]
}

func formatList(items []string, isOrdered bool, firstNumber int) string {
	lines := make([]string, len(items))
	for i, item := range items {
		marker := "- "
		if isOrdered {
			marker = fmt.Sprintf("%d. ", firstNumber+i)
		}
		lines[i] = marker + indentLines(item, strings.Repeat(" ", len(marker)))
	}
	return strings.Join(lines, "\n")
}
