package main

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"handoff/analysis/probe/git/gittest"
	"handoff/cmd/handofftest"
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func getHostTarget() target { return target{runtime.GOOS, runtime.GOARCH} }

// expectWorkingProgram asserts that program checks a handoff in a repository outside the source tree.
func expectWorkingProgram(t *testing.T, program string) *handofftest.Shell {
	t.Helper()
	repo := gittest.New(t)
	head := repo.Commit("Retry failed uploads")
	repo.WriteFile("HANDOFF.md",
		"<!-- handoff: compact -->\n# Uploads\n\n- HEAD: `"+head+"`\n\n## Goal\n\nKeep the fix in commit `0badc0de1`.\n")
	repo.Commit("Write the handoff")
	repo.WriteFile("upload.go", "package upload\n")
	repo.Commit("Keep the queue on disk")
	sh := handofftest.New(t, repo.Dir)
	sh.RunCommand(sh.ToolCommand(program, "check", "--offline")).ExpectStatus(1).
		ExpectStdout("section-missing", "commit-missing", "head-moved")
	return sh
}

func TestArchiveWorksOutsideCheckout(t *testing.T) {
	_, err := exec.LookPath("tar")
	handofftest.RequireTool(t, err == nil, "tar on PATH")
	out, unpacked := t.TempDir(), t.TempDir()
	requireNoError(t, runRelease([]string{"-version", "1.2.3-rc.1", "-out", out, "-vsix=false", "-targets",
		runtime.GOOS + "/" + runtime.GOARCH}))

	sums, err := os.ReadFile(filepath.Join(out, "checksums.txt"))
	requireNoError(t, err)
	sum, name, _ := strings.Cut(strings.TrimSpace(string(sums)), "  ")
	archive, err := os.ReadFile(filepath.Join(out, name))
	requireNoError(t, err)
	if expected := fmt.Sprintf("%x", sha256.Sum256(archive)); sum != expected {
		t.Errorf("the checksum is %s, expected %s", sum, expected)
	}

	requireNoError(t, runCommand(exec.Command("tar", "-xf", filepath.Join(out, name), "-C", unpacked)))
	root := filepath.Join(unpacked, "handoff_1.2.3-rc.1_"+runtime.GOOS+"_"+runtime.GOARCH)
	program := filepath.Join(root, getHostTarget().executableName())
	sh := expectWorkingProgram(t, program)
	sh.RunCommand(sh.ToolCommand(program, "--version")).ExpectStatus(0).ExpectStdout("1.2.3-rc.1")
	_, err = os.Stat(filepath.Join(root, "neovim", "plugin", "handoff.lua"))
	requireNoError(t, err)
	if notices, err := os.ReadFile(filepath.Join(root, "NOTICES.txt")); !strings.Contains(string(notices), "== github.com/spf13/cobra ==") {
		t.Errorf("NOTICES.txt omits a linked module: %v", err)
	}
}

func TestInstallFromGitURL(t *testing.T) {
	source, err := filepath.Abs("../../..")
	requireNoError(t, err)
	_, err = os.Stat(filepath.Join(source, ".git"))
	handofftest.RequireTool(t, err == nil, "the source as a git checkout")

	clone, bin := t.TempDir(), t.TempDir()
	requireNoError(t, runCommand(exec.Command("git", "clone", "--depth=1", "file://"+filepath.ToSlash(source), clone)))
	// The flags match the release build, so that both tests share the build cache.
	install := exec.Command("go", "install", "-C", clone, "-trimpath", "./cmd/handoff")
	install.Env = append(os.Environ(), "GOBIN="+bin, "CGO_ENABLED=0")
	requireNoError(t, runCommand(install))
	requireNoError(t, os.RemoveAll(clone))
	expectWorkingProgram(t, filepath.Join(bin, getHostTarget().executableName()))
}

func TestWindowsArchiveIsZip(t *testing.T) {
	windows := target{"windows", "amd64"}
	path, err := windows.writeArchive(fstest.MapFS{"top/" + windows.executableName(): {Data: []byte("MZ")}}, filepath.Join(t.TempDir(), "a"))
	requireNoError(t, err)
	archive, err := zip.OpenReader(path)
	requireNoError(t, err)
	defer archive.Close()
	if data, err := fs.ReadFile(archive, "top/handoff.exe"); string(data) != "MZ" || windows.vsixPlatform() != "win32-x64" {
		t.Errorf("actual %q, %v, and the platform %s", data, err, windows.vsixPlatform())
	}
}

func TestInvalidArguments(t *testing.T) {
	for expected, args := range map[string][]string{
		`"plan9/386" is not one of linux/amd64`:   {"-targets", "plan9/386"},
		`"1 -X a=b" does not have the form 1.2.3`: {"-version", "1 -X a=b"},
		`unexpected argument "1.2.3"`:             {"1.2.3"},
	} {
		if err := runRelease(args); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q returned %v, expected %s", args, err, expected)
		}
	}
}
