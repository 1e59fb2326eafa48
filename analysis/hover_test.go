package analysis_test

import (
	"strings"
	"testing"

	"handoff/analysis"
	"handoff/analysis/workspace"
)

func TestHoverExplainsLoweredSeverity(t *testing.T) {
	_, w, path := loadSamples(t)
	const body, explanation = "# Handoff\n\nSee branch `feat/export`.\n", "Lowered to info, because the branch is only mentioned"
	for text, isLowered := range map[string]bool{body: true, "<!-- handoff: freeform -->\n" + body: false} {
		hover, err := workspace.Evaluate(t.Context(), w, workspace.Parse(path, text), workspace.Policy{},
			workspace.NewFeature(func(h *analysis.Handoff) (analysis.Hover, error) {
				hover, _ := h.Hover(strings.Index(text, "feat/"))
				return hover, nil
			}))
		if err != nil || !strings.Contains(hover.Plain, "differs") || strings.Contains(hover.Plain, explanation) != isLowered {
			t.Errorf("the hover for %q is %q (%v); expected the explanation: %t", text, hover.Plain, err, isLowered)
		}
	}
}
