package rule

import (
	"path/filepath"
	"slices"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/pathutil"
	"handoff/analysis/phrase"
)

var companionWord = phrase.Named("rule.companion_word")

// companionLabels are the labels of the header line that names the companion file.
var companionLabels = []string{"Companion skill", "Companion summary"}

// isCompanionNamed reports whether the handoff names its companion file, by path or after a label.
func (p *Pass) isCompanionNamed() bool {
	return p.Companion != nil || p.HasTooManyClaims || slices.ContainsFunc(p.Doc.Blocks, func(block *document.Block) bool {
		return block.Tokenized().Contains(companionWord) && block.Kind != document.Heading &&
			hasField(block, []string{"companion", "skill", "summary"})
	})
}

// resolvePath returns the absolute path that c refers to. If no candidate exists, name is the first one in the checkout, if any.
func (p *Pass) resolvePath(c *claim.Claim) (name string, exists bool) {
	switch verified := p.findVerified(c); {
	case verified == nil:
	case verified.Result == claim.Pending:
		return "", false
	case verified.Result.IsConfirmed() && verified.ResolvedID != "":
		return verified.ResolvedID, true
	}
	for _, filePath := range p.ListCandidatePaths(c, p.Repo.Home) {
		entry := fact.Get(p.Repo, fact.Stat{Path: filePath})
		if !entry.OK() {
			return "", false
		} else if entry.Value.Exists {
			return filePath, true
		}
		if _, inside := pathutil.Relative(p.Repo.Handoff.Root, filePath); inside && name == "" {
			name = filePath
		}
	}
	return name, false
}

// readClaimedFile returns the path and content of the file in the checkout that c refers to. c may be nil.
func (p *Pass) readClaimedFile(c *claim.Claim) (name string, file fact.Fact[fact.File]) {
	if c == nil || p.Repo.Handoff.Root == "" {
		return "", file
	}
	name, exists := p.resolvePath(c)
	if exists {
		file = p.readFile(name)
	}
	return name, file
}

// hasBacklink reports whether file contains this handoff's base name.
func (p *Pass) hasBacklink(file fact.File) bool {
	text, _ := document.Decode(file.Bytes)
	return strings.Contains(text, strings.TrimSuffix(filepath.Base(p.Path), filepath.Ext(p.Path)))
}

// isMissingCompanion reports whether c is the missing companion file, which the rule companion-missing handles instead.
func (p *Pass) isMissingCompanion(c *claim.Verified) bool {
	return p.Contract.Companion != "" && p.Companion != nil && p.Companion.ID == c.ID && c.Drift.Correction == nil &&
		(c.Drift.Mismatch == claim.PathMissing || c.Drift.Mismatch == claim.RequiredPathMissing)
}

const exampleMeta = "## Meta\n\n- File: `docs/session_summary_v0.1.md`\n- Lifetime: one-time\n- Companion skill: "

func (p *Pass) readFile(name string) fact.Fact[fact.File] {
	return fact.Get(p.Repo, fact.FileContent{Path: name, AllowedRoot: p.Repo.Handoff.Root})
}
