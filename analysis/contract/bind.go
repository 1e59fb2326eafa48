package contract

import (
	"slices"
	"strings"

	"handoff/analysis/document"
)

// Part is an occurrence of a section in a document.
type Part struct {
	// Section is nil if Role was inferred from the name.
	Section *Section
	Role    Role
	// StartBlock is the heading, tag or labeled block, and Name the span of the section name in it.
	StartBlock *document.Block
	Name       document.Span
	// Span extends from the start of the first line of StartBlock to the end of the last block.
	document.Span
	// Body holds the blocks after StartBlock. Value is the span of the text after the label in StartBlock.
	Body  []*document.Block
	Value document.Span
	// IsMisnamed is true if Name is only a fuzzy match for a name of Section.
	IsMisnamed bool
	// IsNested is true for a part inside another part. The section order does not apply to it.
	IsNested bool
	// Duplicates holds the later blocks with the same name and style as StartBlock.
	Duplicates []*document.Block
}

// Content returns Body, preceded by StartBlock if Value is not empty.
func (p *Part) Content() []*document.Block {
	if p.Value.Start == p.Value.End {
		return p.Body
	}
	return append([]*document.Block{p.StartBlock}, p.Body...)
}

// Binding holds the parts of a document in source order.
type Binding []*Part

// FindBySection returns the part bound to section, or nil.
func (b Binding) FindBySection(section *Section) *Part {
	return b.findPart(func(part *Part) bool { return part.Section == section })
}

// FindByRole returns the first part with role, or nil.
func (b Binding) FindByRole(role Role) *Part {
	return b.findPart(func(part *Part) bool { return part.Role == role })
}

func (b Binding) findPart(predicate func(*Part) bool) *Part {
	if index := slices.IndexFunc(b, predicate); index >= 0 {
		return b[index]
	}
	return nil
}

// PartAt returns the last part that starts at or before offset, or nil. A nested part must also contain offset.
func (b Binding) PartAt(offset int) *Part {
	for _, part := range slices.Backward(b) {
		if part.Start <= offset && (!part.IsNested || offset <= part.End) {
			return part
		}
	}
	return nil
}

// sectionMatch pairs a candidate with the section name that it matches.
type sectionMatch struct {
	*Candidate
	sectionName
	isFuzzy bool
}

// matchSections pairs each candidate with the longest section name of contract that is a prefix of its name.
func (o *Outline) matchSections(contract *Contract) (matches []sectionMatch) {
	index := contract.nameIndex()
	for i := range o.Candidates {
		candidate := &o.Candidates[i]
		firstWord, _, _ := strings.Cut(candidate.normalizedName, " ")
		for _, name := range index.byFirstWord[firstWord] {
			if strings.HasPrefix(candidate.normalizedName, name.normalized) {
				matches = append(matches, sectionMatch{Candidate: candidate, sectionName: name})
				break
			}
		}
	}
	return matches
}

// CountNamedSections returns the number of sections of contract whose full name is a prefix of the name of a candidate.
func (o *Outline) CountNamedSections(contract *Contract) int {
	sections := map[*Section]bool{}
	for _, match := range o.matchSections(contract) {
		if match.isFullName {
			sections[match.section] = true
		}
	}
	return len(sections)
}

// findDominantStyle returns the style that matches the most sections. Full names and headings count twice, and headings win a tie.
func findDominantStyle(matches []sectionMatch) sectionStyle {
	type styledSection struct {
		sectionStyle
		*Section
	}
	seen, scores := map[styledSection]bool{}, map[sectionStyle]int{}
	best := sectionStyle{headingSyntax, 2}
	for _, match := range matches {
		style := match.style
		if seen[styledSection{style, match.section}] {
			continue
		}
		seen[styledSection{style, match.section}] = true
		scores[style]++
		if match.isFullName || style.syntax == headingSyntax {
			scores[style]++
		}
		if scores[style] > scores[best] || scores[style] == scores[best] && style.syntax < best.syntax {
			best = style
		}
	}
	return best
}

// computeRank orders the matches of one section, lowest first: by the dominant style, then by syntax, then full names before aliases.
func (m sectionMatch) computeRank(dominant sectionStyle) (rank int) {
	if m.style != dominant {
		rank = 2 * int(m.style.syntax+1)
	}
	if !m.isFullName {
		rank++
	}
	return rank
}

