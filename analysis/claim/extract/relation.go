package extract

import (
	"slices"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/fact"
	"handoff/analysis/pathutil"
	"handoff/analysis/phrase"
)

var (
	commonBranchNames = phrase.Named("extract.common_branch_names")
	// relationModifiers can occur between the verb of a relation and its target, and relationActors before that verb.
	relationModifiers = phrase.Named("extract.relation_modifiers")
	relationActors    = phrase.Named("extract.relation_actors")
	committedWords    = phrase.Named("extract.committed_words")

	commitStates = stateTable{{claim.Clean, committedWords}, {claim.Dirty, uncommittedWords}}
)

// extractRelations reads what the block says about commits and branches relative to other refs.
func (x *blockExtractor) extractRelations() {
	if !x.isInstruction() && !x.isMeasured {
		x.extractCommitMergeStates()
		x.extractMergeVerbs()
		x.extractRefTips()
		x.extractCommittedStates()
	}
	x.extractPushStates()
	x.assignDirectories()
}

// readRefName returns the text of token i if it can be the name of a ref, or "".
func (x *blockExtractor) readRefName(i int) string {
	switch name := x.Raw(i); {
	case !isRefName(name) || fact.IsObjectID(x.Word(i)) || name[0] == '#' || pathutil.HasKnownExtension(name):
	case x.isWholeCodeSpan(i) || hasBranchPrefix(name) || isVersionTag(name):
		return name
	case x.Matches(commonBranchNames, i):
		return x.Word(i)
	}
	return ""
}

// findIDAt returns the index in x.claims of the id that covers token i, or -1.
func (x *blockExtractor) findIDAt(i int) int {
	index, _ := slices.BinarySearchFunc(x.claims[:x.idCount], i, func(c candidate, i int) int { return c.last - i })
	if index == x.idCount || x.claims[index].first > i {
		return -1
	}
	return index
}

// findTarget returns the name and the token of the target in "into `develop`" or "to origin" after token verb. It is "" and verb for none.
func (x *blockExtractor) findTarget(verb int) (name string, last int) {
	const maxModifiers = 8
	for i := verb + 1; i <= verb+maxModifiers && x.SameSentence(verb, i+1); i++ {
		if x.Tokens[i].InBrackets && !x.Tokens[verb].InBrackets {
			continue
		}
		if name, last = x.readPrepositionalTarget(i); name != "" {
			return name, last
		}
		if index := x.findIDAt(i); !x.Matches(relationModifiers, i) && (index < 0 || x.claims[index].Kind == claim.Branch) {
			break
		}
	}
	return "", verb
}

// readPrepositionalTarget reads the name after the preposition at token i. After "in" and "on", only the name of a ref counts.
func (x *blockExtractor) readPrepositionalTarget(i int) (name string, last int) {
	isDirectional := x.isWord(i, "into", "onto", "to")
	if !isDirectional && !x.isWord(i, "in", "on") {
		return "", i
	}
	last = i + 1
	for x.SameClause(i, last+1) && (x.Word(last) == "the" || x.isWord(last, "branch", "remote", "local") && x.readRefName(last+1) != "") {
		last++
	}
	if name = x.readRefName(last); name == "" && isDirectional {
		name = x.Raw(last)
	}
	return name, last
}

// findObjects returns the indexes in x.claims of the branches and commits that are listed directly after token verb, and their last token.
func (x *blockExtractor) findObjects(verb int) (indexes []int, last int) {
	last = verb
	for i := verb + 1; i <= verb+maxTokenDistance && x.SameSentence(verb, i) && (last > verb || x.SameClause(verb, i)); i++ {
		index := x.findIDAt(i)
		isRevision := index >= 0 && (x.claims[index].Kind == claim.Branch || x.claims[index].Kind == claim.Commit)
		if isRevision && x.Tokens[i].InBrackets == x.Tokens[verb].InBrackets && !x.isInCommand(i) {
			indexes, last = append(indexes, index), i
		} else if !x.isWord(i, "and", "the", "branch", "branches", "commit", "commits") {
			break
		}
	}
	return indexes, last
}

// matchTransitive reads "Merged `a` and `b` into `main`", "Not pushed: `a`" and "Merged into `main`: `a`" at token i.
func (x *blockExtractor) matchTransitive(table stateTable, i int) (match stateMatch, objects []int, target string) {
	match = x.matchLongestState(table, i)
	if !match.isFound() || !x.startsClause(i) && !x.Matches(relationActors, i-1) || !x.isAsserted(i) || x.Tokens[i].CodeSpanID != 0 {
		return match, nil, ""
	}
	objects, last := x.findObjects(match.last)
	target, end := x.findTarget(last)
	if len(objects) == 0 && x.Tokens[end].HasColon {
		objects, end = x.findObjects(end)
	} else if target != "" {
		return match, objects, target
	}
	if !x.endsClause(end) {
		return match, nil, ""
	}
	return match, objects, target
}

// extractCommittedStates reads "everything is committed" and "the changes are not committed yet" as states of the working tree.
func (x *blockExtractor) extractCommittedStates() {
	for i := 0; i < len(x.Tokens) && x.isStatusSection() && x.containsState(commitStates); i++ {
		match := x.matchState(commitStates, i)
		if !match.isFound() {
			continue
		}
		isComplete := !x.Tokens[match.last].HasColon && (x.endsClause(match.last) || x.isWord(match.last+1, "and", "yet", "locally"))
		isWholeTree := x.isBareStatement(i) && x.findSubjectInSentence(x.idCount, i, claim.Path, claim.Commit, claim.Pull) == nil &&
			(match.state == claim.Clean || x.occursBefore(pushSubjectWords, i)) && !x.occursNear(exceptionWords, i)
		if isComplete && isWholeTree && x.isAssertedNow(i) {
			x.addStatement(claim.Worktree, match)
		}
		i = match.last
	}
}

// assignDirectories sets Directory on each claim about a checkout that a directory introduces, as in "`../api`: clean".
func (x *blockExtractor) assignDirectories() {
	for index := range x.claims {
		c := &x.claims[index]
		hasState := c.State != claim.Mentioned && c.State != claim.NotAsserted
		isAboutCheckout := c.Kind == claim.Branch || hasState && (c.Kind == claim.Commit || c.Kind == claim.Pull) ||
			c.Kind == claim.Worktree && !c.IsID()
		if !isAboutCheckout || x.isMeasured {
			continue
		}
		if path := x.findSubject(x.idCount, c.first, claim.Path); path != nil && x.introducesCheckout(path, c.first) {
			c.Directory = path.ID
		}
	}
}

// introducesCheckout reports whether path may be the checkout that the text at token i describes.
func (x *blockExtractor) introducesCheckout(path *candidate, i int) bool {
	isDirectory := !pathutil.HasKnownExtension(path.ID) && (pathutil.IsRooted(path.ID) || strings.HasPrefix(path.ID, "../"))
	isLabel := x.Tokens[path.last].HasColon || x.isWord(path.first-1, "in", "at") && x.startsClause(path.first-1)
	return isDirectory && (path.first == 0 || isLabel && x.SameSentence(path.last, i))
}
