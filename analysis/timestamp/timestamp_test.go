package timestamp

import (
	"testing"
	"time"
)

func formatStart(partial Partial) string {
	if !partial.HasDate {
		return ""
	}
	earliest, _ := partial.Range(time.UTC)
	return earliest.Format(time.RFC3339)
}

func TestParseValidatesRanges(t *testing.T) {
	for _, test := range []struct {
		text, expected string
		expectedLength int
	}{
		{"2026-01-02 23:59:59", "2026-01-02T23:59:59Z", 19},
		{"2026-01-02 24:00", "2026-01-02T00:00:00Z", 10},
		{"2026-01-02 10:60", "2026-01-02T00:00:00Z", 10},
		{"2026-01-02 10:00:61", "2026-01-02T00:00:00Z", 10},
		{"Sept 3, 2026", "2026-09-03T00:00:00Z", 12},
		{"Step 3, 2026", "", 0},
		{"3 files 2026", "", 0},
	} {
		if parsed, length := Parse(test.text); formatStart(parsed) != test.expected || length != test.expectedLength {
			t.Errorf("Parse(%q) = %q, %d, expected %q, %d", test.text, formatStart(parsed), length, test.expected, test.expectedLength)
		}
	}
}

func TestWithDateOf(t *testing.T) {
	for _, test := range []struct{ text, reference, expected string }{
		{"09:30", "2026-01-02 10:00 +09:00", "2026-01-02T09:30:00+09:00"},
		{"09:30 UTC", "2026-01-02 10:00 +09:00", "2026-01-02T09:30:00Z"},
		{"23:50", "2026-01-02 00:10", "2026-01-01T23:50:00Z"},
		{"23:50", "2026-01-02", "2026-01-02T23:50:00Z"},
		{"2026-03-04 09:30", "2026-01-02", "2026-03-04T09:30:00Z"},
		{"09:30", "10:00", ""},
	} {
		parsed, _ := Parse(test.text)
		reference, _ := Parse(test.reference)
		if actual := formatStart(parsed.WithDateOf(reference)); actual != test.expected {
			t.Errorf("%q with the date of %q = %q, expected %q", test.text, test.reference, actual, test.expected)
		}
	}
}

func TestHasSameDate(t *testing.T) {
	reference, _ := Parse("2026-01-02 00:10 +09:00")
	for text, expected := range map[string]bool{"2026-01-02": true, "2026-01-02 23:59 PST": true, "2026-01-01 23:59 +09:00": false} {
		if parsed, _ := Parse(text); parsed.HasSameDate(reference) != expected {
			t.Errorf("HasSameDate(%q) = %v, expected %v", text, !expected, expected)
		}
	}
}

func TestZones(t *testing.T) {
	shanghai := time.FixedZone("CST", 8*60*60)
	for zone, expected := range map[string]string{
		"CST": "02:00", "CST (UTC-6)": "16:00", "(UTC+05:30)": "04:30", "-03:30": "13:30", "(JST)": "01:00", "utc": "10:00",
		"local time": "02:00", "IST": "", "PT": "", "MSK": "", "Europe/Berlin": "", "Eastern": "", "Beijing time": "", "北京时间": "",
	} {
		text := "2026-01-02 10:00 " + zone
		parsed, length := Parse(text)
		earliest, latest := parsed.Range(shanghai)
		actual := earliest.UTC().Format("15:04")
		if parsed.HasUnknownZone(shanghai) && latest.Sub(earliest) > 26*time.Hour {
			actual = ""
		}
		if actual != expected || length < len(text) && zone != "local time" {
			t.Errorf("%q is at %q UTC with length %d, expected %q", text, actual, length, expected)
		}
	}
}
