package fixturetest

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"handoff/analysis/probe/git/gittest"
)

// defaultTime is the initial value of the clock. Fixed commit dates give fixed commit ids.
var defaultTime = time.Date(2026, time.March, 10, 14, 20, 0, 0, time.UTC)

// handoffFile is the text to check, with its absolute path.
type handoffFile struct{ Path, Text string }

// environment is a temporary directory with a git repository in it, and the state of the script that sets it up.
type environment struct {
	t *testing.T
	// root contains the repository, in app, and any remotes, clones and worktrees.
	root string
	// repo is the script's working directory, and its Date is the script's clock.
	repo      *gittest.Repo
	variables map[string]string
	commits   map[string]string

	// forgeCommands run when the set-up ends, because each case has its own server.
	forgeCommands [][]string
	offline       bool

	handoffPath, handoffText string
	// template names the complete handoff in which handoffText replaces a section.
	template string
	// replacements are pairs of old and new text, applied to the handoff.
	replacements []string
	// savedAt is when the script saved the handoff, or zero, and savedPath is where.
	savedAt   time.Time
	savedPath string
	unsaved   bool
	// fixNumber, counted from 1, selects the fix of the first finding whose change is in the expected section.
	fixNumber int
}

func newEnvironment(t *testing.T) *environment {
	e := &environment{handoffPath: "HANDOFF.md", variables: map[string]string{}, commits: map[string]string{}}
	e.createRoot(t, "app")
	if err := os.Mkdir(e.repo.Dir, 0o750); err != nil {
		t.Fatal(err)
	}
	e.repo.RunGit("init", "--quiet", "--template=", "--initial-branch=main")
	e.variables["test_pid"] = strconv.Itoa(os.Getpid())
	e.repo.Date = defaultTime
	return e
}

func (e *environment) createRoot(t *testing.T, workingDirectory string) {
	// The name of t.TempDir has the words of the test's name, which the analysis would read in a handoff that cites the path.
	root, err := os.MkdirTemp("", "fixture")
	if err == nil {
		t.Cleanup(func() { _ = os.RemoveAll(root) })
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		t.Fatal(err)
	}
	e.t, e.root, e.repo = t, root, gittest.Open(t, filepath.Join(root, workingDirectory))
	e.variables["root"], e.variables["checkout"] = filepath.ToSlash(root), filepath.ToSlash(filepath.Join(root, "app"))
}

// fork runs setup in a copy of the environment. It makes t parallel unless the case uses the forge, which needs t.Setenv.
func (e *environment) fork(t *testing.T, setup, handoffText string) *environment {
	commands := parseScript(t, setup)
	if len(e.forgeCommands) == 0 && !slices.ContainsFunc(commands, func(command []string) bool { return command[0] == "forge" }) {
		t.Parallel()
	}
	child := e.clone(t)
	child.handoffText = handoffText
	child.runCommands(commands)
	return child
}

// clone copies the directory and the script's state.
func (e *environment) clone(t *testing.T) *environment {
	child := *e
	child.variables, child.commits = maps.Clone(e.variables), maps.Clone(e.commits)
	child.forgeCommands, child.replacements = slices.Clone(e.forgeCommands), slices.Clone(e.replacements)
	child.createRoot(t, strings.TrimPrefix(e.repo.Dir, e.root))
	child.repo.Date = e.repo.Date
	if err := os.CopyFS(child.root, os.DirFS(e.root)); err != nil {
		t.Fatal(err)
	}
	return &child
}

func (e *environment) buildHandoff() handoffFile {
	text := e.handoffText
	if e.template != "" {
		text = insertIntoTemplate(e.t, e.template, text)
	}
	for pair := range slices.Chunk(e.replacements, 2) {
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	return handoffFile{Path: e.repo.Path(e.handoffPath), Text: e.mustExpand(text)}
}

func (e *environment) saveHandoff() {
	e.repo.WriteFile(e.handoffPath, e.buildHandoff().Text)
	e.savedAt, e.savedPath = e.repo.Date, e.repo.Path(e.handoffPath)
}

// finishSetup saves the handoff if the script has not, starts the forge, and returns a checker whose time is the script's clock.
func (e *environment) finishSetup() (handoffFile, *checker) {
	if e.savedAt.IsZero() && !e.unsaved {
		e.saveHandoff()
	}
	handoff := e.buildHandoff()
	err := filepath.WalkDir(e.root, func(path string, _ fs.DirEntry, err error) error {
		modified := e.repo.Date
		if path == e.savedPath {
			modified = e.savedAt
		}
		if err != nil {
			return err
		}
		return os.Chtimes(path, modified, modified)
	})
	if err != nil {
		e.t.Fatal(err)
	}
	if len(e.forgeCommands) > 0 {
		e.startForge()
	}
	return handoff, newChecker(e.t, e.repo.Date, len(e.forgeCommands) > 0 && !e.offline)
}

// readTemplate returns a contract's complete handoff.
func readTemplate(t *testing.T, contract string) string {
	return readText(t, filepath.Join("..", "rule", "testdata", "filled", contract+".md"))
}

// insertIntoTemplate replaces the section of the contract's template that has the same heading as section.
// Text that does not start with a level 2 heading replaces the title and header, and empty text replaces nothing.
func insertIntoTemplate(t *testing.T, contract, section string) string {
	text := readTemplate(t, contract)
	if section == "" {
		return text
	}
	heading, _, _ := strings.Cut(section, "\n")
	start := strings.Index(text, "\n# ") + 1
	if name, ok := strings.CutPrefix(heading, "## "); ok {
		index := strings.Index(text, " "+name+"\n")
		if index < 0 {
			t.Fatalf("the %s template has no section %q", contract, name)
		}
		start = strings.LastIndexByte(text[:index], '\n') + 1
	}
	rest := ""
	if next := strings.Index(text[start:], "\n## "); next >= 0 {
		rest = text[start+next:]
	}
	return text[:start] + section + rest
}
