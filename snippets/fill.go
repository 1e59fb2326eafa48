// Package snippets expands templates to plain text or LSP snippets, and escapes untrusted text for each output format.
package snippets

import (
	"strconv"
	"strings"
)

// HintPrefix starts a hint, which is a placeholder for the author to replace. "]" ends it.
const HintPrefix = "[TODO: "

// FormatHint returns a hint with description.
func FormatHint(description string) string {
	return HintPrefix + strings.NewReplacer("[", "(", "]", ")").Replace(description) + "]"
}

// Text is an expanded template.
type Text struct {
	// Plain has literal hints. Snippet is in LSP snippet syntax, with a tab stop for each hint.
	Plain, Snippet string
}

// ValueFunc returns the markdown for the template variable {{name}}, and whether name is defined.
type ValueFunc func(name string) (string, bool)

// FillTemplate substitutes values for the variables in template. A value is inserted literally, except that a value that consists of one
// hint becomes a tab stop.
func FillTemplate(template string, values ValueFunc) Text {
	var plain, snippet strings.Builder
	for tabStopCount := 0; template != ""; {
		var text string
		text, template = expandNextSegment(template, values)
		if description, rest, ok := cutDelimited(text, HintPrefix, "]"); ok && rest == "" {
			tabStopCount++
			text = FormatHint(description)
			snippet.WriteString("${" + strconv.Itoa(tabStopCount) + ":" + snippetEscaper.Replace(text) + "}")
		} else {
			snippet.WriteString(snippetEscaper.Replace(text))
		}
		plain.WriteString(text)
	}
	return Text{plain.String(), snippet.String()}
}

// expandNextSegment returns the hint, variable value or literal text at the start of template, and the rest of template.
func expandNextSegment(template string, values ValueFunc) (text, rest string) {
	if description, rest, ok := cutDelimited(template, HintPrefix, "]"); ok {
		return FormatHint(description), rest
	}
	if name, rest, ok := cutDelimited(template, "{{", "}}"); ok && values != nil {
		if value, isDefined := values(name); isDefined {
			return value, rest
		}
	}
	if index := strings.IndexAny(template[1:], "[{"); index >= 0 {
		return template[:index+1], template[index+1:]
	}
	return template, ""
}

func cutDelimited(text, opening, closing string) (inner, rest string, ok bool) {
	if text, ok = strings.CutPrefix(text, opening); !ok {
		return "", "", false
	}
	inner, rest, ok = strings.Cut(text, closing)
	return inner, rest, ok && !strings.Contains(inner, "\n")
}
