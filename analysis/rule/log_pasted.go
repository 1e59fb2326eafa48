package rule

var _ = register(Rule{Name: "log-pasted", Level: Info, Check: checkLogPasted}, Doc{
	Summary:      "A code block has more than 60 lines.",
	Rationale:    "The handoff should fit in a pull request comment. Put a full log in a file and link to it.",
	Precondition: "the line in the block is repeated 61 times.",
	Contract:     "bullets",
	Bad:          "## Risks/gotchas\n\n```text\nretrying chunk\n```",
	Good:         "## Risks/gotchas\n\n- The retries are noisy; see `/tmp/upload.log`.",
})

func checkLogPasted(p *Pass) {
	const maxLines = 60
	for _, block := range p.authoredBlocks {
		if !isCode(block) {
			continue
		}
		if lines := p.Doc.LineIndex(block.End) - p.Doc.LineIndex(block.Start) + 1; lines > maxLines {
			p.Report(p.findFirstLine(block), "This block has %d lines; keep the relevant lines, and link to the full log", lines)
		}
	}
}
