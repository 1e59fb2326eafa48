// Package history relates handoffs to each other: which is current, and which are superseded or archived.
package history

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/note"
	"handoff/analysis/pathutil"
	"handoff/analysis/phrase"
	"handoff/analysis/repo"
)

// Summary has the fields by which a handoff is compared with others.
type Summary struct {
	Path, Contract string
	repo.Work
	// IsArchived is true if its own directory, name or title marks it as past.
	IsArchived bool
	// IsPermanentSkill is true for the permanent file of a pair, which holds no state.
	IsPermanentSkill bool
	// IsLinked is true if it was reached through a symlink in the checkout that it is compared with.
	IsLinked bool
	// Predecessors are the file names of the earlier handoffs that it references.
	Predecessors []string
}

// ArchiveMarker is part of the name of a handoff that was archived beside its successor.
const ArchiveMarker = ".archived"

var archivedWords = phrase.Named("history.archived_words")

// Summarize returns the summary of n. It queries no fact.
func Summarize(n *note.Note) Summary {
	summary := Summary{
		Path: n.Path, Contract: n.Recognition.Contract.Name, Work: n.Stated, IsArchived: hasArchivePath(n) || hasArchiveBanner(n.Doc),
		IsPermanentSkill: n.Recognition.Contract.HasTrait(contract.PermanentSkill),
	}
	for _, c := range n.Predecessors {
		summary.Predecessors = append(summary.Predecessors, filepath.Base(c.ID))
	}
	if predecessor, _, ok := ParseLineage(filepath.Base(n.Path)); ok {
		summary.Predecessors = append(summary.Predecessors, predecessor+".md")
	}
	return summary
}

func isArchiveWord(word string) bool {
	return word == "old" || word == "history" || document.Tokenize(word).Mentions(archivedWords)
}

// isArchiveFileName is true for "history.md" and "handoff-archive.md", but not for a note about work on an archive.
func isArchiveFileName(file string) bool {
	words := strings.FieldsFunc(strings.TrimSuffix(file, filepath.Ext(file)), func(r rune) bool { return !unicode.IsLetter(r) })
	words = slices.DeleteFunc(words, func(word string) bool {
		return slices.Contains([]string{"handoff", "handoffs", "handover", "session"}, word)
	})
	return strings.Contains(file, ArchiveMarker) || len(words) == 1 && isArchiveWord(words[0])
}

func hasArchivePath(n *note.Note) bool {
	path, ok := pathutil.Relative(n.RepositoryRoot, n.Path)
	if !ok {
		path = filepath.Base(filepath.Dir(n.Path)) + "/" + filepath.Base(n.Path)
	}
	parts := strings.Split(strings.ToLower(path), "/")
	// Among source code, a directory such as "history" is a feature.
	isInSource := false
	for _, directory := range parts[:len(parts)-1] {
		switch directory = strings.Trim(directory, "._"); directory {
		case "src", "lib", "pkg", "internal", "app", "apps", "packages", "crates", "services", "modules", "features", "components":
			isInSource = true
		case "doc", "docs", "notes", "handoff", "handoffs", "sessions", "claude":
			isInSource = false
		}
		if !isInSource && isArchiveWord(directory) {
			return true
		}
	}
	return isArchiveFileName(parts[len(parts)-1])
}

// hasArchiveBanner is true for a status in front matter, or a first line such as "SUPERSEDED: see the new one".
func hasArchiveBanner(doc *document.Document) bool {
	const maxBannerBlocks = 3
	for _, block := range doc.Blocks[:min(len(doc.Blocks), maxBannerBlocks)] {
		text := block.Tokenized()
		for first := range text.FindAll(archivedWords) {
			startsBlock := first == 0 || first == 1 && (text.Word(0) == "status" || text.Word(0)[0] >= utf8.RuneSelf)
			_, isMarker := contract.FindPastMarker(text, first)
			if isMarker && text.Word(first) != "archive" && (startsBlock || text.Tokens[first].InBrackets && !text.SameClause(first-1, first)) {
				return true
			}
		}
	}
	return document.Tokenize(doc.FrontMatterValue("status")).Mentions(archivedWords)
}

// ParseLineage splits a name such as "api-handoff-01-handoff-02.md" into its predecessor's name and its number.
func ParseLineage(file string) (predecessor string, number int, ok bool) {
	const separator = "-handoff-"
	name := strings.TrimSuffix(file, ".md")
	offset := strings.LastIndex(name, separator)
	digits := name[min(offset+len(separator), len(name)):]
	if offset <= 0 || name == file || len(digits) != 2 || strings.Trim(digits, "0123456789") != "" {
		return "", 0, false
	}
	return name[:offset], int(digits[0]-'0')*10 + int(digits[1]-'0'), true
}

// RootSessionName returns the name of the first session in the lineage of file.
func RootSessionName(file string) string {
	if predecessor, _, ok := ParseLineage(file); ok {
		return RootSessionName(predecessor + ".md")
	}
	return strings.TrimSuffix(file, ".md")
}
