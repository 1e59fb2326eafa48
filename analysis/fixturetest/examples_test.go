package fixturetest

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"handoff/analysis/document"
)

// handoffPaths has the contracts whose handoff is not HANDOFF.md.
var handoffPaths = map[string]string{
	"lineage":      ".session/handoffs/api-handoff-01.md",
	"paired":       "docs/session_summary_v0.1.md",
	"paired-skill": "skills/handoff/retries/SKILL.md",
}

// lastLineCounts is how many copies of its last line a rule's bad example needs to exceed the rule's limit.
var lastLineCounts = map[string]int{"too-many-ids": 20_001, "too-long": 150, "log-pasted": 61, "goal-long": 30}

func newUploaderEnvironment(t *testing.T) *environment {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	env := newEnvironment(t)
	env.runScript("include uploader")
	return env
}

// cloneForExample returns a copy of the environment whose handoff is a rule's example, completed as rule.Doc describes.
func (e *environment) cloneForExample(t *testing.T, contract, example string) *environment {
	env := e.clone(t)
	if strings.HasPrefix(example, "<!-- handoff: paired-skill") {
		contract = "paired-skill"
	}
	env.handoffPath, env.handoffText = cmp.Or(handoffPaths[contract], env.handoffPath), example+"\n"
	switch {
	case strings.HasPrefix(example, "<!-- handoff:"):
	case contract == "":
		env.handoffText = "# Handoff\n\n" + env.handoffText
	default:
		env.template = contract
	}
	return env
}

func repeatLastLine(example string, count int) string {
	lines := strings.Split(strings.TrimSuffix(example, "\n```"), "\n")
	last := lines[len(lines)-1]
	return strings.Replace(example, last, strings.Repeat(last+"\n", max(count-1, 0))+last, 1)
}

func TestRuleExamples(t *testing.T) {
	shared, setups, examples := newUploaderEnvironment(t), readSections(t, "rule-examples.txtar"), listRuleExamples()
	for name := range setups {
		rule := strings.TrimSuffix(strings.TrimSuffix(name, "/good"), "/bad")
		if !slices.ContainsFunc(examples, func(e ruleExample) bool { return e.Rule == rule }) {
			t.Errorf("rule-examples.txtar: section %q is not RULE, RULE/good or RULE/bad", name)
		}
	}
	for _, example := range examples {
		t.Run(example.Rule+"/good", func(t *testing.T) {
			env := shared.cloneForExample(t, example.Contract, example.Good)
			env.runScript(setups[example.Rule] + setups[example.Rule+"/good"])
			requireNoFindings(env)
		})
		t.Run(example.Rule+"/bad", func(t *testing.T) {
			env := shared.cloneForExample(t, example.Contract, repeatLastLine(example.Bad, lastLineCounts[example.Rule]))
			env.runScript(setups[example.Rule] + setups[example.Rule+"/bad"])
			checkBadExample(env, example)
		})
	}
}

func requireNoFindings(env *environment) {
	handoff, checker := env.finishSetup()
	if findings := checker.check(handoff).Findings; len(findings) > 0 {
		env.t.Errorf("expected no findings, got %+v", findings)
	}
}

func checkBadExample(env *environment, example ruleExample) {
	handoff, checker := env.finishSetup()
	findings := checker.check(handoff).Findings
	if len(findings) == 0 || hasOtherRule(findings, example.Rule) {
		env.t.Fatalf("expected only %s findings, got %+v", example.Rule, findings)
	}
	titles := findings[0].FixTitles
	if hasFix := len(titles) > 1; hasFix != example.DocumentsFix && !example.IsDrift {
		env.t.Errorf("the fixes are %q, but the presence of Doc.Fix is %t", titles, example.DocumentsFix)
	}
	// The ignore fix is the last one, and must run first: the others may modify the repository.
	for fixIndex, title := range slices.Backward(titles) {
		change := checker.computeFix(handoff, fixIndex)
		editsHandoff := change[0].Path == handoff.Path
		if editsHandoff {
			checkEditRange(env.t, title, findings[0].Span, change[0])
			checkCRLF(checker, handoff, fixIndex, change[0])
		}
		fixed := applyFix(env, checker, handoff, change)
		// A fix may insert placeholders, and its edit of another file is an uncommitted change that other rules report.
		remaining := slices.DeleteFunc(checker.check(fixed).Findings, func(f findingResult) bool {
			return f.Rule != example.Rule && (f.Rule == "placeholder-left" || !editsHandoff)
		})
		if len(remaining) >= len(findings) || hasOtherRule(remaining, example.Rule) {
			env.t.Errorf("fix %q leaves %+v in:\n%s", title, remaining, fixed.Text)
		}
	}
}

func hasOtherRule(findings []findingResult, rule string) bool {
	return slices.ContainsFunc(findings, func(f findingResult) bool { return f.Rule != rule })
}

