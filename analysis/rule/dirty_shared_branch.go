package rule

import (
	"handoff/analysis/contract"
	"handoff/analysis/phrase"
)

var _ = register(Rule{Name: "dirty-shared-branch", Level: Info, Check: checkDirtySharedBranch}, Doc{
	Summary:      "The default branch has uncommitted changes, and the handoff does not say whether to commit them.",
	Rationale:    "On a shared branch the owner decides that, and the successor should not have to guess.",
	Precondition: "`main` is checked out, and `src/upload.go` has uncommitted changes.",
	Contract:     "compact",
	Bad:          "## Current working tree\n\n- modified: `src/upload.go`\n- Tests: not run.",
	Good:         "## Current working tree\n\n- modified: `src/upload.go`; leave it uncommitted until the review\n- Tests: not run.",
	Exceptions:   "Repositories without a remote.",
})

var commitWord = phrase.Named("rule.commit_word")

func checkDirtySharedBranch(p *Pass) {
	part := p.findFilledPart(contract.Tree)
	if part == nil || hasPhrase(p.authoredBlocks, commitWord) || len(p.listChanges()) == 0 {
		return
	}
	head, refs := p.Repo.Head(), p.Repo.Refs()
	if branch := head.Value.Branch; branch != "" && branch == refs.Value.DefaultBranch && len(refs.Value.Remotes) > 0 {
		p.Report(part.Name, "The shared branch %s has uncommitted changes; say whether to commit them or leave them", branch)
	}
}
