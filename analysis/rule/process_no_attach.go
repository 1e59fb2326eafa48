package rule

import (
	"slices"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/compose"
	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/phrase"
)

var _ = register(Rule{Name: "process-no-attach", Level: Error, Check: checkProcessNoAttach}, Doc{
	Summary:    "A live process has no command to attach to it or follow its log.",
	Rationale:  "The successor knows that a process is running, but cannot monitor it.",
	Contract:   "bullets",
	Bad:        "## Live processes\n\n- The importer, PID `4242`.",
	Good:       "## Live processes\n\n- The importer, PID `4242`: `tail -f /tmp/import.log`\n- No dev server is running.",
	Fix:        "Adds the command for the process's tmux session or log file.",
	Exceptions: "Processes that have exited. A command on its own line applies to the whole section.",
})

var (
	runningWord = phrase.Named("rule.running_word")
	attachWord  = phrase.Named("rule.attach_word")
)

func checkProcessNoAttach(p *Pass) {
	part := p.Parts.FindByRole(contract.Live)
	if part == nil || slices.ContainsFunc(part.Body, func(block *document.Block) bool {
		return block.Parent == nil && !isCode(block) && hasAttachCommand(block) && !p.matchIDKinds(claim.Process, claim.Port)(block) &&
			isOneOf(block.Tokenized().Word(0), "attach log logs follow watch tail to")
	}) {
		return
	}
	for _, it := range p.listItems(part) {
		if it.hasBlock(hasAttachCommand) {
			continue
		}
		const message = "%s has no attach or log command; add one, such as tail -f with the log path"
		verified := p.listVerified(it.blocks...)
		index := slices.IndexFunc(verified, func(c claim.Verified) bool {
			return (c.Kind == claim.Process || c.Kind == claim.Port) && c.State == claim.Live
		})
		if index < 0 {
			if span, ok := findAffirmed(it.Block, runningWord); ok {
				p.Report(span, message, "The process described as "+p.quoteSpan(span))
			}
		} else if c := verified[index]; c.Result != claim.Differs {
			finding := p.Report(c.Span, message, "The live "+string(c.Kind)+" "+p.quoteSpan(c.Span))
			if process := p.findProcess(&c); process.Alive {
				finding.AddFixes(p.NewFix("Add the attach or log command", p.appendSentence(it.Block, compose.FormatAttachStep(process))))
			}
		}
	}
}

// findProcess returns the process that c refers to, or the zero value unless c holds.
func (p *Pass) findProcess(c *claim.Verified) fact.ProcessInfo {
	switch {
	case !c.Result.IsConfirmed():
		return fact.ProcessInfo{}
	case c.Kind == claim.Port:
		return fact.Get(p.Repo, fact.Port{Number: c.Number}).Value.Process
	case c.Number == 0:
		return fact.ProcessInfo{Alive: true, TmuxSession: c.ID}
	}
	return fact.Get(p.Repo, fact.Process{PID: c.Number}).Value
}

func hasAttachCommand(block *document.Block) bool {
	return block.Tokenized().Contains(attachWord) && (hasCode(block) || strings.Contains(block.Text(), " -"))
}
