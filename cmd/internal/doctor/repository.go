package doctor

import (
	"context"
	"fmt"

	"handoff/analysis/fact"
	"handoff/analysis/workspace"
	"handoff/snippets"
)

// The minimum supported git version.
const minGitMajor, minGitMinor = 2, 39

// checkGit reports whether git can be executed.
func (d *Doctor) checkGit(ctx context.Context) bool {
	advice := fmt.Sprintf("install git %d.%d or later, and put it on PATH", minGitMajor, minGitMinor)
	version := workspace.MeasureFact(ctx, d.Workspace, fact.GitVersion{})
	var major, minor int
	_, _ = fmt.Sscanf(version.Value, "%d.%d", &major, &minor)
	switch {
	case !version.OK():
		d.printResult(statusFail, "git", version.Reason, advice)
	case major < minGitMajor || major == minGitMajor && minor < minGitMinor:
		d.printResult(statusFail, "git", "version "+version.Value+" is too old", advice)
	default:
		d.printResult(statusOK, "git", "version "+version.Value)
	}
	return version.OK()
}

// checkRepository returns the root of the repository that contains dir, or "".
func (d *Doctor) checkRepository(ctx context.Context, dir string) string {
	const subject = "repository"
	checkout := workspace.MeasureFact(ctx, d.Workspace, fact.Checkout{Dir: dir})
	if !checkout.OK() {
		d.printResult(statusFail, subject, checkout.Reason,
			"commits, branches and paths are unknown here; work in a checkout, or use `handoff check --repo DIR`")
		return ""
	}
	root := checkout.Value.Root
	switch head := workspace.MeasureFact(ctx, d.Workspace, fact.Head{Root: root}); {
	case !head.OK():
		d.printResult(statusFail, subject, root+": "+head.Reason)
	case head.Value.SHA == "":
		d.printResult(statusNote, subject, root+" has no commit yet", "claims about HEAD are unknown until the first commit")
	case head.Value.Branch == "":
		d.printResult(statusNote, subject, root+", detached at "+snippets.AbbreviateSHA(head.Value.SHA),
			"`git switch BRANCH` lets the current branch be verified")
	default:
		d.printResult(statusOK, subject, root+", on "+head.Value.Branch+" at "+snippets.AbbreviateSHA(head.Value.SHA))
	}
	if checkout.Value.IsShallow {
		d.printResult(statusNote, subject, "the clone is shallow, so older commits are unknown", "run `git fetch --unshallow`")
	}
	if checkout.Value.IsPartial {
		d.printResult(statusNote, subject, "the clone is partial, so claims about unfetched objects are unknown", "clone again without --filter")
	}
	return root
}

func (d *Doctor) checkForge(ctx context.Context, root string, offline bool) {
	const subject, effect = "forge", "pull requests and CI are unknown"
	refs := workspace.MeasureFact(ctx, d.Workspace, fact.Refs{Root: root})
	switch {
	case offline:
		d.printResult(statusNote, subject, "offline, so "+effect, "remove --offline and the offline setting to verify them")
		return
	case !refs.OK():
		d.printResult(statusFail, subject, refs.Reason)
	case len(refs.Value.Remotes) == 0:
		d.printResult(statusNote, subject, "there is no remote, so "+effect, "add one with `git remote add origin URL`")
	}
	for _, remote := range refs.Value.Remotes {
		project := workspace.MeasureFact(ctx, d.Workspace, fact.ResolveRemote{RemoteURL: remote.URL})
		if !project.OK() {
			d.printResult(statusNote, subject, remote.Name+": "+project.Reason)
			continue
		}
		description := fmt.Sprintf("%s is %s on %s", remote.Name, project.Value, project.Value.Host)
		login := workspace.MeasureFact(ctx, d.Workspace, fact.Login{Host: project.Value.Host})
		if !login.OK() {
			d.printResult(statusFail, subject, description, login.Reason)
		} else if pulls := workspace.MeasureFact(ctx, d.Workspace, fact.OpenPulls{Repo: project.Value}); !pulls.OK() {
			d.printResult(statusFail, subject, description+", "+login.Value.Description, pulls.Reason)
		} else {
			d.printResult(statusOK, subject, description+", "+login.Value.Description)
		}
	}
}
