// Package detect decides whether a file is a handoff, and which contract it follows.
package detect

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"handoff/analysis/contract"
	"handoff/analysis/document"
)

// Method identifies how a file was detected as a handoff.
type Method uint8

// The methods, in ascending order of precedence.
const (
	NotHandoff Method = iota
	ByName
	BySections
	ByLocation
	BySettings
	ByDeclaration
)

// Result is the classification of a file.
type Result struct {
	Method Method
	// Contract is nil if Method is NotHandoff.
	Contract *contract.Contract
	// Reason explains the classification in a clause, such as "it declares its contract".
	Reason string
	// IsDisabled is true if the file or the settings opt out.
	IsDisabled bool
	// IsNamedAsHandoff is true for a non-handoff whose name, directory or title suggests a handoff. It is checked for secrets only.
	IsNamedAsHandoff bool
	// UnknownName is a declared contract name that is not in the catalog. Declaration is the span of the declaring comment.
	UnknownName string
	Declaration document.Span
}

// IsExplicit reports whether the author or the settings selected the contract, in which case all its rules apply.
func (r Result) IsExplicit() bool { return r.Method >= ByLocation }

// Location holds the slash-separated paths of a file. Both are empty for a buffer with no file.
type Location struct {
	// Path is relative to the checkout root. Outside a checkout it is the last two path components.
	Path string
	// SettingsPath is relative to the base directory of the globs in the settings.
	SettingsPath string
	// ForcedContract is the contract selected by --contract or by a companion file, or nil.
	ForcedContract *contract.Contract
}

// Detect classifies the file at location, and selects its contract from catalog.
func Detect(catalog *contract.Catalog, outline *contract.Outline, location Location) Result {
	result := classifyFile(catalog, outline, location)
	result.IsNamedAsHandoff = result.Method == NotHandoff && !result.IsDisabled && isNamedAsHandoff(outline.Doc, location.Path)
	return result
}

func classifyFile(catalog *contract.Catalog, outline *contract.Outline, location Location) Result {
	if catalog.Template != "" && catalog.Template == location.SettingsPath {
		return Result{IsDisabled: true, Reason: "it is the template configured in the settings"}
	}
	matchesPath := func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, location.SettingsPath) }
	name, declaration := findDeclaration(catalog, outline.Doc)
	switch {
	case strings.EqualFold(name, "off"):
		return Result{IsDisabled: true, Reason: "it opts out"}
	case name != "":
		result := Result{Method: ByDeclaration, Contract: catalog.Lookup(name), Reason: "it declares its contract", Declaration: declaration}
		if result.Contract == nil {
			result.Contract, result.UnknownName = catalog.Lookup(contract.FreeformName), name
		}
		return result
	case location.ForcedContract != nil:
		return Result{Method: BySettings, Contract: location.ForcedContract, Reason: "its contract is set by --contract or by its companion file"}
	case slices.ContainsFunc(catalog.Exclude, matchesPath):
		return Result{IsDisabled: true, Reason: "the settings exclude it"}
	}
	lowerPath := strings.ToLower(location.Path)
	if reason := explainSupportFile(lowerPath); reason != "" {
		return Result{Reason: reason}
	}
	for _, glob := range catalog.Globs {
		if selected := catalog.Lookup(glob.Contract); selected != nil && matchesPath(glob.Pattern) {
			return Result{Method: BySettings, Contract: selected, Reason: fmt.Sprintf("it matches the glob %q in the settings", glob.Pattern)}
		}
	}
	for _, candidate := range catalog.All() {
		for _, pattern := range candidate.Locations {
			if doublestar.MatchUnvalidated("**/"+pattern, lowerPath) {
				return Result{Method: ByLocation, Contract: candidate, Reason: fmt.Sprintf("its path matches the contract's glob %q", pattern)}
			}
		}
	}
	result := classifyContent(catalog, outline, location.Path)
	if result.Method != NotHandoff && catalog.Team != nil {
		return Result{Method: BySettings, Contract: catalog.Team, Reason: result.Reason + ", and a template is configured in the settings"}
	}
	return result
}

// findDeclaration returns the contract name that doc declares, or "". The span is empty unless a comment declares it.
func findDeclaration(catalog *contract.Catalog, doc *document.Document) (string, document.Span) {
	isValid := func(name string) bool { return catalog.Lookup(name) != nil || strings.EqualFold(name, "off") }
	for span, text := range doc.Comments("handoff") {
		value, hasColon := strings.CutPrefix(text, ":")
		name := strings.TrimSpace(value)
		// Other tools delimit regions with comments such as "handoff:start", so an unknown name requires a leading space.
		if hasColon && (isValid(name) || strings.IndexFunc(value, unicode.IsSpace) == 0 && isPlausibleContractName(name)) {
			return name, span
		}
	}
	// "contract" is a common front matter key, so unknown values are ignored.
	if name := doc.FrontMatterValue("contract"); isValid(name) {
		return name, document.Span{}
	}
	return "", document.Span{}
}

func isPlausibleContractName(word string) bool {
	return word != "" && !strings.ContainsAny(word, " \n") && !slices.Contains([]string{"start", "end", "begin"}, strings.ToLower(word))
}

func classifyContent(catalog *contract.Catalog, outline *contract.Outline, file string) Result {
	const minSections = 4
	if reason := explainExclusion(outline.Doc, strings.ToLower(file), catalog.Team != nil); reason != "" {
		return Result{Reason: reason}
	}
	var best *contract.Contract
	bestRatio := 0.5
	for _, candidate := range catalog.All() {
		if candidate.HasTrait(contract.PermanentSkill) {
			continue
		}
		count := outline.CountNamedSections(candidate)
		if ratio := float64(count) / float64(len(candidate.Sections)); count >= minSections && ratio > bestRatio {
			best, bestRatio = candidate, ratio
		}
	}
	if best != nil {
		return Result{Method: BySections, Contract: best, Reason: "it has most of that contract's sections"}
	}
	reason, isHandoff := classifyByScore(outline, file)
	if !isHandoff {
		return Result{Reason: reason}
	}
	return Result{Method: ByName, Contract: catalog.Lookup(contract.FreeformName), Reason: reason}
}
