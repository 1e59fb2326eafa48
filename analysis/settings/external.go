package settings

import (
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"handoff/analysis/claim"
)

func (b *builder) applyTrackers(v value) {
	for _, entry := range v.parseTable(`jira = { pattern = 'APP-\d+', url = "https://tracker.example.com/{id}" }`) {
		if tracker, _, ok := entry.parseTracker([]string{"pattern", "url"}, "url"); ok {
			others := slices.DeleteFunc(b.linkTrackers, func(t claim.Tracker) bool { return t.Name == tracker.Name })
			b.linkTrackers = slices.Insert(others, 0, tracker)
		}
	}
}

// applyProbes keeps each probe's own pattern, so a repository's tracker with the same name cannot select the probe's arguments.
func (b *builder) applyProbes(v value) {
	for _, entry := range v.parseTable(`job = { pattern = 'job-\d+', command = ["jobctl", "show", "{id}"] }`) {
		if tracker, command, ok := entry.parseTracker([]string{"pattern", "command", "url"}, "command"); ok {
			tracker.Probe = true
			b.probeTrackers, b.user.Probes[tracker.Name] = append(b.probeTrackers, tracker), command
		}
	}
}

// parseTracker parses a table whose keys are in fields. "pattern" and requiredField are mandatory.
func (v value) parseTracker(fields []string, requiredField string) (tracker claim.Tracker, command []string, ok bool) {
	tracker.Name = v.name
	problemCount := len(v.builder.settings.Problems)
	for _, field := range v.parseTable(`pattern = 'APP-\d+'`) {
		switch {
		case !field.checkChoice(field.name, "field", fields):
		case field.name == "pattern":
			tracker.Pattern = field.parsePattern()
		case field.name == "url":
			tracker.URL = field.parseURL()
		default:
			command = field.parseCommand(`["jobctl", "show", "{id}"]`)
		}
	}
	if len(v.builder.settings.Problems) > problemCount {
		return tracker, nil, false
	}
	table, _ := v.data.(map[string]any)
	if table["pattern"] == nil || table[requiredField] == nil {
		v.addProblem("needs a pattern and a %s", requiredField)
		return tracker, nil, false
	}
	return tracker, command, true
}

func (v value) parsePattern() *regexp.Regexp {
	text, ok := v.parseString(`APP-[0-9]+`)
	if !ok {
		return nil
	}
	// text is first compiled without anchors, so that "a)|(b" cannot escape them.
	pattern, err := regexp.Compile(text)
	if err == nil {
		pattern, err = regexp.Compile(`^(?:` + text + `)$`)
	}
	if err != nil {
		v.addProblem("%v", err)
	} else if pattern.MatchString("") {
		v.addProblem("%q matches empty text; it must match an id, as APP-[0-9]+ does", text)
	}
	return pattern
}

func (v value) parseURL() string {
	const example = "https://tracker.example.com/{id}"
	text, ok := v.parseString(example)
	if !ok {
		return ""
	}
	// A brace is invalid in a host name, so {id} cannot select the host.
	parsed, err := url.Parse(text)
	isHTTP := err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https")
	if !isHTTP || parsed.Host == "" || parsed.User != nil || !strings.Contains(text, "{id}") {
		v.addProblem("must be an http or https URL without credentials, with {id} after the host, such as %q", example)
	}
	return text
}

func (b *builder) applyHosts(v value) {
	hosts, _ := v.parseStringList(`["github.example.com"]`)
	for _, host := range hosts {
		if parsed, err := url.Parse("https://" + host); err != nil || host == "" || parsed.Host != host {
			v.addProblem(`%q is not a host name, such as "github.example.com"`, host)
			continue
		}
		b.user.Hosts = append(b.user.Hosts, host)
	}
}

func (b *builder) applyLaunch(v value) {
	for _, entry := range v.parseTable(`claude = ["claude", "--verbose"]`) {
		if command := entry.parseCommand(`["claude", "--verbose"]`); command != nil {
			b.user.Launch[strings.ToLower(entry.name)] = command
		}
	}
}

// parseCommand returns a program and its arguments, or nil if v is invalid.
func (v value) parseCommand(example string) []string {
	command, ok := v.parseStringList(example)
	switch {
	case !ok:
	case len(command) == 0 || command[0] == "" || strings.Contains(command[0], "{id}"):
		v.addProblem("must start with a program, as %s does", example)
	case !filepath.IsAbs(command[0]) && strings.ContainsAny(command[0], `/\`):
		// A relative path would be resolved in the current repository.
		v.addProblem("%q must be a name on PATH or an absolute path", command[0])
	default:
		return command
	}
	return nil
}
