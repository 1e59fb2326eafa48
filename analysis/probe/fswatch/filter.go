package fswatch

import (
	"os"
	"path"
	"slices"

	"handoff/analysis/fact"
	"handoff/analysis/probe/files"
)

// pathFilter selects the entries of one directory that a query would list.
type pathFilter interface {
	// enterDirectory returns the filter for the entries of the subdirectory n.
	enterDirectory(n *node, entries []os.DirEntry) pathFilter
	includesPath(relativePath string, isDirectory bool) bool
}

// emptyFilter includes no path.
type emptyFilter struct{}

func (f emptyFilter) enterDirectory(*node, []os.DirEntry) pathFilter { return f }
func (emptyFilter) includesPath(string, bool) bool                   { return false }

// markdownFilter includes the paths that files.ListMarkdown visits.
type markdownFilter struct{}

func (f markdownFilter) enterDirectory(n *node, entries []os.DirEntry) pathFilter {
	if n.prefix != "" && slices.ContainsFunc(entries, files.IsExclusionMarker) {
		return emptyFilter{}
	}
	return f
}

func (markdownFilter) includesPath(relativePath string, isDirectory bool) bool {
	if isDirectory {
		return !files.IsExcludedDirectory(path.Base(relativePath))
	}
	return fact.IsMarkdown(relativePath)
}
