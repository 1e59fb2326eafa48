package repo

import "handoff/analysis/fact"

// Head queries what is checked out.
func (r *Context) Head() fact.Fact[fact.HeadInfo] { return fact.Get(r, fact.Head{Root: r.Root()}) }

// Status queries the working tree.
func (r *Context) Status() fact.Fact[fact.StatusInfo] {
	return fact.Get(r, fact.Status{Root: r.Root()})
}

// Refs queries the branches, tags and remotes.
func (r *Context) Refs() fact.Fact[fact.RefsInfo] { return fact.Get(r, fact.Refs{Root: r.Root()}) }

// Worktrees queries the repository's worktrees.
func (r *Context) Worktrees() fact.Fact[[]fact.Worktree] {
	return fact.Get(r, fact.Worktrees{Root: r.Root()})
}

// TrackedFiles queries the files in the index.
func (r *Context) TrackedFiles() fact.Fact[*fact.FileSet] {
	return fact.Get(r, fact.TrackedFiles{Root: r.Root()})
}

// Object queries the git object with a hexadecimal id.
func (r *Context) Object(id string) fact.Fact[fact.ObjectInfo] {
	return fact.Get(r, fact.Object{Root: r.Root(), ID: id})
}

// Stat queries the directory entry at an absolute path.
func (r *Context) Stat(path string) fact.Fact[fact.FileInfo] {
	return fact.Get(r, fact.Stat{Path: path})
}

// IsIgnored queries whether an ignore rule matches path.
func (r *Context) IsIgnored(path string) fact.Fact[bool] {
	return fact.Get(r, fact.Ignored{Root: r.Root(), Path: path})
}

// IsReachable queries whether the commit sha is an ancestor of any of tips.
func (r *Context) IsReachable(sha string, tips fact.TipSet) fact.Fact[bool] {
	return fact.Get(r, fact.Reachable{Root: r.Root(), SHA: sha, From: tips})
}

// Range queries the commits between two revisions.
func (r *Context) Range(from, to string) fact.Fact[fact.RangeInfo] {
	return fact.Get(r, fact.Range{Root: r.Root(), From: from, To: to})
}

// Diff queries the files that differ between two commits.
func (r *Context) Diff(from, to string) fact.Fact[[]fact.Change] {
	return fact.Get(r, fact.Diff{Root: r.Root(), From: from, To: to})
}
