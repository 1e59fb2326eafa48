// Package files measures facts about paths, directories and file contents.
package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"

	"handoff/analysis/fact"
	"handoff/analysis/probe/recovery"
)

// Prober measures the queries of the [fact.Files] domain.
type Prober struct{}

// New returns a prober.
func New() *Prober { return &Prober{} }

// Measure returns a result for each of queries.
func (*Prober) Measure(ctx context.Context, queries []fact.Query) fact.ResultMap {
	const batchSize = 200
	return recovery.MeasureEach(queries, batchSize, runtime.GOMAXPROCS(0), func(q fact.Query) (any, error) { return measureQuery(ctx, q) })
}

func measureQuery(ctx context.Context, query fact.Query) (any, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	switch q := query.(type) {
	case fact.Stat:
		return statPath(q.Path)
	case fact.RealPath:
		return resolveRealPath(q.Path)
	case fact.DirectoryListing:
		return listDirectory(q.Dir)
	case fact.FileContent:
		return readContent(q.Path, q.AllowedRoot)
	case fact.LogTail:
		return readLogTail(q.Path, q.AllowedRoot)
	}
	return nil, fmt.Errorf("%T is not a file query", query)
}

// Metadata holds the attributes that any change to a file alters. Its times are in Unix nanoseconds.
type Metadata struct {
	Inode                     uint64
	Mode                      fs.FileMode
	Size, ModTime, ChangeTime int64
}

// isNotExist reports whether err means that the path does not exist, as opposed to being inaccessible.
func isNotExist(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG)
}

func statPath(path string) (fact.FileInfo, error) {
	info, err := os.Stat(path)
	if err == nil {
		mode := info.Mode()
		return fact.FileInfo{Exists: true, IsDir: mode.IsDir(), IsRegular: mode.IsRegular(), Size: info.Size(), ModTime: info.ModTime()}, nil
	}
	if !isNotExist(err) && !errors.Is(err, syscall.ELOOP) {
		return fact.FileInfo{}, err
	}
	if linkInfo, err := os.Lstat(path); err == nil {
		return fact.FileInfo{Exists: true, IsDangling: true, ModTime: linkInfo.ModTime()}, nil
	}
	return fact.FileInfo{}, nil
}

// resolveRealPath resolves the symlinks in path. It also follows a dangling symlink, because a write would create its target.
func resolveRealPath(path string) (string, error) {
	const maxSymlinks = 40
	missingSuffix := ""
	for symlinkCount := 0; symlinkCount < maxSymlinks; {
		resolved, err := filepath.EvalSymlinks(path)
		if err == nil {
			return filepath.Join(resolved, missingSuffix), nil
		}
		parent := filepath.Dir(path)
		if !isNotExist(err) || parent == path {
			return "", err
		}
		target, err := os.Readlink(path)
		if err != nil {
			path, missingSuffix = parent, filepath.Join(filepath.Base(path), missingSuffix)
			continue
		}
		if !filepath.IsAbs(target) {
			if parent, err = filepath.EvalSymlinks(parent); err != nil {
				return "", err
			}
			target = filepath.Join(parent, target)
		}
		path = target
		symlinkCount++
	}
	return "", fmt.Errorf("%s: too many levels of symbolic links", path)
}

func listDirectory(dir string) ([]string, error) {
	// ReadDir opens with O_DIRECTORY, so a FIFO cannot block it.
	entries, err := os.ReadDir(dir)
	if isNotExist(err) {
		return nil, nil
	}
	names := slices.Grow([]string(nil), len(entries))
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}
