package verify

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"handoff/analysis/claim"
	"handoff/analysis/fact"
	"handoff/analysis/repo"
	"handoff/snippets"
)

// missingSymbol is a term that was in the code at a baseline, and is not now.
type missingSymbol struct {
	term fact.CodeTerm
	// scope is the file or the owner that lacks term, or empty if all code does.
	scope string
	// oldLines contained term, and oldLine is the likeliest definition among them.
	oldLines []fact.CodeLine
	oldLine  fact.CodeLine
	// movedTo is its line now, under newName if that is set.
	movedTo fact.CodeLine
	newName string
	removal codeRemoval
}

// codeRemoval is the change that removed a term after baselineSHA. Commit is zero if it is uncommitted or was not found.
type codeRemoval struct {
	fact.CodeRemovalInfo
	baselineSHA   string
	isUncommitted bool
}

// symbolSearch holds the inputs for verifying the terms of one claim.
type symbolSearch struct {
	*Verifier
	reference claim.CodeReference
	baseline  repo.LineBaseline
	changes   *fact.CodeChanges
}

type missingFact = fact.Fact[*missingSymbol]

var notMissing = fact.Of[*missingSymbol](nil)

// findMissingSymbol returns the first term of c that has left the code since the baseline of c, or nil.
func (v *Verifier) findMissingSymbol(c *claim.Claim) missingFact {
	reference := claim.OperandOf[claim.CodeReference](c)
	if c.State == claim.NotAsserted || v.repo.IsUnavailable() {
		return notMissing
	}
	baseline := v.repo.FindLineBaseline(c)
	if baseline.IsPending() {
		return missingFact{}
	} else if !baseline.OK() || baseline.Value.Source == repo.WorkingTree || baseline.Value.SHA == "" {
		return notMissing
	}
	changes := v.diffCode(baseline.Value.SHA)
	if changes.Value == nil || !changes.OK() {
		return fact.PropagateFailure[*missingSymbol](changes)
	}
	search := symbolSearch{v, reference, baseline.Value, changes.Value}
	terms := []fact.CodeTerm{reference.Name, reference.Owner, reference.Quotation}
	// A lower-case owner is usually a variable, whose name is not part of the symbol.
	if !strings.ContainsFunc(reference.Owner.Keyword, unicode.IsUpper) {
		terms[1] = fact.CodeTerm{}
	}
	// Every term is queried before the first result is used, so that they share one search.
	result := notMissing
	for _, term := range slices.Backward(terms) {
		if missing := search.findMissingTerm(term); missing.Value != nil || !missing.OK() {
			result = missing
		}
	}
	if result.Value == nil || !result.OK() {
		return result
	}
	return search.explainMissing(result.Value)
}

// diffCode returns the changes from the commit sha to the working tree, or nil if there are none.
func (v *Verifier) diffCode(sha string) fact.Fact[*fact.CodeChanges] {
	head, status := v.repo.Head(), v.repo.Status()
	if inputs := fact.Combine(head.Meta(), status.Meta()); !inputs.OK() {
		return fact.PropagateFailure[*fact.CodeChanges](inputs)
	}
	// A diff between two commits is cached for good.
	query := fact.CodeDiff{Root: v.repo.Root(), From: sha, To: head.Value.SHA}
	if slices.ContainsFunc(status.Value.Changes, func(change fact.Change) bool {
		return change.Kind != fact.Untracked && fact.IsCodeFile(cmp.Or(change.OldPath, change.Path))
	}) {
		query.To = ""
	}
	if query.From == query.To {
		return fact.Of[*fact.CodeChanges](nil)
	}
	return fact.Get(v.repo, query)
}

func (s *symbolSearch) findMissingTerm(term fact.CodeTerm) missingFact {
	removed, added := s.changes.FindLines(term)
	if term.Keyword == "" || len(removed) == 0 && !s.changes.IsTruncated {
		return notMissing
	}
	file, inFile := s.searchCitedFile(s.reference.File, term)
	if inFile.IsPending() || len(inFile.Value) > 0 {
		return fact.Derive(notMissing.Value, inFile)
	}
	if s.changes.IsTruncated {
		return s.compareSearches(term)
	}
	removed = s.excludeHandoffLines(removed)
	removedFromFile := slices.DeleteFunc(slices.Clone(removed), func(line fact.CodeLine) bool { return line.Path != file })
	isStillWritten := len(added) > 0 && len(removedFromFile) == 0 && s.reference.Owner.Keyword == ""
	if isStillWritten || !s.isSymbol(term, removed) {
		return notMissing
	}
	current := s.searchCode("", term)
	switch {
	case len(current.Value) == 0:
		return fact.Derive(&missingSymbol{term: term, oldLines: removed}, current)
	case len(removedFromFile) > 0:
		moved := s.findNewDefinition(term, current.Value)
		return fact.Derive(&missingSymbol{term: term, scope: file, oldLines: removedFromFile, movedTo: moved.Value}, moved)
	}
	return s.findMissingMember(term, removed, current.Value)
}

