//go:build !unix

package files

import "os"

// HasChangeTime is false because these systems report no inode change time; the modification time replaces it.
const HasChangeTime = false

// ReadMetadata returns the metadata of path, or of its target if followSymlink is set.
func ReadMetadata(path string, followSymlink bool) (Metadata, error) {
	stat := os.Lstat
	if followSymlink {
		stat = os.Stat
	}
	info, err := stat(path)
	if err != nil {
		return Metadata{}, err
	}
	return Metadata{Mode: info.Mode(), Size: info.Size(), ModTime: info.ModTime().UnixNano(), ChangeTime: info.ModTime().UnixNano()}, nil
}
