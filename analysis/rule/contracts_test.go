package rule_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"handoff/analysis/contract"
	"handoff/analysis/rule"
)

// readFilledHandoff returns a complete handoff for contractName.
func readFilledHandoff(t testing.TB, contractName string) string {
	text, err := os.ReadFile(filepath.Join("testdata", "filled", contractName+".md"))
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func TestContractsListExistingRules(t *testing.T) {
	for _, definition := range new(contract.Catalog).All() {
		for _, name := range definition.Rules {
			if r := rule.Lookup(name); r == nil || r.Scope != rule.PerContract {
				t.Errorf("contract %s lists %s, which is not a rule with scope PerContract", definition.Name, name)
			}
		}
	}
}

func TestEveryRuleIsUsedAndDocumented(t *testing.T) {
	for _, r := range rule.All() {
		if len(r.Contracts()) == 0 || r.Doc.Summary == "" || r.Doc.Rationale == "" {
			t.Errorf("rule %s is in no contract, or its Doc.Summary or Doc.Rationale is empty", r.Name)
		}
	}
}
