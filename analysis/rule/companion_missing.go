package rule

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"handoff/analysis/compose"
	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/fact"
)

var _ = register(Rule{Name: "companion-missing", Level: Error, Check: checkCompanionMissing}, Doc{
	Summary:      "The companion file is not named or does not exist, or the start procedure does not name the skill.",
	Rationale:    "The successor reads one file of the pair and never finds the other.",
	Precondition: "the only skill is `skills/handoff/retries/SKILL.md`.",
	Contract:     "paired",
	Bad:          exampleMeta + "`skills/handoff/uploads/SKILL.md`",
	Good:         exampleMeta + "`skills/handoff/retries/SKILL.md`",
	Fix:          "Creates the skill from its skeleton, links an existing file, or adds the skill to the start procedure.",
	Exceptions:   "A skill whose summary was deleted as planned.",
})

func checkCompanionMissing(p *Pass) {
	companion := p.Companion
	if !p.isCompanionNamed() {
		p.reportUnnamedCompanion()
	}
	if companion == nil || p.Contract.HasTrait(contract.PermanentSkill) {
		return
	}
	renamed := slices.ContainsFunc(p.driftGroups, func(group DriftGroup) bool { return group[0].ID == companion.ID })
	if filePath, exists := p.resolvePath(companion); !exists && filePath != "" && !renamed {
		p.Report(companion.Span, "The companion %s does not exist; create it, or correct the path", p.quoteSpan(companion.Span)).
			AddFixes(p.newCompanionFix(filePath, false))
	}
	start, name := p.findFilledPart(contract.Start), path.Base(path.Dir(companion.ID))
	if start == nil || slices.ContainsFunc(start.Content(), func(block *document.Block) bool {
		return strings.Contains(strings.ToLower(block.Text()), "skill") || strings.Contains(block.Text(), name)
	}) {
		return
	}
	finding := p.Report(start.Name, "%q does not name the skill; have the successor read %s", start.Section.Name, p.quoteSpan(companion.Span))
	if steps := p.listItems(start); len(steps) > 0 {
		edit := p.appendSentence(steps[0].Block, "Read the skill "+formatCode(companion.ID)+" too.")
		finding.AddFixes(p.NewFix("Name the skill in the first step", edit))
	}
}

func (p *Pass) reportUnnamedCompanion() {
	span, ok := p.findHeaderSpan()
	if !ok {
		return
	}
	finding := p.Report(span, "The companion file is not named; add its path")
	root, other := p.Repo.Handoff.Root, p.Catalog.Lookup(p.Contract.Companion)
	if root == "" {
		return
	}
	files := fact.Get(p.Repo, fact.MarkdownFiles{Root: root}).Value
	for _, file := range files {
		matchesGlob := func(glob string) bool { ok, _ := path.Match(glob, file); return ok }
		isCandidate := path.Base(file) == path.Base(other.File) || slices.ContainsFunc(other.Locations, matchesGlob)
		if isCandidate && len(finding.Fixes) < maxSuggestions {
			title := SanitizeLine("Link " + file)
			finding.AddFixes(p.newLazyFix(title, func() document.Edit { return p.insertFields(companionLabels, filepath.Join(root, file)) }))
		}
	}
	file := strings.ReplaceAll(other.File, "{{name}}", filepath.Base(root))
	if other.HasTrait(contract.PermanentSkill) && !slices.Contains(files, file) {
		finding.AddFixes(p.newCompanionFix(filepath.Join(root, file), true))
	}
}

func (p *Pass) newCompanionFix(filePath string, addLink bool) Fix {
	return Fix{Title: "Create the companion skill", Change: func() (document.Change, error) {
		other := p.Catalog.Lookup(p.Contract.Companion)
		change := document.Change{document.NewFile(filePath, p.fillTemplate(compose.RenderSkeleton(other), other, p.Path))}
		if addLink {
			change = append(change, p.Doc.NewChange(p.Path, p.insertFields(companionLabels, filePath)))
		}
		return change, nil
	}}
}
