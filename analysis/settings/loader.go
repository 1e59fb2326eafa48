package settings

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"handoff/analysis"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/probe/files"
	"handoff/analysis/rule"
)

// Loader reads and caches settings. It is safe for concurrent use.
type Loader struct {
	mu          sync.Mutex
	userFile    string
	editorJSON  string
	files       fileCache
	user        *User
	byDirectory map[directoryKey]*Settings
	// byOrigin lets directories with the same origin share one Settings.
	byOrigin map[origin]*Settings
}

type directoryKey struct{ dir, checkoutRoot string }

// origin is a repository's settings file (or ""), the base directory of its globs, and the directory that reads are confined to.
type origin struct{ file, root, allowedRoot string }

// NewLoader returns a loader. It does no I/O.
func NewLoader() *Loader {
	l := &Loader{userFile: UserFile(), files: fileCache{}}
	l.clearCache()
	return l
}

func (l *Loader) clearCache() {
	l.user, l.byDirectory, l.byOrigin = nil, map[directoryKey]*Settings{}, map[origin]*Settings{}
}

// Load returns the settings of the absolute directory dir, whose checkout is at checkoutRoot ("" if there is none).
// If dir is "", only the user's and the editor's settings apply.
// The result is cached, with no further I/O, until SetEditor or Reload reports a change.
func (l *Loader) Load(dir, checkoutRoot string) *Settings {
	l.mu.Lock()
	defer l.mu.Unlock()
	settings := l.byDirectory[directoryKey{dir, checkoutRoot}]
	if settings == nil {
		settingsOrigin := l.findOrigin(dir, checkoutRoot)
		if l.byOrigin[settingsOrigin] == nil {
			l.byOrigin[settingsOrigin] = &l.buildSettings(settingsOrigin).settings
		}
		settings = l.byOrigin[settingsOrigin]
		l.byDirectory[directoryKey{dir, checkoutRoot}] = settings
	}
	return settings
}

// User returns the settings that only the user's file can set. The result is cached like that of Load.
func (l *Loader) User() *User {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.user == nil {
		l.user = &l.buildSettings(origin{}).user
	}
	return l.user
}

// SetEditor replaces the editor's settings, and reports whether they changed.
// They are a JSON object with the keys of a repository's file, bare or under "handoff".
func (l *Loader) SetEditor(json []byte) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.editorJSON == string(json) {
		return false
	}
	l.editorJSON = string(json)
	l.clearCache()
	return true
}

// Reload reads each cached path again, and reports whether any changed. It is cheap enough to call every second.
func (l *Loader) Reload() (changed bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	// Content is compared, because the modification time can stay the same across two quick writes.
	for query, before := range l.files {
		if current := readFile(query); current != before {
			l.files[query], changed = current, true
		}
	}
	if changed {
		l.clearCache()
	}
	return changed
}

// findOrigin searches dir and its ancestors for the nearest settings file.
func (l *Loader) findOrigin(dir, checkoutRoot string) origin {
	if dir == "" {
		return origin{}
	}
	for allowedRoot := checkoutRoot; ; dir = filepath.Dir(dir) {
		settingsOrigin := origin{filepath.Join(dir, FileName), dir, cmp.Or(allowedRoot, dir)}
		if file := l.files.read(settingsOrigin.file, settingsOrigin.allowedRoot); file.exists {
			return settingsOrigin
		}
		if dir == checkoutRoot {
			allowedRoot = ""
		}
		if dir == filepath.Dir(dir) {
			return origin{root: cmp.Or(checkoutRoot, dir), allowedRoot: checkoutRoot}
		}
	}
}

func (l *Loader) buildSettings(settingsOrigin origin) *builder {
	b := &builder{
		origin: settingsOrigin, files: l.files, values: map[string][]value{},
		config: analysis.Config{Root: settingsOrigin.root, Levels: map[string]rule.Level{}},
		user:   User{Probes: map[string][]string{}, Launch: map[string][]string{}},
	}
	if l.userFile != "" {
		if file := l.files.read(l.userFile, anyRoot); file.exists {
			b.addSource(parseTOML(l.userFile, file), userScope)
		}
	}
	if settingsOrigin.file != "" {
		b.addSource(parseTOML(settingsOrigin.file, l.files.read(settingsOrigin.file, settingsOrigin.allowedRoot)), repositoryScope)
	}
	b.addSource(parseJSON(l.editorJSON), repositoryScope)
	return b.applyValues()
}

// anyRoot allows a symlink to any directory, such as the user's dotfiles.
const anyRoot = ""

// file is a file's decoded text, or the reason why it could not be read.
type file struct {
	exists        bool
	text, failure string
}

// fileCache holds the result of each read, including missing files.
type fileCache map[fact.FileContent]file

func (d fileCache) read(path, allowedRoot string) file {
	query := fact.FileContent{Path: path, AllowedRoot: allowedRoot}
	if _, ok := d[query]; !ok {
		d[query] = readFile(query)
	}
	return d[query]
}

func readFile(query fact.FileContent) file {
	if _, err := os.Lstat(query.Path); errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return file{}
	}
	if query.AllowedRoot == anyRoot {
		target, err := filepath.EvalSymlinks(query.Path)
		if err != nil {
			return file{exists: true, failure: err.Error()}
		}
		query.AllowedRoot = filepath.Dir(target)
	}
	content := fact.Get(files.New().Measure(context.Background(), []fact.Query{query}), query)
	switch {
	case !content.OK():
		return file{exists: true, failure: content.Reason}
	case !content.Value.Exists:
		return file{exists: true, failure: "it is a broken symlink"}
	}
	text, err := document.Decode(content.Value.Bytes)
	if err != nil {
		return file{exists: true, failure: err.Error()}
	}
	return file{exists: true, text: text}
}
