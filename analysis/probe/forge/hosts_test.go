package forge_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"handoff/analysis/fact"
	"handoff/analysis/probe/forge"
	"handoff/analysis/probe/forge/forgetest"
)

func (f fixture) writeFile(path, text string) {
	f.Helper()
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		f.Fatal(err)
	}
}

func (f fixture) writeHostsFile(yaml string) {
	f.writeFile(filepath.Join(os.Getenv("GH_CONFIG_DIR"), "hosts.yml"), yaml)
}

// installScript prepends a shell script called name to PATH, and returns a function that counts its invocations.
func (f fixture) installScript(name, script string) func() int {
	if runtime.GOOS == "windows" {
		f.Skip("requires a POSIX shell")
	}
	path := filepath.Join(f.TempDir(), name)
	f.writeFile(path, "#!/bin/sh\necho >>\"$0.runs\"\n"+script+"\n")
	f.Setenv("PATH", filepath.Dir(path)+string(os.PathListSeparator)+os.Getenv("PATH"))
	return func() int {
		runs, _ := os.ReadFile(path + ".runs")
		return len(runs)
	}
}

func TestResolveRemote(t *testing.T) {
	f := newFixture(t, true)
	f.Prober = forge.New([]string{"GHE.example.com:8443"})
	f.writeHostsFile("code.example.com:\n  user: octocat\n")
	countSSHRuns, countGHRuns := f.installScript("ssh", "exit 1"), f.installScript("gh", "exit 1")
	for remote, host := range map[string]string{
		"https://github.com/acme/widgets":                  "github.com",
		"https://user:secret@www.GitHub.com/acme/widgets/": "github.com",
		"git@github.com:acme/widgets.git":                  "github.com",
		"org-1@github.com:/acme/widgets.git":               "github.com",
		"ssh://git@ssh.github.com:443/acme/widgets.git":    "github.com",
		"git://github.com/acme/widgets.git":                "github.com",
		"git@ghe.example.com:acme/widgets.git":             "ghe.example.com:8443",
		"https://code.example.com:22/acme/widgets.git":     "code.example.com",
		f.repo.RemoteURL():                                 forgetest.Host,
	} {
		f.expectValue(fact.ResolveRemote{RemoteURL: remote}, fact.Repo{Host: host, Owner: "acme", Name: "widgets"})
	}
	for _, remote := range []string{
		"", "acme/widgets", "/srv/widgets.git", `C:\acme\widgets`, "C:/acme/widgets", "file:///acme/widgets", "ext::sh -c a/b",
		"https://github.com/acme", "https://github.com/a/b/c", "-oOption:acme/widgets", "ssh://a$b/acme/widgets",
	} {
		f.expectUnknown(fact.ResolveRemote{RemoteURL: remote}, "not a GitHub repository")
	}
	f.expectUnknown(fact.ResolveRemote{RemoteURL: "https://github.com.example.com/acme/widgets"}, "not a known GitHub host")
	f.expectUnknown(fact.OpenPulls{Repo: fact.Repo{Host: "example.com", Owner: "a", Name: "b"}}, "not a known GitHub host")
	f.expectRequestCount(0)
	if countSSHRuns()+countGHRuns() > 0 {
		t.Errorf("ssh ran %d times and gh %d", countSSHRuns(), countGHRuns())
	}
}

func TestSSHAlias(t *testing.T) {
	ssh, err := exec.LookPath("ssh")
	if err != nil && os.Getenv("HANDOFF_TEST_ALL") == "1" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	f := newFixture(t, true)
	configPath := filepath.Join(t.TempDir(), "config")
	f.writeFile(configPath, "Host work\n  HostName ssh.github.com\nHost other\n  HostName git.example.com\n")
	// ssh reads its configuration from the home directory in the passwd entry, and ignores HOME.
	f.installScript("ssh", "exec '"+ssh+"' -F '"+configPath+`' "$@"`)
	f.expectValue(fact.ResolveRemote{RemoteURL: "work:acme/widgets.git"}, fact.Repo{Host: "github.com", Owner: "acme", Name: "widgets"})
	f.expectUnknown(fact.ResolveRemote{RemoteURL: "git@other:acme/widgets.git"}, "git.example.com is not a known GitHub host")
}

func TestLogin(t *testing.T) {
	f := newFixture(t, false)
	login := fact.Login{Host: forgetest.Host}
	countGHRuns := f.installScript("gh", "echo "+forgetest.Token)
	f.Setenv("GH_PATH", "")
	actual, _ := f.measureQuery(login).Value.(fact.LoginStatus)
	if actual.LoggedIn || !strings.HasPrefix(actual.Description, "not logged in") {
		t.Errorf("got %+v", actual)
	}
	f.expectRequestCount(0)

	f.writeHostsFile(forgetest.Host + ":\n  oauth_token: expired\n")
	f.expectUnknown(login, "rejected the token; run `gh auth login --hostname github.localhost`")

	f.writeHostsFile(forgetest.Host + ":\n  user: octocat\n")
	f.expectValue(login, fact.LoginStatus{LoggedIn: true, Description: "logged in as octocat"})
	f.expectValue(login, fact.LoginStatus{LoggedIn: true, Description: "logged in as octocat"})
	if countGHRuns() != 1 {
		t.Errorf("gh ran %d times", countGHRuns())
	}

	f.Setenv("GH_TOKEN", "expired")
	f.expectUnknown(login, "put another token in GH_TOKEN")
}
