package fswatch

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	gitEntryName   = ".git"
	ignoreFileName = ".gitignore"
)

// node is a directory of a tree. It is loaded only if it is included by its parent's filter or contains a listed file.
type node struct {
	parent *node
	// path is absolute. prefix is relative to the root and ends in a slash, or is empty for the root.
	path, prefix string
	nodeState
}

// nodeState is zero while the node is not loaded.
type nodeState struct {
	metadata, ignoreFile    metadata
	readAt                  time.Time
	isIncluded, hasGitEntry bool
	// filter applies to the directory's entries.
	filter   pathFilter
	children map[string]*node
	// events is the source in which the directory is registered.
	events *eventSource
}

func (n *node) isLoaded() bool { return n.filter != nil }

func (n *node) getRelativePath() string { return strings.TrimSuffix(n.prefix, "/") }

func (n *node) getIgnoreFilePath() string { return filepath.Join(n.path, ignoreFileName) }

func (n *node) newChild(name string) *node {
	return &node{parent: n, path: filepath.Join(n.path, name), prefix: n.prefix + name + "/"}
}

// findParent returns the deepest loaded directory above relativePath, or n, and the remainder of the path.
func (n *node) findParent(relativePath string) (parent *node, remainder string) {
	name, remainder, hasSlash := strings.Cut(relativePath, "/")
	if child := n.children[name]; hasSlash && child != nil && child.isLoaded() {
		return child.findParent(remainder)
	}
	return n, relativePath
}

// unload removes the watches of n and its descendants. It accepts nil.
func (n *node) unload() {
	if n == nil {
		return
	}
	for _, child := range n.children {
		child.unload()
	}
	if n.events != nil {
		n.events.removeWatch(n.path)
	}
	n.nodeState = nodeState{}
}

// syncNode updates n and its descendants from the file system, and records the changes that it finds.
func (t *tree) syncNode(n *node) {
	// Git lists a nested repository as a single entry, and none of its files.
	relativePath := n.getRelativePath()
	isIncluded := n.parent == nil || n.parent.filter.includesPath(relativePath, true) && !t.contents.hasFile(relativePath)
	if !isIncluded && !t.contents.hasPath(relativePath) {
		n.unload()
		return
	}
	current, ignoreFile := t.watchDirectory(n, isIncluded)
	if n.isLoaded() && (!current.isSameFile(n.metadata) || ignoreFile != n.ignoreFile || isIncluded != n.isIncluded) {
		if ignoreFile != n.ignoreFile {
			t.markChanged(time.Now())
		}
		n.unload()
		current, ignoreFile = t.watchDirectory(n, isIncluded)
	}
	if !current.Mode.IsDir() {
		n.unload()
		return
	}
	if current != n.metadata || !n.readAt.After(current.getStableTime()) {
		n.ignoreFile, n.isIncluded = ignoreFile, isIncluded
		t.updateMetadata(n, current)
		t.readEntries(n)
	}
	for _, child := range n.children {
		t.syncNode(child)
	}
}

// watchDirectory registers n for events before it reads any metadata, so that no change falls between the two.
func (t *tree) watchDirectory(n *node, isIncluded bool) (directory, ignoreFile metadata) {
	if t.events != nil && n.events != t.events {
		if err := t.events.addWatch(n.path); err != nil {
			t.disableEvents(err)
		}
	}
	n.events = t.events
	if isIncluded && t.key.kind == worktreeKind {
		ignoreFile = lstat(n.getIgnoreFilePath())
	}
	return lstat(n.path), ignoreFile
}

// updateMetadata stores current in n. It reports a change if n has listed files, and was moved or has not been watched.
func (t *tree) updateMetadata(n *node, current metadata) {
	if current == n.metadata {
		return
	}
	n.metadata = current
	stableAt := n.metadata.getStableTime()
	t.skippedAt = maxTime(t.skippedAt, stableAt)
	switch {
	case n.parent != nil && !t.contents.hasPath(n.getRelativePath()):
	case !n.isLoaded() && !t.scannedAt.IsZero():
		t.markChanged(time.Now())
	case !n.isLoaded(), n.metadata.wasMoved():
		t.markChanged(maxTime(stableAt, n.ignoreFile.getStableTime()))
	}
}

func (t *tree) readEntries(n *node) {
	n.readAt = time.Now()
	entries, _ := os.ReadDir(n.path) // Git also skips an unreadable directory.
	switch {
	case n.parent == nil:
		n.filter = t.rootFilter.enterDirectory(n, entries)
	case n.isIncluded:
		n.filter = n.parent.filter.enterDirectory(n, entries)
	default:
		n.filter = emptyFilter{}
	}
	oldChildren, hadGitEntry := n.children, n.hasGitEntry
	n.children, n.hasGitEntry = map[string]*node{}, false
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name == gitEntryName:
			n.hasGitEntry = n.parent != nil
		case entry.IsDir() && oldChildren[name] != nil:
			n.children[name] = oldChildren[name]
			delete(oldChildren, name)
		case entry.IsDir():
			n.children[name] = n.newChild(name)
		case t.isNewFile(n, name, entry.Type()):
			t.markChanged(time.Now())
		}
	}
	for _, child := range oldChildren {
		child.unload()
	}
	if n.hasGitEntry != hadGitEntry && n.hasGitEntry != t.contents.hasFile(n.getRelativePath()) {
		t.markChanged(time.Now())
	}
}

// isNewFile reports whether the entry name of n is a file that the query would list but has not listed.
func (t *tree) isNewFile(n *node, name string, fileType fs.FileMode) bool {
	return fileType&^fs.ModeSymlink == 0 && !t.contents.hasFile(n.prefix+name) && n.filter.includesPath(n.prefix+name, false)
}
