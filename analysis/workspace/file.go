package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"handoff/analysis"
	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/probe/files"
)

// File is one version of a document, with its path.
type File struct {
	// Path is absolute with symlinks resolved, or empty for an untitled document.
	Path string
	// OpenedPath is the absolute path by which the file was reached, with its symlinks. It may be empty.
	OpenedPath string
	Doc        *document.Document
	// NewSpans cover the lines that have just been typed or written.
	NewSpans  []document.Span
	Selection analysis.Selection
	// EditedAt is the time of a buffer's last edit, or zero.
	EditedAt time.Time
	// AssumeHandoff treats the file as a handoff even if it is not recognized as one.
	AssumeHandoff bool
	// Err is the reason why Doc is nil. Evaluate returns it.
	Err error

	// contract is set on a companion file by the handoff that references it.
	contract *contract.Contract
}

// ResolvePath makes path absolute, and resolves the symlinks in its longest existing prefix.
func ResolvePath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return queryDisk(fact.RealPath{Path: path})
}

// Read reads and parses the file at path. It never blocks on a FIFO or a device.
func Read(path string) File {
	resolved, err := ResolvePath(path)
	if err != nil {
		return File{Path: path, Err: err}
	}
	file := readResolved(resolved)
	file.OpenedPath, _ = filepath.Abs(path)
	return file
}

func readResolved(resolved string) File {
	bytes, err := readBytes(resolved)
	if err != nil {
		return File{Path: resolved, Err: err}
	}
	return Parse(resolved, bytes)
}

// Parse decodes and parses bytes. path must be resolved or empty.
func Parse(path, bytes string) File {
	var doc *document.Document
	text, err := document.Decode(bytes)
	if err == nil {
		doc, err = document.Parse(text, nil)
	}
	if err != nil && path != "" {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return File{Path: path, Doc: doc, Err: err}
}

func readBytes(resolved string) (string, error) {
	content, err := queryDisk(fact.FileContent{Path: resolved, AllowedRoot: filepath.Dir(resolved)})
	if err == nil && !content.Exists {
		err = fmt.Errorf("%s: no such file", resolved)
	}
	return content.Bytes, err
}

// queryDisk measures a file system query, bypassing the cache and the overlay.
func queryDisk[T any](query fact.TypedQuery[T]) (T, error) {
	result := fact.Get(files.New().Measure(context.Background(), []fact.Query{query}), query)
	if !result.OK() {
		return result.Value, errors.New(result.Reason)
	}
	return result.Value, nil
}

// LogDirectoryName is the cache subdirectory for the logs of the run command.
const LogDirectoryName = "logs"

// CacheDir returns the path of the subdirectory name in handoff's user cache. It may not exist.
func CacheDir(name string) (string, error) {
	dir := os.Getenv("XDG_CACHE_HOME")
	if !filepath.IsAbs(dir) {
		dir, _ = os.UserCacheDir()
	}
	if !filepath.IsAbs(dir) {
		return "", errors.New("there is no cache directory; set XDG_CACHE_HOME to an absolute path")
	}
	return filepath.Join(dir, "handoff", name), nil
}

// MakeCacheDir is like CacheDir, and creates the directory with mode 0700.
func MakeCacheDir(name string) (string, error) {
	dir, err := CacheDir(name)
	if err != nil {
		return "", err
	}
	return dir, os.MkdirAll(dir, 0o700)
}
