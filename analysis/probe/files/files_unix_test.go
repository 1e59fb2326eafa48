//go:build unix

package files_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"handoff/analysis/fact"
	"handoff/analysis/probe/files"
)

func measureFact[T any](t *testing.T, query fact.TypedQuery[T]) fact.Fact[T] {
	return fact.Get(files.New().Measure(t.Context(), []fact.Query{query}), query)
}

// createFixture creates a directory with one file of each edge-case type, and one file outside that directory.
func createFixture(t *testing.T) (getPath func(string) string) {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	getPath = func(name string) string { return filepath.Join(root, "in", name) }
	for _, err := range []error{
		err,
		os.MkdirAll(getPath("dir"), 0o700),
		os.WriteFile(getPath("file"), []byte("text"), 0o600),
		os.WriteFile(getPath("../outside"), []byte("private"), 0o600),
		os.WriteFile(getPath("large"), nil, 0o600),
		os.Truncate(getPath("large"), fact.MaxContentBytes+1),
		os.Symlink(getPath("file"), getPath("link")),
		os.Symlink("../outside", getPath("escape")),
		os.Symlink("..", getPath("up")),
		os.Symlink("../nowhere", getPath("dangling")),
		os.Symlink("loop", getPath("loop")),
		syscall.Mkfifo(getPath("fifo"), 0o600),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	return getPath
}

func TestStat(t *testing.T) {
	getPath := createFixture(t)
	for name, expected := range map[string][4]bool{
		"file": {true, false, true}, "link": {true, false, true}, "dir": {true, true, false},
		"fifo": {true}, "dangling": {true, false, false, true}, "loop": {true, false, false, true}, "none": {}, "file/below": {},
	} {
		actual := measureFact(t, fact.Stat{Path: getPath(name)})
		if !actual.OK() || [4]bool{actual.Value.Exists, actual.Value.IsDir, actual.Value.IsRegular, actual.Value.IsDangling} != expected {
			t.Errorf("%s: %+v", name, actual)
		}
	}
}

func TestRealPath(t *testing.T) {
	getPath := createFixture(t)
	for name, expected := range map[string]string{"link": "file", "up/new/a": "../new/a", "dangling/a": "../nowhere/a"} {
		if actual := measureFact(t, fact.RealPath{Path: getPath(name)}); actual.Value != getPath(expected) {
			t.Errorf("%s: %+v", name, actual)
		}
	}
	if actual := measureFact(t, fact.RealPath{Path: getPath("loop")}); actual.State != fact.Unknown {
		t.Errorf("loop: %+v", actual)
	}
}

func TestListing(t *testing.T) {
	getPath := createFixture(t)
	for name, expected := range map[string][]string{"..": {"in", "outside"}, "none": nil, "file": nil, "fifo": nil} {
		if actual := measureFact(t, fact.DirectoryListing{Dir: getPath(name)}); !actual.OK() || !slices.Equal(actual.Value, expected) {
			t.Errorf("%s: %+v", name, actual)
		}
	}
}

func TestContent(t *testing.T) {
	getPath := createFixture(t)
	for name, expected := range map[string]fact.File{
		"file": {Exists: true, Bytes: "text"}, "link": {Exists: true, Bytes: "text"}, "none": {},
	} {
		if actual := measureFact(t, fact.FileContent{Path: getPath(name), AllowedRoot: getPath(".")}); !actual.OK() || actual.Value != expected {
			t.Errorf("%s: %+v", name, actual)
		}
	}
	for name, reason := range map[string]string{
		"escape": "outside", "up/outside": "outside", "../outside": "outside", "dangling": "outside",
		"fifo": "not a regular file", "dir": "not a regular file", "large": "larger than 4 MiB",
	} {
		actual := measureFact(t, fact.FileContent{Path: getPath(name), AllowedRoot: getPath(".")})
		if actual.State != fact.Unknown || !strings.Contains(actual.Reason, reason) {
			t.Errorf("%s: %+v", name, actual)
		}
	}
}

func TestLogTail(t *testing.T) {
	getPath := createFixture(t)
	log := strings.Repeat("early\n", fact.MaxContentBytes/5) + "10%\r20%\r\nPASSWORD=hunter2"
	if err := os.WriteFile(getPath("log"), []byte(log), 0o600); err != nil {
		t.Fatal(err)
	}
	actual := measureFact(t, fact.LogTail{Path: getPath("log"), AllowedRoot: getPath(".")})
	if len(actual.Value) != 20 || fmt.Sprint(actual.Value[16:]) != "[early 10% 20% PASSWORD=<redacted>]" {
		t.Errorf("%+v", actual)
	}
	for _, name := range []string{"escape", "fifo", "none"} {
		if actual := measureFact(t, fact.LogTail{Path: getPath(name), AllowedRoot: getPath(".")}); actual.State != fact.Unknown {
			t.Errorf("%s: %+v", name, actual)
		}
	}
}
