package fact

import (
	"path"
	"strings"
	"time"
)

// The paths in a filesQuery are absolute and use the platform's separator.
type filesQuery[T any] struct{ ResultType[T] }

func (filesQuery[T]) Domain() Domain { return Files }

// Stat queries the metadata of Path without opening it.
type Stat struct {
	filesQuery[FileInfo]
	Path string
}

// FileInfo is the result of Stat, after following symlinks. IsDangling is true for a symlink with no target, which still Exists.
type FileInfo struct {
	Exists, IsDir, IsRegular, IsDangling bool
	Size                                 int64
	ModTime                              time.Time
}

// RealPath queries Path with the symlinks in its existing prefix resolved.
type RealPath struct {
	filesQuery[string]
	Path string
}

// DirectoryListing queries the sorted entry names of Dir. The result is empty if Dir does not exist.
type DirectoryListing struct {
	filesQuery[[]string]
	Dir string
}

// MaxContentBytes is the maximum size of a file that is read.
const MaxContentBytes = 4 << 20

// FileContent queries the bytes of Path. The result is unknown unless Path resolves to a regular file in AllowedRoot of at most
// MaxContentBytes.
type FileContent struct {
	filesQuery[File]
	Path, AllowedRoot string
}

// File holds the undecoded content of a file.
type File struct {
	Exists bool
	Bytes  string
}

// LogTail queries the redacted last lines of Path. The restrictions of FileContent apply, except for the size limit.
type LogTail struct {
	filesQuery[[]string]
	Path, AllowedRoot string
}

// IsMarkdown reports whether name has a markdown extension.
func IsMarkdown(name string) bool {
	extension := path.Ext(name)
	return strings.EqualFold(extension, ".md") || strings.EqualFold(extension, ".markdown")
}