// applyFix returns the handoff after change. It writes to disk only if change does more than edit the handoff's text.
func applyFix(env *environment, checker *checker, handoff handoffFile, change document.Change) handoffFile {
	if len(change) == 1 && change[0].Path == handoff.Path && change[0].RenameTo == "" {
		return handoffFile{Path: handoff.Path, Text: change[0].Apply()}
	}
	env.saveHandoff()
	checker.applyChange(handoff, change)
	path := cmp.Or(change[0].RenameTo, handoff.Path)
	return handoffFile{Path: path, Text: readText(env.t, path)}
}

// checkEditRange requires a fix to remove no text outside the section of its finding.
func checkEditRange(t *testing.T, title string, finding document.Span, change document.FileChange) {
	text := change.Base
	section := document.Span{Start: strings.LastIndex(text[:finding.Start], "\n## ") + 1, End: len(text)}
	if next := strings.Index(text[finding.End:], "\n## "); next >= 0 {
		section.End = finding.End + next
	}
	for _, edit := range change.Edits {
		if edit.Start != edit.End && !section.Contains(edit.Span) {
			t.Errorf("fix %q replaces %q, which is outside the finding's section", title, text[edit.Start:edit.End])
		}
	}
}

// checkCRLF requires a fix to write only CRLF line endings in a handoff that has them. change is the same fix with LF.
func checkCRLF(checker *checker, handoff handoffFile, fixIndex int, change document.FileChange) {
	handoff.Text = strings.ReplaceAll(handoff.Text, "\n", "\r\n")
	result, lineCount := checker.computeFix(handoff, fixIndex)[0].Apply(), strings.Count(change.Apply(), "\n")
	for _, ending := range []string{"\r\n", "\n", "\r"} {
		if count := strings.Count(result, ending); count != lineCount {
			checker.t.Errorf("fix %d writes %q %d times, expected %d: %q", fixIndex, ending, count, lineCount, result)
		}
	}
}

func TestTemplatesHaveNoFindings(t *testing.T) {
	shared := newUploaderEnvironment(t)
	for _, contract := range listContracts() {
		t.Run(contract, func(t *testing.T) {
			env := shared.clone(t)
			env.template, env.handoffPath = contract, cmp.Or(handoffPaths[contract], env.handoffPath)
			requireNoFindings(env)
		})
	}
}

func TestNewHandoffsHaveOnlyPlaceholderFindings(t *testing.T) {
	shared := newUploaderEnvironment(t)
	shared.runScript("git rm -r skills " + handoffPaths["paired"] + "\ncommit removal \"Remove the handoff\"")
	// More untracked files than a measured block lists by name.
	for i := range 35 {
		shared.repo.WriteFile("new/"+strings.Repeat("x", i+1)+".go", "")
	}
	// The paired contract creates its paired-skill file too.
	for _, contract := range slices.DeleteFunc(listContracts(), func(name string) bool { return name == "paired-skill" }) {
		t.Run(contract, func(t *testing.T) {
			handoff, checker := shared.clone(t).finishSetup()
			change := checker.computeNewHandoff(handoff, contract)
			checker.applyChange(handoff, change)
			for _, file := range change {
				t.Run(filepath.Base(file.Path), func(t *testing.T) { checkNewHandoff(t, checker, handoffFile{file.Path, file.Apply()}) })
			}
		})
	}
}

func checkNewHandoff(t *testing.T, checker *checker, handoff handoffFile) {
	findings := checker.check(handoff).Findings
	if len(findings) != strings.Count(handoff.Text, "[TODO: ") || hasOtherRule(findings, "placeholder-left") {
		t.Errorf("expected one finding for each placeholder, got %+v in:\n%s", findings, handoff.Text)
	}
	// Some rules skip a section that has a placeholder, so the generated text must also pass without them.
	handoff.Text = regexp.MustCompile(`\[TODO: [^]]*]`).ReplaceAllString(handoff.Text, "not run")
	satisfiedRules := []string{
		"header-missing", "worktree-missing", "changed-file-unlisted", "detail-missing", "lifetime-missing", "companion-missing", "section-empty",
	}
	for _, finding := range checker.check(handoff).Findings {
		inMeasuredBlock := strings.Count(handoff.Text[:finding.Start], "handoff-measured")%2 == 1
		if inMeasuredBlock || slices.Contains(satisfiedRules, finding.Rule) {
			t.Errorf("unexpected finding %+v in:\n%s", finding, handoff.Text)
		}
	}
}

// A message truncates the text that it quotes, so the password is tried at each offset around the limit.
func TestMessagesDoNotContainSecrets(t *testing.T) {
	const password = "k7Qw2x" + "Vb9Lp4"
	env := newUploaderEnvironment(t)
	env.template, env.handoffPath = "lineage", handoffPaths["lineage"]
	_, checker := env.finishSetup()
	for padding := 40; padding < 80; padding += 4 {
		env.handoffText = "## 7 · Live state you inherit\n\n- " + strings.Repeat("x", padding) + " postgres://app:" + password + "@db/app\n"
		findings := checker.check(env.buildHandoff()).Findings
		if len(findings) != 2 || strings.Contains(findings[0].Message+findings[1].Message, password[:3]) {
			t.Errorf("expected 2 findings without the password, got %+v", findings)
		}
	}
}
