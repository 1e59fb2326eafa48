//go:build unix

package files

import (
	"io/fs"

	"golang.org/x/sys/unix"
)

// HasChangeTime is true where Metadata.ChangeTime is the inode change time, which a program cannot set.
const HasChangeTime = true

// ReadMetadata returns the metadata of path, or of its target if followSymlink is set.
func ReadMetadata(path string, followSymlink bool) (_ Metadata, err error) {
	var info unix.Stat_t
	if followSymlink {
		err = unix.Stat(path, &info)
	} else {
		err = unix.Lstat(path, &info)
	}
	if err != nil {
		return Metadata{}, err
	}
	mode := fs.FileMode(info.Mode).Perm()
	switch info.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode |= fs.ModeSymlink
	default:
		mode |= fs.ModeIrregular
	}
	return Metadata{Inode: info.Ino, Mode: mode, Size: info.Size, ModTime: info.Mtim.Nano(), ChangeTime: info.Ctim.Nano()}, nil
}
