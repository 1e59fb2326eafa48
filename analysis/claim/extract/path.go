package extract

import (
	"net/url"
	"slices"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/document"
	"handoff/analysis/pathutil"
	"handoff/analysis/phrase"
)

// Path extracts paths and link targets, with the lines that they cite.
var Path = &Extractor{shapes: hasSlashOrDot | isProminent, extractID: (*blockExtractor).extractPath, selectChecks: selectPathChecks}

var (
	httpMethods       = phrase.Named("extract.http_methods")
	systemDirectories = strings.Fields("home Users tmp var etc opt usr root mnt srv private Volumes media work workspace workspaces")
)

// trimLocator removes from text a suffix such as ":12", "#L84", "#heading" or "::name".
func trimLocator(text string) string {
	// The first two bytes may be a drive letter and its colon.
	start := min(2, len(text))
	if length := strings.IndexAny(text[start:], ":#"); length >= 0 {
		return text[:start+length]
	}
	return text
}

// parseAnchor returns the heading that fragment, which follows the "#" of a link, names. It is empty for a line or the top of the page.
func parseAnchor(fragment string) claim.Anchor {
	if fragment == "top" || strings.HasPrefix(fragment, "L") && len(ParseLineRanges(fragment)) > 0 {
		return ""
	}
	return claim.Anchor(unescapeURL(fragment))
}

func unescapeURL(text string) string {
	if unescaped, err := url.PathUnescape(text); err == nil {
		return unescaped
	}
	return text
}

// markdownUnescaper removes the escapes that a path needs in prose, and then converts Windows separators.
var markdownUnescaper = strings.NewReplacer(`\_`, "_", `\(`, "(", `\)`, ")", `\[`, "[", `\]`, "]", `\`, "/")

// classifyPath reports whether name could be a path, and whether it can be nothing else.
func classifyPath(name string) (isPossible, isCertain bool) {
	if !hasPathSyntax(name) {
		return false, false
	}
	first, _, isNested := strings.Cut(strings.TrimPrefix(name, "/"), "/")
	switch {
	case name[0] == '/':
		return isNested, isNested && slices.Contains(systemDirectories, first)
	case pathutil.IsRooted(name):
		return true, true
	case first == "." || first == "..":
		return true, pathutil.HasKnownExtension(name)
	case !isNested:
		return strings.Contains(name, ".") || strings.HasSuffix(name, "file"), false
	}
	// "a.go/b.go" lists two files, and "example.com/a.js" is a URL.
	return !pathutil.HasKnownExtension(first), pathutil.HasKnownExtension(name) && !strings.Contains(first[1:], ".")
}

func hasPathSyntax(name string) bool {
	return len(name) >= 2 && !strings.ContainsAny(name, "*?<>{}$=\"|…\n") && !strings.Contains(name, "//") &&
		strings.Count(name, "...") == strings.Count(name, "[...") && !strings.ContainsAny(name[:1], "@-#%+") &&
		strings.Trim(name, digits+"./~-") != ""
}

func (x *blockExtractor) extractPath(i int) {
	if x.isURLOrRoute(i) {
		return
	}
	text, isLinkTarget := strings.TrimSuffix(strings.TrimSuffix(x.Raw(i), "'s"), "’s"), x.Tokens[i].IsLinkTarget
	if isLinkTarget && strings.HasPrefix(text, "#") {
		x.extractOwnAnchor(i)
		return
	}
	local := strings.TrimPrefix(text, "file://")
	name := trimLocator(local)
	nameLength := len(text) - len(local) + len(name)
	if isLinkTarget {
		name = unescapeURL(strings.TrimSuffix(name, "?plain=1"))
	}
	if !pathutil.IsRooted(name) && strings.Contains(name, `\`) {
		name = markdownUnescaper.Replace(name)
	}
	isPossible, isCertain := classifyPath(name)
	if !isPossible && (!strings.HasPrefix(name, "/") || !x.hasCheckoutLabel(i)) {
		return
	}
	textReference := x.removeLinkText(i)
	c := x.addSubstring(claim.Path, i, 0, len(text))
	c.ID, c.KindIsExplicit = name, isCertain
	x.setPathState(c, nameLength)
	if c.Operand == nil && textReference.Line > 0 {
		c.Operand = textReference
	}
	if (c.Operand != nil || isLinkTarget) && !strings.Contains(name, "/") && pathutil.HasKnownExtension(name) {
		c.KindIsExplicit = true
	}
}

// extractOwnAnchor adds the link target at token i, which starts with "#".
func (x *blockExtractor) extractOwnAnchor(i int) {
	if anchor := parseAnchor(x.Raw(i)[1:]); anchor != "" {
		c := x.addToken(claim.Path, i, x.Raw(i))
		c.Operand, c.KindIsExplicit = anchor, true
	}
}

// removeLinkText removes the claim on the text of the link whose target is token i, because the two are one claim.
// It returns the lines that the text cites, with an Offset from that token.
func (x *blockExtractor) removeLinkText(i int) (reference claim.LineReference) {
	if previous := x.lastClaim(); x.Tokens[i].IsLinkTarget && previous != nil && previous.last == i-1 && previous.Kind == claim.Path {
		reference = claim.OperandOf[claim.LineReference](&previous.Claim)
		reference.Offset += previous.Span.Start - int(x.Tokens[i].Start)
		x.claims = x.claims[:len(x.claims)-1]
	}
	return reference
}

func (x *blockExtractor) isURLOrRoute(i int) bool {
	text := x.Raw(i)
	return strings.Contains(text, "://") && !strings.HasPrefix(text, "file:///") ||
		text[0] == '/' && x.SameClause(i-1, i) && x.Matches(httpMethods, i-1) && x.Raw(i-1) != "Delete"
}

// extractPathFromCodeSpan adds code as one path where its spaces or punctuation would otherwise split it. It reports whether
// code is certainly a path. If not, its tokens are extracted too, and count only if the whole does not resolve.
func (x *blockExtractor) extractPathFromCodeSpan(code document.CodeSpan) bool {
	text := x.CodeText(code)
	if !x.isMeasured && !strings.ContainsAny(text, " $|*?<>{}=\"'#:;,@") || strings.Contains(text, "\n") {
		return false
	}
	name, isCertain := text, x.isLabeledPath(code, text)
	if !isCertain {
		name = trimLocator(text)
		isPossible, _ := classifyPath(name)
		hasFlag := strings.Contains(name, " -") && !strings.Contains(name, " - ")
		if !isPossible || code.First == code.Last || hasFlag || !pathutil.HasKnownExtension(name) && !pathutil.IsRooted(name) {
			return false
		}
	}
	c := x.addSpan(claim.Path, code.First, code.Last, code.Span, name)
	x.setPathState(c, len(name))
	c.KindIsExplicit = isCertain
	return isCertain
}

// isLabeledPath reports whether a label shows that code, whose content is text, is a changed file or a worktree.
func (x *blockExtractor) isLabeledPath(code document.CodeSpan, text string) bool {
	i := code.First
	isChange := x.isListedAsChanged(i) && (x.isMeasured || x.followsLabel(i) && i == code.Last && !strings.ContainsAny(text, "*{<:"))
	return isChange || x.followsLabel(i) && pathutil.IsRooted(text) && (x.isMeasured || !isTemplate(text) && x.hasCheckoutLabel(i))
}
