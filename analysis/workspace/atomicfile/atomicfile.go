// Package atomicfile creates, replaces and renames files without exposing partial content,
// overwriting a concurrent write, or dropping a file's metadata or hard links.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Create writes a new file at path, which must not exist. If metadataPath is not empty, the file
// takes that file's owner, mode and extended attributes; where it cannot, only its creator can read it.
func Create(path, content, metadataPath string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	tempPath, _, err := writeTemp(filepath.Dir(path), content, metadataPath)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	if err := Rename(tempPath, path); err != nil {
		return errors.Join(err, os.Remove(tempPath))
	}
	return nil
}

// Rename renames oldPath to newPath, and returns fs.ErrExist if newPath exists.
func Rename(oldPath, newPath string) error {
	if err := os.MkdirAll(filepath.Dir(newPath), 0o777); err != nil {
		return err
	}
	err := renameNoReplace(oldPath, newPath)
	if isUnsupported(err) {
		err = renameByLink(oldPath, newPath)
	}
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("cannot create %s: %w", newPath, fs.ErrExist)
	} else if err != nil {
		return fmt.Errorf("cannot rename %s to %s: %w", oldPath, newPath, err)
	}
	return nil
}

// renameByLink is renameNoReplace for file systems, such as NFS, whose rename takes no flags.
func renameByLink(oldPath, newPath string) error {
	if err := os.Link(oldPath, newPath); err == nil {
		return os.Remove(oldPath)
	}
	if _, err := os.Lstat(newPath); err == nil {
		return fs.ErrExist
	}
	return os.Rename(oldPath, newPath)
}

func generateTempPath(directory string) string { return filepath.Join(directory, ".tmp-"+rand.Text()) }

// writeTemp writes and syncs a temporary file in directory. hasMetadata reports whether it took all the metadata of metadataPath.
func writeTemp(directory, content, metadataPath string) (tempPath string, hasMetadata bool, err error) {
	mode := fs.FileMode(0o666)
	if metadataPath != "" {
		mode = 0o600
	}
	tempPath = generateTempPath(directory)
	file, err := os.OpenFile(tempPath, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return "", false, err
	}
	_, err = file.WriteString(content)
	hasMetadata = metadataPath != "" && copyMetadata(metadataPath, file)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return "", false, errors.Join(err, os.Remove(tempPath))
	}
	return tempPath, hasMetadata, nil
}
