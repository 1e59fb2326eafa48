package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"handoff/analysis/probe/git/gittest"
)

// TestMain doubles as the scored binary, so that the expected counts do not depend on handoff's rules.
func TestMain(m *testing.M) {
	if slices.Contains(os.Args, "--offline") {
		printFakeReport(os.Args[len(os.Args)-1])
		return
	}
	m.Run()
}

// printFakeReport warns about each code span in path that is neither a file nor a commit. A span in a list item is a step.
func printFakeReport(path string) {
	content, err := os.ReadFile(path)
	if err != nil {
		log.Fatal(err)
	}
	var file fileReport
	var steps []item
	codeSpanPattern := regexp.MustCompile("`(.+?)`")
	for index, line := range strings.Split(string(content), "\n") {
		for _, match := range codeSpanPattern.FindAllStringSubmatchIndex(line, -1) {
			name, column := line[match[2]:match[3]], utf8.RuneCountInString(line[:match[2]])+1
			i := item{Line: index + 1, EndLine: index + 1, Column: column, EndColumn: column + len(name)}
			_, statErr := os.Stat(name)
			if statErr == nil || exec.Command("git", "cat-file", "-e", name).Run() == nil {
				i.Verdict, i.Status = "holds", "done"
			} else {
				i.Severity, i.Rule, i.Message = "warning", "missing", name+" is missing"
			}
			file.Claims, file.Findings = append(file.Claims, i), append(file.Findings, i)
			if strings.HasPrefix(line, "- ") {
				steps = append(steps, i)
			}
		}
	}
	_ = json.NewEncoder(os.Stdout).Encode(report{Files: []fileReport{file}, Steps: steps})
}

type fixture struct {
	evaluator
	handoffCase
	parentCommit string
}

// newFixture builds a repository whose last commit deletes old.txt, adds new.txt and rewrites the handoff.
func newFixture(t *testing.T) fixture {
	repo := gittest.New(t)
	repo.Date = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	repo.WriteFile("old.txt", "old\n")
	f := fixture{parentCommit: repo.Commit("Start")}
	repo.WriteFile("HANDOFF.md", "状态 `old.txt` at `"+f.parentCommit[:10]+"`\n- Add `new.txt`\n- Add `other.txt`\n")
	f.caseKey = caseKey{"owner/name", repo.Commit("Write the handoff"), "HANDOFF.md"}
	repo.Date = repo.Date.Add(time.Hour)
	repo.RunGit("rm", "--quiet", "old.txt")
	repo.WriteFile("new.txt", "new\n")
	repo.WriteFile("HANDOFF.md", "Rewritten\n")
	repo.WriteFile("docs/handoff-2.md", "Newer\n")
	f.laterCommit = repo.Commit("Continue")
	repo.RunGit("tag", "later")
	f.evaluator = evaluator{manifestDirectory: t.TempDir(), clonesDirectory: t.TempDir(), cacheDirectory: t.TempDir(), binary: os.Args[0]}
	repo.RunGit("clone", "--quiet", "--bare", ".", f.getClonePath(f.repository))
	f.writeTable(t, "sample/cases.tsv", f.laterCommit+" 2 2")
	f.writeTable(t, "sample/statements.tsv", "1 5 7 path misleading", "1 18 10 state stale", "1 12 6 other true",
		"2 3 3 step misleading", "3 3 3 step true")
	f.writeTable(t, "warnings/cases.tsv", f.laterCommit)
	f.writeTable(t, "warnings/labels.tsv", "aged missing 1 5 right", "writing missing 2 8 wrong", "aged missing 9 9 wrong")
	return f
}

// writeTable writes rows of space-separated fields, each prefixed with the fixture's caseKey.
func (f fixture) writeTable(t *testing.T, name string, rows ...string) {
	content := "header\n"
	for _, row := range rows {
		content += strings.Join(append([]string{f.repository, f.commit, f.path}, strings.Fields(row)...), "\t") + "\n"
	}
	gittest.Open(t, f.manifestDirectory).WriteFile(name, content)
}

func (f fixture) getOutput(t *testing.T) string {
	t.Helper()
	var output strings.Builder
	if err := f.run(&output); err != nil {
		t.Fatal(err)
	}
	return output.String()
}

