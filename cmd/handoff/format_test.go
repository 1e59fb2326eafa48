package main

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"handoff/cmd/handofftest"
	"handoff/cmd/internal/report"
)

func TestCaretsAlignWithSpan(t *testing.T) {
	repo, sh := newFixture(t)
	repo.WriteFile("HANDOFF.md", buildHandoff("🚀 완료 e\u0301\t\x1b[2J in commit `"+missingCommit+"`."))
	sh.Run("check").ExpectStatus(1).ExpectOmitted("\x1b").ExpectStdout("HANDOFF.md:3:25: ",
		"   3 | 🚀 완료 e\u0301 \uFFFD[2J in commit `"+missingCommit+"`.\n"+
			"     |                           ^^^^^^^^^^\n")
	repo.WriteFile("HANDOFF.md", buildHandoff(strings.Repeat("word ", 500)+"in commit `"+missingCommit+"` "+strings.Repeat("more ", 500)))
	sh.Run("check").ExpectStdout("   3 | …", "…\n     | "+strings.Repeat(" ", 61)+"^^^^^^^^^^\n")
}

func TestEveryFormatMasksSecrets(t *testing.T) {
	repo, sh := newFixture(t)
	const password, key = "s3cr3t-Tr0ub4dor", "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
	hex := strings.Repeat("5cf02d1e8b", 4)
	repo.WriteFile("HANDOFF.md", buildHandoff("Use postgres://app:"+password+"@db/app since commit `"+missingCommit+"`.", "",
		"The next commit needs API_TOKEN="+hex, "", "Password: `"+hex+"` (commit)", "",
		"-----BEGIN PRIVATE "+"KEY-----", key, "-----END PRIVATE "+"KEY-----"))
	for _, format := range report.Formats {
		sh.Run("check", "--format", format).ExpectStatus(1).ExpectStdout("secret").ExpectOmitted(password, key, hex[:7])
	}
	line := "   3 | Use postgres://app:<redacted>@db/app since commit `" + missingCommit + "`.\n     | "
	sh.Run("check").ExpectStdout(line+strings.Repeat(" ", 19)+"^^^^^^^^^^\n", line+strings.Repeat(" ", 51)+"^^^^^^^^^^\n")
}

func TestJSON(t *testing.T) {
	repo, sh := newFixture(t)
	head := repo.RunGit("rev-parse", "HEAD")
	repo.WriteFile("docs/HANDOFF.md", buildHandoff("- 🚀 Fixed in commit `"+missingCommit+"`.", "- Added in commit `"+head+"`."))
	repo.WriteFile("handoff.md", buildHandoff("Nothing to add."))
	var actual struct {
		Version int
		Files   []struct {
			Path, Contract   string
			Findings, Claims []map[string]any
		}
	}
	sh.Run("check", "--format", "json").ExpectStatus(1).ExpectOmitted("null").Decode(&actual)
	if actual.Version != 1 || len(actual.Files) != 2 || actual.Files[0].Path != "docs/HANDOFF.md" || actual.Files[0].Contract != "freeform" {
		t.Fatalf("actual %+v", actual)
	}
	file := actual.Files[0]
	if len(file.Findings) != 1 || len(file.Claims) != 2 {
		t.Fatalf("actual %+v", file)
	}
	for _, c := range []struct{ actual, expected map[string]any }{
		{file.Findings[0], map[string]any{"rule": "commit-missing", "severity": "warning", "line": 3.0, "column": 22.0, "endLine": 3.0,
			"endColumn": 32.0}},
		{file.Claims[0], map[string]any{"kind": "commit", "text": missingCommit, "line": 3.0, "verdict": "differs"}},
		{file.Claims[1], map[string]any{"kind": "commit", "text": head, "line": 4.0, "verdict": "exists"}},
	} {
		for name, expected := range c.expected {
			if c.actual[name] != expected {
				t.Errorf("%s is not %v in %v", name, expected, c.actual)
			}
		}
	}
}

func TestGitHubAnnotationsAreEscapedAndRootRelative(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the file name is invalid on Windows")
	}
	repo, sh := newFixture(t)
	repo.WriteFile("docs/a,b::100%\n::error::handoff.md", buildHandoff("Fixed in commit `"+missingCommit+"`."))
	sh.Dir = repo.Path("docs")
	result := sh.Run("check", "--format", "github").ExpectStatus(1).
		ExpectStdout("::warning file=docs/a%2Cb%3A%3A100%25 %3A%3Aerror%3A%3Ahandoff.md,"+
			"line=3,endLine=3,col=18,endColumn=28,title=commit-missing::", "\n::notice title=handoff::Checked 1 handoff: 1 warning.%0A")
	if strings.Count(result.Stdout, "\n") != 2 {
		t.Errorf("expected two commands: %s", result)
	}
}

func TestSARIFMatchesSchema(t *testing.T) {
	repo, sh := newFixture(t)
	repo.WriteFile("my notes/HANDOFF.md", "<!-- handoff: compact -->\n"+buildHandoff("## Goal", "[TODO: the goal]", "## Completed work",
		"Fixed in commit `"+missingCommit+"`.", "## Goal", "Again."))
	repo.WriteFile("bad-handoff.md", "\xff\xc3(")
	repo.WriteFile(".handoff.toml", "nope = 1")
	results := []handofftest.Result{
		sh.Run("check", "--format", "sarif").ExpectStatus(2).
			ExpectStdout(`"uri": "my%20notes/HANDOFF.md"`, `"ruleId": "commit-missing"`, `"executionSuccessful": false`),
		sh.RunWithStdin("Nothing.", "check", "--format", "sarif", "-").ExpectStatus(0).ExpectStdout(`"results": []`),
		sh.RunWithStdin("Fixed in commit `"+missingCommit+"`.", "check", "--format", "sarif", "-").ExpectStatus(1),
	}

	directory := os.Getenv("HANDOFF_TEST_SCHEMAS")
	handofftest.RequireTool(t, directory != "", "HANDOFF_TEST_SCHEMAS, a node_modules directory with @microsoft/jest-sarif")
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(filepath.Join(directory, "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"))
	if err != nil {
		t.Fatal(err)
	}
	for _, result := range results {
		var log any
		result.Decode(&log)
		if err := schema.Validate(log); err != nil {
			t.Error(err)
		}
	}
}
