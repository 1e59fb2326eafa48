package atomicfile

import (
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func setBeforeExchange(t *testing.T, hook func()) {
	beforeExchange = hook
	t.Cleanup(func() { beforeExchange = func() {} })
}

func TestReplaceKeepsFileRenamedJustBeforeExchange(t *testing.T) {
	for _, hasBackup := range []bool{false, true} {
		path, backupPath := createFixture(t), ""
		if hasBackup {
			backupPath = path + ".backup"
		}
		setBeforeExchange(t, func() {
			requireNoError(t, os.WriteFile(path+".saved", []byte("concurrent"), 0o600))
			requireNoError(t, os.Rename(path+".saved", path))
		})
		if err := Replace(path, "old", "new", backupPath); !errors.Is(err, ErrChanged) {
			t.Errorf("expected ErrChanged, got %v", err)
		}
		assertFile(t, path, "concurrent", 1)
	}
}

func TestReplaceKeepsAppendStartedJustBeforeExchange(t *testing.T) {
	path := createFixture(t)
	var writer sync.WaitGroup
	setBeforeExchange(t, func() {
		probe, err := os.Open(path)
		requireNoError(t, err)
		defer probe.Close()
		writer.Go(func() {
			if file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0); err == nil {
				_, _ = file.WriteString(" appended")
				file.Close()
			}
		})
		for !hasBlockedWriter(probe) {
			time.Sleep(time.Millisecond)
		}
	})
	if err := Replace(path, "old", "new", ""); !errors.Is(err, ErrChanged) {
		t.Errorf("expected ErrChanged, got %v", err)
	}
	writer.Wait()
	assertFile(t, path, "old appended", 1)
}

func TestReplaceRefusesFileOpenForWriting(t *testing.T) {
	path := createFixture(t)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	requireNoError(t, err)
	defer file.Close()
	if err := Replace(path, "old", "new", ""); !errors.Is(err, ErrBusy) {
		t.Errorf("expected ErrBusy, got %v", err)
	}
	assertFile(t, path, "old", 1)
}

func TestReplaceAndCreateKeepMetadata(t *testing.T) {
	path := createFixture(t)
	uid, gid := os.Getuid(), os.Getgid()
	if uid == 0 && os.Chown(path, 1234, 5678) == nil {
		uid, gid = 1234, 5678
	}
	requireNoError(t, os.Chmod(path, 0o640))
	hasAttribute := unix.Setxattr(path, "user.label", []byte("private"), 0) == nil
	requireNoError(t, Replace(path, "old", "new", ""))
	requireNoError(t, Replace(path, "new", "newer", path+".backup"))
	requireNoError(t, Create(path+".next", "next", path))
	for _, name := range []string{path, path + ".backup", path + ".next"} {
		info, err := os.Stat(name)
		requireNoError(t, err)
		attributes, _ := readAttributes(name)
		stat := info.Sys().(*syscall.Stat_t)
		if int(stat.Uid) != uid || int(stat.Gid) != gid || info.Mode() != 0o640 || hasAttribute && attributes["user.label"] != "private" {
			t.Errorf("%s has owner %d:%d, mode %v and attributes %v", name, stat.Uid, stat.Gid, info.Mode(), attributes)
		}
	}
}

func TestFileIsNeverEmptyOrMissingDuringReplace(t *testing.T) {
	path := createFixture(t)
	var isDone atomic.Bool
	var reader sync.WaitGroup
	reader.Go(func() {
		for !isDone.Load() {
			if actual, err := os.ReadFile(path); string(actual) != "old" {
				t.Errorf("read %q (%v)", actual, err)
				return
			}
		}
	})
	for index := range 20 {
		if err := Replace(path, "old", "old", path+string(rune('a'+index))); err != nil {
			t.Error(err)
		}
	}
	isDone.Store(true)
	reader.Wait()
}
