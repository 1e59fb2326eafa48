package git

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"handoff/analysis/fact"
	"handoff/analysis/parallel"
)

const (
	localPrefix    = "refs/heads/"
	trackingPrefix = "refs/remotes/"
	tagPrefix      = "refs/tags/"
)

func (r *repo) measureRefs(fact.Refs) (info fact.RefsInfo, err error) {
	var tags map[string]string
	err = parallel.Run(func() (err error) {
		if info, err = r.getRefs(); err == nil {
			info.Remotes, err = r.readRemotes()
		}
		return err
	}, func() (err error) {
		tags, err = r.readTags()
		return err
	})
	info.Tags, info.FetchedAt = tags, r.findLastFetchTime(info.Remotes)
	return info, err
}

// readRefs reads the local and remote-tracking branches, and detects the default branch.
func (r *repo) readRefs() (fact.RefsInfo, error) {
	info := fact.RefsInfo{Local: map[string]fact.Branch{}, Tracking: map[string]string{}}
	remoteHeads := map[string]string{}
	c := newInvocation("for-each-ref", "--format=%(objectname) %(refname) %(symref) %(upstream)", localPrefix, trackingPrefix)
	lines, err := r.readRecords(c, "\n")
	for _, line := range lines {
		fields := strings.SplitN(line, " ", 4)
		if len(fields) != 4 || !fact.IsFullID(fields[0]) {
			return info, errUnexpectedOutput
		}
		sha, ref, target := fields[0], fields[1], fields[2]
		name, isTracking := strings.CutPrefix(ref, trackingPrefix)
		if !isTracking {
			branch := fact.Branch{SHA: sha}
			if upstream, isRemote := strings.CutPrefix(fields[3], trackingPrefix); isRemote {
				branch.Upstream = upstream
			}
			info.Local[parseLocalBranch(ref)] = branch
		} else if remote, isHead := strings.CutSuffix(name, "/HEAD"); !isHead {
			info.Tracking[name] = sha
		} else if branch, isSameRemote := strings.CutPrefix(target, trackingPrefix+remote+"/"); isSameRemote {
			remoteHeads[remote] = branch
		}
	}
	info.DefaultBranch = detectDefaultBranch(info, remoteHeads)
	return info, err
}

func detectDefaultBranch(info fact.RefsInfo, remoteHeads map[string]string) string {
	for _, remote := range append([]string{"origin", "upstream"}, slices.Sorted(maps.Keys(remoteHeads))...) {
		if branch := remoteHeads[remote]; branch != "" {
			return branch
		}
	}
	for _, name := range []string{"main", "master", "trunk"} {
		if len(listBranchTips(info, name)) > 0 {
			return name
		}
	}
	return ""
}

// listBranchTips returns the tip SHAs of branch: the local one first, then the remote-tracking ones.
func listBranchTips(info fact.RefsInfo, branch string) (tips []string) {
	for name, sha := range info.Tracking {
		if _, shortName, _ := strings.Cut(name, "/"); shortName == branch {
			tips = append(tips, sha)
		}
	}
	slices.Sort(tips)
	if local, ok := info.Local[branch]; ok {
		tips = slices.Insert(tips, 0, local.SHA)
	}
	return slices.Compact(tips)
}

func (r *repo) readTags() (map[string]string, error) {
	lines, err := r.readRecords(newSearch("show-ref", "--tags", "--dereference"), "\n")
	tags := map[string]string{}
	for _, line := range lines {
		sha, name, _ := strings.Cut(line, " "+tagPrefix)
		if !fact.IsFullID(sha) {
			return nil, errUnexpectedOutput
		}
		// The line of an annotated tag is followed by a ^{} line with its target, which overwrites it.
		tags[strings.TrimSuffix(name, "^{}")] = sha
	}
	return tags, err
}

// readRemotes parses `git remote`, which applies the insteadOf rules, unlike `git config`.
func (r *repo) readRemotes() ([]fact.Remote, error) {
	lines, err := r.readRecords(newInvocation("remote", "--verbose"), "\n")
	var remotes []fact.Remote
	for _, line := range lines {
		name, rest, _ := strings.Cut(line, "\t")
		if url, _, isFetchURL := strings.Cut(rest, " (fetch)"); isFetchURL {
			remotes = append(remotes, fact.Remote{Name: name, URL: stripCredentials(url)})
		}
	}
	return remotes, err
}

// stripCredentials removes credentials and the query string from url. It avoids net/url, which rejects some URLs that git accepts.
func stripCredentials(url string) string {
	scheme, address, hasScheme := strings.Cut(url, "://")
	if !hasScheme {
		if user, rest, ok := strings.Cut(url, "@"); ok && strings.Contains(user, ":") && strings.Contains(rest, ":") {
			return rest
		}
		return url
	}
	atIndex := strings.LastIndexByte(address, '@')
	if atIndex >= 0 && !strings.HasPrefix(address, "/") {
		if !strings.Contains(scheme, "ssh") || strings.Contains(address[:atIndex], ":") {
			address = address[atIndex+1:]
		}
	}
	address, _, _ = strings.Cut(address, "?")
	return scheme + "://" + address
}

// findLastFetchTime returns the latest modification time of the files written by a fetch, in any worktree, or a clone. It skips empty
// files, which a failed fetch leaves.
func (r *repo) findLastFetchTime(remotes []fact.Remote) (latest time.Time) {
	paths := []string{"FETCH_HEAD"}
	worktrees, _ := os.ReadDir(filepath.Join(r.commonDir, "worktrees"))
	for _, worktree := range worktrees {
		paths = append(paths, "worktrees/"+worktree.Name()+"/FETCH_HEAD")
	}
	for _, remote := range remotes {
		paths = append(paths, trackingPrefix+remote.Name+"/HEAD")
	}
	for _, path := range paths {
		if info, err := os.Stat(filepath.Join(r.commonDir, path)); err == nil && info.Size() > 0 && info.ModTime().After(latest) {
			latest = info.ModTime()
		}
	}
	return latest
}
