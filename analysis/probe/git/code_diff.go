package git

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"handoff/analysis/fact"
)

const (
	// maxCodeDiffBytes limits the patch that is read for one query.
	maxCodeDiffBytes = 4 << 20
	// maxCodeLineBytes excludes the lines of minified and generated files.
	maxCodeLineBytes = 2000
)

// newPatchInvocation returns subcommand with flags that print a patch without context, and run no program of the repository.
func newPatchInvocation(flags []string, subcommand string) invocation {
	return newInvocation(flags...).withArgs(subcommand, "-r", "--patch", "--unified=0", "--no-prefix", "--no-color", "--no-ext-diff",
		"--no-textconv", "--ignore-submodules=all", "--find-renames", "-l100")
}

// withCodePathspec returns c limited to the files that can be code.
func (c invocation) withCodePathspec() invocation {
	excludes := mapSlice(fact.NonCodeSuffixes, func(suffix string) string { return ":(exclude)*" + suffix })
	c.args = slices.Concat([]string{"--no-literal-pathspecs"}, c.args, []string{"--"}, excludes)
	return c
}

// scanLines calls visit for each line that c prints. It passes only the start of a line that exceeds the reader's buffer.
func (r *repo) scanLines(c invocation, visit func(string) error) error {
	return r.streamOutput(c, func(reader *bufio.Reader) error {
		for isContinuation := false; ; {
			line, isPrefix, err := reader.ReadLine()
			if err == nil && !isContinuation {
				err = visit(string(line))
			}
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			isContinuation = isPrefix
		}
	})
}

// patchParser collects the hunks of code files.
type patchParser struct {
	hunks []*fact.Hunk
	// current is nil in a file's header. removed and added have the path and the number of the next line on each side.
	current        *fact.Hunk
	removed, added fact.CodeLine
	byteCount      int
	hasFileHeader  bool
}

func (p *patchParser) parseLine(line string) error {
	p.byteCount += len(line)
	switch {
	case p.byteCount > maxCodeDiffBytes:
		return errOutputTooLarge
	case strings.HasPrefix(line, "diff --git "):
		p.current, p.hasFileHeader = nil, true
	case !p.hasFileHeader && line != "":
		return errUnexpectedOutput
	case strings.HasPrefix(line, "@@ -"):
		oldRange, newRange, _ := strings.Cut(line[len("@@ -"):], " +")
		p.current, p.removed.Number, p.added.Number = &fact.Hunk{Path: p.added.Path}, parseRangeStart(oldRange), parseRangeStart(newRange)
		if fact.IsCodeFile(cmp.Or(p.removed.Path, p.added.Path)) {
			p.hunks = append(p.hunks, p.current)
		}
	case p.current == nil && strings.HasPrefix(line, "--- "):
		p.removed.Path = parsePatchPath(line[len("--- "):])
	case p.current == nil && strings.HasPrefix(line, "+++ "):
		p.added.Path = parsePatchPath(line[len("+++ "):])
	case p.current != nil && strings.HasPrefix(line, "-"):
		p.current.Removed = appendCodeLine(p.current.Removed, &p.removed, line[1:])
	case p.current != nil && strings.HasPrefix(line, "+"):
		p.current.Added = appendCodeLine(p.current.Added, &p.added, line[1:])
	}
	return nil
}

func appendCodeLine(lines []fact.CodeLine, next *fact.CodeLine, text string) []fact.CodeLine {
	if len(text) <= maxCodeLineBytes {
		lines = append(lines, fact.CodeLine{Path: next.Path, Number: next.Number, Text: text})
	}
	next.Number++
	return lines
}

func parseRangeStart(text string) int {
	start, _ := strconv.Atoi(text[:strings.IndexAny(text+" ", ", ")])
	return start
}

// parsePatchPath returns "" for a side with no file. Git appends a tab to a path with a space, and quotes one with special bytes.
func parsePatchPath(text string) string {
	text = strings.TrimSuffix(text, "\t")
	if unquoted, err := strconv.Unquote(text); err == nil && text[0] == '"' {
		return unquoted
	} else if text == "/dev/null" {
		return ""
	}
	return text
}

