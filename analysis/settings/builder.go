package settings

import (
	"cmp"
	"slices"
	"strings"

	"handoff/analysis"
	"handoff/analysis/claim"
	"handoff/analysis/redact"
	"handoff/snippets"
)

// scope is a bit set of source kinds.
type scope uint8

const (
	userScope scope = 1 << iota
	// repositoryScope includes the editor's settings, because a repository can contain them.
	repositoryScope
	anyScope = userScope | repositoryScope
)

// key is a top-level setting.
type key struct {
	name  string
	scope scope
	apply func(*builder, value)
}

// listKeys returns the keys in the order of application: globs and aliases may refer to the template's contract.
func listKeys() []key {
	return []key{
		{"offline", anyScope, (*builder).applyOffline},
		{"template", repositoryScope, (*builder).applyTemplate},
		{"contracts", anyScope, (*builder).applyContracts},
		{"exclude", anyScope, (*builder).applyExclude},
		{"aliases", anyScope, (*builder).applyAliases},
		{"rules", anyScope, (*builder).applyRules},
		{"trackers", anyScope, (*builder).applyTrackers},
		{"hosts", userScope, (*builder).applyHosts},
		{"probes", userScope, (*builder).applyProbes},
		{"launch", userScope, (*builder).applyLaunch},
	}
}

// builder merges sources into Settings.
type builder struct {
	origin                      origin
	files                       fileCache
	values                      map[string][]value
	settings                    Settings
	config                      analysis.Config
	user                        User
	probeTrackers, linkTrackers []claim.Tracker
}

// addSource records the values of s that sourceScope allows. Later sources take precedence.
func (b *builder) addSource(s *source, sourceScope scope) {
	if s.path != "" {
		b.settings.Files = append(b.settings.Files, s.path)
	}
	if s.failure != "" {
		b.addProblem(s.path, s.failureLine, s.failure)
		b.settings.HasUnreadableSource = true
	}
	if s.mayHideOffline {
		b.forceOffline()
	}
	var allowed, forbidden []string
	for _, key := range listKeys() {
		if key.scope&sourceScope != 0 {
			allowed = append(allowed, key.name)
		} else {
			forbidden = append(forbidden, key.name)
		}
	}
	for _, v := range (value{data: s.values, source: s, builder: b}).parseTable("") {
		switch {
		case slices.Contains(forbidden, v.name) && sourceScope == userScope:
			v.addProblem("is a repository setting; move it to the repository's %s", FileName)
		case slices.Contains(forbidden, v.name):
			userFile := cmp.Or(UserFile(), "handoff/config.toml")
			v.addProblem("only user settings may specify hosts and programs; if you trust it, move it to %s", userFile)
		case v.checkChoice(v.name, "setting", allowed):
			b.values[v.name] = append(b.values[v.name], v)
		}
	}
}

func (b *builder) applyValues() *builder {
	for _, key := range listKeys() {
		for _, v := range b.values[key.name] {
			key.apply(b, v)
		}
	}
	if trackers := slices.Concat(b.probeTrackers, b.linkTrackers); len(trackers) > 0 {
		b.config.Trackers = &claim.Trackers{List: trackers}
	}
	slices.SortStableFunc(b.settings.Problems, func(p, q Problem) int {
		return cmp.Or(strings.Compare(p.Path, q.Path), p.Line-q.Line)
	})
	b.settings.Config = &b.config
	return b
}

func (b *builder) addProblem(path string, line int, message string) {
	b.settings.Problems = append(b.settings.Problems, Problem{Path: path, Line: line, Message: snippets.EscapeLine(redact.Text(message))})
}

// forceOffline enables offline mode, because the last problem may hide an "offline = true".
func (b *builder) forceOffline() {
	b.settings.Offline = true
	b.settings.Problems[len(b.settings.Problems)-1].Message += "; working offline until this is fixed"
}
