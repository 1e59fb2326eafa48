package extract

import (
	"path"
	"slices"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/contract"
	"handoff/analysis/fact"
	"handoff/analysis/pathutil"
	"handoff/analysis/phrase"
)

var (
	readVerbs            = phrase.Named("extract.read_verbs")
	writeVerbs           = phrase.Named("extract.write_verbs")
	locationPrepositions = phrase.Named("extract.location_prepositions")
	pathRemovalWords     = phrase.Named("extract.path_removal_words")
	pathHistoryWords     = phrase.Named("extract.path_history_words")
	pathRemovedWords     = phrase.Named("extract.path_removed_words")
	pathQualifiers       = phrase.Named("extract.path_qualifiers")
	destinationWords     = phrase.Named("extract.destination_words")
	editedWords          = phrase.Named("extract.edited_words")
	pathCreationWords    = phrase.Named("extract.path_creation_words")
	optionalWords        = phrase.Named("extract.optional_words")
	absentWords          = phrase.Named("extract.absent_words")
	changeLabels         = phrase.Named("extract.change_labels")
	pathStates           = stateTable{{claim.Gone, pathRemovedWords}, {claim.Changed, phrase.Named("extract.path_uncommitted_words")}}
)

// setPathState sets the state of c, and the lines or the heading that it cites. The first nameLength bytes of its text are the file name.
func (x *blockExtractor) setPathState(c *candidate, nameLength int) {
	if pathutil.IsRooted(c.ID) && x.convertToWorktree(c) {
		return
	}
	fragment, hasFragment := strings.CutPrefix(c.Text[nameLength:], "#")
	if anchor := parseAnchor(fragment); hasFragment && anchor != "" && fact.IsMarkdown(c.ID) {
		c.Operand = anchor
	} else if reference := x.findLineReference(c, c.Span.Start+nameLength); reference.Line > 0 && !strings.HasSuffix(c.ID, "/") {
		c.Operand = reference
	}
	isCorrected := claim.OperandOf[claim.LineReference](&c.Claim).PreviousNumbers != ""
	c.Ambiguity.AddIf(x.listsRemovals || x.occursNear(pathRemovalWords, c.first) ||
		!isCorrected && x.occursBefore(pathHistoryWords, c.first), claim.MentionsRemoval)
	if !x.classifyPathPresence(c) {
		x.classifyPathMention(c)
	}
	isAsserted := c.State != claim.Mentioned && c.State != claim.NotAsserted
	c.KindIsExplicit = c.KindIsExplicit || isAsserted && pathutil.HasKnownExtension(c.ID)
}

// classifyPathPresence sets the state of c if the text says that it is uncommitted, absent or removed, and reports whether it does.
func (x *blockExtractor) classifyPathPresence(c *candidate) bool {
	switch i, absence, stated := c.first, x.matchAbsence(c), x.matchPathState(c); {
	case x.isListedAsChanged(i):
		c.State = claim.Changed
	case x.isMeasured:
		c.State = claim.NotAsserted
	case absence.isFound() && x.isAbsenceAsserted(i, absence):
		x.setState(c, absence)
	case stated.isFound():
		x.setState(c, stated)
	case absence.isFound(), x.mayBeRemoved(c):
		c.State, c.RetiresID = claim.NotAsserted, true
	default:
		return false
	}
	return true
}

// classifyPathMention sets the state of c from how far the text relies on its existence.
func (x *blockExtractor) classifyPathMention(c *candidate) {
	switch i := c.first; {
	case x.isExampleOrOutput(c):
		c.State = claim.NotAsserted
	case x.isSaidToBeEdited(c):
		c.State = claim.Edited
	case x.occursBefore(pathCreationWords, i):
		c.State = claim.NotAsserted
	case x.isReadInstruction(i), x.role == contract.Reading && (i <= 1 || i == 2 && x.Tokens[i].IsLinkTarget):
		c.State = claim.RequiredReading
	case x.isPlanned, c.Ambiguity.HasAny(claim.MentionsRemoval):
		c.State = claim.NotAsserted
	case x.Tokens[i].IsLinkTarget && pathutil.HasKnownExtension(c.ID) && !pathutil.IsRooted(c.ID):
		c.State = claim.RequiredReading
	default:
		c.Ambiguity.AddIf(x.hasNonEnglishLabel || x.isNonEnglish(i), claim.OtherLanguage)
	}
}

