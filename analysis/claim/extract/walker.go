package extract

import (
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/phrase"
	"handoff/analysis/timestamp"
)

// Layout is the structure of a document that is known before extraction. Its slices are in text order.
type Layout struct {
	Parts    contract.Binding
	Past     []document.Span
	Measured []MeasuredSpan
	Trackers *claim.Trackers
}

// MeasuredSpan is a measured block and the time of its measurement.
type MeasuredSpan struct {
	document.Span
	When timestamp.Partial
}

// scopeWalker computes the scope of each block in text order, and drops the Layout entries that it has passed.
type scopeWalker struct {
	Layout
	title            *document.Block
	repeatedHeadings map[string]bool
	// headingTopics and hasOtherHeading are indexed by heading level. hasOtherHeading is true under a heading that is not about status.
	headingTopics   [7]topic
	hasOtherHeading [7]bool
	level           int
	// blockTopics is indexed by block, and introTopic belongs to the paragraph that introduces a list, table or code block.
	blockTopics   []topic
	introTopic    topic
	isAfterHeader bool
	pastSpanCount int
}

var multiRepoWords = phrase.Named("extract.multi_repo_words")

func newScopeWalker(doc *document.Document, layout Layout) *scopeWalker {
	return &scopeWalker{
		Layout: layout, title: doc.Title(), repeatedHeadings: findRepeatedHeadings(doc, layout.Past), blockTopics: make([]topic, len(doc.Blocks)),
	}
}

func (w *scopeWalker) buildScope(block *document.Block) scope {
	for len(w.Past) > 0 && w.Past[0].End <= block.Start {
		w.Past, w.pastSpanCount = w.Past[1:], w.pastSpanCount+1
	}
	for len(w.Measured) > 0 && w.Measured[0].End <= block.Start {
		w.Measured = w.Measured[1:]
	}
	s := scope{topic: w.resolveTopic(block), isCode: block.Kind == document.Code, isTicked: block.IsChecked, trackers: w.Trackers}
	s.isHeader, s.isTableHeader = !w.isAfterHeader, block.Kind == document.Row && block.HeaderRow == nil
	s.isStepDetail = block.Parent != nil && block.Parent.IsOrdered
	s.isMeasured = len(w.Measured) > 0 && w.Measured[0].Start <= block.Start
	s.isUnclassified = !s.isHeader && !s.isMeasured && w.headingTopics[w.level].role == "" && w.introTopic.role == ""
	// Below this many past entries, an undated section is most likely older than them.
	const minLogEntries = 3
	s.hasStatusHeadings = !w.hasOtherHeading[w.level] && w.pastSpanCount < minLogEntries
	if s.isMeasured {
		s.topic = topic{role: contract.Tree, isPast: s.isPast}
	}
	s.isPast = s.isPast || len(w.Past) > 0 && w.Past[0].Start <= block.Start
	if block.HeaderRow != nil {
		s.columns = columnsMemo.Get(block.HeaderRow, struct{}{})
		s.isExternal = s.isExternal || strings.IndexByte(s.columns, repoColumn) >= 0
	}
	return s
}

func (w *scopeWalker) resolveTopic(block *document.Block) topic {
	isHeading := block.Kind == document.Heading || block.Kind == document.Tag
	var own topic
	if block.Kind != document.Code && block.Kind != document.Row {
		own = topicMemo.Get(block, isHeading)
	}
	isBound := len(w.Parts) > 0 && w.Parts[0].StartBlock == block
	if isBound {
		own.role, w.Parts = w.Parts[0].Role, w.Parts[1:]
	} else if block.Kind == document.Tag {
		own.role = contract.InferRole(document.Tokenize(strings.Trim(block.Text(), "<>")))
	}
	if isHeading {
		return w.enterHeading(block, own, isBound)
	}
	outer := w.headingTopics[w.level]
	switch {
	case block.Parent != nil:
		outer = w.blockTopics[block.Parent.Index]
	case block.Kind == document.Paragraph:
		w.introTopic = topic{}
		if label, ok := block.Label(); !ok || label.ValueOffset >= block.End || isBound {
			w.introTopic = own
		}
	default:
		outer = outer.merge(w.introTopic)
	}
	own.isPlanned = own.isPlanned || block.IsUnchecked
	w.blockTopics[block.Index] = outer.merge(own)
	return w.blockTopics[block.Index]
}

// enterHeading makes heading the current one. isBound is true if it opens a section of the contract.
func (w *scopeWalker) enterHeading(heading *document.Block, own topic, isBound bool) topic {
	if heading == w.title && !isBound {
		own = topic{isExternal: heading.Tokenized().Mentions(multiRepoWords)}
	} else {
		w.isAfterHeader = true
	}
	for level := w.level + 1; level < heading.Level; level++ {
		w.headingTopics[level], w.hasOtherHeading[level] = w.headingTopics[w.level], w.hasOtherHeading[w.level]
	}
	w.level = heading.Level
	w.hasOtherHeading[w.level] = heading != w.title && !isBound && !strings.HasPrefix(heading.Text(), "</") &&
		(!statusHeadingMemo.Get(heading, heading.Kind == document.Tag) || w.repeatedHeadings[heading.Text()] ||
			w.level > 0 && w.hasOtherHeading[w.level-1])
	if w.level > 0 && !isBound {
		own = w.headingTopics[w.level-1].merge(own)
	}
	w.headingTopics[w.level], w.introTopic = own, topic{}
	return own
}
