package probe

import (
	"cmp"
	"path/filepath"
	"slices"

	"handoff/analysis/fact"
	"handoff/analysis/probe/fswatch"
)

// getRepositoryRoot returns the Root field of a git query, or "".
func getRepositoryRoot(query fact.Query) string {
	if query.Domain() != fact.Git {
		return ""
	}
	return fact.GetField[string](query, "Root")
}

// getWatchDependencies returns the queries whose results are needed to compute the watch keys of query.
func getWatchDependencies(query fact.Query, results fact.ResultMap) []fact.Query {
	root := getRepositoryRoot(query)
	if root == "" {
		return nil
	}
	switch q := query.(type) {
	case fact.ContentDiff:
		dependencies := append(getWatchDependencies(fact.Status{Root: root}, results), fact.Status{Root: root})
		for _, submodule := range fact.Get(results, q).Value.SubmoduleRoots {
			dependencies = append(dependencies, fact.Status{Root: submodule})
		}
		return dependencies
	case fact.CodeDiff, fact.CodeSearch:
		return append(getWatchDependencies(fact.Status{Root: root}, results), fact.Status{Root: root})
	case fact.Status:
		dependencies := []fact.Query{fact.Checkout{Dir: root}, fact.TrackedFiles{Root: root}, fact.IgnoreConfig{Root: root}}
		for _, submodule := range fact.Get(results, q).Value.SubmoduleRoots {
			dependencies = append(dependencies, fact.Status{Root: submodule})
		}
		return dependencies
	case fact.Ignored:
		return []fact.Query{fact.Checkout{Dir: root}, fact.IgnoreConfig{Root: root}}
	}
	return []fact.Query{fact.Checkout{Dir: root}}
}

// getWatchKeys returns keys of which at least one changes whenever the result of query may change.
func getWatchKeys(query fact.Query, results fact.ResultMap) []fswatch.WatchKey {
	if query.Domain() == fact.Files {
		path := cmp.Or(fact.GetField[string](query, "Path"), fact.GetField[string](query, "Dir"))
		return []fswatch.WatchKey{fswatch.TargetKey(path), fswatch.LocationKey(filepath.Dir(path))}
	}
	if q, ok := query.(fact.Checkout); ok {
		return getCheckoutKeys(q.Dir, fact.Get(results, q).Value)
	}
	root := getRepositoryRoot(query)
	if root == "" {
		return nil
	}
	keys := []fswatch.WatchKey{fswatch.LocationKey(filepath.Join(root, ".git"))}
	if checkout := fact.Get(results, fact.Checkout{Dir: root}); checkout.OK() {
		keys = append(keys, fswatch.LocationKey(checkout.Value.GitDir))
		keys = append(keys, getGitKeys(query, results, root, checkout.Value)...)
	}
	return keys
}

// getCheckoutKeys returns keys that detect the creation, move or removal of a repository that contains dir.
func getCheckoutKeys(dir string, checkout fact.CheckoutInfo) []fswatch.WatchKey {
	if checkout.CommonDir == "" {
		// FileKey also detects the completion of a partly initialized git directory.
		return append(getAncestorKeys(dir, "", ".git", fswatch.FileKey), fswatch.LocationKey(dir))
	}
	return append(getAncestorKeys(dir, checkout.Root, ".git", fswatch.ExistenceKey),
		fswatch.LocationKey(filepath.Join(checkout.Root, ".git")), fswatch.LocationKey(checkout.GitDir),
		fswatch.FileKey(filepath.Join(checkout.CommonDir, "shallow")), fswatch.FileKey(filepath.Join(checkout.CommonDir, "config")))
}

