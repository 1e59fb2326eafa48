// Package fixturetest runs the txtar fixtures in analysis/testdata, whose README describes their format.
package fixturetest

import (
	"flag"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

var update = flag.Bool("update", false, "rewrite the expected sections of the fixtures")

const testdataDirectory = "../testdata"

func TestClaims(t *testing.T) { runFixtures(t, "claims", true) }

func TestRules(t *testing.T) { runFixtures(t, "rules", false) }

// testCase is the sections of an archive that share a name.
type testCase struct {
	name, setup, handoff, expected string
}

// fixture is a parsed archive. Its setup runs once, and each case gets a copy of the result.
type fixture struct {
	setup string
	cases []*testCase
}

func runFixtures(t *testing.T, directory string, includeClaims bool) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	paths, _ := filepath.Glob(filepath.Join(testdataDirectory, directory, "*.txtar"))
	if len(paths) == 0 {
		t.Fatalf("no fixtures in %s/%s", testdataDirectory, directory)
	}
	for _, archivePath := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(archivePath), ".txtar"), func(t *testing.T) {
			archive := readArchive(t, archivePath)
			parsed := parseFixture(t, archive)
			if *update {
				t.Cleanup(func() { writeArchive(t, archivePath, archive, parsed) })
			}
			shared := newEnvironment(t)
			shared.runScript(parsed.setup)
			for _, c := range parsed.cases {
				t.Run(c.name, func(t *testing.T) { runCase(t, shared, c, includeClaims) })
			}
		})
	}
}

func runCase(t *testing.T, shared *environment, c *testCase, includeClaims bool) {
	env := shared.fork(t, c.setup, c.handoff)
	handoff, checker := env.finishSetup()
	result := checker.check(handoff)
	if !includeClaims {
		result.Claims = nil
	}
	actual := formatResult(handoff.Text, result)
	if env.fixNumber > 0 {
		if len(result.Findings) == 0 || len(result.Findings[0].FixTitles) < env.fixNumber {
			t.Fatalf("show-fix: the first finding has no fix %d:\n%s", env.fixNumber, actual)
		}
		actual += formatChange(checker.computeFix(handoff, env.fixNumber-1))
	}
	switch {
	case env.matchesExpected(c.expected, actual):
	case *update:
		c.expected = env.updateExpected(c.expected, actual)
	default:
		t.Errorf("handoff:\n%s\nexpected:\n%s\nactual:\n%s\nTo accept it, run: go test ./analysis/fixturetest -update",
			c.handoff, c.expected, env.updateExpected(c.expected, actual))
	}
}

func readText(t *testing.T, filePath string) string {
	t.Helper()
	data, err := os.ReadFile(filePath)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func readArchive(t *testing.T, archivePath string) *txtar.Archive {
	t.Helper()
	return txtar.Parse([]byte(readText(t, archivePath)))
}

// readSections returns the sections of an archive in testdataDirectory by name.
func readSections(t *testing.T, name string) map[string]string {
	sections := map[string]string{}
	for _, file := range readArchive(t, filepath.Join(testdataDirectory, name)).Files {
		sections[file.Name] = string(file.Data)
	}
	return sections
}

func parseFixture(t *testing.T, archive *txtar.Archive) *fixture {
	parsed, seen := &fixture{}, map[string]bool{}
	for _, file := range archive.Files {
		if seen[file.Name] {
			t.Fatalf("duplicate section %q", file.Name)
		}
		seen[file.Name] = true
		text := string(file.Data)
		if file.Name == "setup" {
			parsed.setup = text
			continue
		}
		switch c := parsed.getCase(path.Dir(file.Name)); path.Base(file.Name) {
		case "setup":
			c.setup = text
		case "handoff.md":
			c.handoff = text
		case "expected":
			c.expected = strings.TrimRight(text, "\n") + "\n"
		default:
			t.Fatalf("invalid section %q: expected setup, CASE/setup, CASE/handoff.md or CASE/expected", file.Name)
		}
	}
	for _, c := range parsed.cases {
		if !seen[c.name+"/handoff.md"] {
			t.Fatalf("case %q has no handoff.md section", c.name)
		}
	}
	return parsed
}

// getCase returns the case with this name, and adds it if it is new.
func (f *fixture) getCase(name string) *testCase {
	if index := slices.IndexFunc(f.cases, func(c *testCase) bool { return c.name == name }); index >= 0 {
		return f.cases[index]
	}
	f.cases = append(f.cases, &testCase{name: name})
	return f.cases[len(f.cases)-1]
}

func writeArchive(t *testing.T, archivePath string, original *txtar.Archive, parsed *fixture) {
	archive := &txtar.Archive{Comment: original.Comment}
	addSection := func(name, text string) {
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: []byte(text)})
	}
	if parsed.setup != "" {
		addSection("setup", parsed.setup)
	}
	for _, c := range parsed.cases {
		if c.setup != "" {
			addSection(c.name+"/setup", c.setup)
		}
		addSection(c.name+"/handoff.md", c.handoff)
		addSection(c.name+"/expected", c.expected+"\n")
	}
	text := strings.TrimRight(string(txtar.Format(archive)), "\n") + "\n"
	if err := os.WriteFile(archivePath, []byte(text), 0o600); err != nil {
		t.Error(err)
	}
}
