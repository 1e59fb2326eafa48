package git

import (
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"handoff/analysis/fact"
)

var errSparseCheckout = errors.New("this checkout is sparse, so not all of its code can be searched")

// codeMatches holds the best line of each file that contains a term.
type codeMatches struct {
	term  fact.CodeTerm
	lines []fact.CodeLine
}

// addLine keeps line if it matches. The lines of one file must be consecutive.
func (m *codeMatches) addLine(line fact.CodeLine) {
	last := len(m.lines) - 1
	switch {
	case len(m.lines) == fact.MaxSearchFiles || !m.term.Matches(line.Text):
	case last < 0 || m.lines[last].Path != line.Path:
		m.lines = append(m.lines, line)
	default:
		m.lines[last], _ = m.term.SelectDefinition([]fact.CodeLine{m.lines[last], line})
	}
}

// measureCodeSearches answers queries, which must share SHA, with one search.
func (r *repo) measureCodeSearches(queries []fact.CodeSearch) resultLookup[fact.CodeSearch, []fact.CodeLine] {
	sha, matches := queries[0].SHA, mapSlice(queries, func(q fact.CodeSearch) codeMatches { return codeMatches{term: q.Term} })
	keywords := mapSlice(queries, func(q fact.CodeSearch) string { return q.Term.Keyword })
	grep := newSearch("grep", "-z", "-n", "-I", "--no-column", "--no-color", "--no-textconv", "--no-recurse-submodules",
		"--fixed-strings", "--word-regexp", "-f", "-").withStdin(keywords, "\n")
	visit := func(record string) error {
		path, rest, _ := strings.Cut(strings.TrimPrefix(record, sha+":"), "\x00")
		number, text, _ := strings.Cut(rest, "\x00")
		lineNumber, err := strconv.Atoi(number)
		if err != nil {
			return errUnexpectedOutput
		}
		if len(text) > maxCodeLineBytes || !fact.IsCodeFile(path) {
			return nil
		}
		line := fact.CodeLine{Path: path, Number: lineNumber, Text: text}
		for index := range matches {
			matches[index].addLine(line)
		}
		return nil
	}
	var err error
	if sha == "" {
		err = r.searchWorktree(grep, visit)
	} else {
		err = r.scanLines(grep.withArgs(sha).withCodePathspec(), visit)
	}
	return func(q fact.CodeSearch) ([]fact.CodeLine, error) {
		lines := matches[slices.Index(queries, q)].lines
		if len(lines) > 0 && errors.Is(err, errSparseCheckout) {
			return lines, nil
		}
		return lines, err
	}
}

// searchWorktree runs grep on the tracked files, and then on the untracked ones: --untracked alone skips a tracked file that is ignored.
func (r *repo) searchWorktree(grep invocation, visit func(string) error) error {
	if err := r.scanLines(grep.withCodePathspec(), visit); err != nil {
		return err
	}
	untracked, err := r.readRecords(newInvocation("ls-files", "-z", "--others", "--exclude-standard"), "\x00")
	untracked = slices.DeleteFunc(untracked, func(path string) bool { return !fact.IsCodeFile(path) || strings.HasSuffix(path, "/") })
	if len(untracked) > 0 {
		err = r.scanLines(grep.withArgs("--untracked", "--").withArgs(buildPathspec(untracked)...), visit)
	}
	if err == nil && pathExists(filepath.Join(r.gitDir, "info", "sparse-checkout")) {
		if value, _ := r.readOutput(newSearch("config", "--type=bool", "core.sparseCheckout")); value == "true\n" {
			return errSparseCheckout
		}
	}
	return err
}