// isExampleOrOutput is true in code and quotations, for an optional file, and for "open x and draft it".
func (x *blockExtractor) isExampleOrOutput(c *candidate) bool {
	return x.isCode || x.Tokens[c.first].IsQuoted || x.isInCommand(c.first) && c.first == c.last || x.occursAfter(optionalWords, c.first) ||
		x.Word(c.last+1) == "new" && !x.isDoneSection() || x.Word(c.last+1) == "and" && x.Matches(writeVerbs, c.last+2)
}

func (x *blockExtractor) isDoneSection() bool { return x.role == contract.Done && !x.isPlanned }

// isSaidToBeEdited is true for "Updated x", "Fixed the race in x", and an item that starts with x in a section about finished work.
func (x *blockExtractor) isSaidToBeEdited(c *candidate) bool {
	i := c.first
	if x.isInstruction() || !x.isAsserted(i) || c.Ambiguity.HasAny(claim.MentionsRemoval) || !strings.Contains(c.ID, "/") ||
		!pathutil.HasKnownExtension(c.ID) || x.hasNonEnglishLabel || x.isNonEnglish(i) {
		return false
	}
	verb, hasVerb := x.findPrefix(editedWords, i)
	return hasVerb && (x.startsClause(verb) || x.isWord(verb-1, "i", "we", "and", "also", "file", "files")) ||
		x.isDoneSection() && i == 0 || x.Word(i-1) == "in" && x.Matches(editedWords, x.FirstWordIndex()) && x.SameClause(0, i)
}

// mayBeRemoved reports whether a removal or a rename near c can have c as its object, and not as its destination or location.
func (x *blockExtractor) mayBeRemoved(c *candidate) bool {
	i := c.first
	precedesNewName := x.isWord(c.last+1, "→", "->", "=>") && strings.ContainsAny(x.Raw(c.last+2), "./")
	if precedesNewName || x.findColumn(i) == pastColumn || x.Word(i-1) == "d" {
		return true
	}
	return c.Operand == nil && !x.Matches(destinationWords, i-1) && !x.isReadInstruction(i) &&
		(x.listsRemovals || x.occursNear(pathRemovalWords, i))
}

// matchPathState matches "x removed", "x and y are uncommitted" and "Deleted x", where the state can only describe the whole file.
func (x *blockExtractor) matchPathState(c *candidate) stateMatch {
	if !x.containsState(pathStates) || !x.namesWholeFile(c) || !x.isAsserted(c.first) {
		return stateMatch{}
	}
	first, last := x.skipPathList(c.first, -1), x.skipPathList(c.last, 1)
	if verb, ok := x.MatchEndingAt(pathRemovedWords, first-1); ok && x.isPathSubject(verb) && x.SameClause(verb, first) && x.endsState(last) {
		return stateMatch{claim.Gone, verb, first - 1}
	}
	next := last + 1
	for x.Matches(fillerWords, next) {
		next++
	}
	match := x.matchState(pathStates, next)
	if !match.isFound() || !x.SameSentence(c.last, next) || !x.isPathSubject(first) || !x.endsState(match.last) || x.isQuestion(next) ||
		match.state == claim.Changed && (x.isInstruction() || x.occursBefore(pastTenseWords, next)) {
		return stateMatch{}
	}
	return match
}

// namesWholeFile is false for a cited line, an argument of a command, and a name that may be a branch.
func (x *blockExtractor) namesWholeFile(c *candidate) bool {
	isArgument := x.isInCommand(c.first) && c.first == c.last
	return (pathutil.HasKnownExtension(c.ID) || strings.HasSuffix(c.ID, "/")) && c.Operand == nil && !isArgument
}

// skipPathList returns the farthest token, from token i in the direction step, of a list of file names.
func (x *blockExtractor) skipPathList(i, step int) int {
	for next, limit := i+step, i+step*maxTokenDistance; next != limit && x.SameSentence(i, next); next += step {
		if pathutil.HasKnownExtension(x.Raw(next)) {
			i = next
		} else if x.Word(next) != "and" {
			break
		}
	}
	return i
}

// isPathSubject reports whether token i starts its clause, except for words such as "the old".
func (x *blockExtractor) isPathSubject(i int) bool {
	for x.Matches(pathQualifiers, i-1) && x.SameClause(i-1, i) {
		i--
	}
	return x.startsClause(i)
}

