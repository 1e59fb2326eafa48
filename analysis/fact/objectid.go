package fact

import "strings"

// The lengths of git object ids, in hexadecimal digits.
const (
	// MinPrefixLength is the shortest abbreviation that git accepts, and MinIDLength the shortest that it writes.
	MinPrefixLength = 4
	MinIDLength     = 7
	SHA1Length      = 40
	SHA256Length    = 64
)

// IsHex reports whether text has minLength to SHA256Length hexadecimal digits, in either case, and nothing else.
func IsHex(text string, minLength int) bool {
	if len(text) < minLength || len(text) > SHA256Length {
		return false
	}
	for _, c := range []byte(text) {
		if lower := c | 0x20; (c < '0' || c > '9') && (lower < 'a' || lower > 'f') {
			return false
		}
	}
	return true
}

// IsObjectID reports whether text could be a git object id, full or abbreviated.
func IsObjectID(text string) bool { return IsHex(text, MinIDLength) }

// IsFullID reports whether text is a complete SHA-1 or SHA-256 object id in lower case, as git writes it.
func IsFullID(text string) bool {
	return (len(text) == SHA1Length || len(text) == SHA256Length) && IsObjectID(text) && text == strings.ToLower(text)
}
