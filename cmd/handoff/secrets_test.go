package main

import (
	"strings"
	"testing"
)

const (
	leakedPassword = "Xk9mP2" + "vL8qRw"
	leakedToken    = "glpat" + "-Zx8Qk3LmN7pR2sT9vW4y"
)

func TestCheckReportsAndMasksSecretsOutsideParagraphs(t *testing.T) {
	repo, shell := newFixture(t)
	for _, body := range []string{
		"| Host | Password |\n|---|---|\n| a | none |\n| db | " + leakedPassword + " |",
		"| Name |\n|---|\n| a | " + leakedToken + " |",
		"**Password:**\n\n```\n" + leakedPassword + "\n```",
		"- Password:\n  - `" + leakedPassword + "`",
		"[db]: postgres://app:" + leakedPassword + "@db.internal/app",
		"```sh " + leakedToken + "\nmake\n```",
		"Production password: `" + leakedPassword + "` (not the test one)",
		"PASSWORD=\x1b[1m" + leakedPassword + "\x1b[0m",
	} {
		repo.WriteFile("HANDOFF.md", buildHandoff("Done.")+"\n"+body+"\n")
		for _, format := range []string{"text", "json", "sarif", "github"} {
			shell.Run("check", "--format", format).ExpectStatus(1).ExpectStdout("looks like a secret").ExpectOmitted(leakedPassword, leakedToken[6:])
		}
		shell.Run("pickup").ExpectOmitted(leakedPassword, leakedToken[6:])
	}
}

func TestFileNamedAsHandoffIsCheckedForSecretsOnly(t *testing.T) {
	guide := "# Billing service handoff\n\n## How it works\n\nSee `src/absent.go`.\n\n" +
		strings.Repeat("The worker reads invoices from the queue and writes them to the ledger, then notifies the customer by mail.\n", 8)
	for _, name := range []string{"HANDOFF.md", "docs/handoff-template.md", "handoffs/README.md"} {
		t.Run(name, func(t *testing.T) {
			repo, shell := newFixture(t)
			repo.WriteFile(name, guide)
			shell.Run("check").ExpectStatus(2).ExpectStderr("no handoff found")
			shell.Run("check", "--only-handoffs", name).ExpectStatus(0).ExpectOmitted(name)
			repo.WriteFile(name, guide+"\nUse "+leakedToken+".\n")
			for _, args := range [][]string{{"check"}, {"check", "--fix", "--contract", "bullets", "."}, {"check", "--only-handoffs", name}} {
				shell.Run(args...).ExpectStatus(1).ExpectStdout("[secret]", ": 1 error.").ExpectOmitted(leakedToken)
			}
			shell.Run("check", name).ExpectStatus(1).ExpectStdout("[secret]")
			sendHookEvent(t, shell, "PostToolUse", "Write", jsonObject{"file_path": name}).ExpectStdout("secret (error)").ExpectOmitted(leakedToken)
			shell.Run("pickup").ExpectStatus(2)
			repo.WriteFile(name, "<!-- handoff: off -->\n"+guide+"\nUse "+leakedToken+".\n")
			shell.Run("check", "--only-handoffs", name).ExpectStatus(0)
		})
	}
}

func TestUndecodableHandoffIsRefusedByName(t *testing.T) {
	const declaration = "<!-- handoff: freeform -->\n"
	for name, content := range map[string]string{
		"marker.md":       declaration + "caf\xe9\n",
		"front-matter.md": "---\ncontract: freeform\n---\ncaf\xe9\n",
		"utf16.md":        strings.Join(strings.Split(declaration, ""), "\x00"),
		"notes/a.md":      "caf\xe9\n",
		"old-handoff.md":  "caf\xe9\n",
	} {
		t.Run(name, func(t *testing.T) {
			repo, shell := newFixture(t)
			repo.WriteFile(".handoff.toml", "[contracts]\n\"notes/*.md\" = \"freeform\"\n")
			repo.WriteFile("HANDOFF.md", buildHandoff("Done."))
			repo.WriteFile("recipes.md", "caf\xe9\n")
			repo.WriteFile(name, content)
			for _, args := range [][]string{{"check"}, {"check", "--only-handoffs", name, "recipes.md"}, {"pickup"}, {"refresh"}} {
				shell.Run(args...).ExpectStatus(2).ExpectStderr(name[strings.Index(name, "/")+1:], "UTF-8").ExpectOmitted("recipes.md")
			}
			sendHookEvent(t, shell, "PostToolUse", "Write", jsonObject{"file_path": name}).ExpectStdout("cannot check", "UTF-8")
			sendHookEvent(t, shell, "SessionStart", "", nil).ExpectStdout("cannot check", "UTF-8")
		})
	}
}

func TestCheckExits2ForUnreadableSettings(t *testing.T) {
	repo, shell := newFixture(t)
	repo.WriteFile("HANDOFF.md", buildHandoff("Done."))
	for _, content := range []string{"[rules\n", "# caf\xe9\n", strings.Repeat("#\n", 40_000)} {
		repo.WriteFile(".handoff.toml", content)
		shell.Run("check").ExpectStatus(2).ExpectStderr(".handoff.toml")
		shell.Run("check", "--only-handoffs", ".handoff.toml").ExpectStatus(2)
	}
	repo.WriteFile(".handoff.toml", "unknown = 1\n")
	shell.Run("check").ExpectStatus(0).ExpectStderr("unknown")
	shell.Configure("handoff/config.toml", "[rules\n")
	shell.Run("check").ExpectStatus(2).ExpectStderr("config.toml")
}
