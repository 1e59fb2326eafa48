package history_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"handoff/analysis"
	"handoff/analysis/document"
	"handoff/analysis/history"
	"handoff/analysis/probe/git/gittest"
	"handoff/analysis/workspace"
)

// summarize returns the summary of text at a slash-separated path in a nonexistent checkout.
func summarize(t *testing.T, path, text string) history.Summary {
	t.Helper()
	doc, err := document.Parse(text, nil)
	if err != nil {
		t.Fatal(err)
	}
	root := filepath.FromSlash("/repo")
	summary, _ := analysis.Summarize(analysis.Input{Doc: doc, AssumeHandoff: true, RepositoryRoot: root, Path: filepath.Join(root, path)})
	return summary
}

// evaluate calls get with the input for the handoff at path until every fact that it queries is measured.
func evaluate[T any](t *testing.T, path string, get func(analysis.Input) T) T {
	t.Helper()
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	w := workspace.New(workspace.Options{Offline: true})
	defer w.Close()
	feature := func(in analysis.Input) (T, error) { return get(in), nil }
	value, err := workspace.Evaluate(t.Context(), w, workspace.Read(path), workspace.Policy{}, feature)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func TestArchived(t *testing.T) {
	for _, test := range []struct {
		path, text string
		expected   bool
	}{
		{"HANDOFF.md", "# Handoff", false},
		{"HANDOFF.archived-20260310-1420.md", "# Handoff", true},
		{"handoff-archive.md", "# Handoff", true},
		{"archive-export-handoff.md", "# Handoff", false},
		{"docs/archive/HANDOFF.md", "# Handoff", true},
		{"docs/_old/HANDOFF.md", "# Handoff", true},
		{"HANDOFF.md", "---\nstatus: superseded\n---\n# Handoff", true},
		{"HANDOFF.md", "# Handoff\n\nSUPERSEDED: see the new one.", true},
		{"HANDOFF.md", "# Handoff (archived)", true},
		{"HANDOFF.md", "# Handoff\n\nThe obsolete parser is gone.", false},
		{"HANDOFF.md", "# Archived items view", false},
		{"HANDOFF.md", "# Handoff\n\nHistorical prices are imported.", false},
		{"HANDOFF.md", "# Handoff\n\nSuperseded by the new one.", true},
		{"src/features/history/HANDOFF.md", "# Handoff", false},
		{"packages/api/docs/archive/HANDOFF.md", "# Handoff", true},
		{"HANDOFF.md", "# Handoff\n\nArchive the logs next.", false},
	} {
		if actual := summarize(t, test.path, test.text+"\n").IsArchived; actual != test.expected {
			t.Errorf("%s with %q: IsArchived is %t, expected %t", test.path, test.text, actual, test.expected)
		}
	}
}

// writeHandoffs writes pairs of a path and a header to a new repository on main, and returns the absolute paths.
func writeHandoffs(t *testing.T, pairs []string) (paths []string) {
	repo := gittest.New(t)
	repo.Commit("Start")
	for pair := range slices.Chunk(pairs, 2) {
		repo.WriteFile(pair[0], "<!-- handoff: freeform -->\n# Handoff\n\n"+pair[1]+"\n")
		paths = append(paths, repo.Path(pair[0]))
	}
	return paths
}

const (
	olderDate = "Date: 2026-03-09\n\n"
	newerDate = "Date: 2026-03-10\n\n"
)

func TestPastReason(t *testing.T) {
	for _, test := range []struct {
		name string
		// files starts with the handoff under test.
		files  []string
		reason string
	}{
		{"only handoff", []string{"a.md", olderDate}, ""},
		{"archived", []string{"archive/a.md", ""}, "archived"},
		{"named as predecessor", []string{"a.md", "", "b.md", "Previous handoff: `a.md`"}, "superseded by b.md"},
		{"predecessor by file name", []string{"api-handoff-01.md", "", "api-handoff-01-handoff-02.md", ""}, "by api-handoff-01-handoff-02.md"},
		{"only mentioned", []string{"a.md", "", "b.md", "See `a.md`"}, ""},
		{"newer handoff", []string{"a.md", olderDate, "b.md", newerDate}, "b.md is a newer"},
		{"older handoff", []string{"a.md", newerDate, "b.md", olderDate}, ""},
		{"same day", []string{"a.md", newerDate, "b.md", "Date: 2026-03-10 14:20"}, ""},
		{"no date", []string{"a.md", "", "b.md", newerDate}, ""},
		{"newer for other branch", []string{"a.md", olderDate + "Branch: `main`", "b.md", newerDate + "Branch: `fix/a`"}, ""},
		{"newer is archived", []string{"a.md", olderDate, "b.archived.md", newerDate}, ""},
		{"newer in other directory", []string{"a.md", olderDate, "docs/b.md", newerDate}, ""},
		{"newer is own predecessor", []string{"a.md", olderDate + "Previous handoff: `b.md`", "b.md", newerDate}, ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			actual := evaluate(t, writeHandoffs(t, test.files)[0], func(in analysis.Input) string { return analysis.Open(in).PastReason() })
			if !strings.Contains(actual, test.reason) || (actual == "") != (test.reason == "") {
				t.Errorf("got %q, expected %q", actual, test.reason)
			}
		})
	}
}

func TestCurrentHandoff(t *testing.T) {
	const none = -1
	for _, test := range []struct {
		name                         string
		files                        []string
		currentIndex, candidateCount int
	}{
		{"only handoff, for other branch", []string{"a.md", "Branch: `fix/a`"}, 0, 0},
		{"newest date", []string{"a.md", newerDate, "b.md", olderDate}, 0, 0},
		{"date before no date", []string{"a.md", olderDate, "b.md", ""}, 0, 0},
		{"current branch before newest date", []string{"a.md", olderDate + "Branch: `main`", "b.md", newerDate}, 0, 0},
		{"no branch before other branch", []string{"a.md", olderDate, "b.md", newerDate + "Branch: `fix/a`"}, 0, 0},
		{"archived is skipped", []string{"a.md", olderDate, "b.archived.md", newerDate}, 0, 0},
		{"predecessor is skipped", []string{"a.md", newerDate, "b.md", olderDate + "Previous handoff: `a.md`"}, 1, 0},
		{"all for other branches", []string{"a.md", "Branch: `fix/a`", "b.md", "Branch: `fix/b`"}, none, 2},
	} {
		t.Run(test.name, func(t *testing.T) {
			paths := writeHandoffs(t, test.files)
			var summaries []history.Summary
			for _, path := range paths {
				summaries = append(summaries, evaluate(t, path, func(in analysis.Input) history.Summary {
					summary, _ := analysis.Summarize(in)
					return summary
				}))
			}
			choice := evaluate(t, paths[0], func(in analysis.Input) history.Choice { return analysis.ChooseCurrent(in, summaries) })
			current, candidateCount := choice.Current, len(choice.Candidates)
			if index := slices.Index(paths, current); index != test.currentIndex || candidateCount != test.candidateCount {
				t.Errorf("got index %d and %d candidates, expected %d and %d", index, candidateCount, test.currentIndex, test.candidateCount)
			}
		})
	}
}
