package redact

import (
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/zricethezav/gitleaks/v8/config"
)

// generateMatch appends a random string that node probably matches.
func generateMatch(text *strings.Builder, node *syntax.Regexp, source *rand.Rand) {
	count := 1
	switch node.Op {
	case syntax.OpLiteral:
		literal := string(node.Rune)
		if node.Flags&syntax.FoldCase != 0 {
			literal = strings.ToLower(literal)
		}
		text.WriteString(literal)
	case syntax.OpCharClass:
		var chars []rune
		for i := 0; i < len(node.Rune); i += 2 {
			for char := node.Rune[i]; char <= min(node.Rune[i+1], '~'); char++ {
				if char >= ' ' || char == '\n' {
					chars = append(chars, char)
				}
			}
		}
		if len(chars) > 80 {
			chars = slices.DeleteFunc(chars, func(char rune) bool { return !isAlnum(byte(char)) })
		}
		text.WriteRune(chars[source.IntN(len(chars))])
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		text.WriteByte("aB3 dE6gH9"[source.IntN(10)])
	case syntax.OpAlternate:
		generateMatch(text, node.Sub[source.IntN(len(node.Sub))], source)
		return
	case syntax.OpRepeat:
		if count = node.Min; count > 1 && node.Max != count {
			count = max(count, min(24, int(uint16(node.Max))))
		}
	case syntax.OpPlus:
		count = 12
	case syntax.OpQuest, syntax.OpStar:
		count = 0
	}
	for range count {
		for _, child := range node.Sub {
			generateMatch(text, child, source)
		}
	}
}

func TestIndexMatchesFullyDecodedRules(t *testing.T) {
	var decoded struct{ Rules []ruleDefinition }
	if err := toml.Unmarshal([]byte(config.DefaultConfig), &decoded); err != nil {
		t.Fatal(err)
	}
	rules := loadRuleSet().rules[len(listSupplementaryRules()):]
	if len(rules) != len(decoded.Rules) || len(rules) < 200 {
		t.Fatalf("indexed %d of %d rules", len(rules), len(decoded.Rules))
	}
	for i, expected := range decoded.Rules {
		rule := rules[i]
		rule.compile()
		if rule.id != expected.ID || !slices.Equal(rule.keywords, expected.Keywords) || rule.definition.Regex != expected.Regex {
			t.Errorf("rule %s is indexed as %s with keywords %q", expected.ID, rule.id, rule.keywords)
		}
	}
}

// The prefilters, windows and pattern adaptations must disable no rule, also after an upgrade of gitleaks.
func TestEveryRuleMasksItsOwnMatches(t *testing.T) {
	source := rand.New(rand.NewPCG(4, 5))
	rules := loadRuleSet().rules
	for _, rule := range rules {
		rule.compile()
		if rule.definition.Regex == "" {
			continue // The rule matches file names only.
		}
		original := regexp.MustCompile(rule.definition.Regex)
		tree, _ := syntax.Parse(rule.definition.Regex, syntax.Perl)
		sampleCount, maskedCount, missed := 0, 0, ""
		for attempt := 0; attempt < 1000 && sampleCount < 10; attempt++ {
			var match strings.Builder
			generateMatch(&match, tree, source)
			text := match.String()
			if !containsAnyOf(strings.ToLower(text), rule.keywords...) {
				text = rule.keywords[0] + " token: " + text
			}
			if !original.MatchString(text) || rule.isAllowed(text, text) {
				continue
			}
			if sampleCount++; Text(text) != text {
				maskedCount++
			} else {
				missed = text
			}
		}
		// Some samples are commit ids, paths or too regular to count.
		if maskedCount == 0 || maskedCount*2 < sampleCount {
			t.Errorf("%s: masked %d of %d samples; missed %q", rule.id, maskedCount, sampleCount, missed)
		}
	}
}
