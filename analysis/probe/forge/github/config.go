package github

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cli/go-gh/v2/pkg/auth"

	"github.com/cli/go-gh/v2/pkg/config"

	"handoff/analysis/probe/command"
)

const (
	keyringTimeout    = 5 * time.Second
	keyringRetryDelay = time.Minute
)

// credentials has an empty token for anonymous access.
type credentials struct {
	token string
	// environmentVariable is the name of the variable that supplied token, if any.
	environmentVariable string
}

func (c *Client) findCredentials(ctx context.Context) credentials {
	hosts := ListKnownHosts(c.configuredHosts)
	token, source := auth.TokenFromEnvOrConfig(c.host)
	if token != "" && source != "oauth_token" && isEnvironmentTokenFor(c.host, hosts) {
		return credentials{token: strings.TrimSpace(token), environmentVariable: source}
	}
	token, _ = readGHSetting(c.host, "oauth_token")
	if _, loggedIn := readGHSetting(c.host); loggedIn && token == "" {
		token = c.keyring.readToken(ctx, c.host)
	}
	return credentials{token: token}
}

// isEnvironmentTokenFor reports whether a token from an environment variable applies to host. The variables specify no host, and go-gh
// would send GH_ENTERPRISE_TOKEN to every enterprise host and GH_TOKEN to all others.
func isEnvironmentTokenFor(host string, hosts []string) bool {
	isEnterprise := auth.IsEnterprise(host)
	if selectedHost := NormalizeHost(os.Getenv("GH_HOST")); selectedHost != "" && auth.IsEnterprise(selectedHost) == isEnterprise {
		return host == selectedHost
	}
	if !isEnterprise {
		return host == PublicHost
	}
	return !slices.ContainsFunc(hosts, func(other string) bool { return other != host && auth.IsEnterprise(other) })
}

// keyringCache caches the output of `gh auth token`, which is slow and may prompt the user.
type keyringCache struct {
	mu          sync.Mutex
	user, token string
	retryTime   time.Time
}

func (k *keyringCache) readToken(ctx context.Context, host string) string {
	k.mu.Lock()
	defer k.mu.Unlock()
	user, _ := readGHSetting(host, "user")
	if user == k.user && (k.token != "" || time.Now().Before(k.retryTime)) {
		return k.token
	}
	token := strings.TrimSpace(command.ReadOutput(ctx, keyringTimeout, []string{"GH_NO_UPDATE_NOTIFIER=1", "GH_TELEMETRY=0"},
		cmp.Or(os.Getenv("GH_PATH"), "gh"), "auth", "token", "--secure-storage", "--hostname", host))
	if ctx.Err() == nil {
		k.user, k.token, k.retryTime = user, token, time.Now().Add(keyringRetryDelay)
	}
	return token
}

func (k *keyringCache) clearToken() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.token, k.retryTime = "", time.Time{}
}

// PublicHost is always on the allowlist.
const PublicHost = "github.com"

// developmentHost is accessed over plain HTTP, as in gh.
const developmentHost = "github.localhost"

// NormalizeHost returns the canonical form of host, which is the key of gh's credentials.
func NormalizeHost(host string) string { return auth.NormalizeHostname(host) }

// ListKnownHosts returns configuredHosts, GH_HOST and the hosts that gh is logged in to. It reloads gh's configuration, so that a
// running server detects a new login.
func ListKnownHosts(configuredHosts []string) []string {
	_ = config.Reload(nil) // An unreadable configuration is treated as empty.
	hosts := slices.Concat(configuredHosts, auth.KnownHosts())
	for i, host := range hosts {
		hosts[i] = NormalizeHost(host)
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

// readGHSetting returns the value of key for host in gh's hosts.yml.
func readGHSetting(host string, key ...string) (value string, found bool) {
	settings, err := config.Read(nil)
	if err != nil {
		return "", false
	}
	value, err = settings.Get(append([]string{"hosts", host}, key...))
	return value, err == nil
}

func resolveEndpoints(host string) (restURL, graphQLURL string) {
	gateway, _ := readGHSetting(host, "api_host")
	if auth.IsEnterprise(host) {
		baseURL := "https://" + cmp.Or(gateway, host) + "/api/"
		return baseURL + "v3/", baseURL + "graphql"
	}
	scheme := "https://"
	if host == developmentHost {
		scheme = "http://"
	}
	baseURL := scheme + cmp.Or(gateway, "api."+host) + "/"
	return baseURL, baseURL + "graphql"
}
