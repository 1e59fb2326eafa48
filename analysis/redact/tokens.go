package redact

import (
	"maps"
	"slices"
	"sort"
	"strings"
)

const (
	genericRuleID = "generic-api-key"
	// maxKeywordDistance and maxMultilineDistance limit the bytes between a rule's keyword and a candidate.
	maxKeywordDistance   = 64
	maxMultilineDistance = 400
	// maxTokenLength limits how much of one candidate is searched after each keyword.
	maxTokenLength = 16 << 10
)

type byteRange struct{ start, end int }

// tokenBytes marks the bytes that can be part of a token.
var tokenBytes = func() (table [256]bool) {
	for c := range table {
		table[c] = isWordByte(byte(c)) || strings.ContainsRune("+/=~%:@", rune(c))
	}
	return table
}()

func isTokenByte(c byte) bool { return tokenBytes[c] }

// findCandidates returns the runs of text that could contain a token. Text without one needs no rule, so it never loads the rule set.
func findCandidates(text string) (candidates []byteRange) {
	const minLength = 12
	for start, end := 0, 0; start+minLength <= len(text); start = end + 1 {
		// Reading backwards skips most bytes of short words.
		if end = start + minLength - 1 - countTrailing(text[start:start+minLength], isTokenByte); end >= start {
			continue
		}
		end = start + countLeading(text[start:], isTokenByte)
		run := text[start:end]
		isAbbreviatedCommit := len(run) == minLength && containsOnly(run, isHex)
		if !isAbbreviatedCommit && (isRandom(run) || hasUnbrokenRun(run, minLength)) {
			candidates = append(candidates, byteRange{start, end})
		}
	}
	return candidates
}

// hasUnbrokenRun reports whether text has at least minLength consecutive letters and digits that are not a camel-case identifier.
func hasUnbrokenRun(text string, minLength int) bool {
	return containsRun(text, minLength, func(run string) bool {
		return containsByte(run, isDigit) || !containsByte(run, isLower) || len(run) >= 32
	})
}

// scanTokens runs each rule on the ranges in which one of its keywords is near a candidate.
func (s *scanner) scanTokens() {
	candidates := findCandidates(s.text)
	if len(candidates) == 0 {
		return
	}
	set := loadRuleSet()
	windowsByRule := map[int][]byteRange{}
	set.keywords.forEachMatch(s.text, func(offset, id int) {
		window, found := s.findWindow(candidates, offset, set.rules[id])
		if windows := windowsByRule[id]; found && len(windows) > 0 && window.start <= windows[len(windows)-1].end {
			windows[len(windows)-1].end = max(window.end, windows[len(windows)-1].end)
		} else if found {
			windowsByRule[id] = append(windows, window)
		}
	})
	for _, id := range slices.Sorted(maps.Keys(windowsByRule)) {
		for _, window := range windowsByRule[id] {
			s.applyRule(set.rules[id], window)
		}
	}
	for _, candidate := range candidates {
		s.scanPrefixedTokens(candidate)
	}
}

// findWindow returns the range to search for rule, given its keyword at offset.
func (s *scanner) findWindow(candidates []byteRange, offset int, rule *tokenRule) (window byteRange, found bool) {
	before, after := 0, maxKeywordDistance
	if rule.isMultiline {
		before, after = maxMultilineDistance, maxMultilineDistance
	}
	first := sort.Search(len(candidates), func(i int) bool { return candidates[i].end > offset-before })
	last := sort.Search(len(candidates), func(i int) bool { return candidates[i].start > offset+after }) - 1
	if first > last {
		return window, false
	}
	// A keyword can be in the middle of a match, and a closing quote can be part of the pattern.
	const maxPrefixLength, maxSuffixLength = 64, 8
	window.start = max(0, offset-before-maxPrefixLength)
	window.end = max(offset+before, candidates[last].end+maxSuffixLength)
	if window.end-candidates[last].start > maxTokenLength {
		window.end = min(window.end, offset+maxMultilineDistance)
	}
	return byteRange{window.start, min(window.end, len(s.text))}, true
}

func (s *scanner) applyRule(rule *tokenRule, window byteRange) {
	isDelimiter := func(char rune) bool { return char >= 0x80 || char == '=' || char == ':' || !isTokenByte(byte(char)) }
	// The generic rule is the most expensive one, and acceptsValue rejects the commit ids that would often trigger it.
	if rule.id == genericRuleID && !slices.ContainsFunc(strings.FieldsFunc(s.text[window.start:window.end], isDelimiter), isGenerated) {
		return
	}
	rule.compile()
	for _, groups := range rule.pattern.FindAllStringSubmatchIndex(s.text[window.start:window.end], -1) {
		getRange := func(group int) byteRange {
			return byteRange{window.start + groups[2*group], window.start + groups[2*group+1]}
		}
		match, value := getRange(0), getRange(rule.selectGroup(groups))
		text := s.text[value.start:value.end]
		if rule.id != genericRuleID && containsAnyOf(strings.ToLower(text), rule.keywords...) || match == value && !isHashOrUUID(text) {
			s.addToken(rule, value)
		} else {
			s.addLabeledValue(rule, match, value)
		}
	}
}

// selectGroup returns the group that holds the secret in a match: the configured one, the first that matched, or 0.
func (r *tokenRule) selectGroup(groups []int) int {
	for group := max(1, r.definition.SecretGroup); 2*group < len(groups); group++ {
		// A short group is an alternative inside the token, not the token.
		if groups[2*group+1]-groups[2*group] >= 8 && r.pattern.SubexpNames()[group] == "" {
			return group
		}
	}
	return 0
}

