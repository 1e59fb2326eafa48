package rule

import (
	"cmp"
	"path/filepath"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/pathutil"
	"handoff/snippets"
)

var _ = register(Rule{Name: "path-relative", Level: Error, Check: checkPathRelative}, Doc{
	Summary:    "A file's path is relative, or starts with `~`.",
	Rationale:  "The successor may start in another directory, or as another user.",
	Contract:   "lineage",
	Bad:        "## 6 · Files to read, in order\n\n1. `src/upload.go:3`, the retry loop.",
	Good:       "## 6 · Files to read, in order\n\n1. `/srv/uploader/src/upload.go:3`, the retry loop; try it with `go run src/upload.go`.",
	Fix:        "Makes it absolute.",
	Exceptions: "Paths in commands, code blocks, quotations or other repositories, and bare file names outside the reading list.",
})

func checkPathRelative(p *Pass) {
	for i := range p.Verified {
		c := &p.Verified[i]
		if !isRelativePath(c) || !p.isAuthored(c.Block) || isCode(c.Block) {
			continue
		}
		text, index := c.Block.Tokenized(), findToken(c.Block, c.Span)
		span, inCode := text.CodeSpanAt(index)
		isInCommand := inCode && span.Last > span.First && span.Shift(c.Block.Start) != c.Span
		isBareName := !strings.Contains(strings.TrimSuffix(c.ID, "/"), "/") && (index > 0 || !p.hasRole(c.Block, contract.Reading))
		if token := &text.Tokens[index]; !isInCommand && !isBareName && !token.IsQuoted && !token.IsStruck {
			p.reportRelativePath(c, token)
		}
	}
}

// isRelativePath reports whether c is a local path that is relative or starts with "~", and has no mismatch.
func isRelativePath(c *claim.Verified) bool {
	isPath := c.Kind == claim.Path && !c.IsOwnAnchor() || c.Kind == claim.Worktree && strings.HasPrefix(c.ID, "~/")
	return isPath && (!pathutil.IsRooted(c.ID) || c.ID[0] == '~') && !c.MayBeExternal &&
		c.Result != claim.Differs && (c.KindIsExplicit || c.Result.IsConfirmed())
}

func (p *Pass) reportRelativePath(c *claim.Verified, token *document.Token) {
	finding := p.Report(c.Span, "%s is not an absolute path; use the full path", p.quoteSpan(c.Span))
	absolute := cmp.Or(c.ResolvedID, p.Repo.ExpandLocal(c.ID))
	if absolute == "" && c.Result != claim.Pending && p.hasCheckout() && c.ID[0] != '~' {
		absolute = p.Repo.Abs(c.ID)
	}
	if lineSuffix, ok := strings.CutPrefix(c.Text, c.ID); ok && filepath.IsAbs(absolute) && !strings.ContainsAny(absolute, "`|<>\r\n") {
		absolute = filepath.ToSlash(absolute) + lineSuffix
		if token.IsLinkTarget {
			absolute = strings.NewReplacer(" ", "%20", "(", "%28", ")", "%29").Replace(absolute)
		} else if token.CodeSpanID == 0 {
			absolute = snippets.FormatCode(absolute)
		}
		finding.AddFixes(p.NewFix("Make the path absolute", replaceSpan(c.Span, absolute)))
	}
}
