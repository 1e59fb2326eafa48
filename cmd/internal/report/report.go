// Package report formats the result of `handoff check` as text, JSON, SARIF or GitHub annotations.
package report

import (
	"bufio"
	"encoding/json"
	"io"
	"slices"

	"handoff/analysis/document"
	"handoff/analysis/rule"
	"handoff/analysis/settings"
	"handoff/analysis/workspace"
	"handoff/cmd/internal/terminal"
)

// Report is the result of one check.
type Report struct {
	// Version is the program version.
	Version  string
	Files    []*File
	Failures []Failure
	Problems []settings.Problem
	// HasUnreadableSettings is set if one of Problems is a settings file that cannot be read or parsed.
	HasUnreadableSettings bool
	// Skipped has a message for each path argument that opts out of checking.
	Skipped []string
}

// File is a handoff that was checked.
type File struct {
	// Path is the display path. RepositoryPath is relative to the repository root, and empty outside a repository.
	Path, RepositoryPath string
	Doc                  *document.Document
	*workspace.Report
	// IsFixed is true if --fix rewrote the file.
	IsFixed bool
	masked  *maskedText
}

func (f *File) maskSecrets() *maskedText {
	if f.masked == nil {
		f.masked = newMaskedText(f.Doc)
	}
	return f.masked
}

// Failure is a path that could not be checked or fixed.
type Failure struct {
	Path    string `json:"path"`
	Message string `json:"message"`
}

// Formats are the format names that Write accepts.
var Formats = []string{"github", "json", "sarif", "text"}

// Write writes r to w in format, one of Formats.
func (r *Report) Write(w io.Writer, format string) error {
	buffered := bufio.NewWriter(w)
	switch format {
	case "json":
		return WriteJSON(w, r.buildJSON())
	case "sarif":
		return WriteJSON(w, r.buildSARIF())
	case "github":
		r.writeGitHub(buffered)
	default:
		r.writeText(buffered, terminal.NewPainter(w))
	}
	return buffered.Flush()
}

// HasFindingAtLeast reports whether any finding is at or above level.
func (r *Report) HasFindingAtLeast(level rule.Level) bool {
	return slices.ContainsFunc(r.Files, func(file *File) bool {
		return slices.ContainsFunc(file.Findings, func(finding rule.Finding) bool { return finding.Level >= level })
	})
}

// region is a span in lines and code points, counted from 1. Its end is exclusive.
type region struct {
	Line      int `json:"line"`
	Column    int `json:"column"`
	EndLine   int `json:"endLine"`
	EndColumn int `json:"endColumn"`
}

func (f *File) toRegion(span document.Span) region {
	start, end := f.Doc.Position(span.Start, document.UTF32), f.Doc.Position(span.End, document.UTF32)
	return region{start.Line + 1, start.Column + 1, end.Line + 1, end.Column + 1}
}

// WriteJSON writes value to w as indented JSON, without HTML escaping.
func WriteJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
