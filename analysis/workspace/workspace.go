// Package workspace evaluates analyses with measured facts, for both the language server and
// the command line, and applies the resulting changes.
package workspace

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"sync"
	"time"

	"handoff/analysis"
	"handoff/analysis/fact"
	"handoff/analysis/pathutil"
	"handoff/analysis/probe"
	"handoff/analysis/settings"
)

// Options come from the command line.
type Options struct {
	// Offline disables network requests, overriding the settings.
	Offline bool
	// Contract names the contract of every file that does not declare one.
	Contract string
	// Directories are the editor's workspace directories, or the --repo argument. A handoff outside any checkout
	// is verified against the entry that contains it, else the first entry, else the working directory.
	Directories []string
}

// Workspace holds settings, facts and open buffers. It is safe for concurrent use.
type Workspace struct {
	options      Options
	home         string
	logDirectory string
	isPreCommit  bool
	settings     *settings.Loader
	ctx          context.Context
	cancel       context.CancelFunc
	startPolling sync.Once
	// checkoutRoots maps a directory to the root of its checkout, and summaryCache to the summaries of its files.
	checkoutRoots, summaryCache sync.Map
	// classifications maps the path of a changed markdown file to its classification.
	classifications sync.Map

	mu               sync.Mutex
	directories      []string
	workingDirectory string
	buffers          overlay
	subscriptions    map[*Subscription]bool
	store            *probe.Store
	storeOptions     probe.Options
	isSubscribed     bool
}

// New returns a workspace. It starts no goroutine or process.
func New(options Options) *Workspace {
	w := &Workspace{options: options, settings: settings.NewLoader(), subscriptions: map[*Subscription]bool{}}
	w.ctx, w.cancel = context.WithCancel(context.Background())
	w.home, _ = os.UserHomeDir()
	w.logDirectory, _ = CacheDir(LogDirectoryName)
	w.isPreCommit = os.Getenv("PRE_COMMIT") == "1"
	w.workingDirectory, _ = ResolvePath(".")
	w.SetDirectories(options.Directories)
	return w
}

// Close cancels all subscriptions and measurements, and waits for the child processes.
func (w *Workspace) Close() {
	w.cancel()
	w.currentStore().Close()
}

// SetDirectories replaces Options.Directories.
func (w *Workspace) SetDirectories(directories []string) {
	var resolved []string
	for _, directory := range directories {
		if path, err := ResolvePath(directory); err == nil {
			resolved = append(resolved, path)
		}
	}
	w.mu.Lock()
	w.directories = resolved
	w.mu.Unlock()
	w.invalidateViews()
}

// Input returns the analysis input for file, with every fact pending.
func (w *Workspace) Input(file File) analysis.Input {
	in, _ := w.buildInput(file)
	return in
}

// Settings returns the effective settings of file. The zero File has those of the fallback directory.
func (w *Workspace) Settings(file File) *settings.Settings {
	_, effective := w.buildInput(file)
	return effective
}

func (w *Workspace) buildInput(file File) (analysis.Input, *settings.Settings) {
	in := analysis.Input{
		Doc: file.Doc, Path: file.Path, AssumeHandoff: file.AssumeHandoff, Selection: file.Selection, NewSpans: file.NewSpans,
		Facts: fact.ResultMap(nil), Now: time.Now(), Home: w.home, LogDirectory: w.logDirectory, IsTreeStashed: w.isPreCommit,
	}
	w.mu.Lock()
	in.WorkspaceDirectories, in.FallbackDirectory = w.directories, cmp.Or(selectDirectory(file.Path, w.directories), w.workingDirectory)
	w.mu.Unlock()
	dir := in.FallbackDirectory
	if file.Path != "" {
		dir = filepath.Dir(file.Path)
		in.RepositoryRoot = w.findCheckoutRoot(dir)
	}
	if root, linkPath := w.findLinkingCheckout(file, in.FallbackDirectory); root != "" && root != in.RepositoryRoot {
		dir, in.RepositoryRoot, in.LinkPath = root, root, linkPath
	}
	effective := w.settings.Load(dir, w.findCheckoutRoot(dir))
	in.Config, in.ForcedContract = effective.Config, cmp.Or(file.contract, w.findCompanionContract(file.Path))
	if in.ForcedContract == nil && w.options.Contract != "" {
		in.ForcedContract = in.Config.Catalog.Lookup(w.options.Contract)
	}
	return in, effective
}

// findLinkingCheckout returns the root of the checkout from which a symlink led to file, and the file's path below it, or "".
func (w *Workspace) findLinkingCheckout(file File, fallbackDirectory string) (root, linkPath string) {
	if file.OpenedPath == "" || file.OpenedPath == file.Path {
		return "", ""
	}
	openedRoot := w.findCheckoutRoot(filepath.Dir(file.OpenedPath))
	// A symlink to the root of a repository leads to notes only if the user works in the checkout around it.
	if info, err := os.Lstat(openedRoot); err == nil && info.Mode()&os.ModeSymlink != 0 {
		outer := w.findCheckoutRoot(filepath.Dir(openedRoot))
		if resolved, _ := filepath.EvalSymlinks(outer); resolved == w.findCheckoutRoot(fallbackDirectory) {
			openedRoot = outer
		}
	}
	relative, isInside := pathutil.Relative(openedRoot, file.OpenedPath)
	root, err := filepath.EvalSymlinks(openedRoot)
	// A repository of dotfiles is not the project of everything in the home directory.
	if !isInside || err != nil || openedRoot == w.home {
		return "", ""
	}
	return root, filepath.Join(root, relative)
}

// selectDirectory returns the innermost of directories that contains path, or else the first.
func selectDirectory(path string, directories []string) (best string) {
	for _, directory := range directories {
		if len(directory) > len(best) && pathutil.Contains(directory, path) {
			best = directory
		}
	}
	if best == "" && len(directories) > 0 {
		return directories[0]
	}
	return best
}

// findCheckoutRoot returns dir or its nearest ancestor that has a .git entry, or "".
func (w *Workspace) findCheckoutRoot(dir string) string {
	if cached, ok := w.checkoutRoots.Load(dir); ok {
		return cached.(string)
	}
	root := ""
	if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
		root = dir
	} else if parent := filepath.Dir(dir); parent != dir {
		root = w.findCheckoutRoot(parent)
	}
	w.checkoutRoots.Store(dir, root)
	return root
}
