package git

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"handoff/analysis/fact"
	"handoff/analysis/parallel"
)

func (r *repo) measureStatus(fact.Status) (fact.StatusInfo, error) {
	info, err := r.readOwnStatus()
	if err != nil || !pathExists(filepath.Join(r.root, ".gitmodules")) {
		return info, err
	}
	tracked, err := r.measureTracked(fact.TrackedFiles{})
	if err != nil {
		return info, err
	}
	var tasks []func() error
	changes := make([][]fact.Change, len(tracked.Submodules))
	for i, name := range tracked.Submodules {
		root := filepath.Join(r.root, name)
		// A submodule that is not initialised, or was replaced with a symlink, has no working tree here.
		if paths, err := readCheckoutPaths(root); err == nil && paths.root == root {
			info.SubmoduleRoots = append(info.SubmoduleRoots, root)
			tasks = append(tasks, func() (err error) {
				changes[i], err = newRepo(r.measurement, paths).listSubmoduleChanges(name)
				return err
			})
		}
	}
	err = parallel.Run(tasks...)
	info.Changes = append(info.Changes, slices.Concat(changes...)...)
	sortByPath(info.Changes)
	return info, err
}

// listSubmoduleChanges returns the changes in r, with paths in the superproject, in which r is the submodule name.
func (r *repo) listSubmoduleChanges(name string) ([]fact.Change, error) {
	info, err := r.measureStatus(fact.Status{})
	if err != nil {
		return nil, fmt.Errorf("submodule %s: %w", sanitizeText(name), err)
	}
	return mapSlice(info.Changes, func(change fact.Change) fact.Change {
		change.Path = name + "/" + change.Path
		if change.OldPath != "" {
			change.OldPath = name + "/" + change.OldPath
		}
		return change
	}), nil
}

// readOwnStatus returns the status without the uncommitted changes in submodules.
func (r *repo) readOwnStatus() (info fact.StatusInfo, err error) {
	filters, err := r.listFilters()
	if err != nil {
		return info, err
	}
	// Inspecting a submodule's working tree would run git there, with the submodule's filters enabled.
	records, err := r.readRecords(newInvocation(buildDisableFilterFlags(filters)...).withArgs("-c", "status.renameLimit=1000",
		"status", "--porcelain=v1", "-z", "--no-branch", "--untracked-files=all", "--ignore-submodules=dirty", "--renames"), "\x00")
	if err != nil {
		return info, err
	}
	var modified []string
	for ; len(records) > 0; records = records[1:] {
		record := records[0]
		if len(record) < 4 || record[2] != ' ' || strings.Trim(record[:2], " MTADRCU?") != "" {
			return info, errUnexpectedOutput
		}
		statusCode := record[:2]
		change := fact.Change{Kind: parseChangeKind(statusCode), Path: record[3:]}
		switch {
		case statusCode == "??":
			// A nested repository is listed as a directory.
			change.Kind, change.Path = fact.Untracked, strings.TrimSuffix(change.Path, "/")
		case strings.Contains(statusCode, "U") || statusCode == "AA" || statusCode == "DD":
			change.Kind = fact.Conflicted
		case strings.ContainsAny(statusCode, "RC") && len(records) > 1:
			records = records[1:]
			change.OldPath = records[0]
		case statusCode == " M":
			modified = append(modified, change.Path)
		}
		info.Changes = append(info.Changes, change)
	}
	unchanged, err := r.findUnchangedFilteredFiles(modified, filters)
	info.Changes = slices.DeleteFunc(info.Changes, func(change fact.Change) bool { return unchanged[change.Path] })
	sortByPath(info.Changes)
	var untracked []string
	for _, change := range info.Changes {
		if change.Kind == fact.Untracked {
			untracked = append(untracked, change.Path)
		}
	}
	info.Operation = r.detectOperation()
	if untracked != nil {
		info.Untracked = fact.NewFileSet(untracked, nil)
	}
	return info, err
}

func (r *repo) detectOperation() string {
	hasFile := func(name string) bool { return pathExists(filepath.Join(r.gitDir, name)) }
	hasRef := func(name string) bool {
		if !hasFile("reftable") {
			return hasFile(name)
		}
		_, err := r.readOutput(newInvocation("show-ref", "--exists", name))
		return err == nil
	}
	// Between the steps of a multi-commit cherry-pick or revert, only sequencer/todo exists.
	step, _, _ := strings.Cut(readMetadataFile(filepath.Join(r.gitDir, "sequencer", "todo")), " ")
	switch {
	case hasFile("rebase-merge"), hasFile("rebase-apply") && !hasFile("rebase-apply/applying"):
		return "rebase"
	case hasFile("MERGE_HEAD"):
		return "merge"
	case hasRef("CHERRY_PICK_HEAD"), step == "pick":
		return "cherry-pick"
	case hasRef("REVERT_HEAD"), step == "revert":
		return "revert"
	case hasFile("BISECT_LOG"):
		return "bisect"
	}
	return ""
}
