package forge

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/cli/go-gh/v2/pkg/repository"

	"handoff/analysis/fact"
	"handoff/analysis/probe/command"
)

const sshTimeout = 2 * time.Second

func resolveRemote(ctx context.Context, remote string, allowedHosts allowlist) fact.Result {
	remote = convertSCPToURL(remote)
	scheme, _, _ := strings.Cut(remote, "://")
	parsed, err := repository.ParseWithHost(remote, "")
	repo := fact.Repo{Owner: parsed.Owner, Name: parsed.Name}
	isKnownScheme := slices.Contains([]string{"https", "http", "git", "ssh", "git+ssh", "git+https"}, scheme)
	if !isKnownScheme || err != nil || !isValidHost(parsed.Host) || !isValidRepo(repo) {
		return fact.NewUnknown("the remote is not a GitHub repository")
	}
	repo.Host, err = allowedHosts.resolveHost(parsed.Host)
	if err != nil && strings.HasSuffix(scheme, "ssh") {
		repo.Host, err = allowedHosts.resolveHost(resolveSSHHostname(ctx, parsed.Host))
	}
	if err != nil {
		return fact.NewUnknown(err.Error())
	}
	return fact.NewKnown(repo)
}

// convertSCPToURL rewrites the scp-style [user@]host:path syntax as an ssh:// URL. go-gh parses it only for the user "git".
func convertSCPToURL(remote string) string {
	host, path, found := strings.Cut(remote, ":")
	isDriveLetter := len(host) == 1
	if !found || isDriveLetter || strings.Contains(host, "/") || strings.HasPrefix(path, "//") {
		return remote
	}
	return "ssh://" + host + "/" + path
}

// resolveSSHHostname resolves alias with the user's SSH configuration. go-gh's equivalent has no timeout.
func resolveSSHHostname(ctx context.Context, alias string) string {
	// Canonicalizing would send DNS queries.
	for line := range strings.Lines(command.ReadOutput(ctx, sshTimeout, nil, "ssh", "-G", "-o", "CanonicalizeHostname=no", "--", alias)) {
		if name, found := strings.CutPrefix(line, "hostname "); found {
			return strings.TrimSpace(name)
		}
	}
	return alias
}
