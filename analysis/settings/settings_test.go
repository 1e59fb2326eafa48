package settings

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"handoff/analysis"
	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/rule"
)

const teamTemplate = "# Handoff: {task}\n\n## Where we are\n\n{state}\n\n## What comes next\n\n{steps}\n"

// fixture is a checkout directory and an empty user configuration directory.
type fixture struct {
	*Loader
	t    *testing.T
	root string
}

func newFixture(t *testing.T) *fixture {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	return &fixture{Loader: NewLoader(), t: t, root: filepath.Join(t.TempDir(), "repo")}
}

func (f *fixture) writeFile(name, text string) { mustWrite(f.t, filepath.Join(f.root, name), text) }

func (f *fixture) loadSettings() *Settings { return f.Load(f.root, f.root) }

// detectContract returns the contract name of the file name with content text, or "".
func (f *fixture) detectContract(name, text string) string {
	path := filepath.Join(f.root, name)
	doc, err := document.Parse(text, nil)
	if err != nil {
		f.t.Fatal(err)
	}
	config := f.Load(filepath.Dir(path), f.root).Config
	recognition := analysis.Detect(analysis.Input{Doc: doc, Path: path, RepositoryRoot: f.root, Config: config})
	if recognition.Contract == nil {
		return ""
	}
	return recognition.Contract.Name
}

