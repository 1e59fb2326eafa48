// Package compose renders skeletons, measured blocks and lines of evidence. The claims in its output verify as true.
package compose

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/note"
	"handoff/analysis/redact"
	"handoff/analysis/repo"
	"handoff/snippets"
)

// BlockKind is a kind of measured block. Its name is stored in markers and used in templates.
type BlockKind struct {
	Name string
	// Title is the suffix of the code action "Insert measured ...".
	Title string
	// Roles are the roles of the sections that it belongs in, in order of preference.
	Roles []contract.Role
	write func(*blockWriter)
}

// BlockKinds lists the measured blocks.
var BlockKinds = []BlockKind{
	{"tree", "working tree", []contract.Role{contract.Tree, contract.Progress, contract.Identity}, (*blockWriter).writeTree},
	{"header", "header", []contract.Role{contract.Meta}, (*blockWriter).writeHeader},
	{"commits", "commits", []contract.Role{contract.Done, contract.Progress}, (*blockWriter).writeCommits},
	{"pull", "pull request", []contract.Role{contract.Pull, contract.Live}, (*blockWriter).writePull},
	{"processes", "live processes", []contract.Role{contract.Live}, (*blockWriter).writeProcesses},
}

// LookupBlockKind returns the element of BlockKinds with name, or nil.
func LookupBlockKind(name string) *BlockKind {
	for i := range BlockKinds {
		if BlockKinds[i].Name == name {
			return &BlockKinds[i]
		}
	}
	return nil
}

// blockWriter accumulates the lines of one measured block.
type blockWriter struct {
	note   *note.Note
	repo   *repo.Context
	spec   *contract.Contract
	marker note.Marker
	lines  []string
	// hasTimestamp is true if lines contain the measurement time.
	hasTimestamp bool
	// failureReason is the reason of the first unknown fact.
	failureReason string
}

// Render returns the block in the format of spec, with its markers and no final line ending.
// If previous is not nil, its WrittenAt and Head are preserved.
func (k *BlockKind) Render(n *note.Note, r *repo.Context, spec *contract.Contract, previous *note.Marker) string {
	return k.measureBlock(n, r, spec, previous).String()
}

func (k *BlockKind) measureBlock(n *note.Note, r *repo.Context, spec *contract.Contract, previous *note.Marker) *blockWriter {
	now := r.Now.Truncate(time.Second)
	w := &blockWriter{note: n, repo: r, spec: spec, marker: note.Marker{Kind: k.Name, MeasuredAt: now, WrittenAt: now}}
	head := AbbreviateSHA(w.queryHead().Value.SHA)
	w.marker.Head = head
	if previous != nil && !previous.WrittenAt.IsZero() {
		w.marker.WrittenAt, w.marker.Head = previous.WrittenAt, previous.Head
	}
	k.write(w)
	switch isRefreshed := !w.marker.WrittenAt.Equal(now) || w.marker.Head != head; {
	case isRefreshed && w.marker.Head != "":
		w.addItem("Measured again %s; first measured %s, when HEAD was %s",
			snippets.FormatTime(now), snippets.FormatTime(w.marker.WrittenAt), formatCode(w.marker.Head))
	case isRefreshed:
		w.addItem("Measured again %s; first measured %s", snippets.FormatTime(now), snippets.FormatTime(w.marker.WrittenAt))
	case !w.hasTimestamp:
		w.addItem("Measured %s", snippets.FormatTime(now))
	}
	return w
}

func (w *blockWriter) String() string { return w.marker.WrapBody(strings.Join(w.lines, "\n")) }

func (w *blockWriter) addItem(format string, args ...any) {
	w.lines = append(w.lines, "- "+fmt.Sprintf(format, args...))
}

func (w *blockWriter) addNestedItem(format string, args ...any) {
	w.lines = append(w.lines, "  - "+fmt.Sprintf(format, args...))
}

