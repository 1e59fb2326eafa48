package analysis_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"handoff/analysis"
	"handoff/analysis/document"
	"handoff/analysis/probe/git/gittest"
	"handoff/analysis/workspace"
)

// loadSamples returns a complete handoff for each contract, and a workspace and path at which some of their claims differ.
func loadSamples(t testing.TB) (texts []string, w *workspace.Workspace, path string) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	repo := gittest.New(t)
	repo.WriteFile("src/upload.go", "package upload\n")
	older := repo.Commit("Add the uploader")[:10]
	repo.WriteFile("src/upload.go", "// Package upload retries.\npackage upload\n")
	repo.Commit("Describe it")
	names, _ := filepath.Glob("rule/testdata/filled/*.md")
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, strings.NewReplacer("4be91c0", older, "/srv/uploader", filepath.ToSlash(repo.Dir)).Replace(string(text)))
	}
	w = workspace.New(workspace.Options{Offline: true})
	t.Cleanup(w.Close)
	return texts, w, repo.Path("HANDOFF.md")
}

// checkAllFeatures asserts that no feature panics, every span is on rune boundaries inside text, and the safe fixes converge.
func checkAllFeatures(t *testing.T, w *workspace.Workspace, path, text string, cursor int) {
	file := workspace.Parse(path, text)
	file.AssumeHandoff = true
	if file.Err != nil {
		return
	}
	text = file.Doc.Text
	isBoundary := func(offset int) bool { return offset == len(text) || utf8.RuneStart(text[offset]) }
	for cursor %= len(text) + 1; !isBoundary(cursor); {
		cursor--
	}
	checkSpan := func(description string, span document.Span) {
		if span.Start < 0 || span.End < span.Start || span.End > len(text) || !isBoundary(span.Start) || !isBoundary(span.End) {
			t.Errorf("%s is at %v in %q", description, span, text)
		}
	}
	checkEdits := func(description string, change document.Change) {
		for _, step := range change {
			for _, edit := range step.Edits {
				if step.Path == path {
					checkSpan(description, edit.Span)
				}
			}
		}
	}
	policy := workspace.Policy{MaxLocalAge: workspace.AnyAge, MaxRemoteAge: workspace.AnyAge}
	_, err := workspace.Evaluate(t.Context(), w, file, policy, func(in analysis.Input) (none struct{}, err error) {
		checkFeatureSpans(in, cursor, checkSpan, checkEdits)
		h := analysis.Open(in)
		if h == nil {
			return none, nil
		}
		h.Symbols()
		refreshed, _ := h.Refresh(true)
		checkEdits("a refresh", refreshed.Change)
		for _, action := range h.Actions(document.EmptySpan(cursor)) {
			change, _ := action.Change()
			checkEdits(action.Title, change)
			if action.Kind == analysis.FixAll && len(change) > 0 {
				fixed := in
				fixed.Doc = workspace.Parse(path, change[0].Apply()).Doc
				if reopened := analysis.Open(fixed); reopened != nil && reopened.FixAll() != nil {
					t.Errorf("the fixes of %q do not converge", text)
				}
			}
		}
		analysis.Open(in).Pickup().Markdown()
		return none, nil
	})
	if err != nil {
		t.Errorf("%+v, at %d in %q", err, cursor, text)
	}
}

// fragments are inserted by mutateText to simulate corrupt or incomplete input.
var fragments = []string{
	"\n", "\r", "\r\n", "\n\n", "\t", "\u00A0", "é", "語", "😀", "İ", "`", "``", "```\n",
	"**", "[", "](", "|", "\n|-|-|\n", "> ", "- ", "1. ", "## ", ":", "#", "---\n", "\n===\n",
	"<!--", "-->", "<goal>\n", "<!-- handoff-ignore x -->", "<!-- handoff-measured git -->\n", "<!-- /handoff-measured -->\n",
	"[TODO: why]", "PERISHABLE", "Re-verify: ` `",
	"HEAD: 9a7c3e1", "PID 999999", "Log: ", "src/upload.go:1", "PR #", "~/", "password=hunter2!",
	"me@example.org", "tests pass", "Branch: ",
}

func mutateText(random *rand.Rand, text string) string {
	for range 1 + random.IntN(12) {
		offset, sourceOffset := random.IntN(len(text)+1), random.IntN(len(text)+1)
		switch random.IntN(8) {
		case 0:
			text = text[:offset] + text[min(offset+random.IntN(200), len(text)):]
		case 1:
			text = text[:offset] + text[sourceOffset:min(sourceOffset+random.IntN(200), len(text))] + text[offset:]
		case 2, 3, 4:
			offset = strings.LastIndexByte(text[:offset], '\n') + 1
			fallthrough
		default:
			text = text[:offset] + fragments[random.IntN(len(fragments))] + text[offset:]
		}
	}
	if random.IntN(4) == 0 {
		text = text[:random.IntN(len(text)+1)]
	}
	return strings.ToValidUTF8(text, "")
}

func TestAllFeaturesOnMutatedHandoffs(t *testing.T) {
	texts, w, path := loadSamples(t)
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		checkAllFeatures(t, w, path, mutateText(random, texts[random.IntN(len(texts))]), random.IntN(1<<16))
	}
}

func FuzzFeatures(f *testing.F) {
	texts, w, path := loadSamples(f)
	for _, text := range texts {
		f.Add(text, uint16(len(text)/2))
	}
	f.Fuzz(func(t *testing.T, text string, cursor uint16) { checkAllFeatures(t, w, path, text, int(cursor)) })
}

// checkFeatureSpans passes the spans of the completions, findings, fixes, hovers, hints and links of in to checkSpan and checkEdits.
func checkFeatureSpans(in analysis.Input, cursor int, checkSpan func(string, document.Span), checkEdits func(string, document.Change)) {
	for _, completion := range analysis.Complete(in, cursor) {
		checkSpan(completion.Label, completion.Replace)
	}
	h := analysis.Open(in)
	if h == nil {
		return
	}
	for _, finding := range h.Findings() {
		for _, span := range append([]document.Span{finding.Span}, finding.Related...) {
			checkSpan(finding.Rule, span)
		}
		for _, fix := range finding.Fixes {
			change, _ := fix.Change()
			checkEdits(fix.Title, change)
		}
	}
	for _, claim := range h.Claims() {
		hover, _ := h.Hover(claim.Span.Start)
		checkSpan("a hover", hover.Span)
	}
	for _, hint := range h.Hints() {
		checkSpan("a hint", hint.Span)
	}
	for _, link := range h.Links() {
		checkSpan("a link", link.Span)
	}
}