func getGitKeys(query fact.Query, results fact.ResultMap, root string, checkout fact.CheckoutInfo) []fswatch.WatchKey {
	history := fswatch.HistoryKey(checkout.CommonDir)
	index := fswatch.FileKey(filepath.Join(checkout.GitDir, "index"))
	ignoreConfig := fact.Get(results, fact.IgnoreConfig{Root: root}).Value
	ignoreKeys := getFileKeys(slices.Concat(ignoreConfig.ExcludeFiles, ignoreConfig.ConfigFiles))
	switch q := query.(type) {
	case fact.TrackedFiles, fact.FilesWithID:
		return []fswatch.WatchKey{index}
	case fact.ContentDiff:
		// The keys of Status do not cover writes to untracked files.
		keys := getGitKeys(fact.Status{Root: root}, results, root, checkout)
		for _, submodule := range fact.Get(results, q).Value.SubmoduleRoots {
			keys = append(keys, getWatchKeys(fact.Status{Root: submodule}, results)...)
		}
		for _, file := range fact.Get(results, q).Value.Files {
			if file.IsUntracked {
				keys = append(keys, fswatch.FileKey(filepath.Join(root, filepath.FromSlash(file.Path))))
			}
		}
		return keys
	case fact.CodeDiff:
		return getGitKeys(fact.Status{Root: root}, results, root, checkout)
	case fact.CodeSearch:
		return append(getGitKeys(fact.Status{Root: root}, results, root, checkout), getUntrackedCodeKeys(root, results)...)
	case fact.MarkdownFiles:
		return []fswatch.WatchKey{fswatch.MarkdownKey(root)}
	case fact.IgnoreConfig:
		return append(getFileKeys(ignoreConfig.ConfigFiles), fswatch.FileKey(filepath.Join(checkout.CommonDir, "config")))
	case fact.Status:
		// The state files of a merge or rebase are created and removed directly in GitDir.
		keys := slices.Concat(ignoreKeys, []fswatch.WatchKey{history, fswatch.FileKey(checkout.GitDir), fswatch.WorktreeKey(root)})
		for _, submodule := range fact.Get(results, q).Value.SubmoduleRoots {
			keys = append(keys, getWatchKeys(fact.Status{Root: submodule}, results)...)
		}
		return keys
	case fact.Ignored:
		path := filepath.Join(root, filepath.FromSlash(q.Path))
		return append(append(ignoreKeys, fswatch.ExistenceKey(path)), getAncestorKeys(filepath.Dir(path), root, ".gitignore", fswatch.FileKey)...)
	case fact.Worktrees:
		keys := []fswatch.WatchKey{history}
		for _, worktree := range fact.Get(results, q).Value {
			keys = append(keys, fswatch.LocationKey(filepath.Join(worktree.Path, ".git")))
		}
		return keys
	}
	return []fswatch.WatchKey{history}
}

// getUntrackedCodeKeys returns keys for writes to the first untracked code files, which the keys of Status do not cover.
func getUntrackedCodeKeys(root string, results fact.ResultMap) (keys []fswatch.WatchKey) {
	const maxFiles = 200
	for _, change := range fact.Get(results, fact.Status{Root: root}).Value.Changes {
		if change.Kind == fact.Untracked && len(keys) < maxFiles && fact.IsCodeFile(change.Path) {
			keys = append(keys, fswatch.FileKey(filepath.Join(root, filepath.FromSlash(change.Path))))
		}
	}
	return keys
}

func getFileKeys(paths []string) (keys []fswatch.WatchKey) {
	for _, path := range paths {
		keys = append(keys, fswatch.FileKey(path))
	}
	return keys
}

// getAncestorKeys returns a key for name in dir and in each ancestor of dir, up to and including root.
func getAncestorKeys(dir, root, name string, newKey func(string) fswatch.WatchKey) []fswatch.WatchKey {
	var keys []fswatch.WatchKey
	for {
		keys = append(keys, newKey(filepath.Join(dir, name)))
		parent := filepath.Dir(dir)
		if dir == root || parent == dir {
			return keys
		}
		dir = parent
	}
}

// getWorktreeContents returns the files that git listed under root, and the configuration of its ignore rules.
func getWorktreeContents(root string, results fact.ResultMap) fswatch.Contents {
	tracked, status := fact.Get(results, fact.TrackedFiles{Root: root}), fact.Get(results, fact.Status{Root: root})
	config := fact.Get(results, fact.IgnoreConfig{Root: root})
	return fswatch.Contents{
		Tracked:      *cmp.Or(tracked.Value, &fact.FileSet{}),
		Untracked:    *cmp.Or(status.Value.Untracked, &fact.FileSet{}),
		Changes:      status.Value.Changes,
		IgnoreConfig: config.Value,
		IsPending:    tracked.State == fact.Pending || status.State == fact.Pending || config.State == fact.Pending,
	}
}

func getMarkdownContents(root string, results fact.ResultMap) fswatch.Contents {
	return fswatch.Contents{Untracked: fact.FileSet{Files: fact.Get(results, fact.MarkdownFiles{Root: root}).Value}}
}
