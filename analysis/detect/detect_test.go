package detect

import (
	"strings"
	"testing"

	"handoff/analysis/contract"
	"handoff/analysis/document"
)

func TestDetect(t *testing.T) {
	const workState = "\n\n## Current state\nThe parser is pushed.\n\n## Next steps\n1. Test it.\n"
	const manual = "\n\nAgents pass work along a chain of specialists.\n\n## When to use\nOften.\n\n## Configuration\nNone.\n"
	guide := "\n\n## Deploying\n\n" + strings.Repeat("Build the image, and copy it to the server. ", 20)
	for _, test := range []struct{ path, text, expected string }{
		{"a.md", "<!-- handoff: Lineage -->", "lineage"},
		{"a.md", "---\ncontract: bullets\n---\n", "bullets"},
		{"a.md", "---\ncontract: ERC20\n---\n", ""},
		{"a.md", "```\n<!-- handoff: compact -->\n```", ""},
		{"a.md", "<!-- handoff: compcat -->", "freeform"},
		{"HANDOFF.md", "<!-- handoff: off -->" + workState, ""},
		{"HANDOFF.md", "", "freeform"},
		{".session/handoffs/x.md", "", "lineage"},
		{".session/handoffs/README.md", workState, ""},
		{"app/.aiskills/HANDOFF.md", "", "compact"},
		{"docs/handoff_v0.2.md", "", "paired"},
		{"a.md", "## Scope/status\n## Working tree\n## Branch/PR\n## Running processes\n", "bullets"},
		{"plan.md", "# Plan\n## Scope\n## Tests\n## Next steps\n## Risks\n", ""},
		{"notes/a.md", "# Parser handover" + workState, "freeform"},
		{"handoffs/parser.md", "# Parser" + workState, "freeform"},
		{"x/.continue-here.md", workState, "freeform"},
		{"sessions/2026-01-02.md", "# 작업\n`src/a.go` 수정", "freeform"},
		{"sessions/2026-01-02.md", "# Yoga\nWe stretched.", ""},
		{"docs/handoff.md", "# Handoff pattern" + manual, ""},
		{"docs/design-handoff.md", "# Design handoff" + workState, ""},
		{"docs/HANDOFF_TEMPLATE.md", workState, ""},
		{"skills/handoff/SKILL.md", "# Handoff" + workState, ""},
		{".claude/commands/handoff.md", "# Handoff" + workState, ""},
		{"features/phase-6-handoffs/notes.md", "# Validation" + workState, ""},
		{"notes/review-handoff-risk.md", "# Retrospective: the review handoff" + workState, ""},
		{"handoffs/phase-5-summary-template.md", workState, ""},
		{"handoffs/2026-01-02-fix-the-template.md", workState, "freeform"},
		{"notes/a.md", "# Übergabe / Handover\n\nStand: 2026-01-02, alles ist erledigt und nichts mehr offen", "freeform"},
		{"phases/14-research.md", "# Phase 14: Project setup and CLI handoff - Research" + workState, ""},
		{"Commands/Calculator/HANDOFF.md", "# 開発状況ハンドオフ" + workState, "freeform"},
		{"progress.md", "# Session progress log" + workState, "freeform"},
		{"handoffs/uploads.md", "# API contract: uploads" + workState, ""},
		{"handoffs/uploads.md", "# The contract tests are half done" + workState, "freeform"},
		{"tasks/last.md", "# Clean up + handoff" + workState, ""},
		{"docs/RESUME_HERE.md", "# Where we stopped" + workState, "freeform"},
		{"session-state.md", "# Session state\n\nUpdated 2026-01-02" + workState, "freeform"},
		{"docs/session-state.md", "# Session state\n\nThe cookie holds the user's id." + manual, ""},
		{"handoffs/part-2.md", "# Part 2 handoff\n\n## Status\nThe importer reads both of the formats now.\n\n## Notes", "freeform"},
		{"handoffs/export.md", "# Plan: export to CSV" + workState, ""},
		{"docs/BACKUP_AND_HANDOFF.md", "# Backup and handoff\n\nCopy the folder to the new machine, then sign in again.", ""},
		{"docs/agents/handoff.md", "# Handoff" + workState, "freeform"},
		{".claude/agents/handoff.md", "# Handoff" + workState, ""},
		{"workflows/handoff.md", "---\ndescription: Writes a note\n---\n" + workState, ""},
		{"DEV_HANDOFF.md", "# Developer handoff" + workState, "freeform"},
		{"sessions/2026-01-03.md", "# Parser\nRewrote `src/a.go`.", "freeform"},
		{"docs/handoff.md", "# Handoff\n\n- Task:\n- Scope: —\n- Next step:\n", ""},
		{"docs/handoff.md", "# Handoff\n\n- Task: the parser\n- Scope: reading only\n- Next step:\n", "freeform"},
		{"handoff/search-runbook.md", "# Search service runbook\n\nDate: 2026-01-02" + workState, ""},
		{"docs/TESTER_HANDOFF.md", "# Tester handoff" + workState, ""},
		{"docs/rfcs/HANDOFF.md", "# Session briefing" + workState, "freeform"},
		{"SESSION_STATUS_MAY_5.md", "# Status, May 5" + workState, "freeform"},
		{"continue-here.md", "# Continue here\n\n- **Last step**: [what was done]\n- **Next step**: [what to do]\n- **Blockers**: <any>\n", ""},
		{"_templates/notes/handoff.md", "# Handoff" + workState, ""},
		{"helpers/handoff.md", "---\nname: handoff\ndescription: Sums a session up\ntools: read\n---\n" + workState, ""},
		{"handoffs/LATEST.md", "handoff-2026.md", ""},
		{"docs/HANDOFF.md", "# Handoff\n\nThis is only a pointer.\n\nSee `STATUS.md`.", ""},
		{"docs/HANDOFF.md", "# Handoff\n\nThe plan moved to `PLAN.md`." + workState, "freeform"},
		{"handoffs/2026-01-02/evening.md", "# Parser" + workState, "freeform"},
		{"HANDOFF.md", "# Handoff" + guide, ""},
		{"HANDOFF.md", "# Handoff" + guide + "\n\n- Fixed the build.", "freeform"},
		{"HANDOFF.md", "# Handoff" + guide + "\n\nIt runs `4be91c0`.", "freeform"},
		{"HANDOFF.md", "# Handoff" + guide + workState, "freeform"},
		{"session-handoff.md", "# Handoff" + guide, "freeform"},
		{"HANDOFF.md", "# Handoff\n\n## Current state\n\n[Say where this session got to]\n\n## Next steps\n\n1. <first>\n2. (second)\n", ""},
		{"HANDOFF.md", "# Handoff\n\n## Next steps\n\n1. [One](a.md) [a]\n2. [Two](b.md) [b]\n3. [Three](c.md) [c]\n", "freeform"},
		{"tasks/12-bot-handoff.md", "---\nid: 12\npriority: high\n---\n# Bot handoff" + workState, ""},
		{"changelogs/2026-01-02-handoff.md", "# Handoff" + workState, ""},
		{"tasks/drift.md", "# Triage the drift (handoff item 3)" + workState, ""},
		{"tasks/drift.md", "# Triage the drift (handoff)" + workState, "freeform"},
		{"session-log/2026-01-03.md", "# Parser\nRewrote `src/a.go`.", "freeform"},
		{"engine/parserHandoff.md", "# Parser" + workState, "freeform"},
		{"notes/session-2026-01-02-parser.md", "# Parser\nRewrote `src/a.go`.", "freeform"},
		{"plans/2026-01-02-session-timeout.md", "# Timeout\nChange `src/a.go`.", ""},
		{"handoff.md", "# /handoff" + workState, ""},
		{"notes/a.md", "# Prompt template: session summary" + workState, ""},
		{"HANDOFF.md", "# Handoff: moved\n\nRead `STATUS.md`.", ""},
		{"handoffs/task-9-tester.md", "# Task 9: tester handoff" + workState, "freeform"},
		{"HANDOFF.md", "# Handoff\n\n- [TODO: the goal]\n- [TODO: the state]\n- Next: [TODO: a step]\n", "freeform"},
		{"specs/hud.md", "# The session progress bar\n\nDate: 2026-01-02" + workState, ""},
	} {
		doc, err := document.Parse(test.text, nil)
		if err != nil {
			t.Fatal(err)
		}
		result, actual := Detect(new(contract.Catalog), contract.NewOutline(doc), Location{Path: test.path, SettingsPath: test.path}), ""
		if result.Contract != nil {
			actual = result.Contract.Name
		}
		if actual != test.expected {
			t.Errorf("%s %q: contract = %q (%s), expected %q", test.path, test.text, actual, result.Reason, test.expected)
		}
	}
}
