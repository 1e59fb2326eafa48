// Package rule defines the lint rules, one per file. A rule's file has its documentation and, unless it only reports
// mismatches from claim verification, its check and fixes.
package rule

import (
	"slices"
	"strings"
	"sync"

	"handoff/analysis/claim"
)

// Level is the severity of a finding.
type Level uint8

// The levels, in ascending severity.
const (
	Off Level = iota
	Hint
	Info
	Warning
	Error
)

// LevelNames is indexed by Level.
var LevelNames = []string{"off", "hint", "info", "warning", "error"}

func (l Level) String() string { return LevelNames[l] }

// ParseLevel returns the Level called name, ignoring case.
func ParseLevel(name string) (Level, bool) {
	index := slices.Index(LevelNames, strings.ToLower(name))
	return Level(max(index, 0)), index >= 0
}

// Scope selects the handoffs that a rule applies to.
type Scope uint8

// The scopes.
const (
	// PerContract rules apply where the contract lists them.
	PerContract Scope = iota
	// AllHandoffs rules apply to every handoff.
	AllHandoffs
	// Drift rules compare a current handoff with measured facts.
	Drift
)

// Rule is one lint rule.
type Rule struct {
	Name  string
	Level Level
	Scope Scope
	Doc   Doc
	Check func(*Pass)
	// Mismatches lists the verification mismatches that the rule reports.
	Mismatches []claim.Mismatch

	// runsOnBlankFile enables the rule in a file that has only a title.
	// runsOnInferredContract enables it, at level Info, when the contract is inferred from the sections.
	runsOnBlankFile, runsOnInferredContract bool
}

// Doc is the documentation of a rule. Its examples run as tests.
type Doc struct {
	Summary, Rationale string
	// Precondition describes the repository state that the examples assume, if any.
	Precondition string
	// Bad and Good are complete handoffs if they start with a declaration. Otherwise they replace
	// the same sections in a complete handoff for Contract, which defaults to freeform.
	Contract, Bad, Good string
	Fix, Exceptions     string
}

var rules []*Rule

// register must be called only to initialize a package-level variable.
func register(rule Rule, doc Doc) *Rule {
	rule.Doc = doc
	rules = append(rules, &rule)
	return &rule
}

// All returns the rules, sorted by name.
var All = sync.OnceValue(func() []*Rule {
	return slices.SortedFunc(slices.Values(rules), func(a, b *Rule) int { return strings.Compare(a.Name, b.Name) })
})

// ForMismatch returns the rule that reports mismatch.
func ForMismatch(mismatch claim.Mismatch) *Rule {
	return rules[slices.IndexFunc(rules, func(rule *Rule) bool { return slices.Contains(rule.Mismatches, mismatch) })]
}

// Lookup returns the rule called name, or nil.
func Lookup(name string) *Rule {
	if index := slices.IndexFunc(rules, func(rule *Rule) bool { return rule.Name == name }); index >= 0 {
		return rules[index]
	}
	return nil
}
