package settings

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/pathutil"
	"handoff/analysis/rule"
)

func (b *builder) applyOffline(v value) {
	offline, ok := v.data.(bool)
	if !ok {
		v.addProblem("must be true or false, not %#v", v.data)
	}
	b.settings.Offline = b.settings.Offline || offline
}

func (b *builder) applyTemplate(v value) {
	name, ok := v.parseString("docs/HANDOFF_TEMPLATE.md")
	if !ok || name == "" || b.origin.allowedRoot == "" {
		return
	}
	path := filepath.Join(b.origin.root, filepath.FromSlash(name))
	if filepath.IsAbs(name) || !pathutil.Contains(b.origin.allowedRoot, path) {
		v.addProblem("%q must be a relative path inside the repository", name)
		return
	}
	team, err := parseTeamContract(b.files.read(path, b.origin.allowedRoot))
	if err != nil {
		v.addProblem("cannot use %q in %s: %v", name, b.origin.root, err)
		return
	}
	relative, _ := filepath.Rel(b.origin.root, path)
	b.config.Catalog = contract.Catalog{Template: filepath.ToSlash(relative)}
	b.config.Catalog.SetTeam(team)
}

func parseTeamContract(template file) (*contract.Contract, error) {
	if !template.exists || template.failure != "" {
		return nil, errors.New(cmp.Or(template.failure, "no such file"))
	}
	doc, err := document.Parse(template.text, nil)
	if err != nil {
		return nil, err
	}
	return contract.FromTemplate(doc)
}

func (b *builder) applyContracts(v value) {
	var globs []contract.Glob
	for _, entry := range v.parseTable(`"notes/*.md" = "bullets"`) {
		name, ok := entry.parseString(contract.DefaultName)
		if !ok || !entry.checkChoice(strings.ToLower(name), "contract", b.config.Catalog.Names()) {
			continue
		}
		if pattern, ok := entry.parseGlob(entry.name); ok {
			globs = append(globs, contract.Glob{Pattern: pattern, Contract: name})
		}
	}
	// TOML tables are unordered, so the longest glob counts as the most specific.
	slices.SortStableFunc(globs, func(g, h contract.Glob) int { return len(h.Pattern) - len(g.Pattern) })
	b.config.Catalog.Globs = append(globs, b.config.Catalog.Globs...)
}

func (b *builder) applyExclude(v value) {
	patterns, _ := v.parseStringList(`["vendor/**"]`)
	for _, pattern := range patterns {
		if pattern, ok := v.parseGlob(pattern); ok {
			// A pattern that matches a directory also excludes its contents.
			b.config.Catalog.Exclude = append(b.config.Catalog.Exclude, pattern, pattern+"/**")
		}
	}
}

// parseGlob validates raw, strips a leading "./" or "/", and expands a trailing "/" to "/**".
func (v value) parseGlob(raw string) (string, bool) {
	pattern := strings.TrimPrefix(strings.TrimPrefix(raw, "./"), "/")
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	// Each group of alternatives multiplies the matching time.
	const maxGroups, maxCommas = 4, 40
	isTooComplex := strings.Count(pattern, "{") > maxGroups || strings.Count(pattern, ",") > maxCommas
	if pattern == "" || isTooComplex || !doublestar.ValidatePattern(pattern) {
		v.addProblem(`%q is not a valid glob; use *, **, ?, [a-z] and up to %d {a,b} with %d commas in all, as in "notes/**/*.md"`,
			raw, maxGroups, maxCommas)
		return "", false
	}
	return pattern, true
}

func (b *builder) applyAliases(v value) {
	for _, entry := range v.parseTable(`"Next steps" = ["Prochaines étapes"]`) {
		if names, ok := entry.parseStringList(`["Prochaines étapes"]`); ok {
			if err := b.config.Catalog.AddAlias(entry.name, names); err != nil {
				entry.addProblem("%v", err)
			}
		}
	}
}

func (b *builder) applyRules(v value) {
	for _, entry := range v.parseTable(`head-moved = "info"`) {
		if !entry.checkChoice(entry.name, "rule", RuleNames()) {
			continue
		}
		name, _ := entry.data.(string)
		if level, ok := rule.ParseLevel(name); ok {
			b.config.Levels[entry.name] = level
		} else {
			entry.addProblem("invalid level %#v; valid values are %s", entry.data, strings.Join(rule.LevelNames, ", "))
		}
	}
}

// RuleNames lists the rules, sorted.
func RuleNames() []string {
	var names []string
	for _, r := range rule.All() {
		names = append(names, r.Name)
	}
	return names
}
