package verify

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/repo"
	"handoff/snippets"
)

// verifyPushState compares a commit or a branch with a remote.
func (v *Verifier) verifyPushState(c *claim.Claim) claim.Verdict {
	refs, base, name := v.repo.Refs(), claim.OperandOf[claim.Comparison](c).Base, fact.Of(c.ID)
	switch {
	case !refs.OK():
		return verdictFromMissingFact(refs)
	case c.MayBeExternal:
		return unknown(otherRepositoryReason)
	case len(refs.Value.Remotes) == 0 && refs.Value.Local[base].SHA == "":
		return unknown("the repository has no remote")
	}
	target, isResolved := resolvePushTarget(c.Ref, &refs.Value)
	switch targetBranch := strings.TrimPrefix(c.Ref, "origin/"); {
	case !isResolved:
		return unknown("there is no remote or remote branch called " + c.Ref + " in this clone")
	case c.Kind == claim.Commit:
		return v.verifyCommitPushed(c, target, &refs.Value)
	case c.ID == "" && v.repo.Handoff.Stated.Branch == "" && refs.Value.Local[targetBranch].SHA != "":
		name = fact.Of(targetBranch)
	case c.ID == "":
		name = v.repo.WorkBranch()
	}
	switch {
	case !name.OK():
		return verdictFromMissingFact(name)
	case c.ID == "" && base == name.Value:
		return unknown("the text does not say which branch it compares with " + base)
	}
	return v.verifyBranchPushState(c, name.Value, target, &refs.Value)
}

// isRemoteNoun reports whether word can mean any remote.
func isRemoteNoun(word string) bool {
	return slices.Contains([]string{"origin", "remote", "upstream", "github", "gitlab"}, strings.ToLower(word))
}

// resolvePushTarget returns the remote or remote branch called name as a fact.Reachable.Target, or "" for any remote.
func resolvePushTarget(name string, refs *fact.RefsInfo) (target string, ok bool) {
	if repo.HasRemote(refs, name) {
		return "refs/remotes/" + name + "/", true
	}
	for _, tracking := range []string{name, refs.Local[name].Upstream, "origin/" + name} {
		if refs.Tracking[tracking] != "" {
			return "refs/remotes/" + tracking, true
		}
	}
	return "", name == "" || isRemoteNoun(name)
}

// isPushUnobservable reports whether a push of branch would update no remote-tracking branch of this clone.
func (v *Verifier) isPushUnobservable(branch string, refs *fact.RefsInfo) fact.Fact[bool] {
	if refs.Tracking["origin/"+branch] != "" || strings.HasSuffix(refs.Local[branch].Upstream, "/"+branch) {
		return fact.Of(false)
	}
	return fact.Get(v.repo, fact.NarrowFetch{Root: v.repo.Root()})
}

const unobservablePushReason = "this single-branch clone does not record pushes of other branches"

// describePushTarget names the target of c in a message, or returns anyRemote if c has none that limits the search.
func describePushTarget(c *claim.Claim, refs *fact.RefsInfo, format, anyRemote string) string {
	if target, _ := resolvePushTarget(c.Ref, refs); target == "" || len(refs.Remotes) == 1 && strings.HasSuffix(target, "/") {
		return anyRemote
	}
	return fmt.Sprintf(format, c.Ref)
}

func (v *Verifier) verifyBranchPushState(c *claim.Claim, name, target string, refs *fact.RefsInfo) (verdict claim.Verdict) {
	_, isLocal := refs.Local[name]
	switch ref, _ := repo.FindRef(refs, name); {
	case !isLocal && strings.HasPrefix(ref, cmp.Or(target, "refs/remotes/")) && c.State == claim.Pushed:
		return holds("it is on the remote")
	case !isLocal:
		return unknown("there is no local branch " + name + " to compare")
	case c.State == claim.Pushed || c.State == claim.Unpushed:
		verdict = v.verifyBranchPushed(c, name, target, refs)
	default:
		verdict = v.verifyDistance(c, name, refs)
	}
	// These verdicts rest on the absence of a remote-tracking branch.
	isAboutAbsence := c.State == claim.Unpushed && verdict.Result == claim.Holds ||
		c.State != claim.Unpushed && verdict.Drift != nil && claim.OperandOf[claim.Comparison](c).Base == ""
	if isAboutAbsence {
		if unobservable := v.isPushUnobservable(name, refs); isTrueOrPending(unobservable) {
			return unknownUnlessPending(unobservable, unobservablePushReason)
		}
	}
	if verdict.Result == claim.Holds && !refs.FetchedAt.IsZero() {
		verdict.Detail += ", as of the last fetch " + snippets.FormatAge(refs.FetchedAt, v.repo.Now)
	}
	return verdict
}

