package atomicfile

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

// canExchange is false because Windows has no atomic exchange. Writing in place keeps ACLs, streams and hard links.
func canExchange(fs.FileInfo) bool { return false }

func exchangeFiles(_, _ string) error { return errors.ErrUnsupported }

func copyMetadata(string, *os.File) bool { return false }

func hasBlockedWriter(*os.File) bool { return false }

func isUnsupported(err error) bool { return errors.Is(err, errors.ErrUnsupported) }

func renameNoReplace(oldPath, newPath string) error {
	oldName, oldErr := windows.UTF16PtrFromString(oldPath)
	newName, newErr := windows.UTF16PtrFromString(newPath)
	if err := errors.Join(oldErr, newErr); err != nil {
		return err
	}
	return windows.MoveFileEx(oldName, newName, windows.MOVEFILE_WRITE_THROUGH)
}

// openLocked opens the file with a share mode that excludes other writers.
func openLocked(path string, flag int) (*os.File, error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	access := uint32(windows.GENERIC_READ)
	if flag == os.O_RDWR {
		access |= windows.GENERIC_WRITE
	}
	handle, err := windows.CreateFile(name, access, windows.FILE_SHARE_READ, nil, windows.OPEN_EXISTING, windows.FILE_ATTRIBUTE_NORMAL, 0)
	if errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
		return nil, ErrBusy
	} else if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(handle), path), nil
}
