package rule

import (
	"strconv"
	"sync"

	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/phrase"
	"handoff/snippets"
)

var _ = register(Rule{Name: "id-described", Level: Warning, Check: checkIDDescribed}, Doc{
	Summary:    "A commit, pull request or worker is described, as in \"that PR\" or \"the worker from earlier\", and the item has no id.",
	Rationale:  "The description is meaningless without the context of the previous session.",
	Contract:   "lineage",
	Bad:        "## 2 · What was built\n\n- The retry is in the last commit.",
	Good:       "## 2 · What was built\n\n- The retry is in the last commit, `4be91c0`.",
	Fix:        "Offers the latest commits, the branch's pull requests or the running processes.",
	Exceptions: "An id in the parent item or the previous block, and general advice in the gotchas and conventions sections.",
})

var (
	describedCommit  = phrase.Named("rule.described_commit")
	describedPull    = phrase.Named("rule.described_pull")
	describedProcess = phrase.Named("rule.described_process")
)

func checkIDDescribed(p *Pass) {
	for _, kind := range []struct {
		phrases    phrase.Set
		candidates func() []idCandidate
	}{{describedCommit, p.listRecentCommits}, {describedPull, p.listBranchPulls}, {describedProcess, p.listRunningProcesses}} {
		candidates := sync.OnceValue(kind.candidates)
		for _, block := range p.authoredBlocks {
			span, ok := findAffirmed(block, kind.phrases)
			if !ok || block.Kind == document.Heading || hasAntecedent(block, span) || p.hasRole(block, contract.Conventions, contract.Gotchas) {
				continue
			}
			it, previous := p.newItem(block), block.Index-1
			if it.hasBlock(p.hasID) || previous >= 0 && p.isAuthored(p.Doc.Blocks[previous]) && p.hasID(p.Doc.Blocks[previous]) {
				continue
			}
			finding := p.Report(span, "%s has no id; add the commit, pull request or process id", p.quoteSpan(span))
			for _, candidate := range candidates()[:min(len(candidates()), maxSuggestions)] {
				title := SanitizeLine("Add " + candidate.prefix + candidate.id + ": " + candidate.description)
				finding.AddFixes(p.NewFix(title, insertText(span.End, " ("+candidate.prefix+formatCode(candidate.id)+")")))
			}
		}
	}
}

// hasAntecedent reports whether description starts with "that", and its noun occurs earlier in block.
func hasAntecedent(block *document.Block, description document.Span) bool {
	text, first := block.Tokenized(), findToken(block, description)
	noun := text.Word(findToken(block, document.EmptySpan(description.End-1)))
	for i := 0; i < first && text.Word(first) == "that"; i++ {
		if text.Word(i) == noun {
			return true
		}
	}
	return false
}

// idCandidate is an id that a description may refer to.
type idCandidate struct{ prefix, id, description string }

func (p *Pass) listRecentCommits() (candidates []idCandidate) {
	if !p.hasCheckout() {
		return nil
	}
	if head := p.Repo.Head().Value.SHA; head != "" {
		for _, commit := range fact.Get(p.Repo, fact.Range{Root: p.Repo.Root(), To: head}).Value.Commits {
			candidates = append(candidates, idCandidate{"", snippets.AbbreviateSHA(commit.SHA), commit.Subject})
		}
	}
	return candidates
}

func (p *Pass) listBranchPulls() (candidates []idCandidate) {
	if branch := p.Repo.WorkBranch().Value; branch != "" {
		pulls, _ := p.Repo.FindBranchPulls(branch)
		for _, pull := range pulls.Value {
			candidates = append(candidates, idCandidate{"", "#" + strconv.Itoa(pull.Number), pull.Title})
		}
	}
	return candidates
}

func (p *Pass) listRunningProcesses() (candidates []idCandidate) {
	if p.hasCheckout() {
		for _, process := range fact.Get(p.Repo, fact.Processes{Root: p.Repo.Root()}).Value {
			candidates = append(candidates, idCandidate{"PID ", strconv.Itoa(process.PID), process.Name})
		}
	}
	return candidates
}