func TestRunScoresEachSet(t *testing.T) {
	f := newFixture(t)
	f.verbose = true
	actual := f.getOutput(t)
	for measure, counts := range map[string]string{
		"recognised": "1 of 1", "first_action_right": "1 of 1", "finished_steps_flagged": "1 of 1", "open_steps_flagged": "0 of 1",
		"open_steps_called_done": "0 of 1", "misleading_reported": "2 of 2", "stale_called_holds": "1 of 2", "true_warned": "0 of 1",
		"invented_commits_warned": "1 of 1", "warnings_labelled": "2 of 4", "warnings_right": "1 of 2",
		"warnings_right_aged": "1 of 1", "warnings_right_writing": "0 of 1",
	} {
		if !regexp.MustCompile("`" + measure + "` .*\\(" + counts + "\\)").MatchString(actual) {
			t.Errorf("expected %s for %s in:\n%s", counts, measure, actual)
		}
	}
	if expected := fmt.Sprintf("stale_called_holds %s:1:18 %q", f.caseKey, f.parentCommit[:10]); !strings.Contains(actual, expected) {
		t.Errorf("expected the failed trial %s in:\n%s", expected, actual)
	}
	if cached := f.getOutput(t); cached != actual {
		t.Errorf("output with cached checkouts:\n%s\nexpected:\n%s", cached, actual)
	}
}

func TestRunPrintsUnlabelledWarnings(t *testing.T) {
	f := newFixture(t)
	f.sampleSize = 10
	output := f.getOutput(t)
	actual := regexp.MustCompile("(?m)^#.*\n").ReplaceAllString(output, "")
	// Both states have the same warning, and the commit id decides which is sampled.
	expected := fmt.Sprintf("%s\t%s\t%s\taged\tmissing\t3\t8\t?\n", f.repository, f.commit, f.path)
	if strings.Replace(actual, "\twriting\t", "\taged\t", 1) != expected ||
		!strings.Contains(output, "# other.txt is missing\n") || !strings.Contains(output, "2 - Add `new.txt`") {
		t.Errorf("output:\n%s\nexpected this row, with message and context:\n%s", output, expected)
	}
}

func TestBuildCheckout(t *testing.T) {
	f := newFixture(t)
	for state, expected := range map[string]string{
		stateAged:    "## main...origin/main|HANDOFF.md\nnew.txt|later|Continue\nWrite the handoff\nStart",
		stateWriting: "## main...origin/main\n?? HANDOFF.md|old.txt||Start",
	} {
		c, err := f.buildCheckout(f.handoffCase, state)
		if err != nil {
			t.Fatal(err)
		}
		actual := []string{c.runGit("status", "--short", "--branch"), c.runGit("ls-files"), c.runGit("tag"), c.runGit("log", "--format=%s")}
		if strings.Join(actual, "|") != expected {
			t.Errorf("state %s: status, files, tags and log are %q, expected %q (error: %v)", state, actual, expected, c.err)
		}
	}
}

func TestRunRejectsInvalidInput(t *testing.T) {
	for expected, corrupt := range map[string]func(*fixture){
		"git clone --bare https://github.com/owner/name.git": func(f *fixture) { f.clonesDirectory = t.TempDir() },

		`labels.tsv:2: expected one of ["right" "wrong"]`: func(f *fixture) { f.writeTable(t, "warnings/labels.tsv", "aged missing 1 5 ?") },

		"expected 6 fields, got 4": func(f *fixture) { f.writeTable(t, "sample/cases.tsv", f.laterCommit) },
		"is not a descendant":      func(f *fixture) { f.writeTable(t, "sample/cases.tsv", f.parentCommit+" 0 0") },
		"is outside the file":      func(f *fixture) { f.writeTable(t, "sample/statements.tsv", "2 3 99 path true") },
		"handoff check in":         func(f *fixture) { f.binary = "git" },
	} {
		f := newFixture(t)
		corrupt(&f)
		if err := f.run(&strings.Builder{}); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("error is %v, expected it to contain %q", err, expected)
		}
	}
}

func TestManifestIsValid(t *testing.T) {
	sets, err := readManifest(filepath.Join("..", "..", "..", "testdata", "accuracy"), nil)
	if err != nil || len(sets) == 0 {
		t.Fatalf("read %d sets (error: %v)", len(sets), err)
	}
	for _, s := range sets {
		for _, row := range s.statements {
			if !slices.ContainsFunc(s.cases, func(c handoffCase) bool { return c.caseKey == row.caseKey }) {
				t.Errorf("set %s has a statement for %s, which is not in cases.tsv", s.name, row.caseKey)
			}
		}
	}
}
