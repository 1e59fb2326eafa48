// Package redact finds and masks secrets.
//
// It combines the gitleaks rule set, which recognizes token formats, with
// scanners for the positions that hold a secret of any format: after a label,
// in a table, in a URL and in a command line. Every possible secret is masked;
// only a likely one is reported as a finding.
package redact

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

// Mask replaces a secret.
const Mask = "<redacted>"

// maxValueLength limits the search for the end of a value, which keeps a scan linear.
const maxValueLength = 4096

// Confidence is how certain it is that a value is a secret.
type Confidence uint8

// The confidence levels, in ascending order.
const (
	notSecret Confidence = iota
	// Possible values are masked, but not reported.
	Possible
	// TestOnly values are passwords whose own name or host marks them as test credentials.
	TestOnly
	Likely
)

// Secret is the byte range of a secret's value.
type Secret struct {
	Start, End int
	// Kind is a noun phrase such as "password".
	Kind       string
	Confidence Confidence
}

// Text removes the terminal escape sequences from text and masks each possible secret.
func Text(text string) string { return maskAfter("", stripEscapes(text)) }

// maskAfter masks the secrets that Scan finds in text with the given context.
func maskAfter(context, text string) string {
	// Masking one of two adjacent secrets can expose the other.
	const maxPasses = 8
	for range maxPasses {
		secrets := Scan(context, text)
		if len(secrets) == 0 {
			break
		}
		var masked strings.Builder
		copied := 0
		for _, secret := range secrets {
			masked.WriteString(text[copied:secret.Start])
			masked.WriteString(Mask)
			copied = secret.End
		}
		text = masked.String() + text[copied:]
	}
	return text
}

// Scan returns the possible secrets in text, sorted and without overlap.
// The context, which may be empty, is preceding text that can label them, such as a table header.
func Scan(context, text string) []Secret {
	normalized, offsets := normalize(context + text)
	s := scanner{text: normalized}
	s.scanWords()
	if s.nameEnd > 0 && strings.Contains(s.text, "|") {
		s.scanTables()
	}
	s.scanPrivateKeys()
	s.scanTokens()
	for i, secret := range s.secrets {
		s.secrets[i].Start = max(0, offsets.mapOffset(secret.Start, false)-len(context))
		s.secrets[i].End = offsets.mapOffset(secret.End, true) - len(context)
	}
	return mergeOverlaps(slices.DeleteFunc(s.secrets, func(secret Secret) bool { return secret.End <= 0 }))
}

type scanner struct {
	text    string
	secrets []Secret
	// These are the end offsets of the last name, value and command parsed, so that no byte is parsed repeatedly.
	nameEnd, valueEnd, commandEnd int
}

// The ids of the keywords in triggers.
const (
	urlTrigger = iota
	nameTrigger
	programTrigger
)

// triggers indexes the substrings of the words that scanWords must inspect.
var triggers = sync.OnceValue(func() *keywordIndex {
	index := new(keywordIndex)
	index.add("://", urlTrigger)
	for stem := range strings.FieldsSeq(nameStems) {
		index.add(stem, nameTrigger)
	}
	for _, option := range passwordOptions {
		for program := range strings.FieldsSeq(option.programs) {
			index.add(strings.TrimSuffix(program, "*"), programTrigger)
		}
	}
	return index
})

// scanWords inspects each word that may be a credential's name, a program with a password option or a URL scheme.
func (s *scanner) scanWords() {
	triggers().forEachMatch(s.text, func(offset, trigger int) {
		switch {
		case trigger == urlTrigger:
			s.scanUserInfo(offset + len("://"))
		case trigger == programTrigger && (offset == 0 || !isWordByte(s.text[offset-1])):
			s.scanCommand(offset, offset+countLeading(s.text[offset:], isWordByte))
		case trigger == nameTrigger && offset >= s.nameEnd:
			s.nameEnd = offset + countLeading(s.text[offset:], isWordByte)
			s.scanAssignment(offset-countTrailing(s.text[:offset], isWordByte), s.nameEnd)
		}
	})
}

func (s *scanner) add(start, end int, kind string, confidence Confidence) {
	if confidence != notSecret && start < end {
		s.secrets = append(s.secrets, Secret{start, end, kind, confidence})
	}
}

// mergeOverlaps joins overlapping secrets, keeping the highest confidence and its kind.
// Token formats are scanned last and are the most specific, so the later kind wins a tie.
func mergeOverlaps(secrets []Secret) []Secret {
	slices.SortStableFunc(secrets, func(a, b Secret) int { return cmp.Compare(a.Start, b.Start) })
	merged := secrets[:0]
	for _, secret := range secrets {
		if len(merged) == 0 || secret.Start >= merged[len(merged)-1].End {
			merged = append(merged, secret)
			continue
		}
		last := &merged[len(merged)-1]
		last.End = max(last.End, secret.End)
		if secret.Confidence > last.Confidence || secret.Confidence == last.Confidence && secret.Start == last.Start {
			last.Kind, last.Confidence = secret.Kind, secret.Confidence
		}
	}
	return merged
}
