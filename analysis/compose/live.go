package compose

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/claim/verify"
	"handoff/analysis/contract"
	"handoff/analysis/fact"
	"handoff/analysis/redact"
	"handoff/analysis/repo"
	"handoff/snippets"
)

// FormatPerishable returns the text of a perishable item whose state was measured at timestamp.
func FormatPerishable(timestamp, state, recheckCommand string) string {
	return fmt.Sprintf("PERISHABLE, measured %s: %s. Re-verify: %s", timestamp, state, formatCode(recheckCommand))
}

// addLiveItem adds state as an item, which is perishable if spec has that trait.
func (w *blockWriter) addLiveItem(state, recheckCommand string) {
	if w.spec.HasTrait(contract.Perishables) {
		state, w.hasTimestamp = FormatPerishable(snippets.FormatTime(w.marker.MeasuredAt), state, recheckCommand), true
	}
	w.addItem("%s", state)
}

func (w *blockWriter) writePull() {
	head := w.queryHead()
	if !w.spec.HasTrait(contract.Perishables) {
		branch, _ := w.formatBranchAndHead()
		w.addItem("Branch: %s", branch)
	}
	if head.OK() && head.Value.Branch == "" {
		w.addItem("The pull request %s", w.recordFailure("HEAD is detached"))
		return
	}
	pulls, repo := fact.PropagateFailure[[]fact.PullInfo](head), fact.Repo{}
	if head.OK() {
		pulls, repo = w.repo.FindBranchPulls(head.Value.Branch)
	}
	switch {
	case !pulls.OK():
		w.addItem("The pull request and its CI status %s", w.recordFailure(pulls.Reason))
		return
	case len(pulls.Value) == 0:
		w.addItem("No PR yet")
		return
	}
	pull := pulls.Value[0]
	w.addLiveItem(describePull("#"+strconv.Itoa(pull.Number), &pull), "gh pr view "+strconv.Itoa(pull.Number))
	if pull.ReviewDecision != "" {
		w.addNestedItem("Review: %s", pull.ReviewDecision)
	}
	if pull.HasConflicts {
		w.addNestedItem("It has conflicts")
	}
	w.addNestedItem("CI: %s", w.describeChecks(fact.Get(w.repo, fact.PullChecks{Repo: repo, Number: pull.Number})))
}

func describePull(id string, pull *fact.PullInfo) string {
	noun, state := "PR", string(pull.State)
	if pull.IsIssue {
		noun = "issue"
	} else if pull.IsDraft && pull.State == fact.Open {
		state = "a draft"
	}
	return fmt.Sprintf("%s %s is %s, %s, %s", noun, formatCode(id), state, quoteText(pull.Title), formatAutolink(pull.URL))
}

// formatAutolink returns url in angle brackets, with the characters that would end the autolink percent-encoded.
func formatAutolink(url string) string {
	encoder := strings.NewReplacer("<", "%3C", ">", "%3E", " ", "%20", "`", "%60")
	return "<" + encoder.Replace(snippets.EscapeLine(redact.Text(url))) + ">"
}

func (w *blockWriter) describeChecks(checks fact.Fact[fact.CheckSummary]) string {
	switch {
	case !checks.OK():
		return w.recordFailure(checks.Reason)
	case checks.Value.Outcome == fact.NoChecks:
		return "it has no checks"
	case len(checks.Value.Failing) == 0:
		return string(checks.Value.Outcome)
	}
	var names []string
	for _, name := range checks.Value.Failing[:min(len(checks.Value.Failing), maxListItems)] {
		names = append(names, quoteText(name))
	}
	return "failing (" + strings.Join(names, ", ") + ")"
}

func (w *blockWriter) writeProcesses() {
	processes := queryCheckout(w.repo, fact.Processes{Root: w.repo.Root()})
	if !processes.OK() {
		w.addItem("Live processes %s", w.recordFailure(processes.Reason))
	} else if len(processes.Value) == 0 {
		w.addItem("none: no job was running from this worktree when measured, %s", snippets.FormatTime(w.marker.MeasuredAt))
		w.hasTimestamp = true
	}
	for _, process := range processes.Value[:min(len(processes.Value), maxListItems)] {
		w.addLiveItem(describeProcess(process), "ps -p "+strconv.Itoa(process.PID))
	}
	w.addOmittedCount(len(processes.Value))
}

func describeProcess(process fact.ProcessInfo) string {
	const maxCommandLength = 160
	command := snippets.Truncate(redact.Text(cmp.Or(process.Command, process.Name)), maxCommandLength)
	return fmt.Sprintf("PID `%d` runs “%s”. %s", process.PID, formatCode(command), FormatAttachStep(process))
}

