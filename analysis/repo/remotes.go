package repo

import (
	"slices"
	"strings"

	"handoff/analysis/fact"
)

// HasRemote reports whether refs has a remote called name.
func HasRemote(refs *fact.RefsInfo, name string) bool {
	return slices.ContainsFunc(refs.Remotes, func(remote fact.Remote) bool { return remote.Name == name })
}

// ResolveRemote returns the forge repository of the remote called name.
func (r *Context) ResolveRemote(name string) fact.Fact[fact.Repo] {
	for _, remote := range r.Refs().Value.Remotes {
		if remote.Name == name {
			return fact.Get(r, fact.ResolveRemote{RemoteURL: remote.URL})
		}
	}
	return fact.Unavailable[fact.Repo]("there is no remote called " + name)
}

// ForgeRepos returns the forge repositories of the checkout's remotes. Pull requests target the first, and pushes go to the last.
func (r *Context) ForgeRepos() fact.Fact[[]fact.Repo] {
	if !r.Checkout.OK() {
		return fact.PropagateFailure[[]fact.Repo](r.Checkout)
	}
	refs := r.Refs()
	if !refs.OK() {
		return fact.PropagateFailure[[]fact.Repo](refs)
	}
	names := slices.DeleteFunc([]string{"upstream", "origin"}, func(name string) bool { return !HasRemote(&refs.Value, name) })
	if len(names) == 0 && len(refs.Value.Remotes) > 0 {
		names = []string{refs.Value.Remotes[0].Name}
	}
	repos := fact.Unavailable[[]fact.Repo]("the repository has no remote")
	for _, name := range names {
		switch repo := r.ResolveRemote(name); {
		case repo.IsPending():
			return fact.Fact[[]fact.Repo]{}
		case !repo.OK():
			repos.Reason = repo.Reason
		case !slices.Contains(repos.Value, repo.Value):
			repos = fact.Of(append(repos.Value, repo.Value))
		}
	}
	return repos
}

// IsOwnRepo reports whether repo is one of ForgeRepos, on any host.
func (r *Context) IsOwnRepo(repo *fact.Repo) fact.Fact[bool] {
	repos := r.ForgeRepos()
	isSame := func(other fact.Repo) bool { return strings.EqualFold(other.String(), repo.String()) }
	return fact.Derive(slices.ContainsFunc(repos.Value, isSame), repos)
}

// FindBranchPulls lists the pull requests of branch, newest first, and returns the repository that has them.
func (r *Context) FindBranchPulls(branch string) (fact.Fact[[]fact.PullInfo], fact.Repo) {
	repos := r.ForgeRepos()
	pulls := fact.PropagateFailure[[]fact.PullInfo](repos)
	for _, repo := range repos.Value {
		found := fact.Get(r, fact.BranchPulls{Repo: repo, HeadOwner: repos.Value[len(repos.Value)-1].Owner, Branch: branch})
		if len(found.Value) > 0 || found.IsPending() {
			return found, repo
		}
		if !found.OK() {
			pulls = found
		}
	}
	return pulls, fact.Repo{}
}
