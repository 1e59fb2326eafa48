package note_test

import (
	"strings"
	"testing"
	"time"

	"handoff/analysis/note"
)

var measuredAt = time.Date(2026, time.March, 10, 14, 20, 0, 0, time.UTC)

func wrapMeasured(body string) string {
	return note.Marker{Kind: "tree", MeasuredAt: measuredAt, WrittenAt: measuredAt, Head: "4be91c0"}.WrapBody(body)
}

func TestMeasuredBlocks(t *testing.T) {
	block := wrapMeasured("- Working tree: clean")
	opening, _, _ := strings.Cut(block, "\n")
	const closing = "<!-- /handoff-measured -->"
	type counts struct{ blocks, edited, unpaired int }
	for _, test := range []struct {
		name, text string
		expected   counts
	}{
		{"one block", block, counts{blocks: 1}},
		{"two blocks", block + "\n\n" + block, counts{blocks: 2}},
		{"CRLF", strings.ReplaceAll(block, "\n", "\r\n"), counts{blocks: 1}},
		{"reformatted", strings.Replace(block, "- Working tree", "* Working\n  tree", 1), counts{blocks: 1}},
		{"word changed", strings.Replace(block, "clean", "dirty", 1), counts{blocks: 1, edited: 1}},
		{"no closing marker", opening + "\n\nText.", counts{unpaired: 1}},
		{"no opening marker", "Text.\n\n" + closing, counts{unpaired: 1}},
		{"two opening markers", opening + "\n\n" + block, counts{blocks: 1, unpaired: 1}},
		{"two closing markers", block + "\n\n" + closing, counts{blocks: 1, unpaired: 1}},
		{"in a code block", "```\n" + block + "\n```", counts{}},
	} {
		t.Run(test.name, func(t *testing.T) {
			n := parseNote(t, "HANDOFF.md", "# Handoff\n\n"+test.text+"\n")
			actual := counts{blocks: len(n.MeasuredBlocks), unpaired: len(n.UnpairedMarkers)}
			for _, measured := range n.MeasuredBlocks {
				if measured.HasEditedWords {
					actual.edited++
				}
			}
			if actual != test.expected {
				t.Errorf("got %+v, expected %+v", actual, test.expected)
			}
		})
	}
}

// The text is literal, because handoffs that users have stored contain this format.
func TestVersion1Marker(t *testing.T) {
	const text = "# Handoff\n\n" +
		"<!-- handoff-measured v1 tree at=2026-03-11T09:00:00Z written=2026-03-10T14:20:00Z head=4be91c0 sum=b0199ae5 -->\n\n" +
		"- HEAD: `9a7c3e1`\n\n<!-- /handoff-measured -->\n\nAfter.\n"
	n := parseNote(t, "HANDOFF.md", text)
	block := n.MeasuredBlockAt(strings.Index(text, "- HEAD"))
	if block == nil || n.MeasuredBlockAt(0) != nil || n.MeasuredBlockAt(strings.Index(text, "After")) != nil {
		t.Fatalf("MeasuredBlockAt must return a block only for an offset between the markers: %+v", n.MeasuredBlocks)
	}
	if block.Kind != "tree" || block.Head != "4be91c0" || block.HasEditedWords ||
		!block.WrittenAt.Equal(measuredAt) || block.MeasuredAt.Day() != 11 {
		t.Errorf("unexpected block %+v", block)
	}
	// A refreshed block keeps the time and the HEAD of its first measurement.
	summary := n.Stated
	if start, _ := summary.Written.Range(time.UTC); summary.Head != "4be91c0" || !start.Equal(measuredAt) {
		t.Errorf("got HEAD %s at %s, expected 4be91c0 at %s", summary.Head, start, measuredAt)
	}
}

func TestMarkerHeadMustBeACommitID(t *testing.T) {
	for _, head := range []string{"--output=x", "main", "4be91c"} {
		n := parseNote(t, "HANDOFF.md", strings.Replace(wrapMeasured("Text."), "4be91c0", head, 1))
		if len(n.MeasuredBlocks) != 1 || n.MeasuredBlocks[0].Head != "" {
			t.Errorf("head=%s: expected one block with an empty Head, got %+v", head, n.MeasuredBlocks)
		}
	}
}
