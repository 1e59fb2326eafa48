package verify

import (
	"fmt"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"handoff/analysis/claim"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/pathutil"
	"handoff/analysis/repo"
)

// verifyFileAnchor verifies that the markdown file at path has the heading that c names.
func (v *Verifier) verifyFileAnchor(c *claim.Claim, path string) claim.Verdict {
	content := v.readFile(path)
	if !content.OK() {
		return unknownUnlessPending(content, "the file exists; its heading was not checked: "+content.Reason)
	}
	anchors, err := parseAnchors(content.Value)
	if err != nil {
		return unknown("the file exists; its heading was not checked: " + err.Error())
	}
	return v.verifyAnchor(c, path, anchors)
}

// verifyOwnAnchor verifies a link to a heading of the handoff itself.
func (v *Verifier) verifyOwnAnchor(c *claim.Claim) claim.Verdict {
	path, _ := v.repo.Rel(v.repo.Handoff.Path)
	return v.verifyAnchor(c, path, document.Memoize(v.repo.Handoff.Doc, ownAnchorsKey{}, v.repo.Handoff.Doc.ListAnchors))
}

type ownAnchorsKey struct{}

// anchorsByContent keeps a keystroke from parsing a cited file again.
var anchorsByContent, _ = lru.New[string, []document.Anchor](16)

func parseAnchors(file fact.File) ([]document.Anchor, error) {
	if anchors, isCached := anchorsByContent.Get(file.Bytes); isCached {
		return anchors, nil
	}
	text, err := document.Decode(file.Bytes)
	if err != nil {
		return nil, err
	}
	doc, err := document.Parse(text, nil)
	if err != nil {
		return nil, err
	}
	anchors := doc.ListAnchors()
	anchorsByContent.Add(file.Bytes, anchors)
	return anchors, nil
}

func findAnchor(anchors []document.Anchor, name string) int {
	name = document.NormalizeAnchor(strings.TrimPrefix(name, "user-content-"))
	return slices.IndexFunc(anchors, func(anchor document.Anchor) bool { return anchor.NormalizedName == name })
}

// verifyAnchor searches current, the anchors of the file at path, and then those at the baseline. path is empty outside the checkout.
func (v *Verifier) verifyAnchor(c *claim.Claim, path string, current []document.Anchor) claim.Verdict {
	name := string(claim.OperandOf[claim.Anchor](c))
	if index := findAnchor(current, name); index >= 0 {
		return claim.Verdict{Result: claim.Exists, Detail: "the heading exists", CurrentLine: current[index].Line}
	}
	baseline, original := v.repo.FindLineBaseline(c), fact.Of(fact.File{})
	if baseline.OK() && baseline.Value.Source != repo.WorkingTree && path != "" {
		original = fact.Get(v.repo, fact.Blob{Root: v.repo.Root(), SHA: baseline.Value.SHA, Path: path})
	}
	if baseline.IsPending() || original.IsPending() {
		return pending
	}
	// A version that cannot be parsed only costs the suggestion.
	previous, _ := parseAnchors(original.Value)
	file := c.ID
	if c.IsOwnAnchor() {
		file = "this handoff"
	}
	detail, index := fmt.Sprintf("%s has no heading #%s", file, name), findAnchor(previous, name)
	// Outside a link, a fragment is as often an informal pointer, such as "plan.md#3".
	if index < 0 && !isLinkTarget(c) {
		return unknown(detail)
	}
	verdict := differs(claim.AnchorMissing, path+"#"+name, detail).WithBadge("no heading")
	if replacement := findReplacementAnchor(name, index, previous, current); replacement != "" {
		verdict.Detail += "; did you mean #" + replacement + "?"
		return withNameCorrection(verdict, c, c.Text[:strings.IndexByte(c.Text, '#')+1]+replacement)
	}
	return verdict
}

// findReplacementAnchor returns the new anchor that took the position of previous[index], or else one that nearly matches name, or "".
func findReplacementAnchor(name string, index int, previous, current []document.Anchor) string {
	if index >= 0 && len(previous) == len(current) && findAnchor(previous, current[index].Name) < 0 {
		return current[index].Name
	}
	for _, anchor := range current {
		if pathutil.IsMisspelling(name, anchor.Name) {
			return anchor.Name
		}
	}
	return ""
}
