package contract

import (
	"testing"

	"handoff/analysis/document"
)

func TestIsPastDistinguishesMarkersFromFeatures(t *testing.T) {
	for expected, headings := range map[bool][]string{
		true: {
			"History", "Previous session", "Session history", "Session History (Last 5)", "3. Archive", "📦 Archived notes", "Earlier today",
			"Previous: wave 2 of the importer", "Previous — parser rewrite", "Superseded by the streaming design", "Older entries",
			"Retry design (superseded)", "Retry design: obsolete", "[Archived] Retry design", "OBSOLETE retry design", "Previous HEAD",
			"Previously shipped", "Prior session's work", "Previous session 2026-03-01", "History of this branch", "Old next steps",
		},
		false: {
			"Chat history", "Order history page", "History API", "Previous button fix", "Archive feature", "Archived items view",
			"Old parser removal", "Commit history", "Git history", "Version history", "Feature: history", "Inactive user cleanup",
			"Outdated dependencies", "Historical data import", "Hide archived", "Prior art", "Archive on delete", "CHAT HISTORY",
			"Old branch cleanup", "Search (history tab)", "Current state",
		},
	} {
		for _, heading := range headings {
			if IsPast(document.Tokenize(heading)) != expected {
				t.Errorf("IsPast(%q) = %t, expected %t", heading, !expected, expected)
			}
		}
	}
}
