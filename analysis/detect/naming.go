package detect

import (
	"path"
	"slices"
	"strings"

	"handoff/analysis/document"
	"handoff/analysis/phrase"
)

var (
	handoffTerms = phrase.Named("detect.handoff_terms")
	// ambiguousTerms name a software feature as often as a handoff.
	ambiguousTerms = phrase.Named("detect.ambiguous_terms")
	directoryTerms = phrase.Named("detect.directory_terms")
	// topicNouns after a handoff term make it the topic of the file, and typeNouns keep it as the document type.
	topicNouns   = phrase.Named("detect.topic_nouns")
	typeNouns    = phrase.Named("detect.type_nouns")
	conjunctions = phrase.Named("detect.conjunctions")
	sessionTerms = phrase.Named("detect.session_terms")
	// otherTypeLabels specify another document type when they start a title.
	otherTypeLabels = phrase.Named("detect.other_type_labels")
	// relatedDocumentTypes are the types of document that are commonly stored with handoffs.
	relatedDocumentTypes = phrase.Named("detect.related_document_types")
	topicQualifiers      = phrase.Named("detect.topic_qualifiers")

	// cjkHandoffTerms are matched as substrings, because their languages do not delimit words with spaces.
	cjkHandoffTerms   = []string{"인수인계", "핸드오프", "交接", "引き継ぎ", "引継ぎ", "ハンドオフ"}
	separatorReplacer = strings.NewReplacer("-", " ", "_", " ", ".", " ", "Hando", " Hando")
)

// termUsage is the role of a handoff term in a name or title, in ascending order of evidence for a handoff.
type termUsage uint8

const (
	termAbsent termUsage = iota
	// termAsTopic is the usage in "Handoff pattern" or "Design handoff".
	termAsTopic
	termAsDocumentType
)

// isNamedAsHandoff reports whether the name of file contains a handoff term, or the file has one of the qualifyingFeatures.
func isNamedAsHandoff(doc *document.Document, file string) bool {
	return classifyTermUsage(tokenizeName(path.Base(file))) != termAbsent || extractNameFeatures(doc, file)&qualifyingFeatures != 0
}

// extractNameFeatures returns the features of the name and directory of file, and of the title and front matter of doc.
func extractNameFeatures(doc *document.Document, file string) feature {
	stem, parent := getFileStem(file), path.Dir(file)
	isDated := hasDigit(stem) && datePattern().MatchString(stem)
	// A directory for one day or month supplies the date, and its parent is classified instead.
	if name := path.Base(parent); strings.HasPrefix(name, "20") && strings.Trim(name, "0123456789-_") == "" {
		parent, isDated = path.Dir(parent), true
	}
	directory, name, title := strings.ToLower(path.Base(parent)), tokenizeName(stem), new(document.TokenizedText)
	if heading := doc.Title(); heading != nil {
		title = heading.Tokenized()
	}
	titleUsage := classifyTermUsage(title)
	for _, key := range []string{"title", "type", "kind"} {
		if value := doc.FrontMatterValue(key); value != "" {
			titleUsage = max(titleUsage, classifyTermUsage(tokenizeName(value)))
		}
	}
	isHandoffName, inHandoffDirectory := classifyTermUsage(name) == termAsDocumentType, isHandoffDirectory(directory)
	return handoffName.keepIf(isHandoffName) | ambiguousName.keepIf(name.Mentions(ambiguousTerms)) |
		handoffTitle.keepIf(titleUsage == termAsDocumentType && !hasLongQualifier(title)) |
		handoffTopicTitle.keepIf(titleUsage == termAsTopic && (!inHandoffDirectory || !hasDigit(stem))) |
		handoffDirectory.keepIf(inHandoffDirectory) | hasDate.keepIf(isDated) |
		sessionNoteWithReferences.keepIf(isDated && isSessionNote(directory, name) && slices.ContainsFunc(doc.Blocks, hasCommitOrPath)) |
		otherDocumentType.keepIf(!isHandoffName && (hasOtherDocumentType(name) || hasOtherDocumentType(title))) |
		sessionHandoffName.keepIf(isHandoffName && strings.Contains(strings.ToLower(stem), "session")) |
		ticketFrontMatter.keepIf(doc.FrontMatterValue("id") != "" && doc.FrontMatterValue("priority") != "")
}

func tokenizeName(name string) *document.TokenizedText {
	return document.Tokenize(separatorReplacer.Replace(name))
}

