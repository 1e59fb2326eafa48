package contract

import (
	"strings"
	"time"

	"handoff/analysis/document"
	"handoff/analysis/phrase"
)

// entryDateMemo is the ISO date of a heading that starts a log entry. It is "" if the date is only the update time of a section.
var entryDateMemo = document.NewMemo(func(text *document.TokenizedText, _ struct{}) string {
	for i := range text.Tokens {
		date := text.Word(i)[:min(len(text.Word(i)), len(time.DateOnly))]
		if !strings.HasPrefix(date, "20") {
			continue
		}
		if _, err := time.Parse(time.DateOnly, date); err == nil && (i == 0 || InferRole(text) == "" || InferRole(text) == Done) {
			return date
		}
	}
	return ""
})

// findPastSpans returns the sections with headings such as Previous or History, and all log entries except the newestDateByLevel.
// The title is ignored, because a file titled "History" can be current.
func findPastSpans(doc *document.Document) (spans []document.Span) {
	title, openLevel := doc.Title(), 0
	var newestDateByLevel [7]string
	for _, block := range doc.Blocks {
		if block.Kind == document.Heading && block != title {
			newestDateByLevel[block.Level] = max(newestDateByLevel[block.Level], entryDateMemo.Get(block, struct{}{}))
		}
	}
	for _, block := range doc.Blocks {
		if block.Kind != document.Heading || block == title {
			continue
		}
		if openLevel > 0 && block.Level <= openLevel {
			spans[len(spans)-1].End, openLevel = block.OuterSpan.Start, 0
		}
		date := entryDateMemo.Get(block, struct{}{})
		if openLevel == 0 && (IsPast(block.Tokenized()) || date != "" && date < newestDateByLevel[block.Level]) {
			spans, openLevel = append(spans, document.Span{Start: block.OuterSpan.Start, End: len(doc.Text)}), block.Level
		}
	}
	return spans
}

// rolePhrases maps heading phrases to roles, in descending order of precedence.
var rolePhrases = []struct {
	role    Role
	phrases phrase.Set
}{
	{Reading, phrase.Named("contract.reading_topic")},
	{FirstTask, phrase.Named("contract.first_task_topic")},
	{Steps, phrase.Named("contract.steps_topic")},
	{Resume, phrase.Named("contract.resume_topic")},
	{Gotchas, phrase.Named("contract.gotchas_topic")},
	{Tests, phrase.Named("contract.tests_topic")},
	{Live, phrase.Named("contract.live_topic")},
	{Tree, phrase.Named("contract.tree_topic")},
	{Pull, phrase.Named("contract.pull_topic")},
	{Decisions, phrase.Named("contract.decisions_topic")},
	{Done, phrase.Named("contract.done_topic")},
	{Progress, phrase.Named("contract.progress_topic")},
	{Goal, phrase.Named("contract.goal_topic")},
}

// InferRole returns the role that the heading or label text implies, or "".
func InferRole(text *document.TokenizedText) Role {
	// In a longer heading, "running" usually introduces instructions and not live processes.
	if len(text.Tokens)-text.FirstWordIndex() == 1 && text.Word(text.FirstWordIndex()) == "running" {
		return Live
	}
	for _, entry := range rolePhrases {
		if text.Mentions(entry.phrases) {
			return entry.role
		}
	}
	return ""
}
