package rule_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"handoff/analysis"
	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/rule"
)

// mutateHandoff returns text with random lines cleared, swapped or truncated, and random extraLines inserted.
func mutateHandoff(random *rand.Rand, text string, extraLines []string) string {
	lines := strings.Split(text, "\n")
	for range 1 + random.IntN(8) {
		index, other := 1+random.IntN(len(lines)-1), 1+random.IntN(len(lines)-1)
		switch random.IntN(5) {
		case 0:
			lines[index] = ""
		case 1:
			lines[index], lines[other] = lines[other], lines[index]
		case 2:
			lines[index] = strings.ToValidUTF8(lines[index][:random.IntN(len(lines[index])+1)], "")
		default:
			lines = slices.Insert(lines, index, []string{"", "", "  ", "> ", "    "}[random.IntN(5)]+extraLines[random.IntN(len(extraLines))])
		}
	}
	return strings.Join(lines, []string{"\n", "\r\n"}[random.IntN(2)])
}

func openHandoff(t *testing.T, text string) *analysis.Handoff {
	doc, err := document.Parse(text, nil)
	if err != nil {
		t.Fatal(err)
	}
	return analysis.Open(analysis.Input{Doc: doc, Facts: fact.ResultMap{}, AssumeHandoff: true})
}

func countFindings(findings []rule.Finding, name string) (n int) {
	for _, finding := range findings {
		if finding.Rule == name {
			n++
		}
	}
	return n
}

func TestAnyFindingCanBeIgnored(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var extraLines []string
	for _, r := range rule.All() {
		extraLines = append(extraLines, strings.Split(r.Doc.Bad, "\n")...)
	}
	for _, name := range new(contract.Catalog).Names() {
		for range 40 {
			text := mutateHandoff(random, readFilledHandoff(t, name), extraLines)
			findings := openHandoff(t, text).Findings()
			for _, finding := range findings {
				var last document.Change
				for _, fix := range finding.Fixes {
					last, _ = fix.Change()
				}
				if after := last[0].Apply(); countFindings(openHandoff(t, after).Findings(), finding.Rule) >= countFindings(findings, finding.Rule) {
					t.Errorf("%s on %q is still reported in:\n%s", finding.Rule, text[finding.Span.Start:finding.Span.End], after)
				}
			}
		}
	}
}
