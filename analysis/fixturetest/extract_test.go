package fixturetest

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"handoff/analysis/document"
)

func TestStatedTimeFormats(t *testing.T) {
	location := time.FixedZone("", 9*3600)
	for text, expected := range map[string]string{
		"2026-07-31T22:42:05Z":         "2026-07-31 22:42",
		"2026-07-31 22:42:05 -07:00":   "2026-08-01 05:42",
		"2026-07-31T22:42:05.123+0100": "2026-07-31 21:42",
		"2026/7/31 22:42 UTC+2":        "2026-07-31 20:42",
		"2026-07-31 22:42-23:10":       "2026-07-31 13:42",
		"Jul 31, 2026, 10:42 PM":       "2026-07-31 13:42",
		"31st JULY 2026 at 22:42 CEST": "2026-07-31 20:42",
		"31.07.2026":                   "2026-07-30 15:00",
		"7/31/2026":                    "2026-07-30 15:00",
		"2026년 7월 31일 22:42":           "2026-07-31 13:42",
		"2026年7月31日":                   "2026-07-30 15:00",
		"01/02/2026":                   "",
		"2026-02-30":                   "",
		"2026-07-31-plan.md":           "",
	} {
		doc, _ := document.Parse("Date: "+text, nil)
		actual := ""
		if start, ok := getStatedTime(doc, location); ok {
			actual = start.UTC().Format("2006-01-02 15:04")
		}
		if actual != expected {
			t.Errorf("%q is parsed as %q, expected %q", text, actual, expected)
		}
	}
}

// checkClaimInvariants requires each claim to be inside one block, and no claim to hold while every query fails.
func checkClaimInvariants(t *testing.T, text string) {
	doc, err := document.Parse(text, nil)
	if err != nil {
		return
	}
	for _, c := range listUnmeasuredClaims(doc) {
		inBlock := slices.ContainsFunc(doc.Blocks, func(block *document.Block) bool {
			return block.Contains(c.Span) && block.Contains(c.StateSpan)
		})
		if c.Start >= c.End || !inBlock || len(c.Text) != c.End-c.Start {
			t.Fatalf("%q: claim %q has the invalid span %v or state span %v", text, c.Text, c.Span, c.StateSpan)
		}
		if (c.Verdict == "holds" || c.Verdict == "exists") && c.Kind != "time" {
			t.Fatalf("%q: claim %q holds, although every query failed", text, c.Text)
		}
	}
}

func TestClaimInvariants(t *testing.T) {
	fragments := []string{
		" ", " ", " ", "\n", "\n\n", "`", "```\n", "|", "|-|\n", "- ", "## ", "(", ")", ":", ", ", ". ", "#", "@", "..", "/", "~", `\`,
		"](", `"`, "PR ", "#12", "Branch: ", "HEAD", "main", "origin/", "4be91c0", "a.go", ":3", "PID ", "42", "tmux ", "open", "merged",
		"clean", "pushed", "ahead", "in sync with", "CI ", "green", "on", "make ", "was line ", "2026-01-02", "10:30", "Jul ", "완", "✅",
		"http://h/a/b/pull/1", "stash@{0}", "modified: ", "passed", "run ", "Worktree: ",
	}
	random := rand.New(rand.NewPCG(3, 4))
	for range 30000 {
		var text strings.Builder
		for range random.IntN(12) {
			text.WriteString(fragments[random.IntN(len(fragments))])
		}
		checkClaimInvariants(t, text.String())
	}
}

func FuzzClaims(f *testing.F) {
	f.Add("# Handoff\n\nBranch: `fix/a` at 4be91c0 (clean), 2 ahead of origin. PR #12 is open, CI green.\n\n" +
		"| PID | x |\n|-|-|\n| 42 | src/a.go:3 |\n\n## Next steps\n\n1. Run `make test` at Jul 3, 2026 10:30")
	f.Fuzz(checkClaimInvariants)
}
