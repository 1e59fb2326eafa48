package fswatch

import (
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"handoff/analysis/fact"
)

const (
	// scanIntervalFactor is the ratio of the scan interval to the duration of a scan, which caps CPU usage.
	scanIntervalFactor = 50
	// minScanIntervalWithEvents applies to the scan for changes that raise no event, such as a write from another machine.
	minScanIntervalWithEvents = time.Minute
	latencyWarningThreshold   = 2 * time.Second
)

// Contents holds the latest query results for a tree. A file that is in Tracked or Untracked is "listed".
type Contents struct {
	// Tracked files are watched for writes and existence, and Untracked files only for existence. Only Files is used.
	Tracked, Untracked fact.FileSet
	Changes            []fact.Change
	IgnoreConfig       fact.IgnoreConfigInfo
	// IsPending suspends watching until the results are available.
	IsPending bool
}

func containsFile(set *fact.FileSet, file string) bool {
	_, found := slices.BinarySearch(set.Files, file)
	return found
}

func (c *Contents) hasFile(file string) bool {
	return containsFile(&c.Tracked, file) || containsFile(&c.Untracked, file)
}

// hasPath reports whether relativePath is a listed file or a directory above one.
func (c *Contents) hasPath(relativePath string) bool {
	return c.Tracked.Has(relativePath) || c.Untracked.Has(relativePath)
}

// tree detects when a directory tree may differ from its Contents. It uses file events if available, and scans otherwise.
type tree struct {
	key      WatchKey
	contents Contents
	// keyState holds the tree's change time and the fingerprint of the tracked files.
	keyState
	// skippedAt is the time of the last unreported change to a directory. A concurrent query may have seen a transient file.
	skippedAt time.Time

	root         *node
	rootFilter   pathFilter
	excludeFiles keyState
	needsSync    bool

	openEvents func() (*eventSource, error)
	events     *eventSource
	// eventsErr is the reason why events is nil.
	eventsErr    error
	scannedAt    time.Time
	scanInterval time.Duration
}

func (t *tree) setContents(contents Contents) {
	previous := t.contents
	t.contents = contents
	if t.root == nil || reflect.DeepEqual(previous, contents) {
		return
	}
	t.needsSync = true
	t.markChanged(t.skippedAt)
	if !slices.Equal(previous.Tracked.Files, contents.Tracked.Files) {
		t.isInitialized = false // Fingerprints of different file sets are not comparable.
	}
	if !reflect.DeepEqual(previous.IgnoreConfig, contents.IgnoreConfig) {
		t.markChanged(time.Now())
		t.reset()
	}
}

// reset discards all watches and nodes. The next poll rebuilds them.
func (t *tree) reset() {
	t.closeEvents()
	t.root = nil
}

func (t *tree) poll() {
	if t.contents.IsPending {
		return
	}
	t.pollExcludeFiles()
	if t.events != nil {
		t.applyEvents()
	}
	if t.root == nil {
		t.root, t.rootFilter, t.scannedAt = &node{path: t.key.path}, markdownFilter{}, time.Time{}
		if t.key.kind == worktreeKind {
			t.rootFilter = newIgnoreFilter(t.contents.IgnoreConfig)
		}
		t.events, t.eventsErr = t.openEvents()
	}
	if start := time.Now(); start.Sub(t.scannedAt) >= t.scanInterval {
		t.syncNode(t.root)
		t.scanFiles()
		t.scannedAt = time.Now()
		t.scanInterval = t.scannedAt.Sub(start) * scanIntervalFactor
		if t.events != nil {
			t.scanInterval = max(minScanIntervalWithEvents, 10*t.scanInterval)
		}
	} else if t.needsSync || !t.root.isLoaded() {
		t.syncNode(t.root)
	}
	t.needsSync = false
}

func (t *tree) pollExcludeFiles() {
	var current fingerprint
	for _, file := range t.contents.IgnoreConfig.ExcludeFiles {
		current.add(stat(file))
	}
	if t.excludeFiles.update(current) {
		t.reset()
	}
	t.markChanged(t.excludeFiles.changedAt)
}

func (t *tree) applyEvents() {
	batch := t.events.takeBatch()
	if batch.err != nil {
		t.disableEvents(batch.err)
		return
	}
	if batch.events[t.root.path].isNameChange {
		t.reset()
		return
	}
	if batch.hasOverflowed {
		// Lost events can leave watches on moved directories, so the scan registers all directories in a new source.
		t.closeEvents()
		t.events, t.eventsErr = t.openEvents()
		t.scanInterval = 0
	}
	// Inotify has one watch per inode, so a moved directory must be unloaded before it is loaded under its new path.
	var staleNodes []*node
	for _, path := range slices.Sorted(maps.Keys(batch.events)) {
		relativePath, _ := filepath.Rel(t.root.path, path)
		if parent, name := t.root.findParent(filepath.ToSlash(relativePath)); parent.isLoaded() && !strings.Contains(name, "/") {
			staleNodes = append(staleNodes, t.applyEvent(parent, name, batch.events[path]))
		}
	}
	for _, n := range staleNodes {
		if n != nil && (n.parent == nil || n.parent.children[filepath.Base(n.path)] == n) {
			t.syncNode(n)
		}
	}
}

// applyEvent handles an event for the entry name of parent, and returns the node that needs syncNode, or nil.
func (t *tree) applyEvent(parent *node, name string, event fileEvent) *node {
	relativePath := parent.prefix + name
	if containsFile(&t.contents.Tracked, relativePath) || event.isNameChange && t.contents.hasPath(relativePath) {
		t.markChanged(event.receivedAt)
		t.isInitialized = false // Prevents the next scan from reporting the same change.
	}
	switch {
	case name == ".":
		return parent
	case name == gitEntryName:
		parent.readAt = time.Time{}
		return parent
	case name == ignoreFileName && parent.isIncluded && t.key.kind == worktreeKind:
		parent.ignoreFile.Size = -1 // Forces a reload even if the write left the metadata unchanged.
		return parent
	case !event.isNameChange:
		return parent.children[name]
	}
	parent.children[name].unload()
	delete(parent.children, name)
	if parent.filter.includesPath(relativePath, false) || parent.filter.includesPath(relativePath, true) {
		t.skippedAt = maxTime(t.skippedAt, event.receivedAt)
	}
	if current := lstat(filepath.Join(parent.path, name)); current.Mode.IsDir() {
		parent.children[name] = parent.newChild(name)
	} else if current.exists() && t.isNewFile(parent, name, current.Mode.Type()) {
		t.markChanged(event.receivedAt)
	}
	return parent.children[name]
}

// disableEvents switches to scanning, and releases the kernel's watches for other programs.
func (t *tree) disableEvents(cause error) {
	t.closeEvents()
	t.eventsErr, t.scanInterval = cause, 0
}

func (t *tree) closeEvents() {
	if t.events != nil {
		t.events.close()
		t.events = nil
	}
}

func (t *tree) scanFiles() {
	readFileMetadata := func(file string) metadata { return lstat(filepath.Join(t.root.path, filepath.FromSlash(file))) }
	var current fingerprint
	for _, file := range t.contents.Tracked.Files {
		info := readFileMetadata(file)
		current.add(info)
		if !info.exists() {
			// The directory's change time is an upper bound of the deletion time.
			parent, _ := t.root.findParent(file)
			current.stableAt = maxTime(current.stableAt, parent.metadata.getStableTime())
		}
	}
	t.update(current)
	if slices.ContainsFunc(t.contents.Untracked.Files, func(file string) bool { return !readFileMetadata(file).exists() }) {
		t.markChanged(time.Now())
	}
}
