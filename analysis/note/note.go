// Package note holds a parsed handoff: its sections, claims, measured blocks and secrets. It queries no fact.
package note

import (
	"path/filepath"
	"slices"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/claim/extract"
	"handoff/analysis/claim/registry"
	"handoff/analysis/contract"
	"handoff/analysis/detect"
	"handoff/analysis/document"
	"handoff/analysis/repo"
	"handoff/analysis/timestamp"
)

// Note is one version of a handoff. It is immutable, and shared between goroutines.
type Note struct {
	// Path is absolute, and RepositoryRoot is the nearest directory above it with a .git entry. Either may be empty.
	Path, RepositoryRoot string
	Doc                  *document.Document
	Recognition          detect.Result
	// Contract is the enforced contract: freeform unless another was selected explicitly and its sections were found.
	Contract *contract.Contract
	// Parts are the sections of the detected contract, or those inferred from the headings of a freeform handoff.
	Parts contract.Binding
	// HasUnknownSections is true if at most one of several headings matches a section of the selected contract.
	HasUnknownSections bool
	// PastSpans are the sections under headings such as History.
	PastSpans      []document.Span
	MeasuredBlocks []MeasuredBlock
	// UnpairedMarkers are the opening and closing markers that belong to no block.
	UnpairedMarkers []document.Span
	Secrets         []Secret
	// Claims is empty if HasTooManyClaims is set.
	Claims           []claim.Claim
	HasTooManyClaims bool
	// Stated has the branch, HEAD, worktree and write time that the claims assert.
	Stated repo.Work
	// Companion is the claim that names the other file of a pair, or nil. Predecessors name earlier handoffs.
	Companion    *claim.Claim
	Predecessors []*claim.Claim

	uncommittedPaths []string
	// maskedSpans are the possible secrets, sorted.
	maskedSpans []document.Span
}

// Source is a file that was recognised as a handoff.
type Source struct {
	Doc         *document.Document
	Outline     *contract.Outline
	Recognition detect.Result
	// Path and RepositoryRoot are as in Note.
	Path, RepositoryRoot string
	Trackers             *claim.Trackers
}

// Parse returns the note for source, which is parsed once for each version of the text.
func Parse(source Source) *Note {
	return document.Memoize(source.Doc, source, func() *Note { return parseNote(source) })
}

func parseNote(source Source) *Note {
	n := &Note{
		Path: source.Path, RepositoryRoot: source.RepositoryRoot, Doc: source.Doc, Recognition: source.Recognition,
		PastSpans: source.Outline.PastSpans,
	}
	n.bindSections(source.Outline)
	n.MeasuredBlocks, n.UnpairedMarkers = parseMeasuredBlocks(n.Doc)
	n.findSecrets()
	layout := extract.Layout{Past: n.PastSpans, Trackers: source.Trackers}
	if len(n.Parts) > 0 && n.Parts[0].Section != nil {
		layout.Parts = n.Parts
	}
	for _, block := range n.MeasuredBlocks {
		span := extract.MeasuredSpan{Span: block.Span}
		if !block.MeasuredAt.IsZero() {
			span.When = timestamp.FromTime(block.MeasuredAt)
		}
		layout.Measured = append(layout.Measured, span)
	}
	n.Claims = registry.Pipeline.Claims(n.Doc, layout)
	if len(n.Claims) > extract.MaxClaims {
		n.Claims, n.HasTooManyClaims = nil, true
	}
	// An id inside a secret must not be printed or sent to a forge.
	if len(n.maskedSpans) > 0 {
		n.Claims = slices.DeleteFunc(n.Claims, func(c claim.Claim) bool { return n.OverlapsSecret(c.Span) })
	}
	n.findStatedWork()
	n.findRelatedFiles()
	return n
}

func (n *Note) bindSections(outline *contract.Outline) {
	n.Contract, n.Parts = n.Recognition.Contract, outline.Bind(n.Recognition.Contract)
	const minHeadings = 3
	headingCount := 0
	for _, block := range n.Doc.Blocks {
		if block.Kind == document.Heading && block != n.Doc.Title() {
			headingCount++
		}
	}
	n.HasUnknownSections = len(n.Contract.Sections) > 0 && headingCount >= minHeadings &&
		len(n.Parts) <= 1 && len(n.Parts)*minHeadings < headingCount
	if n.HasUnknownSections || !n.Recognition.IsExplicit() {
		n.Contract = contract.Freeform()
	}
	if n.HasUnknownSections || len(n.Recognition.Contract.Sections) == 0 {
		n.Parts = outline.InferParts()
	}
}

// MeasuredBlockAt returns the measured block that contains offset, or nil.
func (n *Note) MeasuredBlockAt(offset int) *MeasuredBlock {
	index, _ := slices.BinarySearchFunc(n.MeasuredBlocks, offset, func(block MeasuredBlock, offset int) int { return block.End - offset })
	if index < len(n.MeasuredBlocks) && n.MeasuredBlocks[index].Start <= offset {
		return &n.MeasuredBlocks[index]
	}
	return nil
}

// IsPast reports whether offset is in PastSpans.
func (n *Note) IsPast(offset int) bool {
	index, _ := slices.BinarySearchFunc(n.PastSpans, offset+1, func(span document.Span, offset int) int { return span.End - offset })
	return index < len(n.PastSpans) && n.PastSpans[index].Start <= offset
}

// findStatedWork sets Stated and uncommittedPaths from the claims and the measured blocks.
func (n *Note) findStatedWork() {
	fieldsByKind := map[claim.Kind]*string{claim.Branch: &n.Stated.Branch, claim.Commit: &n.Stated.Head, claim.Worktree: &n.Stated.Worktree}
	for i := range n.Claims {
		c := &n.Claims[i]
		switch {
		case c.InPastText:
		case c.State == claim.Changed:
			n.uncommittedPaths = append(n.uncommittedPaths, c.ID)
		case c.State == claim.Current && fieldsByKind[c.Kind] != nil && *fieldsByKind[c.Kind] == "":
			*fieldsByKind[c.Kind] = c.ID
		}
	}
	n.Stated.Written = extract.FindWriteTime(n.Claims)
	for _, block := range n.MeasuredBlocks {
		if block.WrittenAt.IsZero() || n.IsPast(block.Start) {
			continue
		}
		if !n.Stated.Written.HasDate {
			n.Stated.Written = timestamp.FromTime(block.WrittenAt)
		}
		if !n.Stated.IsRefreshed && !block.MeasuredAt.Equal(block.WrittenAt) {
			n.Stated.IsRefreshed, n.Stated.Head = true, block.Head
		}
	}
	if !n.Stated.Written.HasDate {
		n.Stated.Written = parseFileNameDate(filepath.Base(n.Path))
	}
}

// parseFileNameDate returns the date in a name such as "2026-08-03-handoff.md". It ignores a time, whose format and zone are unknown.
func parseFileNameDate(name string) timestamp.Partial {
	const dateLength = len("2006-01-02")
	for index := 0; index+dateLength <= len(name); index++ {
		if strings.HasPrefix(name[index:], "20") {
			if date, _ := timestamp.Parse(strings.ReplaceAll(name[index:index+dateLength], "_", "-")); date.HasDate {
				return date
			}
		}
	}
	return timestamp.Partial{}
}
