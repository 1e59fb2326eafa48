package fswatch

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"handoff/analysis/fact"
)

const globstar = "**"

// ignorePattern is one line of a gitignore file.
type ignorePattern struct {
	// segments are path.Match patterns or globstar, relative to the directory at baseDepth.
	segments                               []string
	baseDepth                              int
	isNegated, isDirectoryOnly, isAnchored bool
}

// includeAll replaces rules that cannot be evaluated exactly as git does. Treating a file as not ignored
// costs one git process, whereas the opposite error would hide a change.
var includeAll = ignorePattern{segments: []string{"*"}, isNegated: true}

// ignoreFilter includes the paths that git does not ignore. It is immutable.
type ignoreFilter struct {
	// patterns are in ascending order of precedence.
	patterns   []ignorePattern
	ignoreCase bool
}

func newIgnoreFilter(config fact.IgnoreConfigInfo) ignoreFilter {
	f := ignoreFilter{ignoreCase: config.IgnoreCase}
	for _, file := range config.ExcludeFiles {
		f = f.appendFile(file, stat(file), 0)
	}
	return f
}

func (f ignoreFilter) enterDirectory(n *node, _ []os.DirEntry) pathFilter {
	return f.appendFile(n.getIgnoreFilePath(), n.ignoreFile, strings.Count(n.prefix, "/"))
}

func (f ignoreFilter) appendFile(file string, info metadata, baseDepth int) ignoreFilter {
	f.patterns = slices.Clip(f.patterns)
	if info.Size > fact.MaxContentBytes {
		f.patterns = append(f.patterns, includeAll)
	} else if info.Mode.IsRegular() && info.Size > 0 {
		content, _ := os.ReadFile(file) // Git also skips an unreadable file.
		for line := range strings.SplitSeq(strings.TrimPrefix(string(content), "\uFEFF"), "\n") {
			if pattern, ok := parsePattern(strings.TrimSuffix(line, "\r"), f.ignoreCase); ok {
				pattern.baseDepth = baseDepth
				f.patterns = append(f.patterns, pattern)
			}
		}
	}
	return f
}

func (f ignoreFilter) includesPath(relativePath string, isDirectory bool) bool {
	segments := strings.Split(widenBytes(relativePath, f.ignoreCase), "/")
	for _, pattern := range slices.Backward(f.patterns) {
		start := len(segments) - 1
		if pattern.isAnchored {
			start = pattern.baseDepth
		}
		if (isDirectory || !pattern.isDirectoryOnly) && matchSegments(pattern.segments, segments[start:]) {
			return pattern.isNegated
		}
	}
	return true
}

// matchSegments backtracks only to the last globstar, so its cost is at most len(patterns) * len(names) matches.
func matchSegments(patterns, names []string) bool {
	patternIndex, nameIndex, retryPattern, retryName := 0, 0, -1, 0
	for nameIndex < len(names) {
		switch {
		case patternIndex < len(patterns) && patterns[patternIndex] == globstar:
			patternIndex++
			retryPattern, retryName = patternIndex, nameIndex
		case patternIndex < len(patterns) && matchName(patterns[patternIndex], names[nameIndex]):
			patternIndex, nameIndex = patternIndex+1, nameIndex+1
		case retryPattern < 0:
			return false
		default:
			retryName++
			patternIndex, nameIndex = retryPattern, retryName
		}
	}
	return patternIndex == len(patterns)
}

func matchName(pattern, name string) bool {
	isMatch, _ := path.Match(pattern, name) // parsePattern has validated pattern.
	return isMatch
}

// parsePattern returns false for a line that has no effect.
func parsePattern(line string, ignoreCase bool) (pattern ignorePattern, ok bool) {
	glob := strings.TrimRight(line, " ")
	if backslashCount := len(glob) - len(strings.TrimRight(glob, `\`)); backslashCount%2 == 1 && glob != line {
		glob += " "
	}
	glob, pattern.isNegated = strings.CutPrefix(glob, "!")
	glob, pattern.isDirectoryOnly = strings.CutSuffix(glob, "/")
	if glob == "" || line[0] == '#' {
		return pattern, false
	}
	pattern.isAnchored = strings.Contains(glob, "/")
	glob, isSupported := translateGlob(strings.TrimPrefix(glob, "/"), ignoreCase)
	for segment := range strings.SplitSeq(glob, "/") {
		if strings.HasSuffix(segment, globstar) && strings.Trim(segment, "*") == "" {
			segment = globstar
		}
		// Git versions differ on whether "a**/b" matches across directories.
		isAmbiguous := pattern.isAnchored && segment != globstar && strings.HasSuffix(segment, globstar)
		if _, err := path.Match(segment, ""); err != nil || isAmbiguous || !isSupported {
			return includeAll, pattern.isNegated
		}
		pattern.segments = append(pattern.segments, segment)
	}
	if pattern.segments[len(pattern.segments)-1] == globstar {
		pattern.segments = append(pattern.segments, "*") // A trailing globstar matches one or more segments.
	}
	return pattern, true
}

var (
	getTokenRegexp = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\\.|\[[!^]?\]?(?:\[:[a-z]+:\]|\\.|[^\]])*\]|[A-Z]`)
	})
	getPOSIXClassReplacer = sync.OnceValue(func() *strings.Replacer {
		return strings.NewReplacer("[:alnum:]", "a-zA-Z0-9", "[:alpha:]", "a-zA-Z", "[:digit:]", "0-9", "[:lower:]", "a-z",
			"[:upper:]", "A-Z", "[:xdigit:]", "0-9a-fA-F", "[:blank:]", " \t", "[:space:]", " \t\r\n")
	})
)

// translateGlob converts git's wildmatch syntax to that of path.Match.
func translateGlob(glob string, ignoreCase bool) (translated string, isSupported bool) {
	isSupported = true
	translated = getTokenRegexp().ReplaceAllStringFunc(widenBytes(glob, false), func(token string) string {
		if len(token) == 1 && ignoreCase {
			return strings.ToLower(token)
		}
		if token[0] != '[' {
			return token
		}
		opening, members := "[", getPOSIXClassReplacer().Replace(token[1:len(token)-1])
		if strings.IndexAny(members, "!^") == 0 {
			opening, members = "[^", members[1:]
		}
		// With core.ignoreCase, git folds the ranges of a class but not its single characters.
		hasFoldedRange := ignoreCase && strings.Contains(members, "-") && members != strings.ToLower(members)
		isSupported = isSupported && !hasFoldedRange && !strings.Contains(members, "[:")
		if strings.IndexAny(members, "]-") == 0 {
			members = `\` + members
		}
		if strings.HasSuffix(members, "-") && !strings.HasSuffix(members, `\-`) {
			members = members[:len(members)-1] + `\-`
		}
		return opening + members + "]"
	})
	return translated, isSupported
}

// widenBytes converts each byte of text to one rune, because git matches bytes. It lowercases ASCII if foldCase is set.
func widenBytes(text string, foldCase bool) string {
	runes := make([]rune, len(text))
	for i := range runes {
		runes[i] = rune(text[i])
		if foldCase && 'A' <= text[i] && text[i] <= 'Z' {
			runes[i] += 'a' - 'A'
		}
	}
	return string(runes)
}
