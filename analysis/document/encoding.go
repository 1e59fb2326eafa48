package document

import (
	"errors"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrNotText is returned for bytes in an unsupported or ambiguous encoding.
var ErrNotText = errors.New("not UTF-8, nor UTF-16 with a byte order mark, or has a NUL byte; save it as UTF-8 text")

// Decode converts bytes from UTF-8, or UTF-16 with a byte order mark, to text.
func Decode(bytes string) (string, error) {
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), bytes)
	if err != nil || !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return "", ErrNotText
	}
	return text, nil
}

// Encode converts text to the encoding of original. It returns an error if original does not round-trip in that encoding.
func Encode(text, original string) (string, error) {
	decoded, err := Decode(original)
	if err != nil {
		return "", err
	}
	for _, candidate := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		if encoded, err := candidate.NewEncoder().String(decoded); err == nil && encoded == original {
			return candidate.NewEncoder().String(text)
		}
	}
	return "", ErrNotText
}
