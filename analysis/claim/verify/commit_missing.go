package verify

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/fact"
)

// verifyMissingCommit verifies an id that names no object in this clone.
func (v *Verifier) verifyMissingCommit(c *claim.Claim) claim.Verdict {
	// Git prints ids in lower case, unlike colours and serial numbers.
	if !couldBeCommit(c) || !c.KindIsExplicit && c.Text != c.ID {
		return notAClaim
	}
	inSubmodule, mayBeInSubmodule := v.findInSubmodules(c)
	switch {
	case inSubmodule.IsPending():
		return pending
	case inSubmodule.Value != "" && c.State == claim.Current:
		return unknown("it is a commit of the submodule " + inSubmodule.Value).WithResolvedID(c.ID)
	case inSubmodule.Value != "":
		return exists("it is a commit of the submodule " + inSubmodule.Value).WithResolvedID(c.ID)
	}
	if verdict, isDecided := v.verifyAsExternalCommit(c); isDecided {
		return verdict.WithResolvedID(c.ID)
	}
	verdict := v.verifyOwnMissingCommit(c)
	if mayBeInSubmodule && verdict.Drift != nil {
		verdict.Drift.Ambiguity |= claim.MayBeExternalID
		verdict.Detail += "; it may belong to a submodule that is not initialized"
	}
	return verdict
}

// findInSubmodules returns the path of the submodule that has the commit c, or "".
// isPossible is true if c's block names a submodule that cannot be queried.
func (v *Verifier) findInSubmodules(c *claim.Claim) (submodule fact.Fact[string], isPossible bool) {
	files := v.repo.TrackedFiles()
	if !files.OK() {
		return fact.PropagateFailure[string](files), false
	}
	submodule = fact.Of("")
	for _, directory := range files.Value.Submodules {
		switch object := fact.Get(v.repo, fact.Object{Root: v.repo.Abs(directory), ID: c.ID}); {
		case object.Value.Type == fact.CommitObject:
			return fact.Of(directory), false
		case object.IsPending():
			submodule = fact.Fact[string]{}
		case !object.OK() && c.State != claim.Current:
			isPossible = isPossible || strings.Contains(strings.ToLower(c.Block.Text()), strings.ToLower(path.Base(directory)))
		}
	}
	return submodule, isPossible
}

// verifyOwnMissingCommit verifies a missing id that the text does not attribute to another repository.
func (v *Verifier) verifyOwnMissingCommit(c *claim.Claim) claim.Verdict {
	similar := v.findSimilarCommit(c)
	switch {
	case similar.IsPending():
		return pending
	case !c.KindIsExplicit && similar.Value == "" && c.Ambiguity.HasAny(claim.MayBeOtherID|claim.MayBeExternalID):
		return unknown("not in this clone; it may not be a commit id").WithResolvedID(c.ID)
	case len(c.ID) > fact.SHA1Length && len(similar.Value) <= fact.SHA1Length && len(v.repo.Head().Value.SHA) <= fact.SHA1Length:
		return notAClaim
	}
	prefix, intended := c.ID[:fact.MinIDLength], abbreviateLike(similar.Value, c)
	verdict := differs(claim.CommitMissing, "commit "+prefix, "commit "+c.Text+" does not exist in this repository").WithBadge("missing")
	// A real prefix with invented digits after it needs no query to the forge.
	if intended != "" && intended[:fact.MinIDLength] == prefix {
		verdict.Detail += "; the commit with the same prefix is " + intended
	} else if remote, isDecided := v.verifyUnfetchedCommit(c); isDecided {
		return remote.WithResolvedID(c.ID)
	} else if intended != "" {
		verdict.Detail += "; the commit with that subject is " + intended
	} else if other, isDecided := v.verifyAsOtherID(c); isDecided {
		return other.WithResolvedID(c.ID)
	} else {
		return verdict
	}
	verdict.Drift.Mismatch = claim.CommitMistyped
	return verdict.WithCorrection(c.Span, intended)
}

// verifyAsOtherID decides the verdict of a missing id that a project file contains, as a lock file or a database migration does.
func (v *Verifier) verifyAsOtherID(c *claim.Claim) (verdict claim.Verdict, isDecided bool) {
	if c.State == claim.Current || c.InMeasuredBlock || c.InPastText {
		return verdict, false
	}
	files := fact.Get(v.repo, fact.FilesWithID{Root: v.repo.Root(), ID: c.ID})
	for _, file := range files.Value {
		if !slices.Contains(v.repo.HandoffFiles(), file) {
			return unknown("not a commit of this clone; " + file + " contains it, so it may be another project's commit or another type of id"), true
		}
	}
	return pending, files.IsPending()
}

