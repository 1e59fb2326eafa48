package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"handoff/cmd/internal/setup"
)

func TestSetupPrintsInstructionsToStderr(t *testing.T) {
	_, sh := newFixture(t)
	for _, name := range setup.ListTargetNames() {
		result := sh.Run("setup", name).ExpectStatus(0).ExpectStdout("handoff").ExpectStderr(" this ").ExpectOmitted("not on PATH")
		if strings.HasPrefix(result.Stdout, "{") {
			result.Decode(new(map[string]any))
		}
	}
	sh.Env = append(sh.Env, "PATH="+t.TempDir())
	sh.Run("setup", "claude").ExpectStatus(0).ExpectStderr("not on PATH")
}

func TestHelixKeepsOtherServers(t *testing.T) {
	_, sh := newFixture(t)
	sh.Run("setup", "helix").ExpectStdout(`["marksman", "markdown-oxide", "handoff"]`)
	const userConfig = `[language-server.spelling]
command = "spelling-ls"
[[language]]
name = "markdown"
text-width = 72
language-servers = [{ name = "marksman", except-features = ["format"] }, "spelling"]`
	sh.Configure("helix/languages.toml", userConfig)
	added := sh.Run("setup", "helix").ExpectStatus(0).ExpectStdout("except-features", "spelling").ExpectOmitted("markdown-oxide").Stdout
	sh.Configure("helix/languages.toml", userConfig+added)
	sh.Run("setup", "helix").ExpectStatus(2).ExpectStderr("already has")

	sh.RunCommand(sh.ToolCommand("hx", "--health", "markdown")).ExpectStatus(0).ExpectStdout("marksman:", "spelling:", "handoff:").
		ExpectOmitted("markdown-oxide", "'handoff' not found", "Error")
}

func TestNeovimStartsTheServer(t *testing.T) {
	repo, sh := newFixture(t)
	repo.WriteFile("HANDOFF.md", buildHandoff("Fixed in commit `"+missingCommit+"`."))
	sh.Configure("nvim/init.lua", sh.Run("setup", "neovim").Stdout)
	const show = `lua vim.wait(30000, function() return #vim.diagnostic.get(0) > 0 end); io.write(vim.inspect(vim.diagnostic.get(0)))`
	sh.RunCommand(sh.ToolCommand("nvim", "--headless", "-n", "HANDOFF.md", "-c", show, "-c", "qa!")).ExpectStatus(0).
		ExpectStdout("commit-missing")
}

func TestVSCodeProblemMatcherParsesFindings(t *testing.T) {
	repo, sh := newFixture(t)
	repo.WriteFile("my notes/HANDOFF.md", buildHandoff("Fixed in commit `"+missingCommit+"`."))
	var file struct {
		Tasks []struct {
			Args           []string
			ProblemMatcher struct{ Pattern struct{ Regexp string } }
		}
	}
	sh.Run("setup", "vscode").Decode(&file)
	task := file.Tasks[0]
	found := regexp.MustCompile("(?m)"+task.ProblemMatcher.Pattern.Regexp).FindAllStringSubmatch(sh.Run(task.Args...).Stdout, -1)
	if len(found) != 1 || filepath.ToSlash(found[0][1]) != "my notes/HANDOFF.md" || found[0][2] != "3" || found[0][4] != "warning" ||
		found[0][6] != "commit-missing" {
		t.Errorf("the task found %q", found)
	}
}

func TestPreCommitEntriesMatchAndRun(t *testing.T) {
	repo, sh := newFixture(t)
	manifest, err := os.ReadFile("../../.pre-commit-hooks.yaml")
	if err != nil {
		t.Fatal(err)
	}
	args := strings.Fields(regexp.MustCompile(`entry: handoff (.*)`).FindStringSubmatch(string(manifest))[1])
	sh.Run("setup", "pre-commit").ExpectStdout("entry: handoff " + strings.Join(args, " ") + "\n")
	repo.WriteFile("README.md", "Fixed in commit `"+missingCommit+"`.\n")
	repo.WriteFile("HANDOFF.md", buildHandoff("Fixed in commit `"+missingCommit+"`."))
	sh.Run(append(args, "README.md")...).ExpectSilence()
	sh.Run(append(args, "README.md", "HANDOFF.md")...).ExpectStatus(1).ExpectStdout("HANDOFF.md:3:").ExpectOmitted("README")
}

func TestWorkflowPassesActionlint(t *testing.T) {
	repo, sh := newFixture(t)
	repo.WriteFile(".github/workflows/handoff.yml", sh.Run("setup", "github-actions").Stdout)
	sh.RunCommand(sh.ToolCommand("actionlint")).ExpectSilence()
}
