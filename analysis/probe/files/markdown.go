package files

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"handoff/analysis/fact"
)

// ListMarkdown returns the sorted, slash-separated relative paths of the markdown files under dir. It skips dependency directories.
func ListMarkdown(ctx context.Context, dir string) ([]string, error) {
	var names []string
	for queue := []string{""}; len(queue) > 0 && ctx.Err() == nil; queue = queue[1:] {
		prefix := queue[0]
		entries, err := os.ReadDir(filepath.Join(dir, prefix))
		if prefix == "" && err != nil {
			return nil, err
		}
		// An unreadable subdirectory is treated as empty, because its files cannot be checked.
		if prefix != "" && slices.ContainsFunc(entries, IsExclusionMarker) {
			continue
		}
		for _, entry := range entries {
			switch name := entry.Name(); {
			case entry.IsDir() && !IsExcludedDirectory(name):
				queue = append(queue, prefix+name+"/")
			case fact.IsMarkdown(name) && entry.Type()&^os.ModeSymlink == 0:
				names = append(names, prefix+name)
			}
		}
	}
	slices.Sort(names)
	return names, ctx.Err()
}

// IsExcludedDirectory reports whether name is the name of a git directory or a directory of installed dependencies.
func IsExcludedDirectory(name string) bool {
	switch name {
	case ".git", "node_modules", "bower_components", "vendor", "site-packages", ".venv", ".tox", "Pods", ".terraform", ".yarn", ".pnpm-store":
		return true
	}
	return false
}

// IsExclusionMarker reports whether entry marks its directory as a repository, a Python or conda environment, or a build cache.
func IsExclusionMarker(entry os.DirEntry) bool {
	return slices.Contains([]string{".git", "pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"}, entry.Name())
}
