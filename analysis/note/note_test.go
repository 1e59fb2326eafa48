package note_test

import (
	"testing"
	"time"
)

func TestContractChoice(t *testing.T) {
	const sections = "# Handoff\n\n## Scope/status\n\na\n\n## Working tree\n\nb\n\n## Branch/PR\n\nc\n\n## Live processes\n\nd\n\n" +
		"## Tests/checks\n\ne\n\n## Next steps\n\n1. f\n\n## Risks/gotchas\n\ng\n"
	const declaration = "<!-- handoff: bullets -->\n"
	for _, test := range []struct {
		name, path, text string
		// detected is the contract that the file is recognised as, and enforced the one whose rules apply.
		detected, enforced string
		hasUnknownSections bool
	}{
		{"no contract", "HANDOFF.md", "# Handoff\n\nText.\n", "freeform", "freeform", false},
		{"declared", "HANDOFF.md", declaration + sections, "bullets", "bullets", false},
		{"inferred from headings", "HANDOFF.md", sections, "bullets", "freeform", false},
		{"selected by path", ".session/handoffs/api-handoff-01.md", "# Session handoff\n", "lineage", "lineage", false},
		{"declaration overrides path", ".session/handoffs/api-handoff-01.md", declaration + sections, "bullets", "bullets", false},
		{"two unknown headings", "HANDOFF.md", declaration + "# H\n\n## Alpha\n\n## Beta\n", "bullets", "bullets", false},
		{"three unknown headings", "HANDOFF.md", declaration + "# H\n\n## Alpha\n\n## Beta\n\n## Gamma\n", "bullets", "freeform", true},
	} {
		t.Run(test.name, func(t *testing.T) {
			n := parseNote(t, test.path, test.text)
			if n.Recognition.Contract.Name != test.detected || n.Contract.Name != test.enforced || n.HasUnknownSections != test.hasUnknownSections {
				t.Errorf("got (%s, %s, %t), expected (%s, %s, %t)",
					n.Recognition.Contract.Name, n.Contract.Name, n.HasUnknownSections, test.detected, test.enforced, test.hasUnknownSections)
			}
		})
	}
}

func TestStatedCheckoutAndDate(t *testing.T) {
	type header struct{ branch, head, worktree, date string }
	for _, test := range []struct {
		name, path, text string
		expected         header
	}{
		{"nothing stated", "HANDOFF.md", "Fixed in 4be91c0.", header{}},
		{"labels", "HANDOFF.md", "- Date: 2026-03-10\n- Branch: `fix/a`\n- HEAD: 4be91c0\n- Worktree: /srv/app",
			header{"fix/a", "4be91c0", "/srv/app", "2026-03-10"}},
		{"past section", "HANDOFF.md", "## Now\n\nText.\n\n## Previous session\n\nBranch: `fix/a`\n\nHEAD: 4be91c0", header{}},
		{"date in file name", "2026-03-09-handoff.md", "Text.", header{date: "2026-03-09"}},
		{"date with underscores in file name", "handoff_2026_03_09.md", "Text.", header{date: "2026-03-09"}},
		{"stated date overrides file name", "2026-03-09-handoff.md", "Date: 2026-03-10", header{date: "2026-03-10"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			summary := parseNote(t, test.path, "# Handoff\n\n"+test.text+"\n").Stated
			actual := header{branch: summary.Branch, head: summary.Head, worktree: summary.Worktree}
			if start, _ := summary.Written.Range(time.UTC); summary.Written.HasDate {
				actual.date = start.Format(time.DateOnly)
			}
			if actual != test.expected {
				t.Errorf("got %+v, expected %+v", actual, test.expected)
			}
		})
	}
}

func TestHarness(t *testing.T) {
	for _, test := range []struct{ name, text, expected string }{
		{"label", "- Harness: Claude Code", "claude"},
		{"executable name", "- Harness: `claude-code`", "claude"},
		{"sentence", "The harness is Codex, not Claude Code.", "codex"},
		{"stated twice", "Harness: opencode\n\nThe harness is OpenCode.", "opencode"},
		{"conflict", "Harness: Codex\n\nHarness: Claude Code", ""},
		{"no label", "Written with Codex.", ""},
		{"unknown name", "Harness: custom", ""},
		{"name far from label", "The harness for these tests was written by Codex.", ""},
		{"name in next sentence", "Fix the harness. Codex wrote it.", ""},
		{"placeholder", "Harness: [TODO: Claude Code or Codex]", ""},
		{"code block", "```\nharness: codex\n```", ""},
		{"past section", "Harness: Codex\n\n## History\n\nHarness: Claude Code", "codex"},
		{"measured block", wrapMeasured("Harness: Codex"), ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			if actual := parseNote(t, "HANDOFF.md", "# Handoff\n\n"+test.text+"\n").FindHarness(); actual != test.expected {
				t.Errorf("got %q, expected %q", actual, test.expected)
			}
		})
	}
}
