package extract

import (
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/contract"
	"handoff/analysis/phrase"
)

// Process extracts process ids and tmux session names.
var Process = &Extractor{
	shapes: hasDigit | isProminent, extractID: (*blockExtractor).extractProcess,
	selectChecks: func(*claim.Claim) []ambiguityCheck { return processChecks },
}

var processChecks = []ambiguityCheck{
	{claim.OutsideStatusSection, func(x *blockExtractor, _ int) bool { return !x.hasStatusHeadings && x.role != contract.Live }},
}

var (
	pidLabels       = phrase.Named("extract.pid_labels")
	pidCommands     = phrase.Named("extract.pid_commands")
	tmuxLabels      = phrase.Named("extract.tmux_labels")
	tmuxCommands    = phrase.Named("extract.tmux_commands")
	terminatedWords = phrase.Named("extract.terminated_words")
	runningWords    = phrase.Named("extract.running_words")
	// remoteHostWords apply to their sentence, and remoteAccessWords to their whole block.
	remoteHostWords   = phrase.Named("extract.remote_host_words")
	remoteAccessWords = phrase.Named("extract.remote_access_words")
)

func (x *blockExtractor) extractProcess(i int) {
	c := x.extractPID(i)
	if c == nil {
		c = x.extractTmuxSession(i)
	}
	switch {
	case c == nil:
	case c.Number == 1:
		// PID 1 is init, not a job.
		c.KindIsExplicit, c.State = true, claim.NotAsserted
	default:
		c.KindIsExplicit, c.State = true, x.findLiveness(i, true)
		c.MayBeExternal = !x.isMeasured && (x.Contains(remoteAccessWords) || x.occursNear(remoteHostWords, i) && x.Word(i-2) != "node")
	}
}

func (x *blockExtractor) extractPID(i int) *candidate {
	word := x.Word(i)
	start := len(word) - len(strings.TrimLeft(strings.TrimPrefix(word, "pid"), "=:"))
	pid, ok := parseNumber(word[start:])
	if !ok || pid >= 1<<31 {
		return nil
	}
	isArgument := x.hasPrefix(pidCommands, i)
	if (word[0] != 'p' || start <= len("pid")) && !isArgument && !x.hasPrefix(pidLabels, i) && x.findColumn(i) != pidColumn {
		return nil
	}
	c := x.addSubstring(claim.Process, i, start, len(word))
	c.Number = pid
	if !isArgument {
		c.Operand = x.findProgram(i)
	}
	return c
}

func (x *blockExtractor) extractTmuxSession(i int) *candidate {
	isSession := x.hasPrefix(tmuxCommands, i) && x.occursBefore(tmuxLabels, i) ||
		x.isWholeCodeSpan(i) && x.hasPrefix(tmuxLabels, i) && x.Word(i) != "tmux"
	name, _, _ := strings.Cut(x.Raw(i), ":")
	if !isSession || isTemplate(name) || name == "" || name[0] == '-' {
		return nil
	}
	c := x.addSubstring(claim.Process, i, len(name)-len(strings.TrimPrefix(name, "=")), len(name))
	c.Operand = claim.TmuxSession{}
	return c
}

// findLiveness returns the state of the process or port at token i. isLiveByDefault applies if the text gives none.
func (x *blockExtractor) findLiveness(i int, isLiveByDefault bool) claim.State {
	inLiveSection := x.role == contract.Live
	switch {
	case x.isMeasured && isLiveByDefault:
		return claim.Live
	case x.isMeasured:
		return claim.NotAsserted
	case x.occursNear(terminatedWords, i):
		return claim.Gone
	case !inLiveSection && x.isNonEnglish(i):
		return claim.Unparsed
	case (isLiveByDefault || inLiveSection || x.occursNear(runningWords, i)) && (x.isAsserted(i) || x.isCode && inLiveSection):
		return claim.Live
	}
	return claim.NotAsserted
}

// findProgram returns the command in "`vite` PID 4242".
func (x *blockExtractor) findProgram(i int) claim.Program {
	label, hasLabel := x.findPrefix(pidLabels, i)
	code, isCode := x.CodeSpanAt(label - 1)
	if !hasLabel || !isCode || !x.SameSentence(label-1, label) || x.Tokens[label].CodeSpanID != 0 ||
		x.SameClause(code.First-1, code.First) && x.Matches(referencePrefixes, code.First-1) {
		return ""
	}
	return claim.Program(x.CodeText(code))
}
