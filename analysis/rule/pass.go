package rule

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/claim/verify"
	"handoff/analysis/contract"
	"handoff/analysis/detect"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/note"
	"handoff/analysis/redact"
	"handoff/analysis/repo"
	"handoff/snippets"
)

// Finding is one violation of a rule.
type Finding struct {
	Rule  string
	Level Level
	Span  document.Span
	// Message is one line, redacted and free of control characters.
	Message string
	// Lowered explains why Level is Info instead of the rule's default. It contains no text from the handoff.
	Lowered string
	// Related holds the other spans with the same cause.
	Related []document.Span
	Fixes   []Fix
}

// maxSuggestions limits the alternative fixes of one finding.
const maxSuggestions = 3

// Fix is a change that resolves a Finding.
type Fix struct {
	// Title is in the imperative mood.
	Title string
	// IsSafe is true if the fix changes only formatting.
	IsSafe bool
	// Change is called only when the fix is selected, and may query new facts.
	Change func() (document.Change, error)
}

// Pass is one run of the rules over a handoff.
type Pass struct {
	*note.Note
	Repo     *repo.Context
	Verifier *verify.Verifier
	Verified []claim.Verified
	// Successor describes the newer handoff that supersedes this one, if this one gets drift findings nevertheless.
	Successor string
	// FindPastReason returns why the handoff gets no drift findings. It queries facts, so it is called only when needed.
	FindPastReason func() fact.Fact[string]
	Catalog        *contract.Catalog
	// Levels maps a rule name to the level that the settings configure.
	Levels map[string]Level

	rule        *Rule
	findings    []*Finding
	driftGroups []DriftGroup
	// blockStates is indexed by Block.Index. authoredBlocks lists the blocks whose state is zero.
	blockStates    []blockState
	authoredBlocks []*document.Block
	itemsByPart    map[*contract.Part][]item
}

// Report adds a finding for the current rule. Pass text from the handoff through quoteSpan, which redacts secrets.
func (p *Pass) Report(span document.Span, format string, args ...any) *Finding {
	finding := &Finding{Rule: p.rule.Name, Level: p.rule.Level, Span: span, Message: fmt.Sprintf(format, args...)}
	p.findings = append(p.findings, finding)
	return finding
}

// NewFix returns a fix that applies edits to the handoff.
func (p *Pass) NewFix(title string, edits ...document.Edit) Fix {
	return Fix{Title: title, Change: func() (document.Change, error) { return document.Change{p.Doc.NewChange(p.Path, edits...)}, nil }}
}

// newLazyFix returns a fix that calls computeEdit, which may query facts, only when it is selected.
func (p *Pass) newLazyFix(title string, computeEdit func() document.Edit) Fix {
	return Fix{Title: title, Change: func() (document.Change, error) { return p.NewFix(title, computeEdit()).Change() }}
}

func (p *Pass) hasCheckout() bool { return p.Repo.Checkout.OK() && !p.Repo.IsUnavailable() }

func replaceSpan(span document.Span, text string) document.Edit {
	return document.Edit{Span: span, Text: text}
}

func insertText(offset int, text string) document.Edit {
	return replaceSpan(document.EmptySpan(offset), text)
}

func (f *Finding) lowerToInfo(reason string) { f.Level, f.Lowered = Info, reason }

// AddFixes appends fixes to f.Fixes.
func (f *Finding) AddFixes(fixes ...Fix) { f.Fixes = append(f.Fixes, fixes...) }

// Run runs all applicable rules and returns their findings, sorted by start offset.
func (p *Pass) Run() []Finding {
	p.itemsByPart = map[*contract.Part][]item{}
	p.classifyBlocks()
	blank, ignores := p.isBlank(), p.parseIgnoreComments()
	p.groupDrift(ignores)
	findings := []Finding{}
	for _, rule := range All() {
		level, isSet := p.Levels[rule.Name]
		if isSet && level == Off || blank && !rule.runsOnBlankFile || !p.isApplicable(rule) {
			continue
		}
		p.rule, p.findings = rule, p.findings[:0]
		rule.Check(p)
		for _, finding := range p.findings {
			if ignores.isIgnored(finding.Rule, finding.Span) {
				continue
			}
			if rule.runsOnInferredContract && p.Recognition.Method == detect.BySections {
				finding.lowerToInfo("the contract is inferred, not declared")
				finding.AddFixes(p.NewDeclarationFix())
			}
			// groupDrift has already applied the settings to each item of a group.
			if isSet && rule.Mismatches == nil {
				finding.Level, finding.Lowered = level, ""
			}
			finding.Message = SanitizeLine(finding.Message)
			finding.AddFixes(p.newIgnoreFix(finding))
			findings = append(findings, *finding)
		}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	return findings
}

func (p *Pass) isApplicable(rule *Rule) bool {
	return rule.Scope != PerContract || slices.Contains(p.Contract.Rules, rule.Name) ||
		rule.runsOnInferredContract && p.Recognition.Method == detect.BySections && !p.HasUnknownSections
}

// NewDeclarationFix returns the fix that declares the inferred contract.
func (p *Pass) NewDeclarationFix() Fix {
	return p.newLazyFix("Declare the contract", func() document.Edit {
		return insertAtTop(p.Doc, contract.FormatDeclaration(p.Recognition.Contract.Name))
	})
}

// SanitizeLine redacts untrusted text and escapes it to a single line of plain text.
func SanitizeLine(text string) string { return snippets.EscapeLine(redact.Text(text)) }

// SanitizeMarkdown redacts third-party text and escapes it for markdown, also at the start of a line.
func SanitizeMarkdown(text string) string {
	text = snippets.EscapeMarkdown(redact.Text(text))
	if strings.IndexAny(text, "#-+") == 0 {
		return `\` + text
	}
	return text
}
