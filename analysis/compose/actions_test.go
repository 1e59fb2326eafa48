package compose_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"handoff/analysis/compose"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/note"
	"handoff/analysis/workspace"
)

// absentPID exceeds the maximum PID of every operating system.
const absentPID = "99999999"

func maskTimestamps(text string) string {
	return regexp.MustCompile(`\d{4}-\d\d-\d\d \d\d:\d\d:\d\d [+-]\d\d:\d\d`).ReplaceAllString(text, "NOW")
}

func TestInsertAfterPreservesBlocks(t *testing.T) {
	for before, after := range map[string]string{
		"‸":                             "X\n",
		"a‸":                            "a\n\nX\n",
		"a\n‸\nb\n":                     "a\n\nX\n\nb\n",
		"a‸\nb\n\nc\n":                  "a\nb\n\nX\n\nc\n",
		"- a‸\n  - b\n- c\n":            "- a\n  - b\n\nX\n\n- c\n",
		"```\na‸\n\nb\n```\nc\n":        "```\na\n\nb\n```\n\nX\n\nc\n",
		"| a‸ |\n|---|\n| b |\n| c |\n": "| a |\n|---|\n| b |\n| c |\n\nX\n",
		"| a‸ |\n|---|\n":               "| a |\n|---|\n\nX\n",
		"‸---\na: b\nc: d\n\n---\ne\n":  "---\na: b\nc: d\n\n---\n\nX\n\ne\n",
		"---\na: b\n---\n\nc\n\nd‸\n":   "---\na: b\n---\n\nc\n\nd\n\nX\n",
		"a‸\n===\nb\n":                  "a\n===\n\nX\n\nb\n",
		"a‸\r\n\r\nb\r\n":               "a\r\n\r\nX\r\n\r\nb\r\n",
	} {
		text, offset := extractCursor(before)
		doc, _ := document.Parse(text, nil)
		if actual := doc.NewChange("", compose.InsertAfter(doc, offset, "X")).Apply(); actual != after {
			t.Errorf("%q: got %q, expected %q", before, actual, after)
		}
	}
}

func TestInsertActionsAreSortedBySectionRole(t *testing.T) {
	f := newFixture(t)
	for heading, expected := range map[string]string{
		"Working tree": "Worktree: ", "Commits": "No commits since the merge base", "Pull request": "No PR yet", "Processes": "none: no job",
	} {
		if actual := f.applyAction(declaredHeader+"## "+heading+"\n\n"+cursorMarker, "Insert measured"); !strings.Contains(actual, expected) {
			t.Errorf("under %s: %s", heading, actual)
		}
	}
}

// expectValidLineageItem fails the test if the perishable item for id has a finding under lineage, the strictest contract.
func (f *fixture) expectValidLineageItem(id string) {
	const start = "<!-- handoff: lineage -->\n# Handoff\n\n## 7 · Live state you inherit\n\n- "
	actual := f.applyAction(start+id+"\n", "as a perishable item")
	for _, finding := range evaluate(f, actual, workspace.Check).Findings {
		if finding.Span.Start >= strings.Index(actual, "PERISHABLE") {
			f.t.Errorf("%s: %s\n%s", finding.Rule, finding.Message, actual[len(start):])
		}
	}
}