// FormatAttachStep returns a labelled command that attaches to process or monitors it.
func FormatAttachStep(process fact.ProcessInfo) string {
	switch {
	case process.TmuxSession != "":
		return "Attach: " + formatCode(snippets.QuoteShell("tmux", "attach", "-t", process.TmuxSession))
	case process.LogPath != "" && snippets.QuoteShell(process.LogPath) != process.LogPath:
		// Without quotation marks, each word of the path would be extracted as a path claim.
		return "Log: “" + formatCode(snippets.QuoteShell("tail", "-f", process.LogPath)) + "”"
	case process.LogPath != "":
		return "Log: " + formatCode(snippets.QuoteShell("tail", "-f", process.LogPath))
	}
	return "It has no log or tmux session; watch it with " + formatCode(fmt.Sprintf("ps -o pid,etime,stat,command -p %d", process.PID))
}

// FormatClaimName returns c.ID after the noun that identifies c.Kind, or "" if c cannot be a perishable item.
func FormatClaimName(c *claim.Claim) string {
	switch {
	case !c.IsID() || c.ID == "":
		return ""
	case c.IsTmux():
		return "tmux session " + formatCode(c.ID)
	case c.Kind == claim.Pull:
		return "PR " + formatCode(formatPullID(c))
	case c.Kind == claim.Run && c.Repo != nil && c.Repo.Host != "":
		return "CI run " + formatAutolink(c.Repo.URL()+"/actions/runs/"+c.ID)
	case c.Kind == claim.Custom:
		return formatCode(c.ID)
	case slices.Contains([]claim.Kind{claim.Commit, claim.Branch, claim.Port, claim.Path}, c.Kind):
		return string(c.Kind) + " " + formatCode(c.ID)
	case c.Kind == claim.Run:
		return "CI run " + formatCode(c.ID)
	case c.Kind == claim.Process:
		return "PID " + formatCode(c.ID)
	}
	return ""
}

func formatPullID(c *claim.Claim) string {
	if c.Repo != nil {
		return c.Repo.String() + "#" + c.ID
	}
	return "#" + c.ID
}

// RenderLiveItem returns a perishable item for original.ID. It contains the measured state, not original.State.
func RenderLiveItem(r *repo.Context, v *verify.Verifier, spec *contract.Contract, original *claim.Claim) string {
	c := *original
	c.State, c.KindIsExplicit, c.InPastText = claim.Mentioned, true, false
	if c.Kind == claim.Process || c.Kind == claim.Port {
		c.State = claim.Live
	}
	verified := claim.Verified{Claim: &c, Verdict: claim.Verdict{Result: claim.Unknown, Detail: "no such id was found"}}
	if results := v.VerifyClaims([]claim.Claim{c}, nil); len(results) > 0 {
		verified = results[0]
	}
	timestamp, recheck := snippets.FormatTime(r.Now), cmp.Or(v.FormatRecheck(&verified), snippets.FormatHint("command"))
	if !verified.Result.IsConfirmed() && verified.Result != claim.Differs {
		return fmt.Sprintf("- PERISHABLE, id read from this handoff at %s: %s %s. Re-verify: %s",
			timestamp, FormatClaimName(&c), FormatUnverified(verified.Detail), formatCode(recheck))
	}
	return "- " + FormatPerishable(timestamp, describeState(r, v, spec, &verified), recheck)
}

func describeState(r *repo.Context, v *verify.Verifier, spec *contract.Contract, c *claim.Verified) string {
	name := FormatClaimName(c.Claim)
	switch {
	case c.Result == claim.Differs && c.State == claim.Live:
		return name + " is gone"
	case c.Result == claim.Differs:
		return name + ": " + quoteText(c.Detail)
	case c.IsTmux():
		return name + " is live. " + FormatAttachStep(fact.ProcessInfo{TmuxSession: c.ID})
	}
	switch c.Kind {
	case claim.Pull:
		pull, _ := v.FindPull(c.Claim)
		return describePull(formatPullID(c.Claim), &pull.Value)
	case claim.Run:
		run := v.FindRun(c.Claim)
		return fmt.Sprintf("%s is %s, %s", name, run.Value.Outcome, quoteText(run.Value.Workflow))
	case claim.Process:
		return describeProcess(fact.Get(r, fact.Process{PID: c.Number}).Value)
	case claim.Port:
		if owner := fact.Get(r, fact.Port{Number: c.Number}).Value.Process; owner.Alive {
			return name + " is listening; " + describeProcess(owner)
		}
		return name + " is listening"
	case claim.Commit:
		return name + " exists, " + quoteText(r.Object(c.ID).Value.Commit.Subject)
	case claim.Path:
		return "path " + FormatPath(r, spec, cmp.Or(c.ResolvedID, c.ID)) + " exists"
	case claim.Branch:
		return name + " exists"
	default:
		return name + ": " + quoteText(strings.TrimSpace(c.Detail))
	}
}
