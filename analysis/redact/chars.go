package redact

import (
	"slices"
	"strings"
)

func isDigit(c byte) bool  { return c-'0' < 10 }
func isUpper(c byte) bool  { return c-'A' < 26 }
func isLower(c byte) bool  { return c-'a' < 26 }
func isLetter(c byte) bool { return isLower(c | 0x20) }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
func isHex(c byte) bool    { return isDigit(c) || (c|0x20)-'a' < 6 }

func isWordByte(c byte) bool { return isAlnum(c) || c == '_' || c == '-' || c == '.' }
func isBase64(c byte) bool   { return isAlnum(c) || c == '+' || c == '/' || c == '=' }

// countLeading returns the length of the longest prefix of text whose bytes satisfy predicate.
func countLeading(text string, predicate func(byte) bool) int {
	count := 0
	for count < len(text) && predicate(text[count]) {
		count++
	}
	return count
}

// countTrailing returns the length of the longest suffix of text whose bytes satisfy predicate.
func countTrailing(text string, predicate func(byte) bool) int {
	count := 0
	for count < len(text) && predicate(text[len(text)-1-count]) {
		count++
	}
	return count
}

func containsOnly(text string, predicate func(byte) bool) bool {
	return countLeading(text, predicate) == len(text)
}

func containsByte(text string, predicate func(byte) bool) bool {
	return !containsOnly(text, func(c byte) bool { return !predicate(c) })
}

func isMixedCase(text string) bool { return containsByte(text, isUpper) && containsByte(text, isLower) }

// containsRun reports whether a maximal run of at least minLength letters and digits in text satisfies predicate.
func containsRun(text string, minLength int, predicate func(run string) bool) bool {
	for length := 0; len(text) >= minLength; text = text[min(len(text), length+1):] {
		if length = countLeading(text, isAlnum); length >= minLength && predicate(text[:length]) {
			return true
		}
	}
	return false
}

func startsWithAny(text, bytes string) bool {
	return text != "" && strings.IndexByte(bytes, text[0]) >= 0
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func hasAnySuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

func containsAnyOf(text string, substrings ...string) bool {
	return slices.ContainsFunc(substrings, func(substring string) bool { return strings.Contains(text, substring) })
}

// isOneOf reports whether word is in list, whose entries are separated by spaces.
func isOneOf(word, list string) bool {
	for offset := 0; word != ""; offset++ {
		index := strings.Index(list[offset:], word)
		if index < 0 {
			break
		}
		offset += index
		if end := offset + len(word); (offset == 0 || list[offset-1] == ' ') && (end == len(list) || list[end] == ' ') {
			return !strings.Contains(word, " ")
		}
	}
	return false
}

// truncate returns at most the first maxLength bytes of text.
func truncate(text string, maxLength int) string { return text[:min(len(text), maxLength)] }
