package snippets

import (
	"strconv"
	"strings"
	"time"
)

// FormatCount returns count followed by noun in the singular or plural: "1 commit", "3 commits".
func FormatCount(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return strconv.Itoa(count) + " " + noun
}

// FormatList joins the first maxNames of names, and appends the count of the rest.
func FormatList(names []string) string {
	const maxNames = 3
	if len(names) <= maxNames {
		return strings.Join(names, ", ")
	}
	return strings.Join(names[:maxNames], ", ") + " and " + strconv.Itoa(len(names)-maxNames) + " more"
}

// AbbreviateSHA returns the first 7 characters of sha.
func AbbreviateSHA(sha string) string { return sha[:min(len(sha), 7)] }

// FormatAge formats the duration from then to now: "3 hours ago".
func FormatAge(then, now time.Time) string {
	count, unit := truncateToUnit(now.Sub(then))
	if count <= 0 {
		return "just now"
	}
	return FormatCount(count, unit) + " ago"
}

// FormatShortAge is FormatAge with a one-letter unit: "3h ago".
func FormatShortAge(then, now time.Time) string {
	count, unit := truncateToUnit(now.Sub(then))
	return strconv.Itoa(max(count, 0)) + unit[:1] + " ago"
}

func truncateToUnit(age time.Duration) (int, string) {
	const day = 24 * time.Hour
	switch {
	case age < time.Minute:
		return int(age / time.Second), "second"
	case age < time.Hour:
		return int(age / time.Minute), "minute"
	case age < 2*day:
		return int(age / time.Hour), "hour"
	default:
		return int(age / day), "day"
	}
}

// FormatTime formats instant with its UTC offset, in the format used in handoffs.
func FormatTime(instant time.Time) string { return instant.Format("2006-01-02 15:04:05 -07:00") }

// Truncate limits text to maxRunes runes, including an ellipsis. Redact text first, because a truncated secret is not detected.
func Truncate(text string, maxRunes int) string {
	if runes := []rune(text); len(runes) > maxRunes {
		return string(runes[:maxRunes-1]) + "…"
	}
	return text
}
