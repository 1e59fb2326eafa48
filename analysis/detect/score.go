package detect

import "handoff/analysis/contract"

// feature is a bit set of the classifier's boolean inputs.
type feature uint32

const (
	handoffName feature = 1 << iota
	ambiguousName
	handoffTitle
	handoffTopicTitle
	handoffDirectory
	sessionNoteWithReferences
	otherDocumentType
	hasDate
	sessionVocabulary
	gitReferences
	stepsSection
	stateSection
	nearlyEmpty
	nonEnglishHeading
	manualHeadings
	unfilledForm
	policyVocabulary
	undatedGuide
	ticketFrontMatter
	sessionHandoffName

	// A file with none of the qualifyingFeatures is not a handoff, regardless of its content.
	qualifyingFeatures = handoffName | ambiguousName | handoffTitle | handoffDirectory | sessionNoteWithReferences
)

// scoreThreshold is the minimum score of a handoff.
const scoreThreshold = 4

// featureWeights were fitted to model-labelled files from public repositories.
// The reported reason is that of the first present feature whose sign agrees with the classification.
var featureWeights = []struct {
	feature feature
	weight  int
	reason  string
}{
	{handoffName, 4, "its file name identifies it as a handoff"},
	{handoffTitle, 2, "its title identifies it as a handoff"},
	{handoffDirectory, 2, "it is in a handoff directory"},
	{ambiguousName, 1, "its file name identifies it as a handoff"},
	{sessionNoteWithReferences, 3, "it is a dated session note that cites commits or paths"},
	{otherDocumentType, -5, "its name or title identifies another type of document"},
	{handoffTopicTitle, -3, "its title has handoffs as the topic, not as the document type"},
	{manualHeadings, -5, "it has the headings of a manual"},
	{ticketFrontMatter, -6, "its front matter has the id and priority keys of a ticket"},
	{undatedGuide, -5, "it has no date, commit or progress report, so it is classified as a guide"},
	{unfilledForm, -9, "at least half of its content is empty fields or placeholders"},
	{policyVocabulary, -1, "it states permanent rules, not the status of a task"},
	{hasDate, 1, ""},
	{sessionVocabulary, 1, ""},
	{gitReferences, 1, ""},
	{stepsSection, 1, ""},
	{stateSection, 1, ""},
	{nearlyEmpty, 2, ""},
	{nonEnglishHeading, 1, ""},
}

// classifyByScore compares the weighted sum of the name features and content features of file with scoreThreshold.
func classifyByScore(outline *contract.Outline, file string) (reason string, isHandoff bool) {
	features := extractNameFeatures(outline.Doc, file)
	if features&qualifyingFeatures == 0 {
		return "its name, directory, title and sections do not identify it as a handoff", false
	}
	features |= extractBlockFeatures(outline.Doc) | extractSectionFeatures(outline)
	features |= undatedGuide.keepIf(features&(hasDate|sessionVocabulary|nonEnglishHeading|sessionHandoffName) == 0 && isUndatedGuide(outline))
	score := 0
	for _, entry := range featureWeights {
		if features&entry.feature != 0 {
			score += entry.weight
		}
	}
	isHandoff = score >= scoreThreshold
	for _, entry := range featureWeights {
		if features&entry.feature != 0 && entry.reason != "" && (entry.weight > 0) == isHandoff {
			return entry.reason, isHandoff
		}
	}
	return "it mentions handoffs, but does not describe the status of a task", false
}

// keepIf returns f if condition is true, and otherwise the empty set.
func (f feature) keepIf(condition bool) feature {
	if condition {
		return f
	}
	return 0
}
