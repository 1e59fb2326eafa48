package fixturetest

// This file is the only one in the package that calls the analysis API.

import (
	"testing"
	"time"

	"handoff/analysis"
	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/rule"
	"handoff/analysis/workspace"
)

// claimResult has the fields of a claim in the output of `check --format json`.
type claimResult struct {
	document.Span
	Kind, Verdict, Detail string
	Past                  bool
	// Text is the id as written, and StateSpan covers the words that assert its state.
	Text      string
	StateSpan document.Span
}

// findingResult has the fields of a finding in the output of `check --format json`, and the titles of its fixes.
type findingResult struct {
	document.Span
	Rule, Severity, Message, Lowered string
	Related                          []document.Span
	// FixTitles ends with the fix that inserts an ignore comment.
	FixTitles []string
}

type checkResult struct {
	Claims   []claimResult
	Findings []findingResult
}

// checker checks handoffs at a fixed time. It caches facts, so only applyChange may modify the repository.
type checker struct {
	t         *testing.T
	options   workspace.Options
	workspace *workspace.Workspace
	now       time.Time
}

func newChecker(t *testing.T, now time.Time, online bool) *checker {
	c := &checker{t: t, options: workspace.Options{Offline: !online}, now: now}
	c.resetWorkspace()
	return c
}

func (c *checker) resetWorkspace() {
	c.workspace = workspace.New(c.options)
	c.t.Cleanup(c.workspace.Close)
}

// evaluate runs feature on the handoff until every fact that it needs is measured.
func evaluate[T any](c *checker, handoff handoffFile, feature func(analysis.Input) (T, error)) T {
	c.t.Helper()
	file := workspace.Parse(handoff.Path, handoff.Text)
	file.AssumeHandoff = true
	policy := workspace.Policy{MaxLocalAge: workspace.AnyAge, MaxRemoteAge: workspace.AnyAge}
	value, err := workspace.Evaluate(c.t.Context(), c.workspace, file, policy, func(in analysis.Input) (T, error) {
		in.Now = c.now
		return feature(in)
	})
	if err != nil {
		c.t.Fatal(err)
	}
	return value
}

func (c *checker) check(handoff handoffFile) checkResult {
	c.t.Helper()
	return evaluate(c, handoff, func(in analysis.Input) (checkResult, error) { return checkInput(in), nil })
}

func checkInput(in analysis.Input) (result checkResult) {
	handoff := analysis.Open(in)
	result.Claims = listClaims(handoff)
	for _, f := range handoff.Findings() {
		finding := findingResult{
			Span: f.Span, Rule: f.Rule, Severity: f.Level.String(), Message: f.Message, Lowered: f.Lowered, Related: f.Related,
		}
		for _, fix := range f.Fixes {
			finding.FixTitles = append(finding.FixTitles, fix.Title)
		}
		result.Findings = append(result.Findings, finding)
	}
	return result
}

// computeFix returns the change that a fix of the handoff's first finding makes.
func (c *checker) computeFix(handoff handoffFile, fixIndex int) document.Change {
	c.t.Helper()
	c.check(handoff) // The first finding is not final while facts are pending.
	return evaluate(c, handoff, func(in analysis.Input) (document.Change, error) {
		return analysis.Open(in).Findings()[0].Fixes[fixIndex].Change()
	})
}

// applyChange writes a change to disk. The handoff must be saved.
func (c *checker) applyChange(handoff handoffFile, change document.Change) {
	c.t.Helper()
	if err := c.workspace.Apply(c.t.Context(), workspace.Parse(handoff.Path, handoff.Text), change); err != nil {
		c.t.Fatal(err)
	}
	c.resetWorkspace()
}

func listClaims(handoff *analysis.Handoff) (claims []claimResult) {
	for _, c := range handoff.Claims() {
		claims = append(claims, claimResult{
			Span: c.Span, Kind: string(c.Kind), Verdict: c.Result.String(), Detail: c.Detail, Past: c.InPastText, Text: c.Text,
			StateSpan: c.StateSpan,
		})
	}
	return claims
}

// failingFacts knows the location of the checkout, and fails every other query.
type failingFacts struct{}

func (failingFacts) Lookup(question fact.Query) fact.Result {
	if _, ok := question.(fact.Checkout); ok {
		return fact.NewKnown(fact.CheckoutInfo{Root: "/repo"})
	}
	return fact.NewUnknown("not measured")
}

func listUnmeasuredClaims(doc *document.Document) []claimResult {
	return listClaims(analysis.Open(analysis.Input{Doc: doc, RepositoryRoot: "/repo", AssumeHandoff: true, Facts: failingFacts{}}))
}

// getStatedTime returns the start of the period that the handoff gives as its time. A time with no zone is in location.
func getStatedTime(doc *document.Document, location *time.Location) (start time.Time, ok bool) {
	summary, _ := analysis.Summarize(analysis.Input{Doc: doc, AssumeHandoff: true})
	start, _ = summary.Written.Range(location)
	return start, summary.Written.HasDate
}

// ruleExample is the part of a rule's page that runs as a test.
type ruleExample struct {
	Rule, Contract, Bad, Good string
	DocumentsFix, IsDrift     bool
}

func listRuleExamples() (examples []ruleExample) {
	for _, r := range rule.All() {
		examples = append(examples, ruleExample{
			Rule: r.Name, Contract: r.Doc.Contract, Bad: r.Doc.Bad, Good: r.Doc.Good, DocumentsFix: r.Doc.Fix != "", IsDrift: r.Scope == rule.Drift,
		})
	}
	return examples
}

func listContracts() []string { return new(contract.Catalog).Names() }

// computeNewHandoff returns the change that `handoff new` makes in the directory of handoff.
func (c *checker) computeNewHandoff(handoff handoffFile, contractName string) document.Change {
	c.t.Helper()
	return evaluate(c, handoff, func(in analysis.Input) (document.Change, error) {
		creation, err := analysis.New(in, analysis.NewRequest{Contract: contractName}, nil)
		return creation.Change, err
	})
}
