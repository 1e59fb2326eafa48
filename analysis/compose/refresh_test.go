package compose_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"handoff/analysis/compose"
	"handoff/analysis/workspace"
)

// removeMarksFields turns measured blocks into those that were stored without a marks field.
func removeMarksFields(text string) string {
	return regexp.MustCompile(` marks=\w+`).ReplaceAllString(text, "")
}

// countEditedBlocks returns the number of blocks that refresh refuses as edited.
func countEditedBlocks(t *testing.T, text string) int {
	t.Helper()
	refreshed, err := openText(text).Refresh(false)
	if err != nil {
		t.Fatalf("%v:\n%s", err, text)
	}
	return strings.Count(refreshed.String(), "was edited after it was measured")
}

var reformatters = map[string]func(string) string{
	"none":     func(text string) string { return text },
	"CRLF":     strings.NewReplacer("\n", "\r\n").Replace,
	"bullets":  strings.NewReplacer("\n- ", "\n*   ", "\n  - ", "\n    + ").Replace,
	"emphasis": strings.NewReplacer("- **", "- __", ":** ", ":__ ").Replace,
	"wrapping": strings.NewReplacer(": ", ":\n      ", " +0", "\n+0").Replace,
	"escapes":  strings.NewReplacer("(HEAD", `\(HEAD`, "Re-verify", `Re\-verify`, `\|`, "|", `\$`, "$").Replace,
	"quote": func(text string) string {
		return declaredHeader + "> " + strings.ReplaceAll(text[len(declaredHeader):], "\n", "\n> ")
	},
}

func TestRefreshDetectsEveryMarkButNoReformatting(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the generated file names are not valid on Windows")
	}
	markFormats := []string{
		"~~%s~~", "**%s**", "_%s_", "%s ❌", "✅ %s", "[ ] %s", "%s <!-- -->", "%s?", "%s.", "(%s)", "> %s", "`%s`", "%s\n\n---",
	}
	itemPattern := regexp.MustCompile(`(?m)^ *- (.*)$`)
	for seed := range uint64(3) {
		f := newFixture(t)
		f.randomizeRepository(rand.New(rand.NewPCG(seed, 5)))
		for _, kind := range compose.BlockKinds {
			current := f.applyAction(declaredHeader+cursorMarker, "Insert measured "+kind.Title)
			for _, text := range []string{current, removeMarksFields(current)} {
				for name, reformat := range reformatters {
					if countEditedBlocks(t, reformat(text)) != 0 {
						t.Errorf("reformatting (%s) counts as an edit:\n%s", name, reformat(text))
					}
				}
				for _, match := range itemPattern.FindAllStringSubmatchIndex(text, -1) {
					for _, format := range markFormats {
						edited := text[:match[2]] + fmt.Sprintf(format, text[match[2]:match[3]]) + text[match[3]:]
						if countEditedBlocks(t, edited) != 1 {
							t.Errorf("%q does not count as an edit:\n%s", format, edited)
						}
					}
				}
			}
		}
	}
}

func TestRefreshKeepsMarksInLiteralsAndMarkers(t *testing.T) {
	f := newFixture(t)
	f.Commit("Retry uploads")
	current := f.applyAction(declaredHeader+cursorMarker, "Insert measured working tree")
	for _, text := range []string{current, removeMarksFields(current)} {
		for _, edit := range [][2]string{
			{"uploads”", "uploads ❌”"}, {"“Retry", "“~~Retry~~"}, {"`main`", "`main?`"}, {" -->\n\n-", " keep -->\n\n-"},
		} {
			edited := strings.Replace(text, edit[0], edit[1], 1)
			if evaluate(f, edited, workspace.Refresh(false)).BlockCount != 0 || evaluate(f, edited, workspace.Refresh(true)).BlockCount != 1 {
				t.Errorf("expected a refresh only with force:\n%s", edited)
			}
		}
	}
}

func TestQuickFixKeepsOnlyUneditedBlockRefreshable(t *testing.T) {
	f := newFixture(t)
	current := f.applyAction(declaredHeader+cursorMarker, "Insert measured header")
	head := f.Commit("Retry uploads")[:7]
	for _, text := range []string{current, removeMarksFields(current)} {
		for mark, expectedBlocks := range map[string]int{"": 1, " ❌": 0, " maybe": 0} {
			fixed := f.applyAction(strings.NewReplacer("HEAD:** `", "HEAD:** `"+cursorMarker, "clean", "clean"+mark).Replace(text), head)
			if !strings.Contains(fixed, "HEAD:** `"+head) || evaluate(f, fixed, workspace.Refresh(false)).BlockCount != expectedBlocks {
				t.Errorf("expected the new HEAD, and %d refreshable blocks:\n%s", expectedBlocks, fixed)
			}
		}
	}
}