// Bind returns a part for each section of contract that occurs in the document.
func (o *Outline) Bind(contract *Contract) (binding Binding) {
	matches := o.matchSections(contract)
	dominant := findDominantStyle(matches)
	selected := map[*Section]sectionMatch{}
	for _, match := range matches {
		// A header field such as "Branch:" and the title start a section only if they have the dominant style.
		isField := match.style.syntax != headingSyntax && !match.isFullName
		if match.style != dominant && (isField || match.Block == o.Doc.Title() && match.style.level < dominant.level) {
			continue
		}
		if best, ok := selected[match.section]; !ok || match.computeRank(dominant) < best.computeRank(dominant) {
			selected[match.section] = match
		}
	}
	o.addFuzzyMatches(contract, selected, matches, dominant)

	for section, match := range selected {
		part := match.newPart(match.style != dominant)
		part.Section, part.Role, part.IsMisnamed = section, section.Role, match.isFuzzy
		for _, other := range matches {
			if !part.IsNested && other.style == dominant && other.normalizedName == match.normalizedName && other.Block.Index > match.Block.Index {
				part.Duplicates = append(part.Duplicates, other.Block)
			}
		}
		binding = append(binding, part)
	}
	slices.SortFunc(binding, func(a, b *Part) int { return a.StartBlock.Index - b.StartBlock.Index })
	o.assignBodies(binding)
	return binding
}

// addFuzzyMatches adds to selected, for each missing section, the first unmatched candidate in the dominant style with a similar name.
func (o *Outline) addFuzzyMatches(contract *Contract, selected map[*Section]sectionMatch, matches []sectionMatch, dominant sectionStyle) {
	if len(selected) == len(contract.Sections) {
		return
	}
	isMatched := map[*Candidate]bool{}
	for _, match := range matches {
		isMatched[match.Candidate] = true
	}
	for i := range contract.Sections {
		section := &contract.Sections[i]
		for j := 0; j < len(o.Candidates) && selected[section].Candidate == nil; j++ {
			candidate := &o.Candidates[j]
			isSimilar := func(name string) bool { return isFuzzyMatch(candidate.normalizedName, name) }
			if !isMatched[candidate] && candidate.style == dominant && slices.ContainsFunc(contract.nameIndex().bySection[section], isSimilar) {
				selected[section], isMatched[candidate] = sectionMatch{Candidate: candidate, isFuzzy: true}, true
			}
		}
	}
}

// InferParts returns a part for each candidate with an inferred role, except a level 1 title.
func (o *Outline) InferParts() (binding Binding) {
	for _, candidate := range o.Candidates {
		if candidate.Role != "" && (candidate.Block != o.Doc.Title() || candidate.style.level > 1) {
			binding = append(binding, candidate.newPart(candidate.style.syntax != headingSyntax))
		}
	}
	o.assignBodies(binding)
	return binding
}

func (c *Candidate) newPart(canNest bool) *Part {
	value := document.Span{Start: c.valueOffset, End: c.Block.End}
	return &Part{Role: c.Role, StartBlock: c.Block, Name: c.Name, Value: value, IsNested: canNest}
}

// assignBodies sets Body and Span of each part in binding, and clears IsNested unless another part contains it.
func (o *Outline) assignBodies(binding Binding) {
	blocks, parentEnd := o.Doc.Blocks, 0
	for i, part := range binding {
		start, canNest := part.StartBlock, part.IsNested
		part.IsNested = canNest && start.Index < parentEnd
		limit := len(blocks)
		for _, next := range binding[i+1:] {
			if !next.IsNested || canNest && (start.Kind != document.Heading || next.StartBlock.Kind == document.Heading) {
				limit = next.StartBlock.Index
				break
			}
		}
		end := start.Index + 1
		for end < limit && !part.isTerminatedBy(blocks[end]) {
			end++
		}
		part.Body = blocks[start.Index+1 : end]
		part.Start, part.End = o.Doc.WholeLines(start.OuterSpan).Start, max(start.OuterSpan.End, blocks[end-1].OuterSpan.End)
		if start.Kind == document.Tag && end < limit && blocks[end].Kind == document.Tag {
			part.End = blocks[end].End
		}
		if !part.IsNested {
			parentEnd = end
		}
	}
}

func (p *Part) isTerminatedBy(block *document.Block) bool {
	switch start := p.StartBlock; {
	case start.Kind == document.Tag:
		return block.Text() == "</"+start.Text()[1:]
	case block.Kind == document.Heading:
		return start.Kind != document.Heading || block.Level <= start.Level
	case p.IsNested && start.Kind != document.Heading && block.Parent == nil:
		// A nested label covers only its own block and the list that follows it.
		return start.Kind == document.Item || block.Kind == document.Paragraph
	}
	return false
}
