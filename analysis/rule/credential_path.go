package rule

import (
	"path"
	"strings"

	"handoff/analysis/document"
)

var _ = register(Rule{Name: "credential-path", Level: Warning, Check: checkCredentialPath}, Doc{
	Summary:    "The handoff contains the path of a credential file.",
	Rationale:  "It tells every reader where the credentials are stored.",
	Contract:   "bullets",
	Bad:        "## Risks/gotchas\n\n- Deploys need `~/.ssh/id_ed25519`.",
	Good:       "## Risks/gotchas\n\n- Deploys need the key whose public half is `~/.ssh/id_ed25519.pub`.",
	Fix:        "Replaces the path with `<redacted>`.",
	Exceptions: "Public keys, certificates, examples, test fixtures, a project's own `.env`, and file names without a directory.",
})

var findCredentialPaths = newTokenFinder(func(text *document.TokenizedText, i int) bool {
	word := text.Word(i)
	return text.Tokens[i].Shape&document.Slash != 0 && isCredentialPath(word) &&
		!containsAny(word, "://", "example", "sample", "fixture", "testdata", "*", "<")
})

const (
	credentialNames = ".netrc .pgpass .git-credentials .pypirc .vault-token credentials.json .credentials.json " +
		"application_default_credentials.json"
	credentialPaths = ".aws/credentials .kube/config .docker/config.json gh/hosts.yml ~/.npmrc .cargo/credentials.toml .codex/auth.json"
)

func isCredentialPath(word string) bool {
	directory, name := path.Split(strings.ReplaceAll(word, `\`, "/"))
	extension, parent := path.Ext(name), path.Base(directory)
	return isOneOf(name, credentialNames) || isOneOf(parent+"/"+name, credentialPaths) || isOneOf(extension, ".p12 .pfx .jks .keystore") ||
		parent == ".ssh" && name != "" && extension != ".pub" && !isOneOf(name, "config known_hosts authorized_keys") ||
		extension == ".key" && strings.ContainsAny(word[:1], "/~.") ||
		extension == ".pem" && strings.Contains(name, "key") && !strings.Contains(name, "pub") ||
		extension == ".json" && (strings.HasPrefix(name, "service-account") || strings.HasPrefix(name, "client_secret"))
}

func checkCredentialPath(p *Pass) {
	for _, block := range p.authoredBlocks {
		if block.Tokenized().Shapes&document.Slash == 0 {
			continue
		}
		for _, index := range findCredentialPaths(block) {
			span := block.TokenSpan(index, index)
			span.Start += strings.IndexByte(block.Tokenized().Raw(index), '=') + 1
			if !p.OverlapsSecret(span) {
				p.Report(span, "%s is the path of a credential file; remove it", p.quoteSpan(span)).AddFixes(p.newRedactFix(span))
			}
		}
	}
}
