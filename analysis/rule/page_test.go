package rule

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "write docs/rules.md")

const introduction = `<!-- Written by: go test ./analysis/rule -run TestRulesPage -update -->

# Rules

Every finding names its rule, and "handoff explain RULE" prints the entry below. The examples run as tests.
[Contracts](contracts.md) says which contract a file follows, and how to silence a rule.

Fixes marked safe change form and never meaning, so "handoff check --fix" and an editor's fix-all apply them.
The others are offered one at a time.

| Rule | Level | Applies to |
|---|---|---|
`

func TestRulesPage(t *testing.T) {
	const path = "../../docs/rules.md"
	var index, pages strings.Builder
	for _, r := range All() {
		fmt.Fprintf(&index, "| [%s](#%[1]s) | %s | %s |\n", r.Name, r.Level, r.describeScope())
		pages.WriteString("\n" + r.RenderPage())
	}
	expected := strings.ReplaceAll(introduction, `"`, "`") + index.String() + pages.String()
	if *update {
		if err := os.WriteFile(path, []byte(expected), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if actual, _ := os.ReadFile(path); strings.ReplaceAll(string(actual), "\r\n", "\n") != expected {
		t.Error("docs/rules.md is out of date; run: go test ./analysis/rule -run TestRulesPage -update")
	}
}
