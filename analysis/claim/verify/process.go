package verify

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"handoff/analysis/claim"
	"handoff/analysis/fact"
	"handoff/analysis/repo"
	"handoff/snippets"
)

// Process verifies that a process or a tmux session is live.
var Process = &Handler{(*Verifier).verifyProcess, (*Verifier).describeProcess, formatProcessRecheck, noLink}

// interpreters run other programs under their own process name.
var interpreters = strings.Fields("node deno bun python ruby java perl php dotnet sh bash zsh dash npm make")

// checkObservable returns the verdict for a process or port that cannot be measured on this machine.
func (v *Verifier) checkObservable(c *claim.Claim) (verdict claim.Verdict, isUnobservable bool) {
	if v.repo.Checkout.IsPending() || v.repo.IsUnavailable() {
		return unknownUnlessPending(v.repo.Checkout, v.repo.UnavailableReason), true
	}
	if c.MayBeExternal {
		return unknown("it may run on another machine"), true
	}
	isolation := fact.Get(v.repo, fact.Isolation{Path: v.repo.Handoff.Path})
	isHidden := isolation.Value.HidesProcesses
	if c.Kind == claim.Port {
		isHidden = isolation.Value.HidesPorts
	} else if c.IsTmux() && isHidden {
		// A tmux server is reached through a socket file, which a sandbox may share.
		isHidden = !fact.Get(v.repo, fact.TmuxSession{Name: c.ID}).Value.Alive
	}
	return unknownUnlessPending(isolation, "it is not visible from this sandbox or container; run the check outside it"),
		isHidden || isolation.IsPending()
}

func (v *Verifier) verifyProcess(c *claim.Claim) claim.Verdict {
	if verdict, isUnobservable := v.checkObservable(c); isUnobservable {
		return verdict
	}
	if c.IsTmux() {
		session := fact.Get(v.repo, fact.TmuxSession{Name: c.ID})
		return v.verifyLiveness(c, "tmux session "+c.ID, fact.Derive(session.Value.Alive, session), "is gone")
	}
	process := fact.Get(v.repo, fact.Process{PID: c.Number})
	if !process.Value.Alive {
		return v.verifyLiveness(c, "process "+c.ID, fact.Derive(false, process), "is gone")
	}
	return v.verifyProcessIdentity(c, &process.Value)
}

// verifyProcessIdentity checks that the live process with c's id is the cited one, and not a later reuse of the id.
func (v *Verifier) verifyProcessIdentity(c *claim.Claim, process *fact.ProcessInfo) claim.Verdict {
	earliest, written := v.findWritePeriod(c, process.StartedAt)
	if !written.OK() {
		return verdictFromMissingFact(written)
	}
	if !earliest.IsZero() && process.StartedAt.After(earliest) && !process.StartedAt.After(written.Value) {
		return unknown("a process has that id, but may have started after the handoff: " + repo.UnknownZoneReason)
	}
	// The system reports start times to about one second.
	const startTimeTolerance = 1500 * time.Millisecond
	program, reuse := string(claim.OperandOf[claim.Program](c)), ""
	isLater, isNamed := process.StartedAt.Sub(written.Value) > startTimeTolerance, runsProgram(process, program)
	isInterpreter := slices.Contains(interpreters, strings.TrimRight(process.Name, "0123456789."))
	switch {
	case isLater && !v.repo.IsDuringWriting(process.StartedAt, written.Value):
		reuse = fmt.Sprintf("is gone: its id now belongs to %s, which started after the handoff was written", process.Name)
	case isLater && !isNamed:
		return unknown("a process with that id started while the handoff was being written, and may be unrelated")
	case program != "" && !isNamed && process.Command != "" && !c.InMeasuredBlock && !isInterpreter:
		reuse = "is gone: its id now belongs to " + process.Name
	}
	return v.verifyLiveness(c, "process "+c.ID, fact.Of(reuse == ""), reuse)
}

// findWritePeriod returns the latest time at which c can have been written, and the earliest if an unknown time zone separates them.
func (v *Verifier) findWritePeriod(c *claim.Claim, processStart time.Time) (earliest time.Time, latest fact.Fact[time.Time]) {
	earliest, latest = v.repo.EarliestTimeInUnknownZone(c.When), v.repo.ClaimWriteTime(c.When)
	if !latest.OK() || c.When.HasClock || !v.repo.Checkout.OK() || !processStart.After(cmp.Or(earliest, latest.Value)) {
		return earliest, latest
	}
	// The handoff's stated time does not apply to a line that was added since.
	switch baseline := v.repo.FindLineBaseline(c); {
	case baseline.IsPending():
		return earliest, fact.Fact[time.Time]{}
	case baseline.OK() && baseline.Value.Source == repo.WorkingTree:
		return time.Time{}, v.repo.HandoffModTime()
	}
	return earliest, latest
}

// runsProgram reports whether the command line of process contains any word of program.
func runsProgram(process *fact.ProcessInfo, program string) bool {
	commandLine := strings.ToLower(process.Name + " " + process.Command)
	return slices.ContainsFunc(strings.Fields(strings.ToLower(program)), func(word string) bool {
		return strings.Contains(commandLine, path.Base(word))
	})
}

// verifyLiveness compares c with isAlive. name and goneDetail form the message for something that is not alive.
func (v *Verifier) verifyLiveness(c *claim.Claim, name string, isAlive fact.Fact[bool], goneDetail string) claim.Verdict {
	switch {
	case !isAlive.OK():
		return verdictFromMissingFact(isAlive)
	case isAlive.Value && c.State == claim.Gone:
		return unknown("it is live, though the text may say that it ended")
	case isAlive.Value && c.State == claim.Unparsed:
		return unknown(unparsedStateReason)
	case isAlive.Value && c.State != claim.Live:
		return exists("it is live")
	case isAlive.Value:
		return holds("it is live")
	case c.State == claim.Gone:
		return holds("it is gone")
	case c.State != claim.Live:
		return unknown(name + " " + goneDetail + "; the text does not say that it is live")
	}
	if fromRemote := v.repo.IsHandoffFromRemote(); isTrueOrPending(fromRemote) {
		return unknownUnlessPending(fromRemote, "it is not running here, and the handoff may come from another machine")
	}
	return differs(claim.ProcessGone, c.Job, name+" is listed as live but "+goneDetail).WithBadge("gone")
}

func (v *Verifier) describeProcess(c *claim.Verified, description *Description) {
	if !c.IsTmux() && c.Result != claim.Unknown {
		v.describeProcessInfo(fact.Get(v.repo, fact.Process{PID: c.Number}).Value, description)
	}
}

func (v *Verifier) describeProcessInfo(process fact.ProcessInfo, description *Description) {
	if !process.Alive {
		return
	}
	description.addLine("PID %d: %s", process.PID, cmp.Or(process.Command, process.Name))
	description.addLine("started %s", snippets.FormatAge(process.StartedAt, v.repo.Now))
	if process.LogPath != "" {
		description.addLine("writes to %s", process.LogPath)
	}
}

func formatProcessRecheck(c *claim.Verified) string {
	if c.IsTmux() {
		return snippets.QuoteShell("tmux", "has-session", "-t", c.ID)
	}
	return "ps -p " + c.ID
}
