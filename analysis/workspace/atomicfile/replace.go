package atomicfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
)

var (
	// ErrChanged reports that a file does not hold the expected content.
	ErrChanged = errors.New("has changed since it was read, so it was not modified; try again")
	// ErrBusy reports that a file could not be locked within lockTimeout.
	ErrBusy = errors.New("is open in another program, so it was not modified; close it there and try again")
)

const (
	lockTimeout      = time.Second
	lockPollInterval = 5 * time.Millisecond
)

// beforeExchange lets tests write to the file after its last verification.
var beforeExchange = func() {}

// Replace changes the content of the regular file at path from expected to content.
// If backupPath is not empty, it must not exist, and receives the previous version.
//
// The new version is exchanged with the old one atomically. If that would drop metadata or a
// hard link, or the file system has no exchange, the file is overwritten in place after a backup.
func Replace(path, expected, content, backupPath string) error {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file", path)
	case info.Mode()&0o200 == 0 && backupPath == "":
		return fmt.Errorf("%s is read-only", path)
	}
	if canExchange(info) {
		if err := replaceByExchange(path, expected, content, backupPath); !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
	}
	return replaceInPlace(path, expected, content, backupPath)
}

// Remove deletes the file at path if it holds the expected content.
func Remove(path, expected string) error {
	file, err := openVerified(path, expected, os.O_RDONLY)
	if err != nil {
		return err
	}
	return errors.Join(file.Close(), os.Remove(path))
}

// replaceByExchange returns errors.ErrUnsupported, with nothing changed, if the file needs replaceInPlace.
func replaceByExchange(path, expected, content, backupPath string) error {
	stagedPath, hasMetadata, err := writeTemp(filepath.Dir(path), content, path)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	if !hasMetadata {
		return cmp.Or(os.Remove(stagedPath), errors.ErrUnsupported)
	}
	// The exchange then moves the previous version to backupPath in the same step.
	if backupPath != "" {
		if err := Rename(stagedPath, backupPath); err != nil {
			return errors.Join(err, os.Remove(stagedPath))
		}
		stagedPath = backupPath
	}
	if err := exchangeVerified(stagedPath, path, expected); err != nil {
		if Remove(stagedPath, content) != nil {
			return fmt.Errorf("%s was written by another program during the update; the other version is in %s", path, stagedPath)
		}
		return err
	}
	if backupPath == "" {
		return os.Remove(stagedPath)
	}
	return nil
}

// exchangeVerified exchanges the two files, and reverts that if the displaced file does not hold expected or is about to be written.
func exchangeVerified(stagedPath, path, expected string) error {
	file, err := openVerified(path, expected, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer file.Close()
	beforeExchange()
	if err := exchangeFiles(stagedPath, path); isUnsupported(err) {
		return errors.ErrUnsupported
	} else if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	if displaced, err := os.ReadFile(stagedPath); err == nil && string(displaced) == expected && !hasBlockedWriter(file) {
		return nil
	}
	return errors.Join(fmt.Errorf("%s %w", path, ErrChanged), exchangeFiles(stagedPath, path))
}

// replaceInPlace keeps the inode. The backup is synced first, so it survives a crash during the write.
func replaceInPlace(path, expected, content, backupPath string) error {
	isTemporary := backupPath == ""
	if isTemporary {
		backupPath = generateTempPath(filepath.Dir(path))
	}
	if err := Create(backupPath, expected, path); err != nil {
		return err
	}
	file, err := openVerified(path, expected, os.O_RDWR)
	if err != nil {
		return errors.Join(err, os.Remove(backupPath))
	}
	writeErr := overwriteContent(file, content)
	var restoreErr error
	if writeErr != nil {
		restoreErr = overwriteContent(file, expected)
	}
	// The lock also blocks readers, so it is released before the slow sync.
	switch err := cmp.Or(restoreErr, file.Close(), syncFile(path)); {
	case err != nil:
		return fmt.Errorf("cannot write %s: %w; its previous content is in %s", path, err, backupPath)
	case writeErr != nil:
		return errors.Join(fmt.Errorf("cannot write %s: %w", path, writeErr), os.Remove(backupPath))
	case isTemporary:
		return os.Remove(backupPath)
	}
	return nil
}

func syncFile(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// overwriteContent truncates last, so that the file is never empty.
func overwriteContent(file *os.File, content string) error {
	if _, err := file.WriteAt([]byte(content), 0); err != nil {
		return err
	}
	return file.Truncate(int64(len(content)))
}

// openVerified opens and locks path with flag (os.O_RDONLY or os.O_RDWR), and verifies that it holds expected.
func openVerified(path, expected string, flag int) (*os.File, error) {
	file, err := openLocked(path, flag)
	for deadline := time.Now().Add(lockTimeout); errors.Is(err, ErrBusy) && time.Now().Before(deadline); {
		time.Sleep(lockPollInterval)
		file, err = openLocked(path, flag)
	}
	if errors.Is(err, ErrBusy) {
		return nil, fmt.Errorf("%s %w", path, err)
	} else if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, cmp.Or(errors.Unwrap(err), err))
	}
	actual, err := io.ReadAll(file)
	if err == nil && string(actual) != expected {
		err = fmt.Errorf("%s %w", path, ErrChanged)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
