package atomicfile

import (
	"cmp"
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

func exchangeFiles(pathA, pathB string) error {
	return unix.Renameat2(unix.AT_FDCWD, pathA, unix.AT_FDCWD, pathB, unix.RENAME_EXCHANGE)
}

func renameNoReplace(oldPath, newPath string) error {
	return unix.Renameat2(unix.AT_FDCWD, oldPath, unix.AT_FDCWD, newPath, unix.RENAME_NOREPLACE)
}

// openLocked takes a lease, which blocks other processes' conflicting opens until the file is closed.
// The file stays unlocked where the kernel grants no leases: on another user's file, or on a network file system.
func openLocked(path string, flag int) (*os.File, error) {
	file, err := os.OpenFile(path, flag, 0)
	if err != nil {
		return nil, err
	}
	leaseType := unix.F_RDLCK
	if flag == os.O_RDWR {
		leaseType = unix.F_WRLCK
	}
	if _, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, leaseType); errors.Is(err, unix.EAGAIN) && !isOnNetwork(file) {
		return nil, cmp.Or(file.Close(), ErrBusy)
	}
	return file, nil
}

// isOnNetwork reports whether file is on NFS or SMB, where EAGAIN only means that the server has delegated no lease.
func isOnNetwork(file *os.File) bool {
	var stat unix.Statfs_t
	_ = unix.Fstatfs(int(file.Fd()), &stat)
	magic := uint32(stat.Type)
	return magic == unix.NFS_SUPER_MAGIC || magic == unix.CIFS_SUPER_MAGIC || magic == unix.SMB2_SUPER_MAGIC
}

// hasBlockedWriter reports whether another process is opening file for writing: the kernel then refuses to renew a read lease.
func hasBlockedWriter(file *os.File) bool {
	_, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	return errors.Is(err, unix.EAGAIN) && !isOnNetwork(file)
}
