package extract

import (
	"slices"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/fact"
	"handoff/analysis/phrase"
)

var (
	pushedWords        = phrase.Named("extract.pushed_words")
	unpushedWords      = phrase.Named("extract.unpushed_words")
	inSyncWords        = phrase.Named("extract.in_sync_words")
	distanceWords      = phrase.Named("extract.distance_words")
	pushSubjectWords   = phrase.Named("extract.push_subject_words")
	basePrepositions   = phrase.Named("extract.base_prepositions")
	uncommittedWords   = phrase.Named("extract.uncommitted_words")
	approximationWords = phrase.Named("extract.approximation_words")

	pushStates = stateTable{{claim.Pushed, pushedWords}, {claim.Unpushed, unpushedWords}}
)

// extractPushStates adds claims about what is pushed, and about the distance between a branch and its base.
func (x *blockExtractor) extractPushStates() {
	if x.isCode || x.isInstruction() || !x.containsState(pushStates) && !x.Contains(inSyncWords) && !x.Contains(distanceWords) {
		return
	}
	for i := 0; i < len(x.Tokens); i++ {
		if match, objects, target := x.matchTransitive(pushStates, i); len(objects) > 0 {
			x.addPushedObjects(match, objects, target)
			i = match.last
			continue
		}
		match, comparison, ok := x.matchPushState(i)
		if !ok {
			continue
		}
		i = match.last
		if kind, id, ok := x.resolvePushSubject(match); ok && x.isPushStateAsserted(match) {
			c := x.addStatement(kind, match)
			c.ID, c.Operand = id, comparison
			if match.state == claim.Pushed || match.state == claim.Unpushed {
				c.Ref, _ = x.findTarget(match.last)
			}
		}
	}
}

// addPushedObjects adds a claim for each of objects in "Pushed `a` and `b` to origin". In "Pushed: `origin/a`", the name is the target.
func (x *blockExtractor) addPushedObjects(match stateMatch, objects []int, target string) {
	for _, index := range objects {
		if object := x.claims[index]; !strings.HasPrefix(object.ID, "origin/") && object.State != claim.NotAsserted {
			c := x.addStatement(object.Kind, match)
			c.ID, c.Ref = object.ID, target
		}
	}
}

func (x *blockExtractor) isPushStateAsserted(match stateMatch) bool {
	i := match.first
	// Uncommitted work is not pushed, whatever the state of its branch.
	isAboutUncommitted := match.state == claim.Unpushed && x.occursBefore(uncommittedWords, i)
	isPastTense := match.state != claim.Pushed && x.occursBefore(pastTenseWords, i)
	return x.isAsserted(i) && !isPastTense && !isAboutUncommitted && x.Tokens[i].CodeSpanID == 0 && !x.Tokens[i].IsQuoted
}

// resolvePushSubject returns the commit or branch that match describes. An empty id is the handoff's own branch.
func (x *blockExtractor) resolvePushSubject(match stateMatch) (kind claim.Kind, id string, ok bool) {
	subject := x.findPushSubject(match, x.findSubjectInSentence, claim.Branch, claim.Commit, claim.Pull, claim.Path)
	if subject == nil {
		if !x.isStatusSection() && !x.startsBlock(match.first) {
			return "", "", false
		}
		subject = x.findPushSubject(match, x.findSubject, claim.Branch)
		// Another branch in an earlier sentence may or may not be the subject.
		if subject == nil || subject.State != claim.Current {
			return claim.Branch, "", subject == nil
		}
	}
	isCompared := match.state != claim.Pushed && match.state != claim.Unpushed && x.startsClause(subject.first)
	isLocalRef := subject.Kind != claim.Pull && subject.Kind != claim.Path &&
		(!strings.HasPrefix(subject.ID, "origin/") || isCompared)
	return subject.Kind, subject.ID, isLocalRef && subject.State != claim.NotAsserted
}

// subjectSearch is findSubject or findSubjectInSentence.
type subjectSearch func(count, i int, kinds ...claim.Kind) *candidate

// findPushSubject uses search to find the nearest id before match that is not a remark or the base of a comparison.
func (x *blockExtractor) findPushSubject(match stateMatch, search subjectSearch, kinds ...claim.Kind) *candidate {
	isComparison := match.state != claim.Pushed && match.state != claim.Unpushed
	subject := search(x.idCount, match.first, kinds...)
	for skipped := 0; subject != nil && skipped < maxTokenDistance; skipped++ {
		isRemark := x.Tokens[subject.first].InBrackets && !x.Tokens[match.first].InBrackets
		isBase := x.hasPrefix(refPrepositions, subject.first) || x.hasPrefix(basePrepositions, subject.first)
		if (!isComparison || subject.Kind != claim.Commit) && (subject.State == claim.Current || !isRemark && !isBase) {
			break
		}
		subject = search(x.idCount, subject.first, kinds...)
	}
	return subject
}

