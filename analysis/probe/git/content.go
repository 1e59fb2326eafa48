package git

import (
	"cmp"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"handoff/analysis/fact"
)

// Limits on the files that one ContentDiff reads.
const (
	maxHashedFiles = 20000
	maxHashedBytes = 256 << 20
)

// measureContentDiffs scans the working tree once for all queries.
func (r *repo) measureContentDiffs([]fact.ContentDiff) resultLookup[fact.ContentDiff, fact.ContentDiffInfo] {
	files, scanErr := r.scanWorktree()
	return func(query fact.ContentDiff) (fact.ContentDiffInfo, error) {
		if !fact.IsFullID(query.SHA) {
			return fact.ContentDiffInfo{}, errCommitNotFound
		}
		diff := &contentDiff{}
		if query.WithChangeTimes {
			diff.ChangeTimes = map[string]int64{}
		}
		base, err := r.readTree(query.SHA)
		if err = cmp.Or(scanErr, err); err == nil {
			err = diff.addCheckout(r, "", base, files)
		}
		slices.SortFunc(diff.Files, func(a, b fact.FileState) int { return strings.Compare(a.Path, b.Path) })
		return diff.ContentDiffInfo, err
	}
}

// contentDiff accumulates the result for a checkout and its submodules.
type contentDiff struct {
	fact.ContentDiffInfo
	hashedFiles, hashedBytes int64
}

type treeEntry struct{ mode, objectID string }

// readTree returns the files of the commit sha by path. An empty sha has none.
func (r *repo) readTree(sha string) (map[string]treeEntry, error) {
	if sha == "" {
		return nil, nil
	}
	records, err := r.readRecords(newInvocation("ls-tree", "-r", "-z", "--full-tree", sha), "\x00")
	tree := make(map[string]treeEntry, len(records))
	for _, record := range records {
		header, name, _ := strings.Cut(record, "\t")
		mode, _, _ := strings.Cut(header, " ")
		tree[name] = treeEntry{mode, header[strings.LastIndexByte(header, ' ')+1:]}
	}
	return tree, err
}

// addCheckout adds the differences between base and files, with prefix before each path. It consumes base.
func (d *contentDiff) addCheckout(r *repo, prefix string, base map[string]treeEntry, files []worktreeFile) error {
	var candidates []worktreeFile
	for _, file := range files {
		unchanged := file.matchesIndex && base[file.path] == treeEntry{file.mode, file.indexID} && file.mode != modeGitlink
		if file.mode == "" || !unchanged && r.hasSymlinkAncestor(file.path) {
			continue
		}
		if file.mode == modeGitlink {
			if err := d.addSubmodule(r, prefix, base[file.path], &file); err != nil {
				return err
			}
		} else if d.ChangeTimes != nil {
			d.ChangeTimes[prefix+file.path] = file.stat.ChangeTime
		}
		if unchanged || file.mode == modeGitlink {
			delete(base, file.path)
			continue
		}
		candidates = append(candidates, file)
		d.hashedFiles, d.hashedBytes = d.hashedFiles+1, d.hashedBytes+file.stat.Size
	}
	if d.hashedFiles > maxHashedFiles || d.hashedBytes > maxHashedBytes {
		return fmt.Errorf("more than %d files or %d MiB are changed or untracked: commit them or add them to .gitignore",
			maxHashedFiles, maxHashedBytes>>20)
	}
	changed, err := r.hashChangedFiles(candidates, base)
	for _, file := range candidates {
		delete(base, file.path)
	}
	for name := range base {
		changed = append(changed, fact.FileState{Path: name})
	}
	for _, state := range changed {
		state.Path = prefix + state.Path
		d.Files = append(d.Files, state)
	}
	return err
}

// addSubmodule compares a submodule or nested repository with the commit that base records, or else with its own HEAD.
func (d *contentDiff) addSubmodule(parent *repo, prefix string, base treeEntry, file *worktreeFile) error {
	addGitlink := func(sha string) {
		if base != (treeEntry{modeGitlink, sha}) {
			d.Files = append(d.Files, fact.FileState{Path: prefix + file.path, Mode: modeGitlink, ObjectID: sha, IsUntracked: file.indexID == ""})
		}
	}
	if !pathExists(filepath.Join(parent.root, file.path, ".git")) {
		addGitlink(file.indexID) // The submodule is not initialised.
		return nil
	}
	paths, err := readCheckoutPaths(filepath.Join(parent.root, file.path))
	// A linked worktree is a separate checkout.
	if err != nil || paths.commonDir == parent.commonDir {
		return err
	}
	r := newRepo(parent.measurement, paths)
	d.SubmoduleRoots = append(d.SubmoduleRoots, r.root)
	var tree map[string]treeEntry
	if base.mode == modeGitlink {
		tree, err = r.readTree(base.objectID)
	}
	if base.mode != modeGitlink || err != nil {
		head, headErr := r.getHead()
		if tree, err = r.readTree(head.SHA); headErr != nil || err != nil {
			return cmp.Or(headErr, err)
		}
		addGitlink(head.SHA)
	}
	files, err := r.scanWorktree()
	if err != nil {
		return err
	}
	return d.addCheckout(r, prefix+file.path+"/", tree, files)
}

