package rule

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"handoff/analysis/claim/registry"
	"handoff/analysis/contract"
	"handoff/analysis/detect"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/note"
	"handoff/analysis/repo"
)

// buildLargeHandoff repeats the list items of a contract's template, each with a unique suffix, until the text has size bytes.
func buildLargeHandoff(b *testing.B, name string, size int) string {
	text, err := os.ReadFile("testdata/filled/" + name + ".md")
	if err != nil {
		b.Fatal(err)
	}
	for repeatCount := 1; ; repeatCount += repeatCount/8 + 1 {
		var out strings.Builder
		for line := range strings.Lines(string(text)) {
			out.WriteString(line)
			for i := 0; i < repeatCount && (strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "1. ")); i++ {
				fmt.Fprintf(&out, "%s Case %d of those that were looked at, with a few more words of prose.\n", strings.TrimSpace(line), i)
			}
		}
		if out.Len() >= size {
			return out.String()
		}
	}
}

// BenchmarkRun measures all the rules after a keystroke, when the per-block caches are warm.
func BenchmarkRun(b *testing.B) {
	catalog := new(contract.Catalog)
	for _, name := range catalog.Names() {
		for _, kilobytes := range []int{7, 250} {
			b.Run(fmt.Sprintf("%s/%dKB", name, kilobytes), func(b *testing.B) {
				doc, err := document.Parse(buildLargeHandoff(b, name, kilobytes*1000), nil)
				if err != nil {
					b.Fatal(err)
				}
				outline := contract.NewOutline(doc)
				n := note.Parse(note.Source{Doc: doc, Outline: outline, Recognition: detect.Detect(catalog, outline, detect.Location{})})
				r := n.ResolveCheckout(repo.Environment{Facts: fact.ResultMap{}, Now: time.Now()})
				verifier := registry.NewVerifier(r, true)
				verified := verifier.VerifyClaims(n.Claims, nil)
				findPastReason := func() fact.Fact[string] { return fact.Of("") }
				for b.Loop() {
					(&Pass{Note: n, Catalog: catalog, Repo: r, Verifier: verifier, Verified: verified, FindPastReason: findPastReason}).Run()
				}
			})
		}
	}
}
