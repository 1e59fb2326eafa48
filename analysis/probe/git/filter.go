package git

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

var errFilterRequired = errors.New(
	"detecting changes to a file needs its git clean filter, which handoff does not run: run `git status`, or stage the file")

// listFilters returns the names of the filter drivers defined in any git configuration file.
func (r *repo) listFilters() (map[string]bool, error) {
	keys, err := r.readRecords(newSearch("config", "-z", "--name-only", "--get-regexp", `^filter\.`), "\x00")
	names := map[string]bool{}
	for _, key := range keys {
		key = strings.TrimPrefix(key, "filter.")
		if dot := strings.LastIndexByte(key, '.'); dot >= 0 {
			names[key[:dot]] = true
		}
	}
	return names, err
}

// buildDisableFilterFlags returns the flags that disable filters. Unlike -c, --config-env supports "=" in a filter name.
func buildDisableFilterFlags(filters map[string]bool) (flags []string) {
	for name := range filters {
		for _, key := range []string{"clean", "smudge", "process", "required"} {
			flags = append(flags, "--config-env=filter."+name+"."+key+"="+emptyEnvVariable)
		}
	}
	return flags
}

// findUnchangedFilteredFiles returns the files in modified that git reports as modified only because their filter was disabled.
func (r *repo) findUnchangedFilteredFiles(modified []string, filters map[string]bool) (map[string]bool, error) {
	if len(modified) == 0 || len(filters) == 0 {
		return nil, nil
	}
	attributes, err := r.readRecords(newInvocation("check-attr", "-z", "--stdin", "filter").withStdin(modified, "\x00"), "\x00")
	var filtered []string
	for attribute := range slices.Chunk(attributes, 3) {
		if len(attribute) == 3 && filters[attribute[2]] {
			filtered = append(filtered, attribute[0])
		}
	}
	if len(filtered) == 0 {
		return nil, err
	}
	candidates, err := r.selectSameSizeFiles(filtered)
	if err != nil {
		return nil, err
	}
	staged, err := r.readObjectContents(mapSlice(candidates, func(name string) string { return ":0:" + name }))
	if err != nil {
		return nil, err
	}
	unchanged := map[string]bool{}
	deadline := time.Now().Add(r.timeout)
	for _, name := range candidates {
		pointer := staged[":0:"+name].data
		if !strings.HasPrefix(pointer, "version https://git-lfs.") || time.Now().After(deadline) || r.ctx.Err() != nil {
			return nil, errFilterRequired
		}
		sum, err := hashFile(filepath.Join(r.root, name))
		if err != nil {
			return nil, errFilterRequired
		}
		unchanged[name] = strings.Contains(pointer, fmt.Sprintf("\noid sha256:%x\n", sum))
	}
	return unchanged, nil
}

// selectSameSizeFiles returns the files in names whose size matches their index entry. Git treats all others as modified.
func (r *repo) selectSameSizeFiles(names []string) (matches []string, err error) {
	entries, err := r.readIndex(buildPathspec(names)...)
	targets := newSet(names)
	for _, entry := range entries {
		if !targets[entry.path] {
			continue
		}
		// A size of 0 in the index means that the size is unknown.
		info, err := os.Lstat(filepath.Join(r.root, entry.path))
		if size := uint32(entry.indexStat.Size); err == nil && info.Mode().IsRegular() && (size == 0 || size == uint32(info.Size())) {
			matches = append(matches, entry.path)
		}
	}
	return matches, err
}

func hashFile(path string) ([]byte, error) {
	const maxFileBytes = 1 << 30
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	hash := sha256.New()
	size, err := io.Copy(hash, io.LimitReader(file, maxFileBytes))
	if size == maxFileBytes {
		return nil, errOutputTooLarge
	}
	return hash.Sum(nil), err
}