// verifyAsExternalCommit decides the verdict of a missing commit that the text gives as history or as another repository's.
func (v *Verifier) verifyAsExternalCommit(c *claim.Claim) (verdict claim.Verdict, isDecided bool) {
	if c.State == claim.NotAsserted {
		return unknown("not in this clone; described as a former commit"), true
	}
	if c.Repo != nil {
		if isOwn := v.repo.IsOwnRepo(c.Repo); isOwn.IsPending() {
			return pending, true
		} else if !isOwn.Value {
			return v.verifyCommitInRepo(c), true
		}
	}
	external := v.mayBeExternal(c)
	return unknownUnlessPending(external, "not in this clone; "+otherRepositoryReason), external.Value || !external.OK()
}

func (v *Verifier) verifyCommitInRepo(c *claim.Claim) claim.Verdict {
	repo := v.resolveRepo(*c.Repo)
	if !repo.OK() {
		return verdictFromMissingFact(repo)
	}
	commit := fact.Get(v.repo, fact.ForgeCommit{Repo: repo.Value, ID: c.ID})
	if commit.Value.SHA != "" {
		return exists("it is on " + repo.Value.String())
	}
	return unknownUnlessPending(commit, "it belongs to another repository, "+repo.Value.String())
}

// findSimilarCommit returns the SHA of the commit with the same prefix or subject as c, or "".
func (v *Verifier) findSimilarCommit(c *claim.Claim) fact.Fact[string] {
	if len(c.ID) > fact.MinIDLength {
		if prefix := v.repo.Object(c.ID[:fact.MinIDLength]); prefix.IsPending() || prefix.Value.Type == fact.CommitObject {
			return fact.Derive(prefix.Value.Commit.SHA, prefix)
		}
	}
	const minSubjectLength = 12
	subject := string(claim.OperandOf[claim.Subject](c))
	if len(subject) < minSubjectLength {
		return fact.Of("")
	}
	matches := fact.Get(v.repo, fact.CommitsBySubject{Root: v.repo.Root(), Prefix: subject})
	hasOtherSubject := func(other fact.Commit) bool { return other.Subject != matches.Value[0].Subject }
	if len(matches.Value) == 0 || slices.ContainsFunc(matches.Value, hasOtherSubject) {
		return fact.PropagateFailure[string](matches)
	}
	return fact.Of(matches.Value[0].SHA)
}

// verifyUnfetchedCommit decides the verdict of a missing commit that is on the forge, or may be.
func (v *Verifier) verifyUnfetchedCommit(c *claim.Claim) (verdict claim.Verdict, isDecided bool) {
	refs, repos := v.repo.Refs(), fact.Of([]fact.Repo(nil))
	if len(refs.Value.Remotes) > 0 {
		repos = v.repo.ForgeRepos()
	}
	if !refs.OK() || repos.IsPending() {
		return verdictFromMissingFact(fact.Combine(repos.Meta(), refs.Meta())), true
	}
	forgeFailure := repos.Reason
	for _, repo := range repos.Value {
		switch commit := fact.Get(v.repo, fact.ForgeCommit{Repo: repo, ID: c.ID}); {
		case commit.IsPending():
			return pending, true
		case commit.Value.SHA != "" && c.State == claim.Current:
			return unknown(fmt.Sprintf("it is on %s but not in this clone; fetch it with: git fetch origin %s", repo, commit.Value.SHA)), true
		case commit.Value.SHA != "":
			return exists(fmt.Sprintf("it is on %s, though not in this clone", repo)), true
		case !commit.OK():
			forgeFailure = commit.Reason
		}
	}
	if v.repo.Checkout.Value.IsShallow {
		return unknown("not in this shallow clone; fetch the rest with: git fetch --unshallow"), true
	}
	if len(refs.Value.Remotes) == 0 && !c.KindIsExplicit {
		forgeFailure = "the repository has no remote"
	}
	if forgeFailure == "" {
		return verdict, false
	}
	committed := v.repo.IsTextCommitted(c.Text)
	if !committed.OK() {
		return verdictFromMissingFact(committed), true
	}
	detail := "not in this clone, and the forge could not be queried (" + forgeFailure + ")"
	if len(refs.Value.Remotes) > 0 {
		detail += "; try: git fetch origin '+refs/pull/*/head:refs/remotes/origin/pull/*'"
	}
	return unknown(detail), committed.Value
}
