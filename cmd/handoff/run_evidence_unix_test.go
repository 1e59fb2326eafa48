//go:build unix

package main

import (
	"cmp"
	"os/exec"
	"strings"
	"testing"

	"handoff/analysis/probe/git/gittest"
	"handoff/cmd/handofftest"
)

// evidenceCase runs the shell scripts setup, then command under `handoff run`, then after, and expects a verdict.
type evidenceCase struct {
	name, setup, command, after, expected string
	// line replaces the line that `handoff run` prints. SHA stands for HEAD.
	line string
	// handoffPath defaults to HANDOFF.md, and checkDirectory to the repository.
	handoffPath, checkDirectory, initFlag string
}

const (
	editFile     = "echo fix >>src/a.go"
	editAndAdd   = editFile + "; echo new >src/new.go"
	commitAll    = "git add -A; git commit -qm work"
	addSubmodule = "git init -q ../lib; (cd ../lib; echo 1 >f; " + commitAll + "); git submodule -q add ../lib lib; " + commitAll
	addFilter    = "echo '*.go filter=x' >.gitattributes; " + commitAll + "; git config filter.x.clean 'touch ../filter-ran; cat'"
	v1Line       = "- `make test` passed (exit 0) at `SHA` (STATE), measured 2099-01-05 10:20:00 +01:00, in 1.2s on linux/amd64. Log: none"
)

func runEvidenceCases(t *testing.T, cases []evidenceCase) {
	t.Helper()
	t.Parallel()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			repo := gittest.New(t, cmp.Or(c.initFlag, "--object-format=sha1"))
			repo.WriteFile("src/a.go", "one\n")
			repo.WriteFile("docs/guide.md", "# Guide\n")
			repo.Commit("Add the first files")
			sh := handofftest.New(t, repo.Dir)
			sh.Configure("git/config", "[user]\nname = Test\nemail = test@example.com\n[protocol \"file\"]\nallow = always\n")
			runScript := func(script string) { sh.RunCommand(sh.ToolCommand("sh", "-ec", script)).ExpectStatus(0) }
			runScript(c.setup)
			line := strings.ReplaceAll(c.line, "SHA", repo.RunGit("rev-parse", "--short=12", "HEAD"))
			if line == "" {
				line = sh.Run("run", "--", "sh", "-ec", cmp.Or(c.command, "true")).ExpectStatus(0).Stdout
			}
			path := cmp.Or(c.handoffPath, "HANDOFF.md")
			repo.WriteFile(path, buildHandoff("## Tests", "", line[strings.LastIndex(line, "- `"):]))
			runScript(c.after)
			sh.Dir = repo.Path(c.checkDirectory)
			var report struct {
				Tests []struct{ Verdict, Detail string }
			}
			sh.Run("pickup", "--offline", "--format", "json", path).Decode(&report)
			if len(report.Tests) != 1 || report.Tests[0].Verdict != c.expected {
				t.Errorf("%s\ntests = %+v, expected %s", line, report.Tests, c.expected)
			}
			if exec.Command("test", "-e", repo.Path("../filter-ran")).Run() == nil {
				t.Error("a git filter ran")
			}
		})
	}
}

func TestEvidenceFollowsContent(t *testing.T) {
	runEvidenceCases(t, []evidenceCase{
		{name: "clean", expected: "holds"},
		{name: "clean then edited", after: editFile, expected: "differs"},
		{name: "stashed", setup: editFile, after: "git stash -q", expected: "differs"},
		{name: "stash popped", setup: editFile, after: "git stash -q; git stash pop -q", expected: "holds"},
		{name: "untracked deleted", setup: editAndAdd, after: "rm src/new.go", expected: "differs"},
		{name: "untracked renamed", setup: editAndAdd, after: "mv src/new.go src/b.go", expected: "differs"},
		{name: "deletion restored", setup: "rm src/a.go", after: "git checkout -q .", expected: "differs"},
		{name: "mtime preserved", setup: "touch -t 202001010000 src/a.go; git add -A",
			after: "echo two >src/a.go; touch -t 202001010000 src/a.go", expected: "differs"},
		{name: "assume unchanged", setup: "git update-index --assume-unchanged src/a.go", after: editFile, expected: "differs"},
		{name: "sparse checkout", after: "git sparse-checkout set src", expected: "holds"},
		{name: "chmod", setup: editFile, after: "chmod +x src/a.go", expected: "differs"},
		{name: "chmod without filemode", setup: "git config core.filemode false", after: "chmod +x src/a.go", expected: "holds"},
		{name: "symlink retargeted", setup: "ln -s src link", after: "rm link; ln -s docs link", expected: "differs"},
		{name: "symlink recreated", setup: "ln -s src link; " + commitAll, after: "rm link; ln -s src link", expected: "holds"},
		{name: "same bytes", setup: editAndAdd, after: "touch docs/guide.md; echo new >src/new.go", expected: "holds"},
		{name: "two commits", setup: editAndAdd + "; ln -s src link", after: "git commit -qam one; " + commitAll, expected: "holds"},
		{name: "partly committed", setup: editAndAdd, after: "git commit -qam one; rm src/new.go", expected: "differs"},
		{name: "other clone", setup: editAndAdd, after: commitAll + "; git clone -qc core.autocrlf=true . ../clone", checkDirectory: "../clone",
			expected: "holds"},
		{name: "sha256", initFlag: "--object-format=sha256", setup: "ln -s src link; " + commitAll + ";" + editAndAdd,
			after: commitAll + "; rm link; ln -s src link", expected: "holds"},
		{name: "CRLF blob under text=auto", setup: `printf 'a\r\n' >crlf; ` + commitAll + "; echo '* text=auto' >.gitattributes",
			after: "touch crlf", expected: "holds"},
		{name: "unusual names", setup: `echo 1 >'a"\b'; echo 1 >"$(printf 'c\nd')"`, after: commitAll, expected: "holds"},
		{name: "filter", setup: addFilter + ";" + editFile, expected: "holds"},
		{name: "untracked FIFO", setup: "mkfifo pipe;" + editFile, expected: "holds"},
		{name: "file replaced by FIFO", after: "rm src/a.go; mkfifo src/a.go", expected: "differs"},
		{name: "huge file", setup: "dd if=/dev/null of=huge bs=1048576 seek=300", expected: "unknown"},
		{name: "submodule edited", setup: addSubmodule, after: "echo 2 >lib/f", expected: "differs"},
		{name: "submodule reverted", setup: addSubmodule + "; echo 2 >lib/f", after: "git -C lib checkout -q .", expected: "differs"},
		{name: "submodule committed", setup: addSubmodule + "; echo 2 >lib/f", after: "git -C lib commit -qam two;" + commitAll,
			expected: "holds"},
		{name: "nested worktree", setup: "git worktree add -q nested", after: "echo 2 >nested/src/a.go", expected: "holds"},
	})
}