func (v *Verifier) verifyCommitPushed(c *claim.Claim, target string, refs *fact.RefsInfo) claim.Verdict {
	object := v.repo.Object(c.ID)
	if !object.OK() {
		return verdictFromMissingFact(object)
	} else if object.Value.Type != fact.CommitObject {
		return notAClaim
	}
	sha := object.Value.Commit.SHA
	var pushed fact.Fact[bool]
	if target == "" {
		pushed = v.repo.IsReachable(sha, fact.RemoteRefs)
	} else {
		pushed = v.repo.IsInTarget(sha, target)
	}
	if pushed.OK() && !pushed.Value {
		if unobservable := v.isCommitPushUnobservable(sha, refs); isTrueOrPending(unobservable) {
			return unknownUnlessPending(unobservable, unobservablePushReason)
		}
	}
	reachable := v.repo.IsReachable(sha, fact.AnyRef)
	switch inputs := fact.Combine(pushed.Meta(), reachable.Meta()); {
	case !inputs.OK():
		return verdictFromMissingFact(inputs)
	case pushed.Value == (c.State == claim.Pushed):
		return holds("it is " + string(c.State))
	case !reachable.Value:
		return unknown("the commit is no longer on any branch")
	case pushed.Value:
		verdict := differs(claim.PushStateDiffers, causePush, "commit "+c.ID+" is listed as not pushed but is on the remote")
		return withPushCorrection(verdict, c, "pushed")
	}
	detail := "commit " + c.ID + " is listed as pushed but " + describePushTarget(c, refs, "%s does not have it", "no remote branch has it")
	return withPushCorrection(differs(claim.PushStateDiffers, causePush, detail), c, "not pushed")
}

// isCommitPushUnobservable is isPushUnobservable for the commit sha, whose branch is known only if it is the checked-out one.
func (v *Verifier) isCommitPushUnobservable(sha string, refs *fact.RefsInfo) fact.Fact[bool] {
	narrow := fact.Get(v.repo, fact.NarrowFetch{Root: v.repo.Root()})
	if !narrow.Value {
		return narrow
	}
	head, inHead := v.repo.Head(), v.repo.IsReachable(sha, fact.HeadRef)
	return fact.Derive(!inHead.Value || v.isPushUnobservable(head.Value.Branch, refs).Value, fact.Combine(head.Meta(), inHead.Meta()))
}

// withPushCorrection offers to replace a plain state with value. Only the author can rewrite a longer wording, or a verb before its object.
func withPushCorrection(verdict claim.Verdict, c *claim.Claim, value string) claim.Verdict {
	if text := strings.ToLower(c.Text); text != "pushed" && text != "unpushed" && !strings.HasPrefix(text, "not ") || c.Operand == nil {
		return verdict
	}
	return verdict.WithCorrection(c.StateSpan, value)
}

// countWithoutHandoffCommit returns the number of commits ahead in commits, other than the one that records the handoff.
func (v *Verifier) countWithoutHandoffCommit(commits fact.Fact[fact.RangeInfo]) fact.Fact[int] {
	if commits.Value.Ahead == 0 {
		return fact.PropagateFailure[int](commits)
	}
	own, count := v.repo.HandoffCommit(), commits.Value.Ahead
	if slices.ContainsFunc(commits.Value.Commits, func(commit fact.Commit) bool { return commit.SHA == own.Value.SHA }) {
		count--
	}
	return fact.Derive(count, own)
}

func (v *Verifier) verifyBranchPushed(c *claim.Claim, name, target string, refs *fact.RefsInfo) claim.Verdict {
	branch := refs.Local[name]
	unpushed := fact.Get(v.repo, fact.Unpushed{Root: v.repo.Root(), Rev: branch.SHA, Target: target})
	switch count := v.countWithoutHandoffCommit(unpushed); {
	case !count.OK():
		return verdictFromMissingFact(count)
	case c.State == claim.Pushed && count.Value == 0, c.State == claim.Unpushed && unpushed.Value.Ahead > 0:
		return holds("it is " + string(c.State))
	case c.State == claim.Pushed:
		detail := fmt.Sprintf("%s is listed as pushed but has %s that %s", name, snippets.FormatCount(count.Value, "commit"),
			describePushTarget(c, refs, "%s does not have", "no remote has"))
		verdict := differs(claim.PushStateDiffers, causePush, detail).WithBadge(strconv.Itoa(count.Value) + " unpushed")
		return withPushCorrection(verdict, c, "not pushed")
	case branch.Upstream == "" && refs.Tracking["origin/"+name] == "":
		return holds("the branch is on no remote")
	}
	verdict := differs(claim.PushStateDiffers, causePush, name+" is listed as not pushed but the remote has all its commits")
	return withPushCorrection(verdict.WithBadge("pushed"), c, "pushed")
}

