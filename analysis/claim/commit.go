package claim

import (
	"strings"
	"time"

	"handoff/analysis/fact"
)

// MaxAbbreviatedLength is the length of the longest commit abbreviation in common use.
const MaxAbbreviatedLength = 12

// LooksLikeCommitID reports whether the lower-case hexadecimal id has both digits and letters, and a usual length.
func LooksLikeCommitID(id string) bool {
	return (len(id) <= MaxAbbreviatedLength || len(id) == fact.SHA1Length) && MixesDigitsAndLetters(id) && !isHexadecimalWord(id)
}

// isHexadecimalWord is true for the name of a signature scheme, a binary literal, and a date with a letter after it.
func isHexadecimalWord(id string) bool {
	binary, isBinary := strings.CutPrefix(id, "0b")
	_, dateErr := time.Parse("20060102", strings.TrimRight(id, "abcdef"))
	return id == "ed25519" || isBinary && strings.Trim(binary, "01") == "" || dateErr == nil && strings.HasPrefix(id, "20")
}

// MixesDigitsAndLetters reports whether the hexadecimal id has both digits and lower-case letters.
func MixesDigitsAndLetters(id string) bool {
	return strings.ContainsAny(id, "0123456789") && strings.ContainsAny(id, "abcdef")
}
