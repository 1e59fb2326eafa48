package extract

import (
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/phrase"
)

// scope is everything that extraction of a block takes from the rest of the document. It is the block's cache key.
type scope struct {
	topic
	// columns has one column type for each column of the table that contains a row.
	columns                                               string
	isHeader, isCode, isMeasured, isTableHeader, isTicked bool
	// isUnclassified is true under a heading with no known role.
	isUnclassified bool
	// hasStatusHeadings is true in the header, in a contract's sections, and under headings that only announce the current state.
	hasStatusHeadings bool
	// isStepDetail is true for an item nested in a numbered one.
	isStepDetail bool
	trackers     *claim.Trackers
}

// isStatusSection reports whether the block is where a handoff describes its own checkout.
func (s *scope) isStatusSection() bool {
	switch s.role {
	case contract.Tree, contract.Pull, contract.Progress, contract.Meta, contract.Identity:
		return true
	}
	return s.isMeasured || s.isHeader && !s.isInstruction()
}

// topic is what a heading, label or parent item says about the blocks under it.
type topic struct {
	role                                                                                             contract.Role
	isPast, isPlanned, listsCommits, listsRemovals, listsUncommitted, isExternal, hasNonEnglishLabel bool
}

var (
	commitTopics      = phrase.Named("extract.commit_topics")
	uncommittedTopics = phrase.Named("extract.uncommitted_topics")
	plannedTopics     = phrase.Named("extract.planned_topics")
	removalTopics     = phrase.Named("extract.removal_topics")
)

var topicMemo = document.NewMemo(func(text *document.TokenizedText, isHeading bool) topic {
	if label, ok := text.Label(); ok && !isHeading {
		text = document.Tokenize(text.Text[label.Name.Start:label.Name.End])
	} else if !isHeading && !strings.HasSuffix(strings.TrimRight(text.Text, "*_"), ":") {
		return topic{}
	}
	found := topic{
		isPast: !isHeading && contract.IsPast(text), isPlanned: text.Mentions(plannedTopics), listsCommits: text.Mentions(commitTopics),
		listsRemovals: text.Mentions(removalTopics), listsUncommitted: text.Mentions(uncommittedTopics),
		isExternal: namesOtherRepo(text, 0, len(text.Tokens)-1), hasNonEnglishLabel: strings.ContainsFunc(text.Text, isNonEnglishLetter),
	}
	const maxLabelTokens = 6
	if isHeading || len(text.Tokens) <= maxLabelTokens {
		found.role = contract.InferRole(text)
	}
	return found
})

// merge combines t with the topic of a block nested in it.
func (t topic) merge(inner topic) topic {
	// Every item in a list of steps is a step, and a label does not move an item out of the working tree section.
	if inner.role == "" || t.isInstruction() || t.role == contract.Tree && !inner.isInstruction() && inner.role != contract.Tests {
		inner.role = t.role
	}
	return topic{
		inner.role, t.isPast || inner.isPast, t.isPlanned || inner.isPlanned, t.listsCommits || inner.listsCommits,
		t.listsRemovals || inner.listsRemovals, t.listsUncommitted || inner.listsUncommitted, t.isExternal || inner.isExternal,
		t.hasNonEnglishLabel || inner.hasNonEnglishLabel,
	}
}

// isInstruction reports whether the text tells the reader what to do.
func (t topic) isInstruction() bool {
	switch t.role {
	case contract.Steps, contract.FirstTask, contract.Resume, contract.Start, contract.Later, contract.Procedure:
		return true
	}
	return false
}

// The column types. Each is one byte, so that scope stays comparable.
const (
	otherColumn byte = iota
	commitColumn
	pullColumn
	branchColumn
	pidColumn
	runColumn
	ciColumn
	pastColumn
	repoColumn
)

var columnTypes = map[string]byte{
	"commit": commitColumn, "commits": commitColumn, "sha": commitColumn, "commit sha": commitColumn, "merge commit": commitColumn,
	"head": commitColumn, "commit(s)": commitColumn, "pr": pullColumn, "prs": pullColumn, "pull request": pullColumn, "issue": pullColumn,
	"branch": branchColumn, "repo": repoColumn, "repository": repoColumn, "pid": pidColumn, "run": runColumn, "run id": runColumn,
	"ci": ciColumn, "checks": ciColumn, "before": pastColumn, "old": pastColumn, "from": pastColumn, "was": pastColumn,
	"old path": pastColumn, "previous": pastColumn,
}

var columnsMemo = document.NewMemo(func(headerRow *document.TokenizedText, _ struct{}) string {
	var columns []byte
	for cell := range strings.SplitSeq(strings.TrimPrefix(headerRow.Text, "|"), "|") {
		columns = append(columns, columnTypes[strings.ToLower(strings.Trim(cell, " *`#"))])
	}
	return string(columns)
})
