package document

import (
	"cmp"
	"slices"
	"strings"
)

// Edit replaces Span with Text.
type Edit struct {
	Span
	Text string
}

// FileChange creates or edits one file, and then optionally renames it.
type FileChange struct {
	// Path is absolute, or empty for a buffer that has no file.
	Path string
	// Base is the text that Edits apply to. The file is not modified if its content differs from Base.
	Base string
	// Edits are sorted and do not overlap.
	Edits []Edit
	// Create requires that Path does not exist.
	Create bool
	// MetadataFrom, if set, is the file whose owner and permissions are copied to a created file.
	MetadataFrom string
	// BackupTo, if set, is a nonexistent path that receives the content before Edits.
	BackupTo string
	// RenameTo, if set, is the new path, which must not exist.
	RenameTo string
}

// Change is a sequence of file changes, applied in order.
type Change []FileChange

// NewFile returns the change that creates path with text.
func NewFile(path, text string) FileChange {
	return FileChange{Path: path, Create: true, Edits: []Edit{{Text: text}}}
}

// NewChange returns a change that applies edits to path, with LF converted to Newline. Of overlapping edits, only the first is kept.
func (l *Lines) NewChange(path string, edits ...Edit) FileChange {
	change := FileChange{Path: path, Base: l.Text}
	sorted := slices.SortedStableFunc(slices.Values(edits), func(a, b Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	previousEnd := 0
	for _, edit := range sorted {
		if edit.Start < previousEnd {
			continue
		}
		// Text that contains CR was copied from the document, so its line endings need no conversion.
		if !strings.Contains(edit.Text, "\r") {
			edit.Text = strings.ReplaceAll(edit.Text, "\n", l.Newline())
		}
		change.Edits, previousEnd = append(change.Edits, edit), edit.End
	}
	return change
}

// Apply returns Base with Edits applied.
func (c FileChange) Apply() string {
	var result strings.Builder
	previousEnd := 0
	for _, edit := range c.Edits {
		result.WriteString(c.Base[previousEnd:edit.Start])
		result.WriteString(edit.Text)
		previousEnd = edit.End
	}
	result.WriteString(c.Base[previousEnd:])
	return result.String()
}