// hashChangedFiles returns the states of the files that differ from base. Each object id is computed from the file on disk
// and not taken from the index, so that staging or committing a file does not change it.
func (r *repo) hashChangedFiles(files []worktreeFile, base map[string]treeEntry) (changed []fact.FileState, err error) {
	if len(files) == 0 {
		return nil, nil
	}
	filters, err := r.listFilters()
	if err != nil {
		return nil, err
	}
	var regularPaths, ambiguousPaths []string
	for _, file := range files {
		if (file.mode == modeRegular || file.mode == modeExecutable) && file.stat.ChangeTime != 0 {
			regularPaths = append(regularPaths, file.path)
		}
	}
	objectIDs, err := r.hashObjects(newInvocation(buildDisableFilterFlags(filters)...).withArgs("hash-object"), regularPaths)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		state := fact.FileState{Path: file.path, Mode: file.mode, ObjectID: objectIDs[file.path], IsUntracked: file.indexID == ""}
		if state.ObjectID == "" {
			if state.ObjectID, err = r.hashNonRegular(&file, base[file.path]); err != nil {
				return nil, err
			}
		}
		if base[file.path] == (treeEntry{state.Mode, state.ObjectID}) {
			continue
		}
		changed = append(changed, state)
		if objectIDs[file.path] != "" && base[file.path] == (treeEntry{file.mode, file.indexID}) {
			ambiguousPaths = append(ambiguousPaths, file.path)
		}
	}
	// A blob differs from an unchanged file if it was committed with CRLF under text=auto, or through a filter.
	rawIDs, rawErr := r.hashObjects(newInvocation("hash-object", "--no-filters"), ambiguousPaths)
	isRawMatch := func(name string) bool { return rawIDs[name] != "" && rawIDs[name] == base[name].objectID }
	unchanged, err := r.findUnchangedFilteredFiles(slices.DeleteFunc(ambiguousPaths, isRawMatch), filters)
	return slices.DeleteFunc(changed, func(state fact.FileState) bool { return isRawMatch(state.Path) || unchanged[state.Path] }),
		cmp.Or(rawErr, err)
}

// hashObjects runs hashObject, a `git hash-object` invocation, on paths and returns their object ids by path.
func (r *repo) hashObjects(hashObject invocation, paths []string) (map[string]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	escaper := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)
	quoted := mapSlice(paths, func(name string) string { return `"` + escaper.Replace(name) + `"` })
	lines, err := r.readRecords(hashObject.withArgs("--stdin-paths").withStdin(quoted, "\n"), "\n")
	if err != nil || len(lines) != len(paths) {
		return nil, cmp.Or(err, errUnexpectedOutput)
	}
	objectIDs := make(map[string]string, len(paths))
	for i, name := range paths {
		objectIDs[name] = lines[i]
	}
	return objectIDs, nil
}

// hashNonRegular identifies a symlink, a special file, or a file outside the sparse checkout.
func (r *repo) hashNonRegular(file *worktreeFile, base treeEntry) (string, error) {
	if file.matchesIndex && file.stat.ChangeTime == 0 {
		return file.indexID, nil
	}
	if file.mode != modeSymlink {
		return "", nil
	}
	target, err := os.Readlink(filepath.Join(r.root, file.path))
	if file.stat.Mode.IsRegular() {
		target, err = readMetadataFile(filepath.Join(r.root, file.path)), nil
	}
	if err != nil {
		return "", errors.New(sanitizeText(err.Error()))
	}
	// hash-object follows symlinks, so the blob id is computed here: SHA-1 if that matches base, else SHA-256.
	blob := fmt.Appendf(nil, "blob %d\x00%s", len(target), filepath.ToSlash(target))
	if fmt.Sprintf("%x", sha1.Sum(blob)) == base.objectID {
		return base.objectID, nil
	}
	return fmt.Sprintf("%x", sha256.Sum256(blob)), nil
}