// verifyDistance verifies InSync, Ahead and Behind. It holds if it does for any base that the text can mean.
func (v *Verifier) verifyDistance(c *claim.Claim, name string, refs *fact.RefsInfo) claim.Verdict {
	stated, upstream := claim.OperandOf[claim.Comparison](c).Base, cmp.Or(refs.Local[name].Upstream, "origin/"+name)
	bases := []string{stated, "origin/" + stated}
	switch strings.ToLower(stated) {
	case "origin", "remote", "upstream":
		bases = []string{upstream}
	case "":
		bases = []string{upstream, "origin/" + refs.DefaultBranch}
	}
	fallback := unknown("there is no " + bases[0] + " to compare with")
	for _, base := range bases {
		_, baseSHA := repo.FindRef(refs, base)
		if baseSHA == "" || base == name {
			continue
		}
		switch verdict := v.verifyDistanceFrom(c, name, base, v.repo.Range(baseSHA, refs.Local[name].SHA)); {
		case verdict.Result == claim.Holds && c.State == claim.InSync:
			return v.confirmOnForge(verdict, base, baseSHA)
		case verdict.Result == claim.Holds || verdict.Result == claim.Pending:
			return verdict
		case fallback.Result == claim.Unknown:
			fallback = verdict
		}
	}
	return fallback
}

func (v *Verifier) verifyDistanceFrom(c *claim.Claim, name, base string, distance fact.Fact[fact.RangeInfo]) claim.Verdict {
	ownAhead := v.countWithoutHandoffCommit(distance)
	if !ownAhead.OK() {
		return verdictFromMissingFact(ownAhead)
	}
	stated, ahead, behind := claim.OperandOf[claim.Comparison](c).CommitCount, distance.Value.Ahead, distance.Value.Behind
	actual := fmt.Sprintf("%d ahead of %s and %d behind", ahead, base, behind)
	measured := map[claim.State]int{claim.Ahead: ahead, claim.Behind: behind}[c.State]
	if stated == claim.AnyCommitCount && measured > 0 ||
		c.State == claim.InSync && behind == 0 && (ownAhead.Value == 0 || !strings.HasSuffix(base, "/"+name)) ||
		c.State != claim.InSync && stated == measured || c.State == claim.Ahead && stated == ownAhead.Value {
		return holds("it is " + actual)
	}
	detail := fmt.Sprintf("%s is listed as %q but is %s", name, strings.Join(strings.Fields(strings.ReplaceAll(c.Text, "`", "")), " "), actual)
	verdict := differs(claim.PushStateDiffers, causePush, detail).WithBadge(fmt.Sprintf("↑%d ↓%d", ahead, behind))
	if offset := strings.LastIndex(c.Text, strconv.Itoa(stated)); offset >= 0 && stated >= 0 && c.State != claim.InSync {
		span := document.Span{Start: offset, End: offset + len(strconv.Itoa(stated))}.Shift(c.Span.Start)
		return verdict.WithCorrection(span, strconv.Itoa(measured))
	}
	return verdict
}

// confirmOnForge returns verdict, unless the remote-tracking branch base has moved from sha since the last fetch.
func (v *Verifier) confirmOnForge(verdict claim.Verdict, base, sha string) claim.Verdict {
	remote, name, _ := strings.Cut(base, "/")
	forgeRepo := v.repo.ResolveRemote(remote)
	tip := fact.PropagateFailure[string](forgeRepo)
	if forgeRepo.OK() {
		tip = fact.Get(v.repo, fact.ForgeBranch{Repo: forgeRepo.Value, Branch: name})
	}
	switch {
	case tip.IsPending():
		return pending
	case tip.Value != "" && tip.Value != sha:
		detail := fmt.Sprintf("it is listed as in sync, but %s has moved to %s since the last fetch", base, snippets.AbbreviateSHA(tip.Value))
		return differs(claim.PushStateDiffers, causePush, detail).WithBadge("fetch")
	}
	return verdict
}
