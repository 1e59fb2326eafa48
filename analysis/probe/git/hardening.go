package git

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"handoff/analysis/fact"
)

// hardeningFlags precede every subcommand, and override all configuration files.
var hardeningFlags = []string{
	"--no-pager",
	"-c", "core.fsmonitor=",
	"-c", "core.hooksPath=" + os.DevNull,
	"-c", "safe.bareRepository=explicit",
	// Git before 2.39.4 ignores GIT_NO_LAZY_FETCH. This invalid value makes the lazy fetch subprocess exit immediately.
	"-c", "fetch.parallel=-1",
	"-c", "core.useReplaceRefs=false",
	"-c", "core.warnAmbiguousRefs=false",
	"-c", "i18n.logOutputEncoding=UTF-8",
	"-c", "color.ui=false",
	"-c", "diff.renameLimit=1000",
	"-c", "diff.orderFile=" + os.DevNull,
	"-c", "log.follow=false",
	"-c", "log.showSignature=false",
}

// emptyEnvVariable is an environment variable with no value, for --config-env.
const emptyEnvVariable = "HANDOFF_EMPTY"

func buildEnvironment(root string) []string {
	env := append(slices.DeleteFunc(os.Environ(), isUnsafeGitVariable),
		"LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=_",
		"GIT_NO_REPLACE_OBJECTS=1", "GIT_GRAFT_FILE="+os.DevNull, "GIT_LITERAL_PATHSPECS=1", emptyEnvVariable+"=")
	if root == "" {
		return env
	}
	// GIT_WORK_TREE overrides core.worktree. GIT_DIR stays unset, because it would disable the safe.directory ownership check.
	return append(env, "GIT_WORK_TREE="+root, "GIT_CEILING_DIRECTORIES="+filepath.Dir(root))
}

// isUnsafeGitVariable reports whether entry sets a GIT_* variable, such as those inherited from a hook. The GIT_CONFIG_* variables that
// select the user's configuration are safe, except GIT_CONFIG_PARAMETERS.
func isUnsafeGitVariable(entry string) bool {
	name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
	if strings.HasPrefix(name, "GIT_CONFIG_") {
		return name == "GIT_CONFIG_PARAMETERS"
	}
	return strings.HasPrefix(name, "GIT_")
}

// isValidQuery is false if query has a field that git could parse as an option or a revision expression.
func isValidQuery(query fact.Query) bool {
	switch q := query.(type) {
	case fact.Object, fact.FilesWithID:
		return isHexID(fact.GetField[string](q, "ID"))
	case fact.CommitSize:
		return isHexID(q.SHA)
	case fact.Reachable:
		return fact.IsFullID(q.SHA) && q.From <= fact.TargetRefs
	case fact.Range:
		return isRevision(cmp.Or(q.From, q.To)) && isRevision(q.To)
	case fact.Unpushed:
		return isRevision(q.Rev)
	case fact.Diff:
		return isRevision(q.From) && isRevision(q.To)
	case fact.CommitsBySubject:
		return q.Prefix != ""
	case fact.Successor:
		return isHexID(q.SHA)
	case fact.MergeStatus:
		return isRefName(cmp.Or(q.Branch, q.Tip)) && (q.Tip == "" || fact.IsFullID(q.Tip))
	}
	return isValidFileQuery(query)
}

// isValidFileQuery is isValidQuery for the queries about files.
func isValidFileQuery(query fact.Query) bool {
	switch q := query.(type) {
	case fact.Ignored:
		return isRelativePath(strings.TrimSuffix(q.Path, "/"))
	case fact.LastCommit:
		return isRelativePath(q.Path)
	case fact.DeletedFiles:
		return fact.IsFullID(q.Since)
	case fact.Removal:
		return fact.IsFullID(q.Since) && isRelativePath(q.Path)
	case fact.Blob:
		return isHexID(q.SHA) && isRelativePath(q.Path)
	case fact.Blame:
		return fact.IsFullID(q.SHA) && isRelativePath(q.Path)
	}
	return true
}

func isHexID(text string) bool { return fact.IsHex(text, fact.MinPrefixLength) }

func isRevision(text string) bool {
	return isHexID(text) || text == "HEAD" || strings.HasPrefix(text, "refs/") && isRefName(text)
}

func isRefName(text string) bool {
	return text != "" && !strings.Contains(text, "..") && !strings.Contains(text, "@{") && !strings.HasSuffix(text, ".") &&
		!strings.ContainsFunc(text, func(c rune) bool { return c <= ' ' || strings.ContainsRune("~^:?*[\\\x7f", c) })
}

func isRelativePath(text string) bool {
	const maxPathBytes = 4096
	return text != "." && len(text) <= maxPathBytes && path.Clean(text) == text && filepath.IsLocal(text) && !strings.Contains(text, "\x00")
}
