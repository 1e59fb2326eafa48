package note

import (
	"cmp"
	"strings"

	"handoff/analysis/document"
	"handoff/analysis/phrase"
)

// The executable names of the built-in harnesses.
const (
	ClaudeCode = "claude"
	Codex      = "codex"
	OpenCode   = "opencode"
)

// HarnessLabels precede the name of a harness, and HarnessNames are the well-known names.
var (
	HarnessLabels = phrase.Named("note.harness_labels")
	HarnessNames  = phrase.Named("note.harness_names")
)

// FindHarness returns the executable name of the coding agent that the handoff states, or "" if it states none or several.
func (n *Note) FindHarness() (name string) {
	for _, block := range n.Doc.Blocks {
		text := block.Tokenized()
		for _, last := range text.FindAll(HarnessLabels) {
			if block.Kind == document.Code || n.IsPast(block.Start) || n.MeasuredBlockAt(block.Start) != nil {
				break
			}
			candidate := findHarnessAfter(text, last)
			if candidate != "" && name != "" && candidate != name {
				return ""
			}
			name = cmp.Or(name, candidate)
		}
	}
	return name
}

// findHarnessAfter returns the harness name shortly after the token at labelIndex, as in "the harness is Claude Code, not Codex".
func findHarnessAfter(text *document.TokenizedText, labelIndex int) string {
	const maxTokenDistance = 2
	for index := labelIndex + 1; index <= labelIndex+maxTokenDistance && text.Word(index) != "todo"; index++ {
		if text.Matches(HarnessNames, index) && text.SameSentence(labelIndex, index) {
			return strings.TrimSuffix(text.Word(index), "-code")
		}
	}
	return ""
}
