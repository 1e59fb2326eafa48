package document

import (
	"fmt"
	"strings"
)

// These limits far exceed the size of real handoffs, and keep parse time and memory linear.
const (
	MaxBytes      = 4 << 20
	MaxNesting    = 100
	MaxTableCells = 200_000
)

var errNesting = fmt.Errorf("lists or quotes are nested more than %d deep", MaxNesting)

// checkLimits returns an error if text exceeds a limit. It runs before parsing, whose cost the limits bound.
func checkLimits(text string) error {
	if len(text) > MaxBytes {
		return fmt.Errorf("the text is larger than %d MiB", MaxBytes>>20)
	}
	cellCount, columnCount := 0, 0
	for line := range strings.Lines(text) {
		if len(line) > MaxNesting && countLeadingMarkers(line) > MaxNesting {
			return errNesting
		}
		// The parser pads every row to the width of the delimiter row.
		switch {
		case strings.TrimSpace(line) == "":
			columnCount = 0
		case columnCount == 0 && strings.TrimLeft(line, "|-:> \t\n") == "":
			columnCount = strings.Count(line, "|")
		}
		if cellCount += columnCount; cellCount > MaxTableCells {
			return fmt.Errorf("the tables have more than %d cells", MaxTableCells)
		}
	}
	return nil
}

// countLeadingMarkers returns the number of block quote and list markers at the start of line.
func countLeadingMarkers(line string) int {
	rest := strings.TrimLeft(line, ">-*+.)0123456789 \t")
	prefix := line[:len(line)-len(rest)]
	count := strings.Count(prefix, ">")
	for field := range strings.FieldsSeq(prefix) {
		if len(field) == 1 && strings.ContainsAny(field, "-*+") || strings.HasSuffix(field, ".") || strings.HasSuffix(field, ")") {
			count++
		}
	}
	return count
}
