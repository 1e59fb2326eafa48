package history

import (
	"path/filepath"
	"slices"
	"time"

	"handoff/analysis/fact"
	"handoff/analysis/note"
	"handoff/analysis/repo"
)

// DirectoryQuery queries the handoffs in a directory.
type DirectoryQuery struct {
	fact.ResultType[DirectoryIndex]
	Directory string
}

// Domain implements fact.Query.
func (DirectoryQuery) Domain() fact.Domain { return fact.Derived }

// DirectoryIndex holds the handoffs of one directory, so that each can be compared with the rest without a scan.
type DirectoryIndex struct {
	Summaries []Summary
	// successors is keyed by the predecessor's file name. byBranch has the dated handoffs of each branch, newest first.
	successors, byBranch map[string][]indexEntry
}

type indexEntry struct {
	name    string
	written time.Time
}

// NewDirectoryIndex indexes summaries. A time with no zone is in location.
func NewDirectoryIndex(summaries []Summary, location *time.Location) DirectoryIndex {
	index := DirectoryIndex{summaries, map[string][]indexEntry{}, map[string][]indexEntry{}}
	for i := range summaries {
		summary := &summaries[i]
		if summary.IsArchived || summary.IsPermanentSkill {
			continue
		}
		written, _ := summary.Written.Range(location)
		entry := indexEntry{filepath.Base(summary.Path), written}
		if summary.Written.HasDate {
			index.byBranch[summary.Branch] = append(index.byBranch[summary.Branch], entry)
		}
		for _, name := range summary.Predecessors {
			index.successors[name] = append(index.successors[name], entry)
		}
	}
	for _, entries := range index.byBranch {
		slices.SortStableFunc(entries, func(a, b indexEntry) int { return b.written.Compare(a.written) })
	}
	return index
}

// ArchivedReason is the result of FindPastReason for a handoff that marks itself as past.
const ArchivedReason = "it is archived"

// FindPastReason returns why n is no longer current, or "". A handoff whose directory cannot be listed is current.
func FindPastReason(n *note.Note, r *repo.Context) fact.Fact[string] {
	summary := Summarize(n)
	switch {
	case summary.IsArchived:
		return fact.Of(ArchivedReason)
	case n.Path == "":
		return fact.Of("")
	}
	index := fact.Get(r.Facts, DirectoryQuery{Directory: filepath.Dir(n.Path)})
	if index.IsPending() {
		return fact.Fact[string]{}
	}
	return fact.Of(index.Value.describeSuccessor(&summary, r.Now.Location()))
}

// describeSuccessor names the handoff that supersedes summary, or returns "".
func (index *DirectoryIndex) describeSuccessor(summary *Summary, location *time.Location) string {
	name := filepath.Base(summary.Path)
	for _, other := range index.successors[name] {
		if other.name != name {
			return "it is superseded by " + other.name
		}
	}
	_, latest := summary.Written.Range(location)
	for _, other := range index.byBranch[summary.Branch] {
		if !summary.Written.HasDate || other.written.Before(latest) {
			break
		}
		if other.name != name && !slices.Contains(summary.Predecessors, other.name) {
			return other.name + " is a newer handoff for the same branch"
		}
	}
	return ""
}