// queryCheckout returns the result of query, or a failure if r has no measurable checkout.
func queryCheckout[T any](r *repo.Context, query fact.TypedQuery[T]) fact.Fact[T] {
	switch {
	case !r.Checkout.OK():
		return fact.PropagateFailure[T](r.Checkout)
	case r.IsUnavailable():
		return fact.Unavailable[T](r.UnavailableReason)
	}
	return fact.Get(r, query)
}

func (w *blockWriter) queryHead() fact.Fact[fact.HeadInfo] {
	return queryCheckout(w.repo, fact.Head{Root: w.repo.Root()})
}

const (
	unverifiedPrefix = "could not be verified: "
	timeoutReason    = "measuring it took too long"
)

// FormatUnverified returns the placeholder for a value that is unknown because of reason.
func FormatUnverified(reason string) string {
	return unverifiedPrefix + quoteText(cmp.Or(reason, timeoutReason))
}

// recordFailure sets failureReason if it is empty, and returns FormatUnverified of the first non-empty of reasons.
func (w *blockWriter) recordFailure(reasons ...string) string {
	w.failureReason = cmp.Or(w.failureReason, cmp.Or(reasons...), timeoutReason)
	return FormatUnverified(cmp.Or(reasons...))
}

func formatCode(text string) string { return snippets.FormatCode(redact.Text(text)) }

func quoteText(text string) string { return snippets.Quote(redact.Text(text)) }

// AbbreviateSHA truncates sha to a length that is unambiguous in a large repository.
func AbbreviateSHA(sha string) string { return sha[:min(len(sha), 10)] }

// maxListItems limits the length of each list in a block.
const maxListItems = 30

func (w *blockWriter) addCommitList(commits []fact.Commit, totalCount int) {
	for _, commit := range commits[:min(len(commits), maxListItems)] {
		w.addNestedItem("%s %s", formatCode(AbbreviateSHA(commit.SHA)), quoteText(commit.Subject))
	}
	w.addOmittedCount(totalCount)
}

func (w *blockWriter) addOmittedCount(totalCount int) {
	if totalCount > maxListItems {
		w.addNestedItem("and %d more", totalCount-maxListItems)
	}
}

const editedMarksReason = "its formatting or punctuation was edited after it was measured"

// FindRefreshConflict returns the reason that only a forced refresh may replace block, or "". It queries no fact.
func FindRefreshConflict(doc *document.Document, block *note.MeasuredBlock) string {
	switch {
	case block.Version != note.MarkerVersion:
		return "its format version is not " + note.MarkerVersion
	case LookupBlockKind(block.Kind) == nil:
		return "this release of handoff does not support its kind"
	case block.HasEditedWords:
		return "its text was edited after it was measured"
	case block.HasEditedMarks(doc):
		return editedMarksReason
	}
	return ""
}

// RefreshBlock returns the edit that replaces block with a new measurement.
// Unless force is set, it fails if that would discard a manual edit or replace a known value with an unknown one.
func RefreshBlock(n *note.Note, r *repo.Context, block *note.MeasuredBlock, force bool) (document.Edit, error) {
	kind := LookupBlockKind(block.Kind)
	if conflict := FindRefreshConflict(n.Doc, block); kind == nil || conflict != "" && !force {
		return document.Edit{}, errors.New(conflict)
	}
	w := kind.measureBlock(n, r, n.Contract, &block.Marker)
	if !force && block.HasEditedLiterals(n.Doc, strings.Join(w.lines, "\n")) {
		return document.Edit{}, errors.New(editedMarksReason)
	}
	// A formatter may have wrapped the lines.
	oldBody := strings.Join(strings.Fields(n.Doc.Slice(block.Body)), " ")
	for _, line := range w.lines {
		prefix, _, isUnverified := strings.Cut(line, unverifiedPrefix+"“")
		if isUnverified && !force && !strings.Contains(oldBody, strings.TrimLeft(prefix, " -")+unverifiedPrefix) {
			return document.Edit{}, fmt.Errorf("one of its values cannot be measured now: %s", w.failureReason)
		}
	}
	return document.Edit{Span: block.Span, Text: indentLines(w.String(), getIndentation(n.Doc, block.Start))}, nil
}