func mustWrite(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestLaterSourcesOverrideAllButOffline(t *testing.T) {
	f := newFixture(t)
	mustWrite(t, UserFile(), "offline = true\n[rules]\npr-state = 'hint'\nhead-moved = 'hint'\nci-state = 'hint'\n")
	f.writeFile(FileName, "offline = false\n[rules]\nhead-moved = 'info'\nci-state = 'info'\n")
	f.SetEditor([]byte(`{"handoff": {"offline": false, "template": null, "aliases": [], "rules": {"ci-state": "off"}}}`))
	s := f.loadSettings()
	levels := s.Config.Levels
	if !s.Offline || len(s.Files) != 2 || s.Problems != nil || levels["pr-state"] != rule.Hint || levels["head-moved"] != rule.Info ||
		levels["ci-state"] != rule.Off {
		t.Errorf("got %+v with levels %v", s, levels)
	}
}

func TestGlobsAreRelativeToNearestSettingsFile(t *testing.T) {
	f := newFixture(t)
	f.writeFile(FileName, "exclude = ['old', './drafts/']\n[contracts]\n'notes/**' = 'bullets'\n'notes/short/*.md' = 'compact'\n")
	f.writeFile("app/"+FileName, "[contracts]\n'/log.md' = 'lineage'\n")
	for name, expected := range map[string]string{
		"notes/a.md": "bullets", "notes/short/a.md": "compact", "old/x/HANDOFF.md": "", "drafts/HANDOFF.md": "",
		"HANDOFF.md": "freeform", "app/log.md": "lineage", "app/notes/a.md": "", "log.md": "",
	} {
		if actual := f.detectContract(name, "Some words.\n"); actual != expected {
			t.Errorf("%s has contract %q, expected %q", name, actual, expected)
		}
	}
}

func TestInvalidSettingsAreIgnoredIndividually(t *testing.T) {
	for _, c := range []struct{ invalid, message string }{
		{"exclud = []", `did you mean "exclude"`},
		{"exclude = ['[']", "not a valid glob"},
		{"exclude = ['" + strings.Repeat("{"+strings.Repeat("?,", 500)+"}", 4) + "']", "commas"},
		{"exclude = 'a'", "list of strings"},
		{"rules.head-move = 'off'", `did you mean "head-moved"`},
		{"rules.pr-state = false", "off, hint, info, warning, error"},
		{"contracts.'*.md' = 'bullet'", "bullets, compact"},
		{"aliases.Nothing = ['Rien']", "Next steps"},
		{"trackers.a = {pattern = 'A)|(B', url = 'https://example.com/{id}'}", "regexp"},
		{"trackers.a = {pattern = 'A*', url = 'https://example.com/{id}'}", "empty text"},
		{"trackers.a = {pattern = 'A', url = 'command:open?{id}'}", "http or https"},
		{"trackers.a = {pattern = 'A', url = 'https://example.com{id}'}", "http or https"},
		{"trackers.a = {pattern = 'A', url = 'https://example.com/{id}', command = ['a']}", "pattern, url"},
		{"hosts = ['example.com']", "only user settings"},
		{"probes.a = {pattern = 'A', command = ['a']}", "only user settings"},
		{"launch.claude = ['a']", "only user settings"},
		{"template = 'none.md'", "no such file"},
		{"template = '../outside.md'", "inside the repository"},
		{"template = '.'", "not a regular file"},
		{"exclude = [\n'a',", "not valid TOML"},
		{"rules.ci-state = 'off'", "not valid TOML"},
		{`"\u001b[2J" = 1`, `"\x1b[2J"`},
	} {
		f := newFixture(t)
		f.writeFile(FileName, "# Settings\nrules.ci-state = 'hint'\n"+c.invalid)
		s, user := f.loadSettings(), f.User()
		if len(s.Problems) != 1 || s.Problems[0].Line < 3 || !strings.Contains(s.Problems[0].String(), FileName+":") ||
			!strings.Contains(s.Problems[0].Message, c.message) {
			t.Errorf("%s: expected one problem with %q, got %v", c.invalid, c.message, s.Problems)
		}
		if s.Config.Levels["ci-state"] != rule.Hint || s.Offline || s.Config.Trackers != nil ||
			len(user.Hosts)+len(user.Probes)+len(user.Launch) > 0 {
			t.Errorf("%s: got %+v, %+v and %+v", c.invalid, s, s.Config, user)
		}
	}
}

func TestProblemsHaveTheirLineInAnyEncoding(t *testing.T) {
	const text = "[trackers.jira]\npattern = 'A-1'\n\nurl = 'nowhere'\n[rules]\n'nope' = 'off'\n"
	utf16, err := document.Encode("\uFEFF"+text, "\xff\xfe")
	if err != nil {
		t.Fatal(err)
	}
	for _, bytes := range []string{
		text, "\uFEFF" + text, strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r"), utf16,
	} {
		f := newFixture(t)
		f.writeFile(FileName, bytes)
		if problems := f.loadSettings().Problems; len(problems) != 2 || problems[0].Line != 4 || problems[1].Line != 6 {
			t.Errorf("%q: got %v", bytes, problems)
		}
	}
}

func TestInvalidOfflineSettingForcesOffline(t *testing.T) {
	for _, text := range []string{
		"offline = 'true'", "offline = yes", "ofline = true", "Offline = true", "[rules]\noffline = true", "a = \noffline = true",
		"\xff\x00\xc3", strings.Repeat("#", maxFileBytes+1),
	} {
		f := newFixture(t)
		f.writeFile(FileName, text)
		if s := f.loadSettings(); !s.Offline || len(s.Problems) != 1 || !strings.Contains(s.Problems[0].Message, "working offline") {
			t.Errorf("%.40q: got %+v", text, s)
		}
	}
}

func TestHostsAndProgramsRequireUserScope(t *testing.T) {
	f := newFixture(t)
	mustWrite(t, UserFile(), `hosts = ["git.example.com", "https://example.com/"]
probes.job = {pattern = 'job-\d+', command = ["jobctl", "{id}"]}
launch = {Claude = ["claude", "-v"], codex = ["./codex"]}`)
	f.writeFile(FileName, `trackers.job = {pattern = '.+', url = "https://example.com/{id}"}`)
	f.SetEditor([]byte(`{"hosts": ["other.example.com"], "probes": {"job": {"pattern": "x", "command": ["other"]}}}`))
	user, s := f.User(), f.loadSettings()
	if !slices.Equal(user.Hosts, []string{"git.example.com"}) || user.Probes["job"][0] != "jobctl" || len(user.Launch) != 1 ||
		user.Launch["claude"] == nil || len(s.Problems) != 4 {
		t.Errorf("got %+v and %v", user, s.Problems)
	}
	list := s.Config.Trackers.List
	if len(list) != 2 || !list[0].Probe || list[1].Probe || !list[0].Pattern.MatchString("job-1") || list[0].Pattern.MatchString("a-job-1") {
		t.Errorf("got %+v", list)
	}
}

func TestTemplateBecomesAContract(t *testing.T) {
	f := newFixture(t)
	f.writeFile("docs/handoff [form].md", teamTemplate)
	f.writeFile(FileName, "template = 'docs/handoff [form].md'\ncontracts.'notes/*' = 'template'\naliases.'Where we are' = ['Stand']\n")
	if s := f.loadSettings(); s.Problems != nil || !slices.Contains(s.Config.Catalog.Team.Sections[0].Names, "Stand") {
		t.Fatalf("got %+v", s)
	}
	for name, expected := range map[string]string{
		"HANDOFF.md": contract.TeamName, "notes/a.md": contract.TeamName, "docs/handoff [form].md": "",
	} {
		if actual := f.detectContract(name, "# Handoff\n"); actual != expected {
			t.Errorf("%s has contract %q, expected %q", name, actual, expected)
		}
	}
}

func TestOnlyUserFileMayBeExternalSymlink(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "outside")
	mustWrite(t, outside, "# private\nrules.pr-state = 'hint'\n")
	for _, name := range []string{"", FileName, "form.md"} {
		f := newFixture(t)
		link := filepath.Join(f.root, name)
		if name == "" {
			link = UserFile()
		} else if name != FileName {
			f.writeFile(FileName, "template = 'form.md'")
		}
		if os.MkdirAll(filepath.Dir(link), 0o700) != nil || os.Symlink(outside, link) != nil {
			t.Skip("cannot make links here")
		}
		s := f.loadSettings()
		followed := s.Config.Levels["pr-state"] == rule.Hint
		if followed != (name == "") || !followed && (len(s.Problems) != 1 || !strings.Contains(s.Problems[0].Message, "path outside")) {
			t.Errorf("%q: got %+v", name, s)
		}
	}
}

func TestSettingsAreCachedUntilAFileChanges(t *testing.T) {
	f := newFixture(t)
	sub := filepath.Join(f.root, "docs")
	last := f.Load(sub, f.root)
	if f.Reload() || f.SetEditor(nil) || f.loadSettings() != last {
		t.Fatal("unchanged settings were not kept")
	}
	for _, step := range []struct{ path, text string }{
		{filepath.Join(f.root, FileName), "template = 'form.md'"},
		{filepath.Join(f.root, "form.md"), teamTemplate},
		{UserFile(), "offline = true "},
		{UserFile(), "offline = false"},
		{filepath.Join(sub, FileName), ""},
	} {
		mustWrite(t, step.path, step.text)
		if f.Load(sub, f.root) != last || !f.Reload() || f.Load(sub, f.root) == last || f.Reload() {
			t.Errorf("writing %s did not change the settings exactly once", step.path)
		}
		last = f.Load(sub, f.root)
	}
}