func TestEvidenceCoversTheWholeRun(t *testing.T) {
	const writeOutput = "echo $$ >out.txt"
	runEvidenceCases(t, []evidenceCase{
		{name: "edited", command: editFile, expected: "unknown"},
		{name: "edit undone", command: editFile + "; echo one >src/a.go", expected: "unknown"},
		{name: "untracked edited", setup: editAndAdd, command: "echo 2 >src/new.go", expected: "unknown"},
		{name: "HEAD moved", setup: editFile, command: commitAll, expected: "unknown"},
		{name: "output kept", command: writeOutput, expected: "holds"},
		{name: "output deleted", setup: editFile, command: writeOutput, after: "rm out.txt", expected: "holds"},
		{name: "output edited", command: writeOutput, after: "echo x >out.txt", expected: "differs"},
		{name: "output overwritten", setup: "handoff run -- sh -ec '" + writeOutput + "'", command: writeOutput, expected: "holds"},
	})
}

func TestEvidenceExcludesHandoffs(t *testing.T) {
	const writeHandoff = "echo '# Handoff' >HANDOFF.md;"
	runEvidenceCases(t, []evidenceCase{
		{name: "untracked", setup: writeHandoff + editFile, after: commitAll, expected: "holds"},
		{name: "tracked", setup: writeHandoff + commitAll + ";" + editFile, expected: "holds"},
		{name: "committed during the run", setup: writeHandoff, command: "echo x >>HANDOFF.md;" + commitAll, expected: "holds"},
		{name: "not recognisable before", setup: "echo draft >plan.md;" + editFile, handoffPath: "plan.md", expected: "holds"},
		{name: "archived", setup: "handoff new bullets --offline; " + commitAll + "; handoff new --next --offline;" + editFile,
			expected: "holds"},
		{name: "companion", setup: editFile, after: "handoff new paired --offline", expected: "holds"},
		{name: "other handoff deleted", setup: "echo '# Handoff' >old-handoff.md;" + commitAll, after: "rm old-handoff.md", expected: "holds"},
		{name: "other markdown", setup: editFile, after: "echo x >>docs/guide.md", expected: "differs"},
	})
}

func TestEvidenceWithoutDigest(t *testing.T) {
	clean, dirty := strings.Replace(v1Line, "STATE", "clean", 1), strings.Replace(v1Line, "STATE", "dirty", 1)
	runEvidenceCases(t, []evidenceCase{
		{name: "clean", line: clean, after: "touch src/a.go", expected: "holds"},
		{name: "clean then edited", line: clean, after: editFile, expected: "differs"},
		{name: "dirty", line: dirty, setup: editFile, expected: "unknown"},
		{name: "dirty then stashed", line: dirty, setup: editFile, after: "git stash -q", expected: "unknown"},
		{name: "revision only", line: "- `make test` passed at `SHA`", expected: "holds"},
		{name: "revision and older edit", line: "- `make test` passed at `SHA`", setup: editFile, expected: "unknown"},
		{name: "uncommitted changes", line: "- `make test` passed at `SHA` with uncommitted changes", expected: "unknown"},
		{name: "no revision", line: "- `make test` passed", expected: "unknown"},
	})
}
