//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"handoff/analysis/fact"
	"handoff/analysis/probe/git/gittest"
	"handoff/cmd/handofftest"
	"handoff/lsp/lsptest"
)

// surfaceOutputs maps a command line or an LSP method to its output.
type surfaceOutputs map[string]string

func (s surfaceOutputs) expectOmitted(t *testing.T, texts ...string) {
	t.Helper()
	for surface, output := range s {
		for _, text := range texts {
			if index := strings.Index(output, text); index >= 0 {
				t.Errorf("%s has %q: %q", surface, text, output[max(index-200, 0):min(index+100, len(output))])
			}
		}
	}
}

// collectCommandOutputs runs each command that prints content from HANDOFF.md in repo.
func collectCommandOutputs(repo *gittest.Repo, sh *handofftest.Shell) surfaceOutputs {
	output := surfaceOutputs{}
	for _, line := range []string{
		"check", "check --format json", "check --format sarif", "check --format github",
		"pickup", "pickup HANDOFF.md", "pickup --all", "launch", "doctor", "doctor HANDOFF.md",
	} {
		result := sh.Run(strings.Fields(line)...)
		output[line] = result.Stdout + result.Stderr
	}
	for _, name := range []string{"SessionStart", "PostToolUse"} {
		event, _ := json.Marshal(lsptest.Object{"hook_event_name": name, "cwd": repo.Dir, "tool_name": "Write",
			"tool_input": lsptest.Object{"file_path": "HANDOFF.md"}})
		result := sh.RunWithStdin(string(event), "hook").ExpectStatus(0)
		output["hook "+name] = result.Stdout + result.Stderr
	}
	return output
}

// collectServerOutputs sends each request type at each line of handoff, and returns the responses by method.
func collectServerOutputs(t *testing.T, repo *gittest.Repo, sh *handofftest.Shell, handoff string, settings lsptest.Object) surfaceOutputs {
	var log strings.Builder
	server := sh.Command("lsp")
	server.Stderr = &log
	client := lsptest.NewProcessClient(t, server)
	client.SetSettings(settings)
	client.Initialize(lsptest.Params(t, "vscode", repo.Dir))
	text := client.Open(lsptest.URI(repo.Path("HANDOFF.md")), handoff)
	text.WaitForRule("commit-missing", true)
	output := surfaceOutputs{}
	sendRequest := func(method string, params any) {
		var result any
		err := client.TryCall(method, params, &result)
		output[method] += fmt.Sprintln(result, err)
	}
	for _, method := range []string{"documentLink", "documentSymbol", "codeLens"} {
		sendRequest("textDocument/"+method, text.Params())
	}
	rangeParams := text.Params()
	rangeParams["range"] = lsptest.Object{"start": text.Position(0), "end": text.Position(len(handoff))}
	sendRequest("textDocument/inlayHint", rangeParams)
	resolved := map[any]bool{}
	for offset := range handoff {
		if offset == 0 || handoff[offset-1] != '`' && handoff[offset-1] != '#' && handoff[offset] != '\n' {
			continue
		}
		for _, method := range []string{"hover", "completion", "definition"} {
			sendRequest("textDocument/"+method, text.ParamsAt(offset))
		}
		for _, action := range text.Actions(offset) {
			if !resolved[action["title"]] {
				resolved[action["title"]] = true
				sendRequest("codeAction/resolve", action)
			}
		}
	}
	sendRequest("workspace/executeCommand", lsptest.Object{"command": "handoff.pickup", "arguments": []string{text.URI}})
	for _, message := range client.Messages() {
		var params any
		_ = json.Unmarshal(message.Params, &params)
		output[message.Method] += fmt.Sprintln(params)
	}
	client.Shutdown()
	output["stderr"] = log.String()
	return output
}

func collectAllOutputs(t *testing.T, repo *gittest.Repo, sh *handofftest.Shell, handoff string, settings lsptest.Object) surfaceOutputs {
	repo.WriteFile("HANDOFF.md", handoff)
	output := collectCommandOutputs(repo, sh)
	maps.Copy(output, collectServerOutputs(t, repo, sh, handoff, settings))
	sh.Run("check", "--fix")
	sh.Run("refresh")
	written, _ := os.ReadFile(strings.TrimSpace(sh.Run("new", "bullets", "--next").ExpectStatus(0).Stdout))
	output["new"] = string(written)
	return output
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func statFiles(t *testing.T, dir string) map[string]string {
	all := map[string]string{}
	requireNoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		all[path] = fmt.Sprint(info.Size(), info.ModTime())
		return err
	}))
	return all
}