func (x *blockExtractor) matchPushState(i int) (match stateMatch, comparison claim.Comparison, ok bool) {
	if last, ok := x.MatchAt(inSyncWords, i); ok {
		match = stateMatch{claim.InSync, i, min(last+1, len(x.Tokens)-1)}
		return match, claim.Comparison{Base: x.Raw(last + 1)}, x.isBase(last+1) && x.isBareStatement(i)
	}
	if match, comparison, ok = x.matchDistance(i); match.isFound() {
		return match, comparison, ok
	}
	if match, comparison, ok = x.matchTrailingDistance(i); ok {
		return match, comparison, ok
	}
	match = x.matchState(pushStates, i)
	switch {
	case !match.isFound():
		return match, comparison, false
	case x.Tokens[match.last].HasColon:
		// This is "Unpushed commits: 0", or the label of a list.
		count, hasCount := parseNumber(x.Word(match.last + 1))
		match = stateMatch{claim.Unpushed, i, min(match.last+1, len(x.Tokens)-1)}
		if count == 0 {
			match.state = claim.Pushed
		}
		return match, comparison, hasCount && strings.HasPrefix(x.Word(i), "unpushed")
	case strings.HasPrefix(x.Word(i), "local") && !x.isStatusSection() && !x.isWholeCodeSpan(i-2) && !x.isWholeCodeSpan(i-1):
		// Outside a status section, "local only" more often describes a feature.
		return match, comparison, false
	}
	return match, comparison, x.isBareStatement(i) && !x.occursAfter(exceptionWords, match.last)
}

// matchDistance reads "2 commits ahead of origin/main" and "2 ahead, 1 behind origin/main" at token i.
func (x *blockExtractor) matchDistance(i int) (match stateMatch, comparison claim.Comparison, ok bool) {
	count, isNumber := parseCount(x.Word(i))
	last := i + 1
	if strings.HasPrefix(x.Word(last), "commit") {
		last++
	}
	if !isNumber || x.hasPrefix(approximationWords, i) || !x.Matches(distanceWords, last) || !x.SameClause(i, last) {
		return match, comparison, false
	}
	match, comparison.CommitCount = stateMatch{claim.State(x.Word(last)), i, last}, count
	next := last + 1
	if x.Word(next) == "of" {
		next++
	}
	if x.SameClause(last, next) && !x.isWord(next, "/", "and") {
		comparison.Base = x.Raw(next)
		return match, comparison, x.isBase(next)
	}
	for base := next; base < next+6 && x.SameSentence(next-1, base) && comparison.Base == ""; base++ {
		if x.isBase(base) {
			comparison.Base = x.Raw(base)
		}
	}
	return match, comparison, true
}

// matchTrailingDistance reads "is ahead of origin/main by 2 commits" and "is behind main" at token i.
func (x *blockExtractor) matchTrailingDistance(i int) (match stateMatch, comparison claim.Comparison, ok bool) {
	base := i + 1
	if x.Word(base) == "of" {
		base++
	}
	if !x.Matches(distanceWords, i) || !x.SameClause(i, base) || !x.isBase(base) || !x.isBareStatement(i) {
		return match, comparison, false
	}
	match, comparison = stateMatch{claim.State(x.Word(i)), i, i}, claim.Comparison{CommitCount: claim.AnyCommitCount, Base: x.Raw(base)}
	if count, isNumber := parseCount(x.Word(base + 2)); isNumber && x.Word(base+1) == "by" {
		match.last, comparison.CommitCount = base+2, count
		return match, comparison, true
	}
	return match, comparison, x.endsClause(base) && x.Matches(fillerWords, i-1)
}

var numberWords = strings.Fields("zero one two three four five six seven eight nine ten")

// parseCount parses digits, or one of numberWords.
func parseCount(word string) (int, bool) {
	if count := slices.Index(numberWords, word); count >= 0 {
		return count, true
	}
	return parseNumber(word)
}

// isBase reports whether token i can be the base of a comparison.
func (x *blockExtractor) isBase(i int) bool {
	return x.isWord(i, "origin", "remote", "upstream") || x.readRefName(i) != "" || x.isWholeCodeSpan(i) && isRefName(x.Word(i))
}

// isBareStatement reports whether only ids, numbers and words such as "is" precede token i in its clause.
func (x *blockExtractor) isBareStatement(i int) bool {
	for distance := 0; distance < maxTokenDistance && !x.startsClause(i); distance++ {
		i--
		_, isNumber := parseNumber(x.Word(i))
		isID := isNumber || x.Tokens[i].CodeSpanID != 0 || fact.IsObjectID(x.Word(i))
		if !isID && !x.Matches(fillerWords, i) && !x.Matches(pushSubjectWords, i) && x.Word(i) != "clean" {
			return false
		}
	}
	return true
}
