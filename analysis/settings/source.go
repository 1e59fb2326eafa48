package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"handoff/analysis/document"
)

// source is a decoded settings file, or the editor's decoded settings.
type source struct {
	path   string
	values map[string]any
	// lines maps each key to its line number.
	lines map[string]int
	// failure is the read or parse error at failureLine, or "".
	failure     string
	failureLine int
	// mayHideOffline is set if the unparsed part may set offline.
	mayHideOffline bool
}

// keySeparator joins the parts of a key in source.lines.
const keySeparator = "\x00"

// maxFileBytes limits the number of problems, each of which lists its valid values.
const maxFileBytes = 64 << 10

func parseTOML(path string, file file) *source {
	s := &source{path: path, failureLine: 1}
	if len(file.text) > maxFileBytes {
		file.failure = fmt.Sprintf("it is larger than %d KiB", maxFileBytes>>10)
	}
	if file.failure != "" {
		s.failure, s.mayHideOffline = "cannot read the file: "+file.failure, true
		return s
	}
	// TOML allows neither a byte order mark nor a lone CR.
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(file.text, "\uFEFF"))
	lines := document.NewLines(text)
	// The settings before a syntax error still apply. Truncating there may leave an array open, which needs another attempt.
	const maxAttempts = 50
	end := len(text)
	for range maxAttempts {
		var values map[string]any
		err := toml.Unmarshal([]byte(text[:end]), &values)
		if err == nil {
			s.values, s.lines = values, indexKeyLines(text[:end], lines)
			break
		}
		line := lines.LineIndex(end - 1)
		if decodeErr, ok := errors.AsType[*toml.DecodeError](err); ok {
			row, _ := decodeErr.Position()
			line = min(line, row-1)
		}
		if s.failure == "" {
			s.failure = "not valid TOML (" + strings.TrimPrefix(err.Error(), "toml: ") + "); the settings from this line on are ignored"
			s.failureLine = line + 1
		}
		end = lines.Line(line).Start
	}
	if s.values == nil {
		end = 0
	}
	s.mayHideOffline = mentionsOffline(text[end:])
	return s
}

// indexKeyLines returns the line number of each key outside an inline table. text must be valid TOML.
func indexKeyLines(text string, lines *document.Lines) map[string]int {
	found := map[string]int{}
	var parser unstable.Parser
	parser.Reset([]byte(text))
	for table := ""; parser.NextExpression(); {
		expression, key := parser.Expression(), table
		if expression.Kind != unstable.KeyValue {
			key = ""
		}
		// No setting is nested deeper than maxKeyDepth, and longer keys would take quadratic time.
		const maxKeyDepth = 3
		for parts := expression.Key(); parts.Next() && strings.Count(key, keySeparator) < maxKeyDepth; {
			key += keySeparator + string(parts.Node().Data)
			if found[key] == 0 {
				found[key] = lines.LineIndex(int(parts.Node().Raw.Offset)) + 1
			}
		}
		if expression.Kind != unstable.KeyValue {
			table = key
		}
	}
	return found
}

func parseJSON(text string) *source {
	s := &source{}
	// Lua editors encode an empty table as a JSON array.
	if text == "" || text == "[]" {
		return s
	}
	if json.Unmarshal([]byte(text), &s.values) != nil {
		s.failure, s.mayHideOffline = "must be a JSON object", mentionsOffline(text)
	}
	if inner, ok := s.values["handoff"].(map[string]any); ok {
		s.values = inner
	}
	return s
}

func mentionsOffline(text string) bool { return strings.Contains(strings.ToLower(text), "offline") }
