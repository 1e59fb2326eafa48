package rule

import (
	"handoff/analysis/document"
	"handoff/analysis/redact"
)

var _ = register(Rule{Name: "secret", Level: Error, Scope: AllHandoffs, Check: checkSecret, runsOnBlankFile: true}, Doc{
	Summary:   "The handoff contains a token, key, password or URL credential. No message, hover or log includes its value.",
	Rationale: "Handoffs are committed, pasted into pull requests and sent to models. If this one was shared, rotate the secret.",
	Bad:       "Connect with `psql postgres://app:k7Qw2xVb9Lp4@db.internal/app`.",
	Good:      "Connect with `psql postgres://app:$DB_PASSWORD@db.internal/app`.",
	Fix:       "Replaces the value with `<redacted>`.",
	Exceptions: "Commit ids, variable names, obvious placeholders, and publishable or truncated keys. Code, comments and history are " +
		"scanned too. A password is info if its own name has a word such as test, demo or local, or if its URL's host is `localhost`. Other " +
		"nearby words have no effect.",
})

func checkSecret(p *Pass) {
	for _, secret := range p.Secrets {
		finding := p.Report(secret.Span, "This looks like a secret (%s); remove the value, and state where it is stored", secret.Kind)
		finding.AddFixes(p.newRedactFix(secret.Span))
		if secret.IsTestOnly {
			finding.lowerToInfo("its own name or host marks it as a test credential")
		}
	}
}

func (p *Pass) newRedactFix(span document.Span) Fix {
	return p.NewFix("Replace with "+redact.Mask, replaceSpan(span, redact.Mask))
}
