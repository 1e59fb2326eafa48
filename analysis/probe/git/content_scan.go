package git

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"handoff/analysis/parallel"
	"handoff/analysis/probe/files"
)

// File modes as git prints them. modeSpecial is a FIFO, socket or device, which git cannot store.
const (
	modeRegular    = "100644"
	modeExecutable = "100755"
	modeSymlink    = "120000"
	modeGitlink    = "160000"
	modeSpecial    = "special"
)

// worktreeFile is a tracked or untracked path of the working tree.
type worktreeFile struct {
	path string
	// mode is the git mode on disk. It is empty for a deleted file.
	mode string
	stat files.Metadata
	// indexMode, indexID and indexStat are zero for an untracked file.
	indexMode, indexID string
	indexStat          files.Metadata
	skipWorktree       bool
	// matchesIndex is true if the content is known to be indexID without reading the file.
	matchesIndex bool
}

// scanWorktree lists and stats all files that are not ignored. It does not use git's own comparison, which trusts
// assume-unchanged entries and compares times in whole seconds.
func (r *repo) scanWorktree() ([]worktreeFile, error) {
	// The index is stat-ed first: a later time could hide a racily clean entry.
	indexFile, _ := files.ReadMetadata(filepath.Join(r.gitDir, "index"), false)
	var entries []worktreeFile
	var untracked, configLines []string
	err := parallel.Run(func() (err error) {
		entries, err = r.readIndex()
		return err
	}, func() (err error) {
		untracked, err = r.readRecords(newInvocation("ls-files", "-z", "--others", "--exclude-standard"), "\x00")
		return err
	}, func() (err error) {
		configLines, err = r.readRecords(newSearch("config", "--type=bool", "--get-regexp", `^core\.(filemode|symlinks)$`), "\n")
		return err
	})
	if err != nil {
		return nil, err
	}
	config := map[string]string{}
	for _, line := range configLines {
		key, value, _ := strings.Cut(line, " ")
		config[key] = value
	}
	for _, name := range untracked {
		entries = append(entries, worktreeFile{path: strings.TrimSuffix(name, "/")})
	}
	const batchSize = 500
	errs := make([]error, len(entries))
	parallel.ForEach(len(entries), batchSize, func(i int) { errs[i] = entries[i].readStat(r.root, indexFile.ModTime, config) })
	return entries, cmp.Or(errs...)
}

// readIndex returns the index entries that match pathspec, or all entries if it is empty.
func (r *repo) readIndex(pathspec ...string) (entries []worktreeFile, err error) {
	out, err := r.readOutput(newInvocation("ls-files", "-z", "-t", "--stage", "--debug", "--").withArgs(pathspec...))
	for err == nil && out != "" {
		var entry string
		entry, out, _ = strings.Cut(out, "\x00")
		header, name, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(header)
		if len(fields) != 4 {
			return nil, errUnexpectedOutput
		}
		readNumber := func(prefix, terminator string) int64 {
			var digits string
			_, out, _ = strings.Cut(out, prefix)
			digits, out, _ = strings.Cut(out, terminator)
			number, _ := strconv.ParseInt(digits, 10, 64) // An unparsable value matches no file, which is then hashed.
			return number
		}
		file := worktreeFile{path: name, indexMode: fields[1], indexID: fields[2], skipWorktree: fields[0] == "S"}
		file.indexStat.ChangeTime = readNumber("ctime: ", ":")*1e9 + readNumber("", "\n")
		file.indexStat.ModTime = readNumber("mtime: ", ":")*1e9 + readNumber("", "\n")
		file.indexStat.Size = readNumber("size: ", "\t")
		_, out, _ = strings.Cut(out, "\n")
		entries = append(entries, file)
	}
	// A conflicted file has one entry for each stage.
	return slices.CompactFunc(entries, func(a, b worktreeFile) bool { return a.path == b.path }), err
}

// readStat sets stat, mode and matchesIndex. config holds core.filemode and core.symlinks.
func (f *worktreeFile) readStat(root string, indexModTime int64, config map[string]string) (err error) {
	f.stat, err = files.ReadMetadata(filepath.Join(root, f.path), false)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		if f.skipWorktree {
			f.mode, f.matchesIndex = f.indexMode, true
		}
		return nil
	case err != nil:
		return fmt.Errorf("cannot stat %s: %w", sanitizeText(f.path), err)
	}
	f.mode = f.resolveMode(config)
	// A file that was written in the same clock tick as the index can have changed again with the same times.
	f.matchesIndex = f.mode == f.indexMode && f.stat.ChangeTime < indexModTime && f.stat.ModTime == f.indexStat.ModTime &&
		uint32(f.stat.Size) == uint32(f.indexStat.Size) && (!files.HasChangeTime || f.stat.ChangeTime == f.indexStat.ChangeTime)
	return nil
}

func (f *worktreeFile) resolveMode(config map[string]string) string {
	switch mode := f.stat.Mode; {
	case mode.IsDir() && (f.indexMode == "" || f.indexMode == modeGitlink):
		return modeGitlink
	case mode.IsDir():
		return ""
	case mode&fs.ModeSymlink != 0, f.indexMode == modeSymlink && config["core.symlinks"] == "false" && mode.IsRegular():
		return modeSymlink
	case !mode.IsRegular():
		return modeSpecial
	case config["core.filemode"] == "false" && f.indexMode == modeExecutable, config["core.filemode"] != "false" && mode&0o100 != 0:
		return modeExecutable
	}
	return modeRegular
}
