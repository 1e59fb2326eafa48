package analysis

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"handoff/analysis/note"
	"handoff/analysis/redact"
	"handoff/analysis/rule"
	"handoff/snippets"
)

// Launch is the command that starts the successor session of a handoff.
type Launch struct {
	// Name is the session name, and Dir is the working directory.
	Name, Dir string
	Args      []string
}

// CommandLine returns l as a POSIX shell command.
func (l Launch) CommandLine() string {
	return snippets.QuoteShell("cd", l.Dir) + " && " + snippets.QuoteShell(l.Args...)
}

// ListHarnesses returns the sorted names of the built-in harnesses and of those in commands, the user's launch settings.
func ListHarnesses(commands map[string][]string) []string {
	names := slices.AppendSeq([]string{note.ClaudeCode, note.Codex, note.OpenCode}, maps.Keys(commands))
	slices.Sort(names)
	return slices.Compact(names)
}

// Launch returns the command for harness, or if that is empty, for the harness that the handoff states.
// The handoff's text selects only a name: the executable is a built-in harness or comes from commands.
func (h *Handoff) Launch(harness string, commands map[string][]string) (Launch, error) {
	if err := h.validateForLaunch(); err != nil {
		return Launch{}, err
	}
	known := ListHarnesses(commands)
	harness = cmp.Or(strings.ToLower(harness), h.note.FindHarness())
	switch {
	case harness == "":
		return Launch{}, fmt.Errorf(`cannot launch: the file states no harness, or several; add "Harness: Claude Code" or pass --harness %s`,
			strings.Join(known, "|"))
	case !slices.Contains(known, harness):
		return Launch{}, fmt.Errorf("unknown harness %q; valid harnesses: %s", harness, strings.Join(known, ", "))
	case h.repo.IsUnavailable():
		return Launch{}, errors.New("cannot launch: " + h.repo.UnavailableReason)
	}
	launch := Launch{Dir: cmp.Or(h.repo.Root(), filepath.Dir(h.in.Path)), Args: slices.Clone(commands[harness])}
	if launch.Args == nil {
		launch.Args = []string{harness}
	}
	launch.Name = slugify(strings.TrimSuffix(filepath.Base(h.in.Path), filepath.Ext(h.in.Path)))
	// "HANDOFF" alone would be the session name in every repository.
	if launch.Name == "" || strings.EqualFold(launch.Name, "handoff") {
		launch.Name = slugify(filepath.Base(launch.Dir) + " handoff")
	}
	switch harness {
	case note.ClaudeCode:
		launch.Args = append(launch.Args, "--name", launch.Name)
	case note.OpenCode:
		launch.Args = append(launch.Args, "--prompt")
	}
	const promptFormat = "You are %s. Read the handoff %s in full, check it with handoff pickup, then do its first action."
	launch.Args = append(launch.Args, fmt.Sprintf(promptFormat, launch.Name, h.in.Path))
	if paths := launch.Dir + " " + h.in.Path; snippets.EscapeLine(redact.Text(paths)) != paths {
		return Launch{}, errors.New("cannot launch: the path contains a control character or a possible secret; rename it")
	}
	return launch, nil
}

// validateForLaunch returns an error if the handoff is empty, or has a placeholder or a finding of level error.
func (h *Handoff) validateForLaunch() error {
	const maxListedFindings = 5
	var problems []string
	for _, finding := range h.Findings() {
		if finding.Level == rule.Error || finding.Rule == "placeholder-left" {
			problems = append(problems, fmt.Sprintf("line %d: %s [%s]", h.in.Doc.LineNumber(finding.Span), finding.Message, finding.Rule))
		}
	}
	switch {
	case strings.TrimSpace(h.in.Doc.Text) == "":
		return errors.New("cannot launch: the file is empty")
	case len(problems) > 0:
		return fmt.Errorf("cannot launch: the file has errors or unfilled placeholders (%d); run `handoff check`\n%s",
			len(problems), strings.Join(problems[:min(len(problems), maxListedFindings)], "\n"))
	}
	return nil
}
