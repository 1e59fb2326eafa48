package contract

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// nameIndex holds the normalized names of the sections of a contract.
type nameIndex struct {
	bySection map[*Section][]string
	// byFirstWord is sorted by descending name length.
	byFirstWord map[string][]sectionName
}

type sectionName struct {
	normalized string
	section    *Section
	// isFullName is false for an entry of Section.Aliases.
	isFullName bool
}

// resetNameIndex makes c build its name index on first use. It must be called after each change to c.Sections.
func (c *Contract) resetNameIndex() {
	c.nameIndex = sync.OnceValue(func() *nameIndex {
		index := &nameIndex{map[*Section][]string{}, map[string][]sectionName{}}
		for i := range c.Sections {
			section := &c.Sections[i]
			for j, name := range section.listNames() {
				normalized := normalizeName(name)
				index.bySection[section] = append(index.bySection[section], normalized)
				if first, _, ok := strings.Cut(normalized, " "); ok {
					index.byFirstWord[first] = append(index.byFirstWord[first], sectionName{normalized, section, j <= len(section.Names)})
				}
			}
		}
		for _, names := range index.byFirstWord {
			slices.SortStableFunc(names, func(a, b sectionName) int { return len(b.normalized) - len(a.normalized) })
		}
		return index
	})
}

func (s *Section) listNames() []string { return slices.Concat([]string{s.Name}, s.Names, s.Aliases) }

// normalizeName returns the words of name in lower case and singular, each followed by a space, without numbering or stop words.
func normalizeName(name string) string {
	var normalized strings.Builder
	normalized.Grow(len(name) + 1)
	for word := range strings.FieldsFuncSeq(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if word == "the" || word == "and" || normalized.Len() == 0 && isNumbering(word) {
			continue
		}
		if len(word) > 2 {
			word = strings.TrimSuffix(word, "s")
		}
		normalized.WriteString(word)
		normalized.WriteByte(' ')
	}
	return normalized.String()
}

func isNumbering(word string) bool {
	return len(word) == 1 || word[0] >= '0' && word[0] <= '9' && len(word) <= 3 || word == "section" ||
		len(word) <= 4 && strings.Trim(word, "ivx") == ""
}

// isFuzzyMatch reports whether heading is name with a typo, reordered words or omitted words. Both must be normalized.
func isFuzzyMatch(heading, name string) bool {
	headingWords, nameWords := strings.Fields(heading), strings.Fields(name)
	if len(headingWords) == 0 {
		return false
	}
	actual, expected := strings.Join(headingWords[:min(len(headingWords), len(nameWords))], ""), strings.Join(nameWords, "")
	maxDistance := min(utf8.RuneCountInString(expected)/4, 2)
	if levenshtein.ComputeDistance(actual, expected) <= maxDistance || headingWords[0] == expected || isTransposition(actual, expected) {
		return true
	}
	isExtraWord := func(word string) bool { return !slices.Contains(nameWords, word) }
	return 2*len(headingWords) >= len(nameWords) && !slices.ContainsFunc(headingWords, isExtraWord)
}

// isTransposition reports whether a is b with two adjacent bytes swapped.
func isTransposition(a, b string) bool {
	for i := 0; len(a) == len(b) && i+1 < len(a); i++ {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}
