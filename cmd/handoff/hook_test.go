package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"handoff/analysis/fact"
	"handoff/analysis/probe/forge/forgetest"
	"handoff/cmd/handofftest"
)

type jsonObject = map[string]any

func encodeEvent(t *testing.T, name, dir, tool string, input jsonObject) string {
	text, err := json.Marshal(jsonObject{"session_id": "1", "hook_event_name": name, "cwd": dir, "tool_name": tool, "tool_input": input,
		"tool_response": jsonObject{}})
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// sendHookEvent runs hook outside the event's cwd, and validates the reply against the schema of both agents.
func sendHookEvent(t *testing.T, sh *handofftest.Shell, name, tool string, input jsonObject) handofftest.Result {
	t.Helper()
	cmd := sh.Command("hook")
	cmd.Dir, cmd.Stdin = sh.Home, strings.NewReader(encodeEvent(t, name, sh.Dir, tool, input))
	result := sh.RunCommand(cmd).ExpectStatus(0)
	if result.Stdout != "" {
		var reply map[string]map[string]string
		result.Decode(&reply)
		inner := reply["hookSpecificOutput"]
		if len(reply) != 1 || len(inner) != 2 || inner["hookEventName"] != name || len(inner["additionalContext"]) > 10_000 {
			t.Errorf("bad reply: %s", result)
		}
		result.Stdout = inner["additionalContext"]
	}
	return result
}

func TestHookReportsDriftOnWrittenLines(t *testing.T) {
	const other = "4be91c0d7a"
	repo, sh := newFixture(t)
	path, first, second := repo.Path("HANDOFF.md"), "- Fixed in commit `"+missingCommit+"`.", "- Tested in commit `"+other+"`."
	repo.WriteFile("HANDOFF.md", strings.ReplaceAll(buildHandoff(first, "- Words.", second), "\n", "\r\n"))
	sendHookEvent(t, sh, "PostToolUse", "Write", jsonObject{"file_path": path, "content": "…"}).
		ExpectStdout("HANDOFF.md", "commit-missing", "line 3 `"+missingCommit+"`")
	sendHookEvent(t, sh, "PostToolUse", "Edit", jsonObject{"file_path": path, "new_string": "Words.\n- Tested"}).
		ExpectStdout("line 5 `" + other + "`")
	sendHookEvent(t, sh, "PostToolUse", "MultiEdit",
		jsonObject{"file_path": path, "edits": []jsonObject{{"new_string": "Words"}, {"new_string": missingCommit}}}).
		ExpectStdout(missingCommit).ExpectOmitted(other)
	sendHookEvent(t, sh, "PostToolUse", "Edit", jsonObject{"file_path": path, "new_string": "- Words.\n"}).ExpectSilence()
	sendHookEvent(t, sh, "PostToolUse", "Edit", jsonObject{"file_path": path, "new_string": ""}).ExpectSilence()

	patch := func(body string) handofftest.Result {
		return sendHookEvent(t, sh, "PostToolUse", "apply_patch",
			jsonObject{"command": "*** Begin Patch\n*** Add File: a.go\n+package a\n" + body + "\n*** End Patch"})
	}
	patch("*** Add File: HANDOFF.md\n+# Handoff").ExpectStdout(missingCommit)
	patch("*** Update File: old.md\n*** Move to: HANDOFF.md\n@@\n " + first + "\n-gone\n+" + second).ExpectStdout(other).
		ExpectOmitted(missingCommit)
	patch("*** Delete File: HANDOFF.md").ExpectSilence()
}

func TestHookReportsContractFindingsAnywhere(t *testing.T) {
	repo, sh := newFixture(t)
	repo.WriteFile("HANDOFF.md", buildHandoff("Words.", "", strings.Repeat("- [TODO: an item]\n", 2000)))
	sendHookEvent(t, sh, "PostToolUse", "Edit", jsonObject{"file_path": "HANDOFF.md", "new_string": "Words."}).
		ExpectStdout("placeholder-left", "line 5, ", " more")
	repo.WriteFile("HANDOFF.md", "<!-- handoff: compact -->\n"+buildHandoff("## Goal", "Ship.", "## Completed work", "All.",
		"## Current state", "Fine."))
	sendHookEvent(t, sh, "PostToolUse", "Edit", jsonObject{"file_path": "HANDOFF.md", "new_string": "Ship."}).
		ExpectStdout("section-missing", `"Resumption command"`)
}

func TestHookOnSessionStart(t *testing.T) {
	repo, sh := newFixture(t)
	sendHookEvent(t, sh, "SessionStart", "", nil).ExpectSilence()
	written := time.Now().Add(-49 * time.Hour).UTC().Format(time.RFC3339)
	repo.WriteFile("docs/HANDOFF.md", buildHandoff("Date: "+written, "Branch: `main`", "HEAD: `"+repo.RunGit("rev-parse", "HEAD")+"`", "",
		"[TODO: the rest]"))
	repo.WriteFile("docs/other-handoff.md", buildHandoff("Branch: `fix/other`"))
	sendHookEvent(t, sh, "SessionStart", "", nil).ExpectStdout("HANDOFF.md", "written 2 days ago", "0 differ").
		ExpectOmitted("other", "placeholder-left", "no longer")
	repo.RunGit("commit", "--allow-empty", "--message", "More")
	sendHookEvent(t, sh, "SessionStart", "", nil).ExpectStdout("1 differs", "head-moved (warning) at line 5")

	sh.Forge.SetFailureHandler(forgetest.BlockUntilCancelled)
	repo.RunGit("remote", "add", "origin", sh.Forge.EnsureRepo("acme", "api").RemoteURL())
	repo.WriteFile("docs/HANDOFF.md", buildHandoff("Branch: `main`", "", "PR #12 is open."))
	sendHookEvent(t, sh, "SessionStart", "", nil).ExpectStdout("1 unknown")
}

func TestHookOmitsUntrustedText(t *testing.T) {
	const marker = "ZEBRA"
	repo, sh := newFixture(t)
	head := repo.Commit(marker + " first")
	repo.Commit(marker + " second")
	remote := sh.Forge.EnsureRepo("acme", "api")
	remote.SetPull(fact.PullInfo{Number: 12, State: fact.Merged, Title: marker})
	repo.RunGit("remote", "add", "origin", remote.RemoteURL())
	const token = "83920174659302"
	repo.WriteFile("HANDOFF.md", buildHandoff("HEAD: `"+head+"`", "Branch: `fix/"+marker+"`", "", "- PR #12 is open, "+marker+".",
		"- [TODO: "+marker+"]", "- Use postgres://app:"+token+"@db/app"))
	sendHookEvent(t, sh, "PostToolUse", "Write", jsonObject{"file_path": "HANDOFF.md"}).
		ExpectStdout("pr-state", "placeholder-left", "secret").ExpectOmitted(marker, token)
	sendHookEvent(t, sh, "SessionStart", "", nil).ExpectStdout("pr-state").ExpectOmitted(marker, token)
}

func TestHookIgnoresOtherEventsWithoutSubprocesses(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the git stub is a shell script")
	}
	repo, sh := newFixture(t)
	drift := buildHandoff("Fixed in commit `" + missingCommit + "`.")
	repo.WriteFile("HANDOFF.md", drift)
	repo.WriteFile("handoff.go", drift)
	repo.WriteFile("README.md", drift)
	repo.WriteFile("latin1.md", "\xff\xc3(")
	repo.WriteFile(".handoff.toml", "nope = ")
	bin := t.TempDir()
	trace := filepath.Join(bin, "started")
	if err := os.WriteFile(filepath.Join(bin, "git"), fmt.Appendf(nil, "#!/bin/sh\n: > '%s'\nexit 1\n", trace), 0o700); err != nil {
		t.Fatal(err)
	}
	sh.Env = append(sh.Env, "PATH="+bin)
	for _, name := range []string{"handoff.go", "README.md", "latin1.md", "absent-handoff.md", ""} {
		sendHookEvent(t, sh, "PostToolUse", "Write", jsonObject{"file_path": name}).ExpectSilence()
	}
	sendHookEvent(t, sh, "PostToolUse", "Read", jsonObject{"file_path": "HANDOFF.md"}).ExpectSilence()
	sendHookEvent(t, sh, "PreToolUse", "Write", jsonObject{"file_path": "HANDOFF.md"}).ExpectSilence()
	for _, input := range []string{"", "{", "[]", "null", `{"hook_event_name": "PostToolUse", "tool_input": 1}`} {
		sh.RunWithStdin(input, "hook").ExpectSilence()
	}
	sh.RunWithStdin(encodeEvent(t, "SessionStart", repo.Dir, "", nil), "hook", "--ofline").ExpectSilence()
	if _, err := os.Stat(trace); err == nil {
		t.Error("git was started")
	}
	sendHookEvent(t, sh, "PostToolUse", "Write", jsonObject{"file_path": "HANDOFF.md"}).ExpectSilence()
	if _, err := os.Stat(trace); err != nil {
		t.Error("the git stub did not run for a handoff, so the test cannot detect a subprocess")
	}
}
