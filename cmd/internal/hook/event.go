// Package hook parses the hook events of Claude Code and Codex, and formats the replies.
package hook

import (
	"encoding/json"
	"io"
	"path/filepath"
	"strings"

	"handoff/analysis/document"
	"handoff/analysis/fact"
)

// The events that get a reply.
const (
	SessionStart = "SessionStart"
	PostToolUse  = "PostToolUse"
)

// maxEventSize fits two JSON-escaped copies of a maximum-size handoff, before and after an edit.
const maxEventSize = 64 << 20

// Event is a parsed hook event.
type Event struct {
	Name string `json:"hook_event_name"`
	Dir  string `json:"cwd"`
	// writes contains only the writes to markdown files.
	writes []Write
}

type toolInput struct {
	FilePath string `json:"file_path"`
	Command  string
	Edits    []edit
	edit
}

// ReadEvent decodes one event from r, without waiting for EOF.
func ReadEvent(r io.Reader) (Event, error) {
	var payload struct {
		Event
		Tool  string    `json:"tool_name"`
		Input toolInput `json:"tool_input"`
	}
	if err := json.NewDecoder(io.LimitReader(r, maxEventSize)).Decode(&payload); err != nil {
		return Event{}, err
	}
	event := payload.Event
	for _, write := range payload.Input.listWrites(payload.Tool) {
		if !filepath.IsAbs(write.Path) {
			write.Path = filepath.Join(event.Dir, write.Path)
		}
		if fact.IsMarkdown(write.Path) {
			event.writes = append(event.writes, write)
		}
	}
	return event, nil
}

type edit struct {
	NewString string `json:"new_string"`
}

func (in toolInput) listWrites(tool string) []Write {
	switch tool {
	case "apply_patch":
		return parsePatch(in.Command)
	case "Write":
		return []Write{{Path: in.FilePath, isWholeFile: true}}
	case "Edit", "MultiEdit":
		write := Write{Path: in.FilePath}
		for _, edit := range append(in.Edits, in.edit) {
			write.insertedTexts = append(write.insertedTexts, edit.NewString)
		}
		return []Write{write}
	}
	return nil
}

// parsePatch returns the writes in patch, which has the apply_patch format of Codex.
func parsePatch(patch string) []Write {
	var writes []Write
	var added strings.Builder
	for line := range strings.Lines(patch + "\n\n") {
		line = strings.TrimRight(line, "\r\n")
		if text, ok := strings.CutPrefix(line, "+"); ok {
			added.WriteString(text + "\n")
			continue
		}
		lastIndex := len(writes) - 1
		if added.Len() > 0 && lastIndex >= 0 {
			writes[lastIndex].insertedTexts = append(writes[lastIndex].insertedTexts, strings.TrimSuffix(added.String(), "\n"))
		}
		added.Reset()
		switch header, path, _ := strings.Cut(line, ": "); {
		case header == "*** Add File" || header == "*** Update File":
			writes = append(writes, Write{Path: strings.TrimSpace(path), isWholeFile: header == "*** Add File"})
		case header == "*** Move to" && lastIndex >= 0:
			writes[lastIndex].Path = strings.TrimSpace(path)
		}
	}
	return writes
}

// Write is a change that an agent made to one file.
type Write struct {
	Path string
	// isWholeFile is true if the entire file was written. Otherwise insertedTexts contains the new text.
	isWholeFile   bool
	insertedTexts []string
}

// findWrittenSpans returns the spans of the lines that w wrote.
// Events have no positions, so every occurrence of an inserted text matches.
func (w Write) findWrittenSpans(lines *document.Lines) []document.Span {
	if w.isWholeFile {
		return []document.Span{{End: len(lines.Text)}}
	}
	written := make([]bool, lines.LineCount()+1)
	for _, text := range w.insertedTexts {
		text = strings.Trim(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
		if strings.TrimSpace(text) == "" {
			continue
		}
		text = strings.ReplaceAll(text, "\n", lines.Newline())
		for offset := 0; ; {
			index := strings.Index(lines.Text[offset:], text)
			if index < 0 {
				break
			}
			offset += index + len(text)
			for line := lines.LineIndex(offset - len(text)); line <= lines.LineIndex(offset); line++ {
				written[line] = true
			}
		}
	}
	return lines.SelectLines(0, lines.LineCount()-1, func(line int) bool { return written[line] })
}