// isSymbol is false for a word that oldLines only happened to contain, and for a library's member that they only used.
func (s *symbolSearch) isSymbol(term fact.CodeTerm, oldLines []fact.CodeLine) bool {
	// Tools keep notes in JSON strings. There, only a whole key or value is a name.
	jsonString := fact.NewCodeTerm(`"` + term.Keyword + `"`)
	oldLines = slices.DeleteFunc(slices.Clone(oldLines), func(line fact.CodeLine) bool {
		return strings.HasSuffix(line.Path, ".json") && !jsonString.Matches(line.Text)
	})
	switch _, rank := term.SelectDefinition(oldLines); {
	case term != s.reference.Name || rank == fact.Declaration:
		return len(oldLines) > 0
	case s.reference.IsPlainWord:
		mayBeConstantOrMember := s.reference.Owner.Keyword != "" || strings.ToUpper(term.Keyword) == term.Keyword
		return rank == fact.PossibleDefinition && mayBeConstantOrMember
	case rank == fact.Reference && s.reference.HasCodeSyntax:
		return len(fact.NewCodeTerm("."+term.Keyword).FilterLines(oldLines)) < len(oldLines)
	}
	return len(oldLines) > 0
}

// findNewDefinition returns a definition of term among the lines current that was added after the baseline, or the zero line.
func (s *symbolSearch) findNewDefinition(term fact.CodeTerm, current []fact.CodeLine) fact.Fact[fact.CodeLine] {
	_, added := s.changes.FindLines(term)
	committed := s.repo.Diff(s.baseline.SHA, s.repo.Head().Value.SHA)
	for _, change := range slices.Concat(committed.Value, s.repo.Status().Value.Changes) {
		if change.Kind == fact.Added || change.Kind == fact.Untracked {
			if index := slices.IndexFunc(current, func(line fact.CodeLine) bool { return line.Path == change.Path }); index >= 0 {
				added = append(added, current[index])
			}
		}
	}
	if line, rank := term.SelectDefinition(added); rank != fact.Reference {
		return fact.Derive(line, committed)
	}
	return fact.PropagateFailure[fact.CodeLine](committed)
}

// compareSearches replaces a diff that is too large: it searches the working tree, and then the baseline for a term that is absent.
func (s *symbolSearch) compareSearches(term fact.CodeTerm) missingFact {
	current := s.searchCode("", term)
	if len(current.Value) > 0 || !current.OK() {
		return fact.Derive(notMissing.Value, current)
	}
	old := s.searchCode(s.baseline.SHA, term)
	if !s.isSymbol(term, old.Value) {
		return fact.Derive(notMissing.Value, old)
	}
	return fact.Of(&missingSymbol{term: term, oldLines: old.Value})
}

// findMissingMember finds an Owner.name whose definition was removed, although the lines current have that name for something else.
func (s *symbolSearch) findMissingMember(term fact.CodeTerm, removed, current []fact.CodeLine) missingFact {
	owner := s.reference.Owner
	if term != s.reference.Name || owner.Keyword == "" || len(current) >= fact.MaxSearchFiles {
		return notMissing
	}
	definitions := slices.DeleteFunc(slices.Clone(removed), func(line fact.CodeLine) bool {
		rank := term.RankLine(line.Text)
		return rank == fact.Reference || rank == fact.PossibleDefinition && !s.reference.HasCodeSyntax
	})
	old := s.filterByOwner(definitions, owner)
	if len(old.Value) == 0 || !old.OK() {
		return fact.Derive(notMissing.Value, old)
	}
	if owned := s.filterByOwner(current, owner); len(owned.Value) > 0 {
		return notMissing
	}
	// The owner may inherit a member that was moved to another type.
	if moved := s.findNewDefinition(term, current); moved.Value.Path != "" || !moved.OK() {
		return fact.Derive(notMissing.Value, moved)
	}
	return fact.Of(&missingSymbol{term: term, scope: owner.Keyword, oldLines: old.Value})
}