func classifyTermUsage(text *document.TokenizedText) (usage termUsage) {
	if slices.ContainsFunc(cjkHandoffTerms, func(term string) bool { return strings.Contains(text.Text, term) }) {
		return termAsDocumentType
	}
	for first, last := range text.FindAll(handoffTerms) {
		if !hasTopicPrefix(text, first) && !hasTopicSuffix(text, first, last) && !isParenthetical(text, first, last) {
			return termAsDocumentType
		}
		usage = termAsTopic
	}
	return usage
}

// hasTopicPrefix reports whether a qualifier, conjunction, article or document type label precedes the term that starts at token first.
func hasTopicPrefix(text *document.TokenizedText, first int) bool {
	qualifier, hasQualifier := text.MatchEndingAt(topicQualifiers, first-1)
	start := text.FirstWordIndex()
	return hasQualifier && text.SameClause(qualifier, first) || text.Matches(conjunctions, first-1) ||
		text.Word(first-1) == "the" || text.Word(first-2) == "the" && text.SameClause(first-2, first) ||
		first > start && text.Matches(otherTypeLabels, start) && text.Tokens[start].HasColon
}

// hasTopicSuffix reports whether the term at tokens first to last modifies the next word, or is followed by "+".
func hasTopicSuffix(text *document.TokenizedText, first, last int) bool {
	next := text.Word(last + 1)
	hasNextWord := text.SameClause(last, last+1) && !text.Tokens[last].HasColon && next[0] >= 'a' && next[0] <= 'z' && !hasDigit(next)
	isLeading := first == text.FirstWordIndex() || !text.SameClause(first-1, first) || text.Matches(sessionTerms, first-1) || last > first
	return next == "+" || hasNextWord && (text.Matches(topicNouns, last+1) || !isLeading && !text.Matches(typeNouns, last+1))
}

// isParenthetical reports whether the term at tokens first to last is in parentheses after two tokens, or as in "(handoff item 3)".
func isParenthetical(text *document.TokenizedText, first, last int) bool {
	inBrackets := func(i int) bool { return i >= 0 && i < len(text.Tokens) && text.Tokens[i].InBrackets }
	return inBrackets(first) &&
		(inBrackets(first-1) && inBrackets(first-2) || hasDigit(text.Word(last+2)) && inBrackets(last+2) && text.SameClause(last, last+2))
}

// isSessionNote matches a session directory, and names such as "session 2026 01 02 parser" or "session end" but not "session timeout".
func isSessionNote(directory string, name *document.TokenizedText) bool {
	return slices.Contains([]string{"sessions", "session-log", "session-logs", "session-notes"}, strings.ReplaceAll(directory, "_", "-")) ||
		name.Word(0) == "session" && (hasDigit(name.Word(1)) || name.Word(1) == "end")
}

// isHandoffDirectory matches "handoffs" and "session-handoffs", but not a feature directory such as "phase-6-handoffs".
func isHandoffDirectory(directory string) bool {
	const maxWords = 2
	name := tokenizeName(directory)
	first, last, ok := name.FindFirst(directoryTerms)
	return ok && len(name.Tokens)-(last-first) <= maxWords && classifyTermUsage(name) != termAsTopic
}

// hasLongQualifier reports whether more than maxQualifierWords words precede the handoff term in title, as in the name of a task.
func hasLongQualifier(title *document.TokenizedText) bool {
	const maxQualifierWords = 3
	first, last, ok := title.FindFirst(handoffTerms)
	start := first
	for title.SameClause(start-1, first) && !title.Tokens[start-1].HasColon {
		start--
	}
	return ok && first-start > maxQualifierWords && first == last && !title.Matches(sessionTerms, first-1)
}

// hasOtherDocumentType matches "API contract: uploads", "RCA — the slow login" and "Rewrite plan", unless a handoff term precedes the type.
func hasOtherDocumentType(text *document.TokenizedText) bool {
	const maxLabelWords = 3
	termIndex, _, hasTerm := text.FindFirst(handoffTerms)
	for first, last := range text.FindAll(relatedDocumentTypes) {
		isLabel := last < maxLabelWords && (text.Tokens[last].HasColon || !text.SameClause(last, last+1))
		if (isLabel || last == len(text.Tokens)-1) && (!hasTerm || first < termIndex) {
			return true
		}
	}
	return false
}