func (r *repo) measureCodeDiff(q fact.CodeDiff) (*fact.CodeChanges, error) {
	diff := newPatchInvocation(nil, "diff-tree").withArgs(q.From, q.To)
	if q.To == "" {
		filters, err := r.listFilters()
		if err != nil {
			return nil, err
		}
		diff = newPatchInvocation(buildDisableFilterFlags(filters), "diff-index").withArgs(q.From)
	}
	// New files are most of a typical patch, and remove nothing.
	var parser patchParser
	err := r.scanLines(diff.withArgs("--diff-filter=MDR").withCodePathspec(), parser.parseLine)
	if errors.Is(err, errOutputTooLarge) {
		return &fact.CodeChanges{IsTruncated: true}, nil
	}
	return fact.NewCodeChanges(parser.hunks), err
}

// measureCodeRemovals answers queries, which must share From and To, with one revision walk.
func (r *repo) measureCodeRemovals(queries []fact.CodeRemoval) resultLookup[fact.CodeRemoval, fact.CodeRemovalInfo] {
	keywords := mapSlice(queries, func(q fact.CodeRemoval) string { return q.Term.Keyword })
	paths := strings.Split(strings.Join(mapSlice(queries, func(q fact.CodeRemoval) string { return q.Paths }), "\x00"), "\x00")
	// --full-diff also shows the file that a term was moved to.
	log := newPatchInvocation(nil, "log").withArgs("--full-diff", "--no-merges", "--no-notes", "--format=%x00%H",
		"-G"+strings.Join(keywords, "|"), queries[0].From+".."+queries[0].To, "--").withArgs(buildPathspec(paths)...)
	log.flushPerCommit = true
	var parser patchParser
	sha, shas, changes := "", map[fact.CodeRemoval]string{}, map[string]*fact.CodeChanges{}
	finishCommit := func() {
		changes[sha] = fact.NewCodeChanges(parser.hunks)
		for _, q := range queries {
			removed, _ := changes[sha].FindLines(q.Term)
			isInPaths := func(line fact.CodeLine) bool { return slices.Contains(strings.Split(q.Paths, "\x00"), line.Path) }
			if shas[q] == "" && slices.ContainsFunc(removed, isInPaths) {
				shas[q] = sha
			}
		}
		parser = patchParser{byteCount: parser.byteCount}
	}
	walkErr := r.scanLines(log, func(line string) error {
		next, isHeader := strings.CutPrefix(line, "\x00")
		if !isHeader {
			return parser.parseLine(line)
		}
		if !fact.IsFullID(next) {
			return errUnexpectedOutput
		}
		finishCommit()
		sha = next
		if len(shas) == len(queries) {
			return errStopReading
		}
		return nil
	})
	finishCommit()
	commits, err := r.readCommits(slices.Collect(maps.Values(shas)))
	return func(q fact.CodeRemoval) (fact.CodeRemovalInfo, error) {
		if shas[q] == "" {
			return fact.CodeRemovalInfo{}, walkErr
		}
		return fact.CodeRemovalInfo{Commit: commits[shas[q]].toFact(), Changes: changes[shas[q]]}, err
	}
}

// dispatchGroups calls measure once for each group of queries with the same key.
func dispatchGroups[Q fact.TypedQuery[T], T any](r *repo, getKey func(Q) string, measure func([]Q) resultLookup[Q, T]) {
	groups := map[string][]Q{}
	for _, query := range filterByType[Q](r.queries) {
		groups[getKey(query)] = append(groups[getKey(query)], query)
	}
	for _, queries := range groups {
		startBatch(r, queries, measure)
	}
}

func (r *repo) dispatchCodeQueries() {
	dispatchEach(r, r.measureCodeDiff)
	dispatchGroups(r, func(q fact.CodeSearch) string { return q.SHA }, r.measureCodeSearches)
	dispatchGroups(r, func(q fact.CodeRemoval) string { return q.From + q.To }, r.measureCodeRemovals)
}

// isValidCodeQuery is isValidQuery for the queries about code.
func isValidCodeQuery(query fact.Query) bool {
	switch q := query.(type) {
	case fact.CodeDiff:
		return fact.IsFullID(q.From) && fact.IsFullID(cmp.Or(q.To, q.From))
	case fact.CodeSearch:
		return (q.SHA == "" || fact.IsFullID(q.SHA)) && q.Term.Keyword != ""
	case fact.CodeRemoval:
		return fact.IsFullID(q.From) && fact.IsFullID(q.To) && q.Term.Keyword != "" &&
			!slices.ContainsFunc(strings.Split(q.Paths, "\x00"), func(path string) bool { return !isRelativePath(path) })
	}
	return true
}
