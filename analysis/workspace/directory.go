package workspace

import (
	"cmp"
	"os"
	"path/filepath"
	"sync"

	"handoff/analysis"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/history"
	"handoff/analysis/parallel"
)

// directoryResult is the result of a history.DirectoryQuery, computed once per round for all files.
type directoryResult struct {
	once   sync.Once
	result fact.Result
	// lookups are the store lookups that result depends on.
	lookups []storeLookup
}

// summary is the cached summary of one version of a file.
type summary struct {
	version   fileVersion
	value     history.Summary
	isHandoff bool
}

// fileVersion identifies a file's content by doc if it is in memory, and otherwise by info.
type fileVersion struct {
	doc    *document.Document
	info   fact.FileInfo
	config *analysis.Config
}

func (b *batch) queryDirectory(dir string) *directoryResult {
	slot, _ := b.directoryResults.LoadOrStore(dir, &directoryResult{})
	d := slot.(*directoryResult)
	d.once.Do(func() { d.result = b.indexDirectory(dir, d) })
	return d
}

func (b *batch) indexDirectory(dir string, d *directoryResult) fact.Result {
	listing := b.lookupStore(fact.DirectoryListing{Dir: dir}, &d.lookups)
	if !listing.OK() {
		return listing
	}
	names, _ := listing.Value.([]string)
	config := b.settings.Load(dir, b.findCheckoutRoot(dir)).Config
	var paths []string
	var versions []fileVersion
	pending := false
	for _, name := range names {
		if !fact.IsMarkdown(name) {
			continue
		}
		path := filepath.Join(dir, name)
		current := fileVersion{doc: cmp.Or(b.documents[path], b.buffers[path].Doc), config: config}
		if current.doc == nil {
			stat := b.lookupStore(fact.Stat{Path: path}, &d.lookups)
			pending = pending || stat.State == fact.Pending
			current.info, _ = stat.Value.(fact.FileInfo)
			if !current.info.IsRegular {
				continue
			}
		}
		paths, versions = append(paths, path), append(versions, current)
	}
	if pending {
		return fact.Result{}
	}
	listing.Value = history.NewDirectoryIndex(b.summarizeChangedFiles(dir, paths, versions), b.startedAt.Location())
	return listing
}

// summarizeChangedFiles reads only the paths whose versions changed since the last call for dir.
func (w *Workspace) summarizeChangedFiles(dir string, paths []string, versions []fileVersion) []history.Summary {
	cached, _ := w.summaryCache.Load(dir)
	before, _ := cached.(map[string]summary)
	all := make([]summary, len(paths))
	parallel.ForEach(len(paths), 1, func(i int) {
		if all[i] = before[paths[i]]; all[i].version != versions[i] {
			// A file that cannot be summarized is omitted from the index.
			all[i], _ = w.summarizeFile(paths[i], versions[i])
		}
	})
	after := make(map[string]summary, len(paths))
	for i, path := range paths {
		after[path] = all[i]
	}
	w.summaryCache.Store(dir, after)
	return selectHandoffs(all)
}

func selectHandoffs(all []summary) (handoffs []history.Summary) {
	for _, entry := range all {
		if entry.isHandoff {
			handoffs = append(handoffs, entry.value)
		}
	}
	return handoffs
}

func (w *Workspace) summarizeFile(path string, version fileVersion) (result summary, err error) {
	defer Recover(&err)
	result.version = version
	file := File{Path: path, Doc: version.doc}
	if file.Doc == nil {
		// A symlink either duplicates a sibling file or points outside the directory.
		if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
			return result, err
		}
		if file = Read(path); file.Err != nil {
			return result, file.Err
		}
	}
	in := w.Input(file)
	// Options.Contract applies only to the files named on the command line.
	in.ForcedContract = nil
	result.value, result.isHandoff = analysis.Summarize(in)
	return result, nil
}
