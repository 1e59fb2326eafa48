package rule

import (
	"path/filepath"
	"strings"

	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/pathutil"
	"handoff/snippets"
)

var _ = register(Rule{Name: "handoff-tracked", Level: Warning, Check: checkHandoffTracked}, Doc{
	Summary:      "Git tracks the handoff, or does not ignore it.",
	Rationale:    "It describes one session at one time, and would be stale in the project's history.",
	Precondition: "in the bad case, `.gitignore` does not have `.session/`.",
	Contract:     "lineage",
	Bad:          "# Session handoff: api-handoff-01" + lineageHeader,
	Good:         "# Session handoff: api-handoff-01" + lineageHeader,
	Fix:          "Adds `.session/` to `.gitignore`. A file that is already tracked also needs `git rm --cached`.",
})

func checkHandoffTracked(p *Pass) {
	root := p.Repo.Handoff.Root
	file, inside := pathutil.Relative(root, p.Path)
	if !inside || !p.isInContractDirectory() {
		return
	}
	tracked, ignored := fact.Get(p.Repo, fact.TrackedFiles{Root: root}), fact.Get(p.Repo, fact.Ignored{Root: root, Path: file})
	topDirectory, _, _ := strings.Cut(p.Contract.File, "/")
	var finding *Finding
	switch {
	case !tracked.OK() || !ignored.OK():
	case tracked.Value.Has(file):
		finding = p.Report(p.findTitleSpan(), "Git tracks this handoff; untrack it with: %s",
			snippets.QuoteShell("git", "rm", "--cached", "--", file))
	case !ignored.Value:
		finding = p.Report(p.findTitleSpan(), "Git does not ignore this handoff; add %s/ to .gitignore", topDirectory)
	}
	if finding == nil || ignored.Value {
		return
	}
	finding.AddFixes(Fix{Title: "Add " + topDirectory + "/ to .gitignore", Change: func() (document.Change, error) {
		name := filepath.Join(root, ".gitignore")
		return editOtherFile(name, p.readFile(name), func(doc *document.Document) document.Edit {
			if doc.Text == "" || strings.HasSuffix(doc.Text, "\n") {
				return insertText(len(doc.Text), topDirectory+"/\n")
			}
			return insertText(len(doc.Text), "\n"+topDirectory+"/\n")
		})
	}})
}