// addToken adds a value that identifies its own format, such as by a vendor's prefix.
func (s *scanner) addToken(rule *tokenRule, value byteRange) {
	if bodyStart := findKeyBody(s.text[value.start:value.end]); bodyStart >= 0 {
		if _, end := findKeyLines(s.text[value.start+bodyStart:]); end > 0 || !isRandom(s.text[value.start:value.end]) {
			return // scanPrivateKeys has the exact range.
		}
	}
	// A token can be longer than its rule expects, and no part of it may remain.
	value.end += countLeading(truncate(s.text[value.end:], maxValueLength), func(c byte) bool { return isAlnum(c) || c == '_' || c == '-' })
	text := strings.TrimRight(s.text[value.start:value.end], ".")
	value.end = value.start + len(text)
	isEmbedded := value.start > 0 && isAlnum(s.text[value.start-1]) && !hasAnySuffix(s.text[:value.start], `\n`, `\t`, "bot")
	confidence := Likely
	switch {
	case !isRandom(text) && (rule.source == "" || !hasUnbrokenRun(text, 10)):
		return
	case isEmbedded, isPlaceholder(text), isPublishableKey(text), hasAnyPrefix(s.text[value.end:], "...", "…"),
		rule.isAllowed(text, text), isOneOf(rule.id, "jwt gcp-api-key") && parseNameBefore(s.text, value.start).isPublic():
		confidence = Possible
	}
	s.add(value.start, value.end, strings.ReplaceAll(rule.id, "-", " "), confidence)
}

// addLabeledValue adds a value that a rule matched because of the text before it, such as a vendor's name.
func (s *scanner) addLabeledValue(rule *tokenRule, match, value byteRange) {
	if user, secret, _ := strings.Cut(s.text[value.start:value.end], ":"); strings.Trim(secret, `"'`) != "" {
		value.start += len(user) + 1 // A user name or a YAML key precedes the secret.
	}
	const delimiters = " \t\r\n\"'.|>:"
	value.start = value.end - len(strings.TrimLeft(s.text[value.start:value.end], delimiters))
	text := strings.TrimRight(s.text[value.start:value.end], delimiters)
	value.end = value.start + len(text)
	n := parseNameBefore(s.text, value.start)
	match.start -= countTrailing(s.text[max(0, match.start-maxNameLength):match.start], isWordByte)
	isExpressionOrPath := rule.id == genericRuleID && startsWithAny(s.text[value.end:], "(/")
	if isExpressionOrPath || !rule.acceptsValue(n, text) || rule.isAllowed(s.text[match.start:match.end], text) {
		return
	}
	kind, confidence := strings.ReplaceAll(rule.id, "-", " "), n.classifyMatch(text)
	requiresName := rule.id == genericRuleID || isHashOrUUID(text) && len(text) != 32 || containsOnly(text, isDigit)
	if requiresName && !n.isCredential() || strings.HasSuffix(rule.id, "-id") || hasAnyPrefix(s.text[value.end:], "...", "…") {
		confidence = Possible
	}
	if n.role != noRole && (rule.id == genericRuleID || n.role == passwordRole) {
		kind = roleKinds[n.role]
	}
	s.add(value.start, value.end, kind, confidence)
}

// acceptsValue rejects what gitleaks matches in prose by accident: identifiers, paths, and commit ids as in "auth fix: ID".
func (r *tokenRule) acceptsValue(n name, value string) bool {
	switch {
	case isReference(value), assignment{name: n, value: value}.isIdentifier():
		return false
	case r.id == genericRuleID:
		return isGenerated(value) && !n.hasWord(attributes) && !n.hasWord("cache idempotency page") &&
			!strings.Contains(strings.TrimRight(value, "="), "=")
	case len(value) == commitIDLength && isHashOrUUID(value) && !containsByte(value, isUpper):
		return n.isCredential() || isEnvName(n.text) || slices.Contains(r.keywords, strings.ToLower(n.text))
	}
	return isRandom(value) || containsOnly(value, isDigit) || strings.HasSuffix(value, "=")
}

// scanPrefixedTokens finds the format that most vendors use: a short lower-case prefix and a long random body.
// Public ids have it too, so such a word is masked but not reported.
func (s *scanner) scanPrefixedTokens(candidate byteRange) {
	const maxPrefixLength = 8
	for start := candidate.start; start < candidate.end; {
		length := countLeading(s.text[start:candidate.end], isWordByte)
		word := strings.TrimRight(s.text[start:start+length], ".")
		prefixLength := countLeading(word, isLower)
		// After "/" or "#" the word is part of a branch name, a path or a URL.
		if prefixLength >= 2 && prefixLength <= maxPrefixLength && startsWithAny(word[prefixLength:], "-_") &&
			!hasAnySuffix(s.text[:start], "/", "#") && isTokenBody(word[prefixLength+1:]) {
			s.add(start, start+len(word), "token", Possible)
		}
		start += length + 1
	}
}

func isTokenBody(body string) bool {
	// Dates and hashes have only one letter case.
	mixedCaseBytes := 0
	for part := range strings.FieldsFuncSeq(body, func(char rune) bool { return keepAlphanumeric(char) < 0 }) {
		if isMixedCase(part) {
			mixedCaseBytes += len(part)
		}
	}
	return len(body) >= minTokenLength && mixedCaseBytes >= minTokenLength*3/4 && isGenerated(body) && !isPath(body)
}
