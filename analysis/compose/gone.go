package compose

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/note"
	"handoff/analysis/pathutil"
	"handoff/analysis/phrase"
	"handoff/analysis/repo"
	"handoff/snippets"
)

var attachCommands = phrase.Named("compose.attach_commands")

// RecordGone returns the edits that mark goneClaims, which share one item, as exited. They also replace the item's
// attach commands with the tail of its log, unless hasOtherLiveClaims is set.
func RecordGone(n *note.Note, r *repo.Context, goneClaims []*claim.Claim, hasOtherLiveClaims bool, logDirectory string) []document.Edit {
	item := goneClaims[0].Block.RootItem()
	var names []string
	for _, c := range goneClaims {
		if !slices.Contains(names, FormatClaimName(c)) {
			names = append(names, FormatClaimName(c))
		}
	}
	record := "Found gone, measured " + snippets.FormatTime(r.Now) + ": " + strings.Join(names, ", ") + "."
	steps, logPath := findAttachSteps(n.Doc, item)
	if hasOtherLiveClaims {
		steps, logPath = nil, ""
	}
	tail := formatLogTail(r, logPath, logDirectory)
	if block := n.MeasuredBlockAt(item.Start); block != nil {
		if edit, err := RefreshBlock(n, r, block, false); err == nil {
			edit.Text += "\n\n- " + indentLines(record+tail, "  ")
			return []document.Edit{edit}
		}
	}
	var edits []document.Edit
	end := item.End
	for _, step := range steps {
		edits = append(edits, document.Edit{Span: step})
		if step.End == item.End {
			end = step.Start
		}
	}
	switch before := n.Doc.Text[item.Start:end]; {
	case item.Kind == document.Row:
		return append(edits, document.Edit{Span: document.EmptySpan(item.Cells[len(item.Cells)-1].End), Text: " " + record})
	case item.Kind == document.Code:
		return []document.Edit{InsertAfter(n.Doc, item.End, record)}
	case before == "":
	case strings.ContainsAny(before[len(before)-1:], ".!?:"):
		record = " " + record
	default:
		record = ". " + record
	}
	text := indentLines(record+tail, getIndentation(n.Doc, item.Start))
	return append(edits, document.Edit{Span: document.EmptySpan(item.End), Text: text})
}

// findAttachSteps returns the spans of the attach commands in item, with their labels, and the log path that item contains.
func findAttachSteps(doc *document.Document, item *document.Block) (steps []document.Span, logPath string) {
	for _, block := range doc.Subtree(item) {
		tokenized := block.Tokenized()
		for _, span := range tokenized.CodeSpans {
			text := strings.TrimSpace(tokenized.CodeText(span))
			if !tokenized.Matches(attachCommands, span.First) || span.Last < span.First {
				if logPath == "" && filepath.Ext(text) == ".log" {
					logPath = text
				}
				continue
			}
			if strings.HasPrefix(text, "tail ") || strings.HasPrefix(text, "less ") {
				logPath = getLastArgument(text)
			}
			steps = append(steps, extendToPunctuation(doc, block, extendToLabel(tokenized, span).Shift(block.Start)))
		}
	}
	return steps, logPath
}

// extendToLabel returns the span of code and the rest of its clause before it, if that is short and has no digit.
func extendToLabel(text *document.TokenizedText, code document.CodeSpan) document.Span {
	const maxLabelTokens = 4
	first, span := code.First, code.OuterSpan
	for first > 0 && text.SameClause(first-1, code.First) && text.Tokens[first-1].CodeSpanID == 0 && code.First-first <= maxLabelTokens {
		first--
	}
	start := int(text.Tokens[first].Start)
	if code.First-first <= maxLabelTokens && first < code.First && !strings.ContainsAny(text.Text[start:span.Start], "0123456789") {
		span.Start = start
	}
	return span
}

// extendToPunctuation extends step over the brackets, comma or line that would be orphaned by its deletion.
func extendToPunctuation(doc *document.Document, block *document.Block, step document.Span) document.Span {
	before, after := doc.Text[block.Start:step.Start], doc.Text[step.End:block.End]
	after = strings.TrimPrefix(after, "”")
	if trimmed := strings.TrimRight(before, "*_"); trimmed == "" || strings.HasSuffix(trimmed, " ") {
		before = trimmed
	}
	if strings.HasSuffix(before, "(") && strings.HasPrefix(after, ")") {
		before, after = before[:len(before)-1], after[1:]
	}
	before = strings.TrimRight(before, " ,;—–\r\n")
	if before == "" || strings.HasSuffix(before, ".") || after == "." {
		after = strings.TrimPrefix(after, ".")
	}
	if before == "" && after == "" && block.Parent != nil && block.OuterSpan.End == block.End {
		return document.Span{Start: doc.Line(doc.LineIndex(block.OuterSpan.Start) - 1).End, End: block.End}
	}
	return document.Span{Start: block.Start + len(before), End: block.End - len(after)}
}

// getLastArgument returns the last argument of command, unquoted.
func getLastArgument(command string) string {
	if quote := command[len(command)-1:]; quote == "'" || quote == `"` {
		return strings.ReplaceAll(strings.TrimSuffix(command[strings.Index(command, quote)+1:], quote), `'\''`, "'")
	}
	return command[strings.LastIndexByte(command, ' ')+1:]
}

// formatLogTail returns a sentence about logPath. It includes the last lines only if the file is in the checkout or logDirectory.
func formatLogTail(r *repo.Context, logPath, logDirectory string) string {
	if logPath == "" {
		return ""
	}
	path, allowedRoot := cmp.Or(r.ExpandLocal(logPath), r.Abs(logPath)), r.Root()
	if pathutil.Contains(logDirectory, path) {
		allowedRoot = logDirectory
	}
	if allowedRoot != "" {
		if tail := fact.Get(r, fact.LogTail{Path: path, AllowedRoot: allowedRoot}).Value; len(tail) > 0 {
			return " Its log, " + formatCode(logPath) + ", ended:\n\n" + snippets.FormatFence("text", tail...)
		}
	}
	return " Its log was " + formatCode(logPath) + "."
}
