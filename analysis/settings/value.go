package settings

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// value is one setting with its source location. Each parse method reports a value of the wrong type as a problem.
type value struct {
	data any
	// key is the full key, and name is its last component.
	name, key string
	line      int
	source    *source
	builder   *builder
}

func (v value) addProblem(format string, args ...any) {
	dotted := strings.ReplaceAll(strings.TrimPrefix(v.key, keySeparator), keySeparator, ".")
	v.builder.addProblem(v.source.path, v.line, dotted+": "+fmt.Sprintf(format, args...))
	// This covers an invalid value, a misspelled key, and a key under the wrong table.
	if isSimilar(v.name, "offline") {
		v.builder.forceOffline()
	}
}

// parseTable returns the entries of a table, sorted by name.
func (v value) parseTable(example string) []value {
	table, ok := v.data.(map[string]any)
	if list, isList := v.data.([]any); !ok && (!isList || len(list) > 0) {
		v.addProblem("must be a table, with entries such as %s", example)
	}
	var entries []value
	for _, name := range slices.Sorted(maps.Keys(table)) {
		entry := v
		entry.data, entry.name, entry.key = table[name], name, v.key+keySeparator+name
		entry.line = cmp.Or(v.source.lines[entry.key], v.line)
		if entry.data != nil {
			entries = append(entries, entry)
		}
	}
	return entries
}

func (v value) parseString(example string) (string, bool) {
	text, ok := v.data.(string)
	if !ok {
		v.addProblem("must be a string, such as %q", example)
	}
	return text, ok
}

func (v value) parseStringList(example string) ([]string, bool) {
	items, ok := v.data.([]any)
	texts := make([]string, len(items))
	for i := 0; ok && i < len(items); i++ {
		texts[i], ok = items[i].(string)
	}
	if !ok {
		v.addProblem("must be a list of strings, such as %s", example)
		return nil, false
	}
	return texts, true
}

// checkChoice reports whether choices contains word, and adds a problem if it does not.
func (v value) checkChoice(word, kind string, choices []string) bool {
	if slices.Contains(choices, word) {
		return true
	}
	v.addProblem("%s", FormatUnknownName(kind, word, choices))
	return false
}

// FormatUnknownName returns the error message for a word that is not in choices. kind is a noun such as "rule".
func FormatUnknownName(kind, word string, choices []string) string {
	suggestion := ""
	if i := slices.IndexFunc(choices, func(choice string) bool { return isSimilar(word, choice) }); i >= 0 {
		suggestion = fmt.Sprintf(" (did you mean %q?)", choices[i])
	}
	return fmt.Sprintf("unknown %s %q%s; valid values are %s", kind, word, suggestion, strings.Join(choices, ", "))
}

func isSimilar(word, choice string) bool {
	const maxEdits = 2
	return len(word) <= len(choice)+maxEdits && levenshtein.ComputeDistance(strings.ToLower(word), choice) <= min(maxEdits, len(choice)/3)
}
