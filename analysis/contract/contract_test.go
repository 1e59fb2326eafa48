package contract

import (
	"strings"
	"testing"

	"handoff/analysis/document"
)

func parseOutline(t *testing.T, text string) *Outline {
	t.Helper()
	doc, err := document.Parse(text, nil)
	if err != nil {
		t.Fatal(err)
	}
	return NewOutline(doc)
}

func TestBindSupportsEverySyntax(t *testing.T) {
	for text, expected := range map[string]string{
		"# H\n**Branch:** x\n## 🎯 1. SCOPE / Status (today)\na\n## Next step\n- b\n- c":       "goal:1 steps:2",
		"**Scope/status**\na\n\n**Next steps:**\n- b":                                         "goal:1 steps:1",
		"- Scope/status: a\n- Working tree:\n  - b\n  - c\n- Branch: x":                       "goal:1 tree:2 pull:1",
		"<working_tree>\na\n</working_tree>\n\nb\n\n<next-steps>\n- b\n</next-steps>":         "tree:1 steps:1",
		"## Scope\na\n### Next steps\nb\n## Next steps\nc\n## Next steps\nd":                  "goal:3 steps:1,duplicated",
		"## Working tree\na\n## Nxet steps\nb\n## Notes\nc":                                   "tree:1 steps:1,misnamed",
		"## Next steps\na\n# Previous session\n## Next steps\nb":                              "steps:1",
		"## Working tree\n- Tests/checks: pass\n- b\n## Next steps (api)\n## Next steps (ui)": "tree:2 tests:1,nested steps:0",
	} {
		var actual []string
		for _, part := range parseOutline(t, text).Bind(new(Catalog).Lookup("bullets")) {
			line := string(part.Role) + ":" + string(rune('0'+len(part.Content())))
			flags := map[string]bool{",duplicated": len(part.Duplicates) > 0, ",misnamed": part.IsMisnamed, ",nested": part.IsNested}
			for suffix, applies := range flags {
				if applies {
					line += suffix
				}
			}
			actual = append(actual, line)
		}
		if strings.Join(actual, " ") != expected {
			t.Errorf("%q binds as %q, expected %q", text, actual, expected)
		}
	}
}

func TestAddAliasAffectsOnlyItsCatalog(t *testing.T) {
	var catalog Catalog
	if err := catalog.AddAlias("next steps", []string{"다음 단계"}); err != nil {
		t.Fatal(err)
	}
	outline := parseOutline(t, "## 5. 다음 단계\na")
	if outline.Bind(catalog.Lookup("compact")).FindByRole(Steps) == nil ||
		outline.Bind(new(Catalog).Lookup("compact")).FindByRole(Steps) != nil {
		t.Error("the alias should bind in its own catalog only")
	}
	if err := catalog.AddAlias("nope", nil); err == nil || !strings.Contains(err.Error(), "Next steps") {
		t.Errorf("error = %v, expected the valid section names", err)
	}
}

func TestFromTemplate(t *testing.T) {
	const template = "# Note {DATE}\n\n<!-- copy me -->\n\n## Where we are\nSay how it stands.\n\n" +
		"## Next steps\n1.\n- **Issue**: #{NUMBER} [docs](x)\n"
	team, err := FromTemplate(parseOutline(t, template).Doc)
	if err != nil {
		t.Fatal(err)
	}
	actual := team.Title + "|" + team.Preamble
	for _, section := range team.Sections {
		actual += "|" + string(section.Role) + "=" + section.Body
	}
	expected := "Note [TODO: DATE]|{{header}}|progress=[TODO: Say how it stands.]" +
		"|steps=1. [TODO: an item]\n- **Issue**: #[TODO: NUMBER] [docs](x)"
	if actual != expected || len(team.Hints) != 3 {
		t.Errorf("actual %q with hints %q", actual, team.Hints)
	}
}