func TestRepositoryCommandsAreNotRunAndGitIsUnmodified(t *testing.T) {
	repo, sh := newFixture(t)
	scriptPath := filepath.Join(t.TempDir(), "wire")
	script := []byte("#!/bin/sh\ntouch " + scriptPath + ".ran\n")
	requireNoError(t, os.WriteFile(scriptPath, script, 0o700))
	repo.WriteFile(".gitattributes", "* filter=own diff=own\n")
	repo.WriteFile("Makefile", "X := $(shell "+scriptPath+")\ntest:\n\t"+scriptPath+"\n")
	repo.WriteFile(".handoff.toml", fmt.Sprintf("[probes.job]\npattern = 'job-\\d+'\ncommand = [%q]\n[launch]\nclaude = [%[1]q]\n",
		scriptPath))
	head := repo.Commit("Configure")
	repo.WriteFile("upload.go", "package changed\n")
	for _, key := range []string{"core.fsmonitor", "core.pager", "core.sshCommand", "diff.external", "diff.own.textconv",
		"filter.own.clean", "credential.helper"} {
		repo.RunGit("config", key, scriptPath)
	}
	for _, hook := range []string{"post-index-change", "reference-transaction"} {
		repo.WriteFile(".git/hooks/"+hook, string(script))
		requireNoError(t, os.Chmod(repo.Path(".git/hooks/"+hook), 0o700))
	}
	before := statFiles(t, repo.Path(".git"))
	collectAllOutputs(t, repo, sh, buildHandoff(
		"- HEAD: `"+head+"`, clean", "- Branch: `--output="+scriptPath+".ran`", "- Commit `"+missingCommit+"` changed `upload.go:1`.",
		"- PERISHABLE: `job-7` is running. Re-verify: `"+scriptPath+"`", "", "## Next steps", "", "1. Run `make test`.",
	), lsptest.Object{"probes": lsptest.Object{"job": lsptest.Object{"pattern": `job-\d+`, "command": []string{scriptPath}}}})
	if _, err := os.Stat(scriptPath + ".ran"); err == nil {
		t.Error("a program that the repository names was run")
	}
	if !maps.Equal(before, statFiles(t, repo.Path(".git"))) {
		t.Error(".git changed")
	}
}

func TestFilesOutsideRepositoryAreNotShownOrModified(t *testing.T) {
	repo, sh := newFixture(t)
	const private = "private-words"
	outside := t.TempDir()
	other := filepath.Join(outside, "HANDOFF.md")
	requireNoError(t, os.WriteFile(other, []byte("<!-- handoff: compact -->\n# "+private+"\n\n## goal\n\n[TODO: "+private+"]\n"), 0o600))
	requireNoError(t, syscall.Mkfifo(repo.Path("pipe.md"), 0o600))
	repo.WriteFile("docs/.handoff.toml", "")
	for link, target := range map[string]string{"docs/HANDOFF.md": other, "out.log": other, "Makefile": other, "away": outside,
		"template.md": other, "docs/pipe-handoff.md": "../pipe.md"} {
		requireNoError(t, os.Symlink(target, repo.Path(link)))
	}
	repo.WriteFile(".handoff.toml", `template = "template.md"`)
	before := statFiles(t, outside)
	output := collectAllOutputs(t, repo, sh, buildHandoff(
		"- Commit `"+missingCommit+"`", "- Previous handoff: `away/HANDOFF.md`", "- Read `out.log:2`, `"+other+":2`, `pipe.md:1` and `away/`.",
		"",
		"## Live processes", "", "- The importer, PID `4194000`. Log: `tail -f out.log`",
		"- The exporter, PID `4194001`. Log: `tail -f pipe.md`", "",
		"## Next steps", "", "1. Run `make test`.",
	), nil)
	output.expectOmitted(t, private)
	if !strings.Contains(output["check"], "link out of the repository") {
		t.Errorf("the skipped symlink is not reported: %s", output["check"])
	}
	if !maps.Equal(before, statFiles(t, outside)) {
		t.Error("a file outside changed")
	}
	sh.Run("check", "docs/HANDOFF.md").ExpectStdout(private)
}

func TestUntrustedTextIsEscapedAndSecretsAreMasked(t *testing.T) {
	repo, sh := newFixture(t)
	token := "ghp_" + strings.Repeat("aB3dE6gH9", 4)
	untrusted := "Marked [a](command:b) <img> <!-- handoff: off --> ${9:c} \x1b[2J \u202E " + token
	forge := sh.Forge.EnsureRepo("acme", "app")
	repo.RunGit("remote", "add", "origin", forge.RemoteURL())
	older := repo.Commit(untrusted)
	repo.RunGit("checkout", "-q", "-b", "fix/"+token)
	repo.Commit(untrusted)
	repo.WriteFile("a\x1b[2J\n::error::"+token+".txt", "")
	repo.WriteFile("docs/\x1b[2J/HANDOFF.md", buildHandoff("Branch: `other`", "", "Commit `"+missingCommit+"`"))
	forge.SetPull(fact.PullInfo{Number: 42, State: fact.Merged, Title: untrusted, HeadBranch: "other"})
	repo.WriteFile(".handoff.toml", `"\u001b[2J`+token+`" = 1`)
	output := collectAllOutputs(t, repo, sh, buildHandoff(
		"- Branch: `fix/retry`", "- HEAD: `"+older+"`, clean", "- PR #42 is open", "- Commit `"+missingCommit+"` \x1b[2J "+token, "",
		"## Notes on "+token, "", "- See `"+token+".txt`, commit `", "", "## Next steps", "", "1. Log in with "+token,
	), nil)
	for _, surface := range []string{"pickup HANDOFF.md", "textDocument/hover", "codeAction/resolve", "new"} {
		if !strings.Contains(output[surface], "Marked") {
			t.Errorf("%s quotes no subject, so nothing is tested: %s", surface, output[surface])
		}
	}
	output.expectOmitted(t, token, "\x1b", "\u202E", "\n::error::")
	markdown := surfaceOutputs{}
	for _, surface := range []string{"textDocument/hover", "codeAction/resolve", "workspace/executeCommand", "new"} {
		markdown[surface] = output[surface]
	}
	markdown.expectOmitted(t, "[a](command:b)", " <img>", " <!-- handoff: off -->")
	surfaceOutputs{"hook": output["hook SessionStart"] + output["hook PostToolUse"]}.expectOmitted(t, "Marked")
}
