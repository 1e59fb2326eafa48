package redact

import "strings"

const (
	pemEnd = "-----END "
	// minKeyLineLength distinguishes a key's body from prose about its header.
	minKeyLineLength = 32
)

// findKeyBody returns the offset after the first private key header in text, or -1.
func findKeyBody(text string) int {
	for _, rest, found := strings.Cut(text, "-----BEGIN "); found; _, rest, found = strings.Cut(rest, "-----BEGIN ") {
		label := rest[:countLeading(rest, func(c byte) bool { return c == ' ' || isUpper(c) || isDigit(c) })]
		if after, isHeader := strings.CutPrefix(rest[len(label):], "-----"); isHeader && strings.Contains(label, "PRIVATE KEY") {
			return len(text) - len(after)
		}
	}
	return -1
}

// scanPrivateKeys finds the body of each PEM private key. Unlike the gitleaks rule, it needs no footer: a pasted key is often truncated.
func (s *scanner) scanPrivateKeys() {
	for offset := 0; ; {
		bodyStart := findKeyBody(s.text[offset:])
		if bodyStart < 0 {
			return
		}
		offset += bodyStart
		start, end := findKeyLines(s.text[offset:])
		s.add(offset+start, offset+end, "private key", Likely)
		offset += end
	}
}

// findKeyLines returns the range of the base64 lines at the start of text, after an encrypted key's header fields.
func findKeyLines(text string) (start, end int) {
	const maxHeaderLength = 160
	for offset := 0; offset < len(text) && !strings.HasPrefix(text[offset:], "-----"); {
		run := text[offset:][:countLeading(text[offset:], isBase64)]
		switch {
		case hasAnyPrefix(text[offset:], `\n`, `\r`):
			offset += 2
		case len(run) >= minKeyLineLength && (end > 0 || !containsOnly(run, isHex) && isRandom(run)):
			if end == 0 {
				start = offset
			}
			offset += len(run)
			end = offset
		case end == 0 && offset < maxHeaderLength, startsWithAny(text[offset:], " \t\r\n>\"'"):
			offset += max(len(run), 1)
		case end > 0 && strings.HasPrefix(strings.TrimLeft(text[offset+len(run):], " \t\r\n>\"'\\nr"), pemEnd):
			return start, offset + len(run)
		default:
			return start, end
		}
	}
	return start, end
}
