package pathutil

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"
)

// EqualFold reports whether a and b differ at most in case and Unicode normalization, which some file systems ignore.
func EqualFold(a, b string) bool { return strings.EqualFold(norm.NFC.String(a), norm.NFC.String(b)) }

// IsMisspelling reports whether the file name cited differs from actual only by one typing error,
// its separators or a variant of its extension.
// Names that differ in a number, such as "phase2.md" and "phase3.md", are members of a series.
func IsMisspelling(cited, actual string) bool {
	const minLength = 5
	citedExtension, actualExtension := path.Ext(cited), path.Ext(actual)
	a, b := normalizeStem(strings.TrimSuffix(cited, citedExtension)), normalizeStem(strings.TrimSuffix(actual, actualExtension))
	if citedExtension != actualExtension {
		return a == b && a != "" && normalizeExtension(citedExtension) == normalizeExtension(actualExtension)
	}
	runesA, runesB := []rune(a), []rune(b)
	if a == b || max(len(runesA), len(runesB)) < minLength || keepDigits(a) != keepDigits(b) {
		return a == b
	}
	slices.Sort(runesA)
	slices.Sort(runesB)
	// A transposition counts as two edits.
	distance := levenshtein.ComputeDistance(a, b)
	return distance == 1 || distance == 2 && slices.Equal(runesA, runesB)
}

func normalizeStem(stem string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(norm.NFC.String(stem)), func(r rune) bool { return r == '-' || r == '_' }), "")
}

// normalizeExtension maps .tsx to .ts, .mdx to .md, .yaml to .yml, and so on.
func normalizeExtension(extension string) string {
	return strings.Replace(strings.TrimSuffix(strings.ToLower(extension), "x"), ".yaml", ".yml", 1)
}

func keepDigits(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsDigit(r) }), " ")
}
