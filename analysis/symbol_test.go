package analysis_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"handoff/analysis"
	"handoff/analysis/probe/git/gittest"
	"handoff/analysis/workspace"
)

// inspectSymbol returns the hover and the definition for the first occurrence of name in text, the content of HANDOFF.md.
func inspectSymbol(t *testing.T, repo *gittest.Repo, text, name string) (hover analysis.Hover, link analysis.Link) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	w := workspace.New(workspace.Options{Offline: true})
	defer w.Close()
	_, err := workspace.Evaluate(t.Context(), w, workspace.Parse(repo.Path("HANDOFF.md"), text), workspace.Policy{},
		workspace.NewFeature(func(h *analysis.Handoff) (none struct{}, err error) {
			hover, _ = h.Hover(strings.Index(text, name))
			link, _ = h.Definition(strings.Index(text, name))
			return none, nil
		}))
	if err != nil {
		t.Fatal(err)
	}
	return hover, link
}

func TestSymbolHoverAndDefinition(t *testing.T) {
	const text = "# Handoff\n\nSee `sendAll()`, `b.go::apiToken`, `Queue.Flush`, `oldName`, `planned()` and `true`.\n"
	secret := "ghp_" + "R7x2Kq9LmT4vB8nZ" + "c3Wd6Yh1Js5Pf0GaUe2X"
	repo := gittest.New(t)
	repo.WriteFile("a.go", "package a\n\nvar result = sendAll(true)\n\nfunc (l Logger) Flush() {}\n\nfunc oldName() {}\n")
	repo.WriteFile("b.go", "package a\n\nfunc sendAll(a *[]int) {} // ![x](y)\nvar apiToken = \""+secret+"\"\nfunc (q Queue) Flush() {}\n")
	repo.WriteFile("HANDOFF.md", text)
	repo.Commit("Start")
	repo.WriteFile("a.go", "package a\n\nvar result = sendAll(true)\n\nfunc (l Logger) Flush() {}\n\nfunc newName() {}\n")
	repo.Commit("Tidy the names")
	for _, test := range []struct {
		name, expected, path string
		line                 int
	}{
		{"sendAll", "b.go:3: func sendAll(a *[]int) {}", "b.go", 3},
		{"apiToken", "b.go:4: var apiToken = ", "b.go", 4},
		{"Queue.Flush", "b.go:5: func (q Queue) Flush()", "b.go", 5},
		{"oldName", "“Tidy the names”", "a.go", 7},
		{"planned", "It is not in the code", "", 0},
		{"true", "", "", 0},
	} {
		hover, link := inspectSymbol(t, repo, text, test.name)
		if !strings.Contains(hover.Plain, test.expected) || (hover.Plain == "") != (test.expected == "") {
			t.Errorf("the hover for %s is %q, expected %q", test.name, hover.Plain, test.expected)
		}
		if strings.Contains(hover.Markdown, secret) || strings.Contains(hover.Markdown, "![x](y)") {
			t.Errorf("the hover for %s is not masked and escaped: %q", test.name, hover.Markdown)
		}
		if !strings.HasSuffix(link.Path, test.path) || link.Line != test.line {
			t.Errorf("the definition of %s is %+v, expected %s:%d", test.name, link.Link, test.path, test.line)
		}
	}
}

func TestSymbolRemovedBeforeTheHandoffWasWritten(t *testing.T) {
	const text = "# Handoff\n\nNothing needs `oldName()`.\n"
	repo := gittest.New(t)
	repo.WriteFile("a.go", "package a\n\nfunc oldName() {}\n")
	repo.Date = time.Now().Add(-3 * time.Hour)
	repo.Commit("Start")
	repo.WriteFile("a.go", "package a\n")
	repo.WriteFile("HANDOFF.md", text)
	setAge := func(path string, age time.Duration) {
		if err := os.Chtimes(repo.Path(path), time.Time{}, time.Now().Add(-age)); err != nil {
			t.Fatal(err)
		}
	}
	setAge("HANDOFF.md", time.Hour)
	for age, isDrift := range map[time.Duration]bool{2 * time.Hour: false, time.Minute: true} {
		setAge("a.go", age)
		if hover, _ := inspectSymbol(t, repo, text, "oldName"); strings.Contains(hover.Plain, "differs") != isDrift {
			t.Errorf("with a removal %s ago, the hover is %q; expected drift: %t", age, hover.Plain, isDrift)
		}
	}
}

func TestSymbolRenamedInOversizedDiff(t *testing.T) {
	const text = "# Handoff\n\nSee `oldName` and `neverDefined`.\n"
	repo := gittest.New(t)
	repo.WriteFile("z.go", "package a\n\nfunc oldName() {}\n")
	repo.WriteFile("HANDOFF.md", text)
	repo.WriteFile("data.json", "[]\n")
	repo.Commit("Start")
	repo.WriteFile("data.json", strings.Repeat(strings.Repeat("0,", 500)+"\n", 5000))
	repo.WriteFile("z.go", "package a\n\nfunc newName() {}\n")
	repo.Commit("Rename")
	if hover, _ := inspectSymbol(t, repo, text, "oldName"); !strings.Contains(hover.Plain, "renamed to newName") {
		t.Errorf("the hover for oldName is %q, expected the new name", hover.Plain)
	}
	if hover, _ := inspectSymbol(t, repo, text, "neverDefined"); hover.Plain != "" {
		t.Errorf("the hover for neverDefined is %q, expected none", hover.Plain)
	}
}
