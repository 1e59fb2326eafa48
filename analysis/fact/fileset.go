package fact

import (
	"path"
	"slices"
	"strings"
)

// FileSet holds the files of a checkout and their parent directories, indexed by base name.
type FileSet struct {
	// Files is sorted.
	Files []string
	// Submodules holds the directories that belong to another repository.
	Submodules []string
	byBaseName map[string][]string
}

// NewFileSet indexes files, which must be sorted and slash-separated.
func NewFileSet(files, submodules []string) *FileSet {
	set := &FileSet{Files: files, Submodules: submodules, byBaseName: make(map[string][]string, len(files))}
	previous := ""
	for _, file := range files {
		for end := len(file); end > 0; {
			entry := file[:end]
			// The files of a directory are adjacent in sorted order, so entry was indexed with the previous file.
			if len(previous) > end && previous[end] == '/' && previous[:end] == entry {
				break
			}
			end = strings.LastIndexByte(entry, '/')
			name := entry[end+1:]
			set.byBaseName[name] = append(set.byBaseName[name], entry)
		}
		previous = file
	}
	return set
}

// Has reports whether name is a file or an ancestor directory of one.
func (s *FileSet) Has(name string) bool {
	if _, found := slices.BinarySearch(s.Files, name); found {
		return true
	}
	index, _ := slices.BinarySearch(s.Files, name+"/")
	return index < len(s.Files) && strings.HasPrefix(s.Files[index], name+"/")
}

// FindBySuffix returns the files and directories whose trailing path components equal suffix.
func (s *FileSet) FindBySuffix(suffix string) []string {
	var matches []string
	for _, entry := range s.byBaseName[path.Base(suffix)] {
		if rest, ok := strings.CutSuffix(entry, suffix); ok && (rest == "" || rest[len(rest)-1] == '/') {
			matches = append(matches, entry)
		}
	}
	return matches
}
