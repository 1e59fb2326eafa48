package atomicfile

import (
	"os"

	"golang.org/x/sys/unix"
)

func exchangeFiles(pathA, pathB string) error { return unix.RenamexNp(pathA, pathB, unix.RENAME_SWAP) }

func renameNoReplace(oldPath, newPath string) error {
	return unix.RenamexNp(oldPath, newPath, unix.RENAME_EXCL)
}

// openLocked only opens the file, because macOS has no mandatory locks.
func openLocked(path string, flag int) (*os.File, error) { return os.OpenFile(path, flag, 0) }

func hasBlockedWriter(*os.File) bool { return false }