// endsState reports whether token i ends its clause, or only a commit or a reason follows. In "removed x from git", the file remains.
func (x *blockExtractor) endsState(i int) bool {
	return x.endsClause(i) && !x.Tokens[i].HasColon || x.isWord(i+1, "because", "since", "entirely", "yet") ||
		x.Word(i+1) == "in" && fact.IsHex(x.Word(i+2), fact.MinIDLength)
}

// matchAbsence matches "does not exist" directly after c, or after one filler word.
func (x *blockExtractor) matchAbsence(c *candidate) stateMatch {
	first := c.last + 1
	if x.Matches(fillerWords, first) && !x.Matches(absentWords, first) {
		first++
	}
	if last, ok := x.MatchAt(absentWords, first); ok {
		return stateMatch{claim.Absent, first, last}
	}
	return stateMatch{}
}

// isAbsenceAsserted reports whether absence has the word "yet", or forms a whole sentence with the path at token i.
func (x *blockExtractor) isAbsenceAsserted(i int, absence stateMatch) bool {
	span := x.Span(absence.first, absence.last)
	hasYet := x.Word(absence.last+1) == "yet" || strings.Contains(x.Text[span.Start:span.End], "yet")
	isWholeSentence := x.endsClause(absence.last) && !x.SameSentence(i-1, i) && x.SameClause(i, absence.first)
	return x.SameSentence(i, absence.last) && x.isAsserted(i) && (hasYet || isWholeSentence)
}

// isListedAsChanged reports whether the path at token i is given as an uncommitted change.
func (x *blockExtractor) isListedAsChanged(i int) bool {
	if x.isInstruction() || x.isPlanned || x.role == contract.Done && !x.listsUncommitted {
		return false
	}
	if x.hasGitStatusPrefix(i) {
		return true
	}
	if label, ok := x.findPrefix(changeLabels, i); ok && x.startsClause(label) && x.Tokens[i-1].HasColon && !x.isCode {
		// Outside the working tree section, only git's own lower-case wording means uncommitted.
		return x.role == contract.Tree || x.listsUncommitted || x.Raw(label) == "modified" || x.Word(label) == "untracked"
	}
	return x.listsUncommitted && i == 0 && x.isStatusSection() && !x.isCode
}

func (x *blockExtractor) hasGitStatusPrefix(i int) bool {
	prefix, isComplete := x.findLinePrefix(i)
	return isComplete && (x.isPastedStatus() || x.role == contract.Tree && x.Tokens[i].CodeSpanID != 0) &&
		slices.Contains([]string{"M", "A", "MM", "AM", "??", "modified:", "new file:"}, strings.Trim(prefix, "` "))
}

// isReadInstruction distinguishes the instruction "Read x" from the report "we read x".
func (x *blockExtractor) isReadInstruction(i int) bool {
	verb, ok := x.findPrefix(readVerbs, i)
	return ok && (x.startsClause(verb) || x.isWord(verb-1, "first", "then", "please")) &&
		x.role != contract.Done && !x.isTicked && x.columns == "" && !x.occursBefore(conditionalWords, verb)
}

func selectPathChecks(c *claim.Claim) []ambiguityCheck {
	switch c.State {
	case claim.RequiredReading, claim.Edited:
		return requiredPathChecks
	case claim.Absent:
		return absentPathChecks
	case claim.Changed:
		return checkoutChecks
	}
	return nil
}

var (
	requiredPathChecks = []ambiguityCheck{{claim.BareFileName, isBareRequiredName}, {claim.MayBeElsewhere, isFollowedByLocation}}
	absentPathChecks   = []ambiguityCheck{{claim.BareFileName, isBareAbsentName}}
)

// isBareRequiredName is true for a name with no directory, except in an item that starts like "Read `PLAN.md`".
func isBareRequiredName(x *blockExtractor, index int) bool {
	c := &x.claims[index]
	isOwnInstruction := c.InCode && path.Ext(c.ID) == ".md" && x.hasPrefix(readVerbs, c.first) && x.startsBlock(c.first-1)
	return !strings.Contains(c.ID, "/") && !isOwnInstruction && !x.Tokens[c.first].IsLinkTarget
}

func isBareAbsentName(x *blockExtractor, index int) bool {
	return !strings.Contains(x.claims[index].ID, "/") && !x.startsBlock(x.claims[index].first)
}

// isFollowedByLocation is true for "read x on branch y".
func isFollowedByLocation(x *blockExtractor, index int) bool {
	next := x.claims[index].last + 1
	return x.Matches(locationPrepositions, next) && x.SameClause(next-1, next) && !x.isWord(next+1, "full", "detail", "order")
}
