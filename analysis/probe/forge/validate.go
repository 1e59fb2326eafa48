package forge

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"handoff/analysis/fact"
	"handoff/analysis/probe/forge/github"
	"handoff/analysis/redact"
)

const nameChars = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."

// validateQuery checks that the fields of query are valid request parameters, and returns its host.
func validateQuery(query fact.Query) (string, error) {
	repo := fact.GetField[fact.Repo](query, "Repo")
	var isValid bool
	switch q := query.(type) {
	case fact.Login:
		return q.Host, nil
	case fact.Pull, fact.PullChecks, fact.PullComments:
		// A number that overflows a GraphQL Int would fail the whole batch.
		number := fact.GetField[int](q, "Number")
		isValid = number > 0 && number <= math.MaxInt32
	case fact.CommitChecks:
		isValid = fact.IsHex(q.SHA, fact.MinPrefixLength)
	case fact.ForgeCommit:
		isValid = fact.IsHex(q.ID, fact.MinPrefixLength)
	case fact.BranchPulls:
		isValid = isValidName(q.HeadOwner) && isValidBranch(q.Branch)
	case fact.ForgeBranch:
		isValid = isValidBranch(q.Branch)
	case fact.OpenPulls:
		isValid = true
	case fact.WorkflowRun:
		isValid = q.ID > 0
	default:
		return "", errors.New("internal error: unsupported forge query")
	}
	switch {
	case !isValidRepo(repo):
		return "", errors.New("not a valid repository name: use only ASCII letters, digits, dots, hyphens and underscores")
	case !isValid:
		return "", errors.New("not a valid number, commit id or branch name")
	}
	return repo.Host, nil
}

func isValidName(name string) bool {
	return name != "" && name != "." && name != ".." && len(name) <= 255 && strings.Trim(name, nameChars) == ""
}

func isValidHost(host string) bool { return isValidName(host) && host[0] != '-' }

func isValidRepo(repo fact.Repo) bool { return isValidName(repo.Owner) && isValidName(repo.Name) }

// isValidBranch applies the git-check-ref-format rules that prevent branch from altering a request's path or revision expression.
func isValidBranch(branch string) bool {
	for component := range strings.SplitSeq(branch, "/") {
		if component == "" || component[0] == '.' {
			return false
		}
	}
	return len(branch) <= 255 && utf8.ValidString(branch) &&
		!strings.ContainsAny(branch, ` ~^:?*[\`) && !strings.ContainsFunc(branch, unicode.IsControl) &&
		!strings.Contains(branch, "..") && !strings.Contains(branch, "@{")
}

// allowlist returns the hosts that the user has configured. It reads gh's configuration at most once, and only for a host other than
// github.com.
type allowlist func() []string

// resolveHost returns the allowlist entry that matches host, so that the port never comes from a document or a remote URL.
func (a allowlist) resolveHost(host string) (string, error) {
	name := github.NormalizeHost(stripPort(host))
	if !isValidHost(name) {
		return "", errors.New("not a valid host name")
	}
	if name == github.PublicHost {
		return name, nil
	}
	for _, allowed := range a() {
		if stripPort(allowed) == name {
			return allowed, nil
		}
	}
	return "", fmt.Errorf("%s is not a known GitHub host; if it is one, run `gh auth login --hostname %[1]s`", redact.Text(name))
}

func stripPort(host string) string {
	name, _, _ := strings.Cut(host, ":")
	return name
}
