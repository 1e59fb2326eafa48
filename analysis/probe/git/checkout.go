package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"handoff/analysis/fact"
)

// checkoutPaths holds the directories of a checkout. They are read from disk, which saves a git process in most measurements.
type checkoutPaths struct {
	root, gitDir, commonDir string
}

// findCheckoutRoot returns the nearest ancestor of dir, inclusive, that has a .git entry. Unlike git's discovery, it skips bare
// repositories, because an untrusted one can be committed into a project.
func findCheckoutRoot(dir string) (string, error) {
	for filepath.IsAbs(dir) {
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			dir = resolved
			if dotGit := filepath.Join(dir, ".git"); pathExists(filepath.Join(dotGit, "HEAD")) || readMetadataFile(dotGit) != "" {
				return dir, nil
			}
		}
		if dir == filepath.Dir(dir) {
			break
		}
		dir = filepath.Dir(dir)
	}
	return "", errNotRepository
}

func readCheckoutPaths(root string) (checkoutPaths, error) {
	if !filepath.IsAbs(root) {
		return checkoutPaths{}, errNotRepository
	}
	target, isGitFile := strings.CutPrefix(readMetadataFile(filepath.Join(root, ".git")), "gitdir: ")
	if !isGitFile {
		target = ".git"
	}
	paths := checkoutPaths{root: resolveRealPath(root, "."), gitDir: resolveRealPath(root, target)}
	if paths.root == "" || paths.gitDir == "" {
		return checkoutPaths{}, errNotRepository
	}
	paths.commonDir = resolveRealPath(paths.gitDir, readMetadataFile(filepath.Join(paths.gitDir, "commondir")))
	return paths, nil
}

// resolveRealPath resolves target relative to base and evaluates symlinks. It returns "" if the path does not exist.
func resolveRealPath(base, target string) string {
	if !filepath.IsAbs(target) {
		target = filepath.Join(base, target)
	}
	resolved, _ := filepath.EvalSymlinks(target)
	return resolved
}

// isSameDirectory compares a and b by file identity, so it is correct on case-insensitive file systems.
func isSameDirectory(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

func pathExists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// readMetadataFile returns the content of path without trailing newlines, or "" unless it is a regular file of at most
// fact.MaxContentBytes.
func readMetadataFile(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > fact.MaxContentBytes {
		return ""
	}
	content, _ := os.ReadFile(path)
	return strings.TrimRight(string(content), "\r\n")
}

// verifyGitDir checks that git accepts the repository and resolves the same git directory as r.gitDir.
func (r *repo) verifyGitDir() error {
	out, err := r.readOutput(newInvocation("rev-parse", "--absolute-git-dir"))
	if err == nil && !isSameDirectory(strings.TrimSuffix(out, "\n"), r.gitDir) {
		return errUnexpectedOutput
	}
	return err
}

func (r *repo) measureCheckout(fact.Checkout) (fact.CheckoutInfo, error) {
	info := fact.CheckoutInfo{Root: r.root, GitDir: r.gitDir, CommonDir: r.commonDir, IsShallow: r.isShallow(), IsPartial: r.isPartialClone()}
	return info, r.getGitDirError()
}

func (r *repo) isPartialClone() bool {
	packs, _ := os.ReadDir(filepath.Join(r.commonDir, "objects", "pack"))
	return slices.ContainsFunc(packs, func(pack os.DirEntry) bool { return strings.HasSuffix(pack.Name(), ".promisor") })
}

func (r *repo) readHead() (fact.HeadInfo, error) {
	lines, err := r.readRecords(newInvocation("rev-parse", "--revs-only", "HEAD", "--symbolic-full-name", "HEAD"), "\n")
	if err == nil && len(lines) == 0 {
		// An unborn HEAD has a branch name but no SHA.
		lines, err = r.readRecords(newInvocation("symbolic-ref", "HEAD"), "\n")
		if len(lines) == 1 && strings.HasPrefix(lines[0], localPrefix) {
			return fact.HeadInfo{Branch: parseLocalBranch(lines[0])}, nil
		}
	}
	if err != nil {
		return fact.HeadInfo{}, err
	}
	if len(lines) != 2 || !fact.IsFullID(lines[0]) {
		return fact.HeadInfo{}, errUnexpectedOutput
	}
	return fact.HeadInfo{SHA: lines[0], Branch: parseLocalBranch(lines[1])}, nil
}

// parseLocalBranch returns the short name of ref, or "" if ref is not under refs/heads/.
func parseLocalBranch(ref string) string {
	if branch, isLocal := strings.CutPrefix(ref, localPrefix); isLocal {
		return branch
	}
	return ""
}

func (r *repo) measureWorktrees(fact.Worktrees) ([]fact.Worktree, error) {
	entries, err := r.readRecords(newInvocation("worktree", "list", "--porcelain", "-z"), "\x00\x00")
	if err != nil {
		return nil, err
	}
	var worktrees []fact.Worktree
	seen := map[string]bool{}
	for i, entry := range entries {
		fields := map[string]string{}
		for field := range strings.SplitSeq(entry, "\x00") {
			name, value, _ := strings.Cut(field, " ")
			fields[name] = value
		}
		if fields["worktree"] == "" {
			return nil, errUnexpectedOutput
		}
		if i == 0 && r.gitDir == r.commonDir {
			// For a submodule, git prints the git directory instead of the worktree path.
			fields["worktree"] = r.root
		}
		paths, err := readCheckoutPaths(fields["worktree"])
		_, isBare := fields["bare"]
		if isBare || err != nil || !isSameDirectory(paths.commonDir, r.commonDir) || seen[paths.root] {
			continue
		}
		seen[paths.root] = true
		worktree := fact.Worktree{Path: paths.root, HeadInfo: fact.HeadInfo{Branch: parseLocalBranch(fields["branch"])}}
		if strings.Trim(fields["HEAD"], "0") != "" {
			worktree.SHA = fields["HEAD"]
		}
		worktrees = append(worktrees, worktree)
	}
	return worktrees, nil
}
