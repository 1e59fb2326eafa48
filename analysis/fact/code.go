package fact

import (
	"iter"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// CodeDiff queries the changes to the code files of the commit From, up to the commit To. An empty To is the working tree.
type CodeDiff struct {
	gitQuery[*CodeChanges]
	Root, From, To string
}

// CodeSearch queries the code of the commit SHA, or of the working tree if SHA is empty. The result has the line
// with the highest DefinitionRank in each file that contains Term, for up to MaxSearchFiles files.
type CodeSearch struct {
	gitQuery[[]CodeLine]
	Root, SHA string
	Term      CodeTerm
}

// MaxSearchFiles is the maximum length of the result of CodeSearch.
const MaxSearchFiles = 500

// CodeRemoval queries the newest commit in From..To that removed a line with Term from one of Paths, which is NUL-separated.
type CodeRemoval struct {
	gitQuery[CodeRemovalInfo]
	Root, From, To, Paths string
	Term                  CodeTerm
}

// CodeRemovalInfo is zero if there is no such commit. Changes has the commit's changes to the files in which Term occurs.
type CodeRemovalInfo struct {
	Commit  Commit
	Changes *CodeChanges
}

// CodeLine is a line of a file. Number counts from 1, and Text is not redacted.
type CodeLine struct {
	Path   string
	Number int
	Text   string
}

// Hunk is a run of changed lines. Path is the file's path after the change, or empty if it was deleted.
type Hunk struct {
	Path           string
	Removed, Added []CodeLine
}

// CodeChanges holds the hunks of a diff, indexed by identifier.
type CodeChanges struct {
	// IsTruncated is true if the diff exceeds the size limit. It then has no hunks.
	IsTruncated  bool
	byIdentifier map[string][]*Hunk
	// linesByTerm caches FindLines, which every request of an editor repeats.
	linesByTerm sync.Map
}

// NewCodeChanges indexes hunks.
func NewCodeChanges(hunks []*Hunk) *CodeChanges {
	index := map[string][]*Hunk{}
	for _, hunk := range hunks {
		for _, line := range slices.Concat(hunk.Removed, hunk.Added) {
			for identifier := range splitIdentifiers(line.Text) {
				if listed := index[identifier]; len(listed) == 0 || listed[len(listed)-1] != hunk {
					index[identifier] = append(listed, hunk)
				}
			}
		}
	}
	return &CodeChanges{byIdentifier: index}
}

// FindHunks returns the hunks that may contain term. c may be nil.
func (c *CodeChanges) FindHunks(term CodeTerm) []*Hunk {
	if c == nil {
		return nil
	}
	return c.byIdentifier[term.Keyword]
}

// FindLines returns the removed and the added lines that contain term. The results are shared and must not be modified.
func (c *CodeChanges) FindLines(term CodeTerm) (removed, added []CodeLine) {
	hunks := c.FindHunks(term)
	if len(hunks) == 0 {
		return nil, nil
	}
	if cached, isCached := c.linesByTerm.Load(term); isCached {
		return cached.(Hunk).Removed, cached.(Hunk).Added
	}
	for _, hunk := range hunks {
		removed, added = append(removed, term.FilterLines(hunk.Removed)...), append(added, term.FilterLines(hunk.Added)...)
	}
	removed, added = slices.Clip(removed), slices.Clip(added)
	c.linesByTerm.Store(term, Hunk{Removed: removed, Added: added})
	return removed, added
}

// NonCodeSuffixes are the lower-case name endings of prose, logs and generated files.
var NonCodeSuffixes = []string{
	".md", ".mdx", ".mdc", ".markdown", ".rst", ".adoc", ".log", ".jsonl", ".patch", ".diff", ".lock", "-lock.json", "-lock.yaml", ".sum",
	".map", ".min.js", ".svg", ".csv", ".tsv",
}

// IsCodeFile reports whether the file name can define or use a symbol.
func IsCodeFile(name string) bool {
	base := strings.ToLower(path.Base(name))
	if strings.HasSuffix(base, ".txt") {
		return base == "cmakelists.txt"
	}
	return !slices.Contains([]string{"readme", "changelog", "changes", "news", "todo", "handoff"}, base) &&
		!slices.ContainsFunc(NonCodeSuffixes, func(suffix string) bool { return strings.HasSuffix(base, suffix) })
}

// IsIdentifierRune reports whether r can be part of an identifier.
func IsIdentifierRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func splitIdentifiers(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(text, func(r rune) bool { return !IsIdentifierRune(r) })
}
