package verify

import (
	"slices"

	"handoff/analysis/claim"
	"handoff/analysis/fact"
	"handoff/snippets"
)

// mayBeExternal reports whether an id that this clone lacks may belong to another repository.
func (v *Verifier) mayBeExternal(c *claim.Claim) fact.Fact[bool] {
	if c.MayBeExternal || c.NearbyRepo == nil {
		return fact.Of(c.MayBeExternal)
	}
	isOwn, files := v.repo.IsOwnRepo(c.NearbyRepo), v.repo.TrackedFiles()
	if isOwn.IsPending() {
		return isOwn
	} else if !files.OK() {
		return fact.PropagateFailure[bool](files)
	}
	return fact.Of(!isOwn.Value && len(files.Value.FindBySuffix(c.NearbyRepo.String())) == 0)
}

// resolveRepo adds a host to a repository that the text names. It is unknown if that host may not be contacted.
func (v *Verifier) resolveRepo(named fact.Repo) fact.Fact[fact.Repo] {
	if named.Host == "" {
		switch own := v.repo.ForgeRepos(); {
		case own.OK():
			named.Host = own.Value[0].Host
		case own.IsPending() || v.repo.Checkout.OK() && len(v.repo.Refs().Value.Remotes) > 0:
			// The name may be private to the forge that hosts this repository, so no other host is asked.
			return fact.PropagateFailure[fact.Repo](own)
		default:
			named.Host = "github.com"
		}
	}
	return fact.Get(v.repo, fact.ResolveRemote{RemoteURL: named.URL()})
}

// findRepos returns the repositories to query for c, the most likely first.
func (v *Verifier) findRepos(c *claim.Claim) fact.Fact[[]fact.Repo] {
	if c.Repo == nil && c.MayBeExternal {
		return fact.Unavailable[[]fact.Repo](otherRepositoryReason + "; write it as owner/name#N")
	}
	if c.Repo == nil {
		return v.repo.ForgeRepos()
	}
	named := v.resolveRepo(*c.Repo)
	if !named.OK() {
		return fact.PropagateFailure[[]fact.Repo](named)
	}
	repos := []fact.Repo{named.Value}
	if c.RepoIsInferred {
		if own := v.repo.ForgeRepos(); own.IsPending() {
			return own
		} else if !slices.Contains(own.Value, named.Value) {
			repos = append(repos, own.Value...)
		}
	}
	return fact.Of(repos)
}

// linkForgePage returns a Handler.Link for the page at REPOSITORY/route/ID. An id that is known not to exist gets no link.
func linkForgePage(route string) func(*Verifier, *claim.Verified) Link {
	return func(v *Verifier, c *claim.Verified) Link {
		link := linkResolvedID(v, c)
		mayExist := c.Result.IsConfirmed() || c.Result == claim.Unknown && c.KindIsExplicit || c.Result == claim.Differs && c.ResolvedID != ""
		if link == (Link{}) && mayExist {
			if repos := v.findRepos(c.Claim); len(repos.Value) > 0 {
				link.URL = repos.Value[0].URL() + "/" + route + "/" + c.ID
			}
		}
		return link
	}
}

// formatGHCommand returns the gh command line with args, for the repository of c.
func formatGHCommand(c *claim.Verified, args ...string) string {
	args = append([]string{"gh"}, args...)
	if c.ID != "" {
		args = append(args, c.ID)
	}
	if c.Repo != nil {
		args = append(args, "-R", c.Repo.String())
	}
	return snippets.QuoteShell(args...)
}
