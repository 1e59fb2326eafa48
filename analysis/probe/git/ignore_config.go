package git

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"handoff/analysis/fact"
)

func (r *repo) measureIgnoreConfig(fact.IgnoreConfig) (fact.IgnoreConfigInfo, error) {
	pathCommand := newSearch("config", "-z", "--show-origin", "--type=path", "--get-regexp",
		`^(core\.excludesfile|include(if\..*)?\.path)$`)
	caseCommand := newInvocation("config", "--type=bool", "--default=false", "--get", "core.ignoreCase")
	records, pathErr := r.readRecords(pathCommand, "\x00")
	ignoreCase, caseErr := r.readOutput(caseCommand)
	if err := cmp.Or(pathErr, caseErr); err != nil {
		return fact.IgnoreConfigInfo{}, err
	}
	if len(records)%2 != 0 {
		return fact.IgnoreConfigInfo{}, errUnexpectedOutput
	}
	userHome, _ := os.UserHomeDir()
	home := cmp.Or(os.Getenv("HOME"), userHome)
	xdgDirectory := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git")
	excludesFile := filepath.Join(xdgDirectory, "ignore")
	configFiles := []string{
		cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"), filepath.Join(xdgDirectory, "config"),
		cmp.Or(os.Getenv("GIT_CONFIG_GLOBAL"), filepath.Join(home, ".gitconfig")),
		filepath.Join(r.commonDir, "config"), filepath.Join(r.gitDir, "config.worktree"),
	}
	for record := range slices.Chunk(records, 2) {
		origin := makeAbsolute(r.root, strings.TrimPrefix(record[0], "file:"))
		configFiles = append(configFiles, origin)
		key, value, _ := strings.Cut(record[1], "\n")
		if key == "core.excludesfile" {
			excludesFile = cmp.Or(value, os.DevNull)
			continue
		}
		configFiles = append(configFiles, makeAbsolute(filepath.Dir(origin), value))
		if strings.HasPrefix(key, "includeif.onbranch:") {
			configFiles = append(configFiles, filepath.Join(r.gitDir, "HEAD"))
		}
	}
	// Every write to the null device could change its timestamps.
	isNullDevice := func(path string) bool { return path == os.DevNull }
	excludeFiles := []string{makeAbsolute(r.root, excludesFile), filepath.Join(r.commonDir, "info", "exclude")}
	return fact.IgnoreConfigInfo{
		ExcludeFiles: slices.DeleteFunc(excludeFiles, isNullDevice),
		ConfigFiles:  slices.DeleteFunc(configFiles, isNullDevice),
		IgnoreCase:   ignoreCase == "true\n",
	}, nil
}

// makeAbsolute joins base and path, unless path is absolute.
func makeAbsolute(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}