func TestInsertPerishableItem(t *testing.T) {
	f := newFixture(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	f.remote.SetPull(fact.PullInfo{Number: 42, State: fact.Merged, Title: "Retry"})
	f.remote.SetRun(1234567890, fact.WorkflowRunInfo{Workflow: "CI", Outcome: fact.Running})
	head := f.RunGit("rev-parse", "HEAD")[:10]
	for id, expected := range map[string]string{
		"PR #4‸2": "PR `#42` is merged, “Retry”", "acme/api#4‸2": "PR `acme/api#42` is merged",
		"run `‸1234567890`": "is running, “CI”. Re-verify: `gh run view 1234567890`",
		"commit ‸" + head:   "“Add the uploader”", "branch `‸main`": "branch `main` exists", "`‸src/upload.go`": "path `src/upload.go` exists",
		"port ‸" + port:                  "port `" + port + "` is listening",
		fmt.Sprint("PID ‸", os.Getpid()): fmt.Sprintf("PID `%d` runs", os.Getpid()), "PID ‸" + absentPID: "is gone",
	} {
		actual := f.applyAction(declaredHeader+"- "+id+"\n", "as a perishable item")
		f.expectClaimsHold(actual)
		hasPrefix := strings.HasPrefix(maskTimestamps(actual), declaredHeader+"- PERISHABLE, measured NOW: ")
		if !hasPrefix || !strings.Contains(actual, expected) || !strings.Contains(actual, "Re-verify: `") {
			t.Errorf("%s: %s", id, actual)
		}
		f.expectValidLineageItem(id)
	}
	f.expectValidLineageItem("other/repo#‸5")
	actual := f.applyAction(declaredHeader+"Wait for other/repo#‸5.\n\n## Live state\n\n- One\n\n## Notes\n", "as a perishable item")
	pattern := regexp.MustCompile("(?s)other/repo#5\\.\n.*- One\n+- PERISHABLE.*could not be verified: “.*## Notes")
	if !pattern.MatchString(actual) || strings.Contains(actual, "measured") {
		t.Error(actual)
	}
}

func TestRecordExitedProcess(t *testing.T) {
	f := newFixture(t)
	f.WriteFile("a b.log", "started\n```\npassword=hunter2hunter2\n")
	outside := filepath.Join(t.TempDir(), "private.log")
	logDirectory, _ := workspace.MakeCacheDir(workspace.LogDirectoryName)
	for _, path := range []string{outside, filepath.Join(logDirectory, "run.log")} {
		if err := os.WriteFile(path, []byte("last words\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const pid, record = "PID `" + absentPID + "`", "Found gone, measured NOW: PID `" + absentPID + "`."
	cases := map[string]string{
		"Server, " + pid + ". Log: `tail -f 'a b.log'`": "Server, " + pid + ". " + record +
			" Its log, `a b.log`, ended:\n\n  ````text\n  started\n  ```\n  password=<redacted>\n  ````",
		pid + " (`tail -f " + outside + "`) serves the docs": pid + " serves the docs. " + record +
			" Its log was `" + outside + "`.",
		pid + "\n  - **Log:** `tail -f " + logDirectory + "/run.log`\n  - Ours": pid + ". " + record +
			" Its log, `" + logDirectory + "/run.log`, ended:\n\n  ```text\n  last words\n  ```\n  - Ours",
		pid + ", attach with `screen -r dev`.": pid + ". " + record,
	}
	if os.Symlink(outside, f.Path("link.log")) == nil {
		cases[pid+", `tail -f link.log`"] = pid + ". " + record + " Its log was `link.log`."
	}
	for before, after := range cases {
		actual := f.applyAction(declaredHeader+"- ‸"+before+"\n", "is gone")
		if expected := declaredHeader + "- " + after + "\n"; maskTimestamps(actual) != expected {
			t.Errorf("got:\n%s\nexpected:\n%s", actual, expected)
		}
		if report := evaluate(f, actual, workspace.Check); report.Tally.Differs > 0 {
			t.Errorf("%+v\n%s", report.Findings, actual)
		}
	}
	measured := note.Marker{Kind: "processes"}.WrapBody("- " + pid + " runs “`x`”. Log: `tail -f 'a b.log'`")
	actual := f.applyAction(declaredHeader+strings.Replace(measured, "PID", "‸PID", 1)+"\n", "is gone")
	f.expectClaimsHold(actual)
	if !strings.Contains(maskTimestamps(actual), "handoff-measured -->\n\n- "+record+" Its log") || strings.Contains(actual, "tail -f") {
		t.Error(actual)
	}
}

func TestEditedBlockRequiresOverwriteAction(t *testing.T) {
	f := newFixture(t)
	text := f.applyAction(declaredHeader+cursorMarker, "Insert measured header")
	f.WriteFile("new.go", "")
	if actual := f.applyAction(strings.Replace(text, "clean", "‸clean", 1), "Refresh this"); !strings.Contains(actual, "dirty") {
		t.Error(actual)
	}
	edited := strings.Replace(text, "clean", "‸spotless", 1)
	if f.applyAction(edited, "Refresh") != "" || !strings.Contains(f.applyAction(edited, "Overwrite this block"), "dirty") {
		t.Error("expected an Overwrite action and no Refresh action for an edited block")
	}
	block := strings.TrimSpace(strings.TrimPrefix(text, declaredHeader))
	nested := declaredHeader + "- State:\n\n  " + strings.ReplaceAll(block, "\n", "\n  ") + "\n"
	actual := evaluate(f, nested, workspace.Refresh(false)).Change[0].Apply()
	if !strings.Contains(actual, "\n  - **Tree:** dirty\n") || !strings.Contains(actual, "\n\n  <!-- /") {
		t.Error(actual)
	}
}

func TestDeclareInferredContract(t *testing.T) {
	f := newFixture(t)
	text := "---\ntitle: x\n---\n# Handoff\n"
	for _, name := range []string{
		"Goal", "Completed work", "Current working tree", "Key decisions and context", "Immediate next steps", "Resumption command",
	} {
		text += "\n## " + name + "\n\nText.\n"
	}
	actual := f.applyAction(text+cursorMarker, "Declare the contract compact")
	if !strings.HasPrefix(actual, "---\ntitle: x\n---\n<!-- handoff: compact -->\n") ||
		f.applyAction(actual+cursorMarker, "Declare") != "" {
		t.Error(actual)
	}
}
