package fixturetest

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	defaultCommitLength = 12
	// wildcard, in an expected section, matches any text within one line.
	wildcard = "${*}"
)

var (
	variablePattern = regexp.MustCompile(`\$\{(\w+)(?::(\d+))?\}`)
	commitPattern   = regexp.MustCompile(`\b[0-9a-f]{7,40}\b`)
)

// expandVariables replaces ${name} and, for a commit, ${name:length}. It leaves an undefined name as it is, and returns an error.
func (e *environment) expandVariables(text string) (string, error) {
	var err error
	return variablePattern.ReplaceAllStringFunc(text, func(reference string) string {
		match := variablePattern.FindStringSubmatch(reference)
		if sha, ok := e.commits[match[1]]; ok {
			length, _ := strconv.Atoi(match[2])
			return sha[:min(cmp.Or(length, defaultCommitLength), len(sha))]
		}
		if value, ok := e.variables[match[1]]; ok {
			return value
		}
		err = fmt.Errorf("undefined variable %s", reference)
		return reference
	}), err
}

func (e *environment) mustExpand(text string) string {
	e.t.Helper()
	expanded, err := e.expandVariables(text)
	if err != nil {
		e.t.Fatal(err)
	}
	return expanded
}

// restoreVariables is the inverse of expandVariables.
func (e *environment) restoreVariables(text string) string {
	compareByDescendingLength := func(a, b string) int { return cmp.Or(len(e.variables[b])-len(e.variables[a]), cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(e.variables), compareByDescendingLength) {
		pattern := regexp.QuoteMeta(e.variables[name])
		if _, err := strconv.Atoi(e.variables[name]); err == nil {
			pattern = `\b` + pattern + `\b`
		}
		text = regexp.MustCompile(pattern).ReplaceAllLiteralString(text, "${"+name+"}")
	}
	return commitPattern.ReplaceAllStringFunc(text, func(id string) string {
		for _, name := range slices.Sorted(maps.Keys(e.commits)) {
			switch {
			case !strings.HasPrefix(e.commits[name], id):
			case len(id) == defaultCommitLength:
				return "${" + name + "}"
			default:
				return fmt.Sprintf("${%s:%d}", name, len(id))
			}
		}
		return id
	})
}

func (e *environment) matchesExpected(expected, actual string) bool {
	expanded, err := e.expandVariables(expected)
	pattern := strings.ReplaceAll(regexp.QuoteMeta(expanded), regexp.QuoteMeta(wildcard), ".*")
	return err == nil && regexp.MustCompile(`\A`+pattern+`\z`).MatchString(actual)
}

// updateExpected returns actual as an expected section. A line of expected that still matches is kept, with its wildcards.
func (e *environment) updateExpected(expected, actual string) string {
	var out strings.Builder
	expectedLines := slices.Collect(strings.Lines(expected))
	for line := range strings.Lines(actual) {
		if index := slices.IndexFunc(expectedLines, func(candidate string) bool { return e.matchesExpected(candidate, line) }); index >= 0 {
			out.WriteString(expectedLines[index])
		} else {
			out.WriteString(e.restoreVariables(line))
		}
	}
	return out.String()
}
