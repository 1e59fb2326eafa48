package settings

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"handoff/analysis/contract"
	"handoff/analysis/rule"
)

var update = flag.Bool("update", false, "write the names of the rules, levels and contracts into the schema")

const schemaPath = "../../editors/handoff.schema.json"

func TestSchemaIsUpToDate(t *testing.T) {
	actual := mustRead(t, schemaPath)
	expected := actual
	for name, words := range map[string][]string{
		"contract": append(new(contract.Catalog).Names(), contract.TeamName), "level": rule.LevelNames, "rule": RuleNames(),
	} {
		list := regexp.MustCompile(`("` + name + `": \{ "enum": )\[[^\]]*\]`)
		expected = list.ReplaceAllString(expected, "$1[\n      \""+strings.Join(words, "\",\n      \"")+"\"\n    ]")
	}
	if *update {
		mustWrite(t, schemaPath, expected)
	} else if actual != expected {
		t.Error("the schema is out of date: run go test ./analysis/settings -update")
	}

	var schema struct{ Properties map[string]any }
	if err := json.Unmarshal([]byte(expected), &schema); err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, key := range listKeys() {
		names = append(names, key.name)
	}
	slices.Sort(names)
	if described := slices.Sorted(maps.Keys(schema.Properties)); !slices.Equal(described, names) {
		t.Errorf("the schema has the keys %v, and the code %v", described, names)
	}
}

func TestSchemaAndCodeAgree(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(schemaPath)
	if err != nil {
		t.Fatal(err)
	}
	texts := map[string]bool{
		`offline = "yes"`: false, `exclude = "a"`: false, `colour = true`: false, `rules.nope = "off"`: false, `rules.pr-state = "loud"`: false,
		`contracts."a" = "nope"`: false, `aliases.Goal = "But"`: false, `launch.claude = []`: false, `hosts = [1]`: false,
		`trackers.a = {pattern = "A"}`: false, `trackers.a = {pattern = "A", url = "ftp://example.com/{id}"}`: false,
		`trackers.a = {pattern = "A", url = "https://{id}.example.com/"}`: false, `probes.a = {pattern = "A", run = ["a"]}`: false,
	}
	examples := regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllStringSubmatch(mustRead(t, "../../docs/settings.md"), -1)
	if len(examples) == 0 {
		t.Fatal("the documentation has no examples")
	}
	for _, example := range examples {
		texts[example[1]] = true
	}
	for text, valid := range texts {
		var values map[string]any
		if err := toml.Unmarshal([]byte(text), &values); err != nil {
			t.Fatal(err)
		}
		if err := schema.Validate(values); (err == nil) != valid {
			t.Errorf("%s\nvalid is %v, but schema validation returned: %v", text, valid, err)
		}
		f := newFixture(t)
		if f.writeFile("docs/HANDOFF_TEMPLATE.md", teamTemplate); values["template"] != nil {
			f.writeFile(FileName, text)
		} else {
			mustWrite(t, UserFile(), text)
		}
		if problems := f.loadSettings().Problems; (problems == nil) != valid {
			t.Errorf("%s\nvalid is %v, but the problems are: %v", text, valid, problems)
		}
	}
}

func mustRead(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}
