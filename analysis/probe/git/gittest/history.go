package gittest

import (
	"fmt"
	"strings"
)

// HistoryStartTime is the Unix time of the first commit of BuildHistoryScript. Later commits are at 1-second intervals.
const HistoryStartTime = 1_700_000_000

// HistoryPath returns the path of the file at index in the history of BuildHistoryScript.
func HistoryPath(index int) string {
	return fmt.Sprintf("d%d/e%d/f%d.txt", index%20, index%400/20, index)
}

// BuildHistoryScript returns a git fast-import script with commitCount commits. The first adds fileCount files, and each later one
// modifies one file.
func BuildHistoryScript(commitCount, fileCount int) string {
	var script strings.Builder
	writeFile := func(file, commit int) {
		fmt.Fprintf(&script, "M 644 inline %s\ndata <<END\n%d %d\nEND\n", HistoryPath(file), file, commit)
	}
	for n := range commitCount {
		fmt.Fprintf(&script, "commit refs/heads/main\ncommitter Test Author <author@example.com> %d +0000\ndata <<END\nChange %d\nEND\n",
			HistoryStartTime+n, n)
		if n > 0 {
			writeFile(n%fileCount, n)
			continue
		}
		for file := range fileCount {
			writeFile(file, n)
		}
	}
	return script.String()
}
