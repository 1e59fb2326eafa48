package github

import (
	"os"
	"path/filepath"
	"testing"

	"handoff/analysis/probe/forge/forgetest"
)

func TestEnvironmentTokenIsScopedToOneHost(t *testing.T) {
	const a, b, tenant = "a.example.com", "b.example.com", "acme.ghe.com"
	for _, test := range []struct {
		selectedHost    string
		configuredHosts []string
		expected        map[string]string
	}{
		{"", []string{a, tenant}, map[string]string{PublicHost: "cloud", a: "server", tenant: ""}},
		{"", []string{a, b}, map[string]string{a: "", b: ""}},
		{a, []string{b}, map[string]string{PublicHost: "cloud", a: "server", b: ""}},
		{tenant, nil, map[string]string{PublicHost: "", tenant: "cloud"}},
	} {
		forgetest.New(t).Setenv(t)
		t.Setenv("GH_HOST", test.selectedHost)
		t.Setenv("GH_TOKEN", "cloud")
		t.Setenv("GH_ENTERPRISE_TOKEN", "server")
		for host, expected := range test.expected {
			if actual := New(host, test.configuredHosts).findCredentials(t.Context()).token; actual != expected {
				t.Errorf("GH_HOST=%s with %v: token for %s = %q, expected %q", test.selectedHost, test.configuredHosts, host, actual, expected)
			}
		}
	}
}

func TestResolveEndpoints(t *testing.T) {
	forgetest.New(t).Setenv(t)
	hostsYAML := "b.example.com:\n  api_host: gateway.example.com\n"
	if err := os.WriteFile(filepath.Join(os.Getenv("GH_CONFIG_DIR"), "hosts.yml"), []byte(hostsYAML), 0o600); err != nil {
		t.Fatal(err)
	}
	ListKnownHosts(nil)
	for host, expected := range map[string][2]string{
		PublicHost:      {"https://api.github.com/", "https://api.github.com/graphql"},
		"acme.ghe.com":  {"https://api.acme.ghe.com/", "https://api.acme.ghe.com/graphql"},
		"a.example.com": {"https://a.example.com/api/v3/", "https://a.example.com/api/graphql"},
		"b.example.com": {"https://gateway.example.com/api/v3/", "https://gateway.example.com/api/graphql"},
	} {
		if restURL, graphQLURL := resolveEndpoints(host); [2]string{restURL, graphQLURL} != expected {
			t.Errorf("resolveEndpoints(%s) = %s, %s; expected %v", host, restURL, graphQLURL, expected)
		}
	}
}