// explainMissing adds the removal and the new name to missing. It returns nil if the removal may precede the text.
func (s *symbolSearch) explainMissing(missing *missingSymbol) missingFact {
	term := missing.term
	missing.oldLine, _ = term.SelectDefinition(missing.oldLines)
	var paths []string
	for _, hunk := range s.changes.FindHunks(term) {
		if hunk.Path != "" && slices.ContainsFunc(hunk.Removed, func(line fact.CodeLine) bool { return line == missing.oldLine }) {
			paths = append(paths, hunk.Path)
		}
	}
	for _, line := range missing.oldLines {
		paths = append(paths, line.Path)
	}
	removal := s.findCodeRemoval(s.baseline, term, paths)
	if removal.Value == nil || !removal.OK() {
		return fact.Derive(notMissing.Value, removal)
	}
	missing.removal = *removal.Value
	if _, added := missing.removal.Changes.FindLines(term); len(added) > 0 && missing.scope == "" {
		// That commit only moved the term, and a later one removed it from its new file.
		missing.removal.CodeRemovalInfo = fact.CodeRemovalInfo{}
	}
	if missing.movedTo.Path != "" {
		return fact.Of(missing)
	}
	missing.newName, missing.movedTo = findNewName(s.changes, missing)
	if name, _ := findNewName(missing.removal.Changes, missing); missing.newName == "" && name != "" {
		// A later commit may have removed the new name too.
		current := s.searchCode("", fact.NewCodeTerm(name))
		if len(current.Value) > 0 {
			missing.newName = name
			missing.movedTo, _ = fact.NewCodeTerm(name).SelectDefinition(current.Value)
		} else if current.IsPending() {
			return missingFact{}
		}
	}
	return fact.Of(missing)
}

// findNewName returns the identifier that replaced the term of missing in its definition, and the new line, if there is exactly one.
func findNewName(changes *fact.CodeChanges, missing *missingSymbol) (newName string, newLine fact.CodeLine) {
	// In a larger hunk that changes length, a similar line is more likely other code.
	const maxUnequalHunkLines = 8
	term, oldRank := missing.term, missing.term.RankLine(missing.oldLine.Text)
	for _, hunk := range changes.FindHunks(term) {
		if len(hunk.Removed) != len(hunk.Added) && (oldRank == fact.Reference || len(hunk.Removed) > maxUnequalHunkLines) {
			continue
		}
		index := slices.IndexFunc(hunk.Removed, func(line fact.CodeLine) bool {
			return line.Path == missing.oldLine.Path && term.Matches(line.Text) && term.RankLine(line.Text) >= oldRank
		})
		if index < 0 {
			continue
		}
		candidates := hunk.Added
		if len(hunk.Removed) == len(hunk.Added) {
			candidates = candidates[index : index+1]
		}
		for _, line := range candidates {
			name := term.FindReplacement(hunk.Removed[index].Text, line.Text)
			if existing, _ := changes.FindLines(fact.NewCodeTerm(name)); name == "" || len(existing) > 0 {
				continue
			} else if newName != "" && name != newName {
				return "", fact.CodeLine{}
			}
			newName, newLine = name, line
		}
	}
	return newName, newLine
}

// findCodeRemoval returns the change that removed term from paths after baseline.
// It returns nil if that change may have been in the working tree when the text was written.
func (v *Verifier) findCodeRemoval(baseline repo.LineBaseline, term fact.CodeTerm, paths []string) fact.Fact[*codeRemoval] {
	const maxPaths = 16
	paths = slices.Compact(paths)
	paths = paths[:min(len(paths), maxPaths)]
	head := v.repo.Head().Value.SHA
	uncommitted := v.diffCode(head)
	if uncommitted.IsPending() {
		return fact.Fact[*codeRemoval]{}
	}
	removed, _ := uncommitted.Value.FindLines(term)
	removal := &codeRemoval{baselineSHA: baseline.SHA}
	removal.isUncommitted = head == baseline.SHA ||
		slices.ContainsFunc(removed, func(line fact.CodeLine) bool { return slices.Contains(paths, line.Path) })
	// A stated HEAD outweighs modification times, except for a file that the handoff lists as changed.
	isBaselineInexact := v.repo.Handoff.Stated.Head == "" || slices.ContainsFunc(paths, v.repo.IsListedAsUncommitted)
	if removal.isUncommitted || baseline.Source == repo.UncommittedHandoff && isBaselineInexact {
		changed := v.repo.FindChangedSince(baseline.SHA, fact.Of(baseline.Time))
		if !slices.ContainsFunc(paths, func(path string) bool { return slices.Contains(changed.Value, path) }) {
			return fact.PropagateFailure[*codeRemoval](changed)
		}
	}
	if removal.isUncommitted {
		return fact.Of(removal)
	}
	query := fact.CodeRemoval{Root: v.repo.Root(), From: baseline.SHA, To: head, Paths: strings.Join(paths, "\x00"), Term: term}
	commit := fact.Get(v.repo, query)
	if commit.IsPending() {
		return fact.Fact[*codeRemoval]{}
	}
	removal.CodeRemovalInfo = commit.Value
	return fact.Of(removal)
}

// formatRemoval returns the phrase that follows "it was removed".
func (v *Verifier) formatRemoval(removal codeRemoval) string {
	switch commit := removal.Commit; {
	case removal.isUncommitted:
		return "in an uncommitted change"
	case commit.SHA != "":
		return v.formatRemovalCommit(commit)
	}
	return "between " + snippets.AbbreviateSHA(removal.baselineSHA) + " and HEAD"
}
