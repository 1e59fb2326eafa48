//go:build linux || darwin

package atomicfile

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// canExchange reports whether the file has no other hard link, which an exchange would leave with the old content.
func canExchange(info fs.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Nlink == 1 }

// isUnsupported reports whether a rename failed because of its flags, or because its target is a mount point.
func isUnsupported(err error) bool {
	return errors.Is(err, errors.ErrUnsupported) || errors.Is(err, unix.EINVAL) || errors.Is(err, unix.EBUSY)
}

// copyMetadata gives target the owner, group, extended attributes (which include Linux ACLs) and mode of sourcePath,
// and reports whether all of them were copied. The owner can always write target.
func copyMetadata(sourcePath string, target *os.File) bool {
	info, err := os.Stat(sourcePath)
	if err != nil {
		return false
	}
	stat := info.Sys().(*syscall.Stat_t)
	// The mode would grant access to the wrong group, so it is not copied without the owner and group.
	if target.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		return false
	}
	expected, sourceErr := readAttributes(sourcePath)
	inherited, _ := readAttributes(target.Name())
	// The comparison below detects an attribute that could not be removed or set.
	for name := range inherited {
		if _, ok := expected[name]; !ok {
			_ = unix.Fremovexattr(int(target.Fd()), name)
		}
	}
	for name, value := range expected {
		_ = unix.Fsetxattr(int(target.Fd()), name, []byte(value), 0)
	}
	actual, targetErr := readAttributes(target.Name())
	return errors.Join(sourceErr, targetErr) == nil && maps.Equal(actual, expected) && target.Chmod(info.Mode()|0o200) == nil
}

func readAttributes(path string) (map[string]string, error) {
	const maxAttributeSize = 64 << 10
	buffer := make([]byte, maxAttributeSize)
	size, err := unix.Listxattr(path, buffer)
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	attributes := map[string]string{}
	for name := range strings.FieldsFuncSeq(string(buffer[:size]), func(r rune) bool { return r == 0 }) {
		if size, err = unix.Getxattr(path, name, buffer); err != nil {
			return nil, err
		}
		attributes[name] = string(buffer[:size])
	}
	return attributes, nil
}
