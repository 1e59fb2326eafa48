package pickup_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"handoff/analysis/pickup"
	"handoff/analysis/probe/git/gittest"
	"handoff/analysis/workspace"
)

func TestUnverifiedClaimsHaveIDAndLine(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	repo := gittest.New(t)
	repo.Commit("Start")
	repo.RunGit("remote", "add", "origin", "https://github.com/acme/api.git")
	w := workspace.New(workspace.Options{Offline: true})
	defer w.Close()
	text, expected := "# Handoff\n\n- Create `docs/plan.md`.\n", map[string]int{"docs/plan.md": 3}
	for number := 11; number <= 18; number++ {
		text += fmt.Sprintf("- PR #%d is open.\n", number)
		expected[fmt.Sprint("#", number)] = strings.Count(text, "\n")
	}
	report, err := workspace.Evaluate(t.Context(), w, workspace.Parse(repo.Path("HANDOFF.md"), text), workspace.Policy{}, workspace.Pickup)
	if err != nil {
		t.Fatal(err)
	}
	if report.Tally.Unknown != len(expected) {
		t.Errorf("got %d unknown claims, expected %d", report.Tally.Unknown, len(expected))
	}
	topics := report.Topics()
	lines := topics[slices.IndexFunc(topics, func(topic pickup.Topic) bool { return topic.Title == "Unknown" })].Lines
	for id, line := range expected {
		if !slices.ContainsFunc(report.Unknown, func(e pickup.UnknownEntry) bool { return e.ID == id && e.Line == line && e.Reason != "" }) {
			t.Errorf("no entry for %s on line %d in %+v", id, line, report.Unknown)
		}
		if !strings.Contains(strings.Join(lines, "\n"), fmt.Sprintf("%s (line %d)", id, line)) {
			t.Errorf("%s on line %d is missing from %q", id, line, lines)
		}
	}
}
