package redact

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	"github.com/zricethezav/gitleaks/v8/config"
)

// ruleDefinition is a rule in the format of gitleaks. Its path restriction is ignored, because a handoff can quote any file.
type ruleDefinition struct {
	ID, Regex   string
	SecretGroup int
	Entropy     float64
	Keywords    []string
	Allowlists  []*allowlist
}

// tokenRule is a rule that is decoded and compiled on first use.
type tokenRule struct {
	id       string
	keywords []string
	// isMultiline is set if the keyword can be lines away from the secret.
	isMultiline bool
	// source is the TOML of a gitleaks rule. A supplementary rule has a definition instead.
	source      string
	definition  ruleDefinition
	compileOnce sync.Once
	pattern     *regexp.Regexp
}

// allowlist exempts matches of a tokenRule.
type allowlist struct {
	RegexTarget        string
	Regexes, Stopwords []string

	compileOnce sync.Once
	pattern     *regexp.Regexp
}

type ruleSet struct {
	rules    []*tokenRule
	keywords keywordIndex
}

const ruleHeader = "[[rules]]\n"

// loadRuleSet indexes the keywords of the rules that gitleaks embeds. Decoding all of that TOML, or compiling
// every pattern as the loader of gitleaks does, would delay the first diagnostics by milliseconds.
var loadRuleSet = sync.OnceValue(func() *ruleSet {
	set := new(ruleSet)
	add := func(rule *tokenRule, pattern string, keywords []string) {
		rule.keywords, rule.isMultiline = keywords, containsAnyOf(pattern, "(?s:", `[\r\n]`, `[\s\S`)
		for _, keyword := range keywords {
			set.keywords.add(keyword, len(set.rules))
		}
		set.rules = append(set.rules, rule)
	}
	for _, definition := range listSupplementaryRules() {
		add(&tokenRule{id: definition.ID, definition: definition}, definition.Regex, definition.Keywords)
	}
	for _, source := range strings.Split(config.DefaultConfig, ruleHeader)[1:] {
		fields, _, _ := strings.Cut(source, "[[rules.")
		add(&tokenRule{id: extractStrings(fields, "id = ", "\n")[0], source: source}, fields, extractStrings(fields, "\nkeywords = ", "]\n"))
	}
	return set
})

// extractStrings returns the double-quoted strings in source between the first prefix and the following terminator.
func extractStrings(source, prefix, terminator string) (values []string) {
	_, rest, _ := strings.Cut(source, prefix)
	rest, _, _ = strings.Cut(rest, terminator)
	for parts := strings.Split(rest, `"`); len(parts) > 1; parts = parts[2:] {
		values = append(values, parts[1])
	}
	return values
}

// listSupplementaryRules returns rules for formats that gitleaks lacks, or matches only at one length or beside the vendor's name.
func listSupplementaryRules() []ruleDefinition {
	const awsKeyID, awsSecretKey = `A[KS]IA[A-Z0-9]{16}`, `(?:^|[^\w/+])([A-Za-z0-9/+]{40})(?:[^\w/+]|$)`
	rules := []ruleDefinition{
		{ID: "discord-webhook-url", Keywords: []string{"/api/webhooks/"}, Regex: `/api/webhooks/\d{15,}/([\w-]{30,})`},
		{ID: "slack-webhook-url", Keywords: []string{"hooks.slack.com"}, Regex: `hooks\.slack\.com/\w+/([A-Z0-9]+/[A-Z0-9]+/[\w/]{16,})`},
		{ID: "telegram-bot-token", Keywords: []string{":aa"}, Regex: `\d{8,12}:AA[\w-]{30,}`},
		{ID: "discord-bot-token", Keywords: []string{".g", ".x", ".y"}, Regex: `\b[MNO][\w-]{23,27}\.[GXY][\w-]{5}\.[\w-]{27,}`},
		{ID: "mailchimp-api-key", Keywords: []string{"-us"}, Regex: `\b[0-9a-f]{32}-us\d{1,2}\b`},
		{ID: "azure-client-secret", Keywords: []string{"q~"}, Regex: `\b[\w.~]{3}[78]Q~[\w.~-]{31,}`},
		{ID: "jwt", Keywords: []string{".eyj"}, Regex: `\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16,}`},
		{ID: "aws-secret-key", Keywords: []string{"akia", "asia"}, Regex: awsKeyID + `(?s:.{0,200}?)` + awsSecretKey},
		{ID: "aws-secret-key", Keywords: []string{"akia", "asia"}, Regex: awsSecretKey + `(?s:.{0,200}?)` + awsKeyID},
		{ID: "mysql-dsn-password", Keywords: []string{"@tcp"}, Regex: `\w:([^\s:]{8,})@tcp\(`},
		{ID: "piped-password", Keywords: []string{"echo"}, Regex: `echo (?:-n )?(\S{8,}) ?\|(?s:.{0,100}?)(?:-stdin|with-token|sudo -S|passwd)`},
		{ID: "command-line-password", Keywords: []string{"secret set", "securestring", "add_user", "sqlplus"},
			Regex: `(?:secret set \w+ (?:--body|-b) |To-SecureString (?:-String )?|ctl add_user \S+ |sqlplus \w+/)["']?([\w!#%&+-]{8,})`},
		{ID: "htpasswd-password", Keywords: []string{"htpasswd"}, Regex: `htpasswd -\w*b\w*(?: \S+){1,2} ([\w!#%&+@-]{8,})`},
		{ID: "mailgun-key", Keywords: []string{"key-"}, Regex: `(?:^|[^\w-])(key-[0-9a-f]{32})\b`},
		{ID: "airtable-token", Keywords: []string{"pat"}, Regex: `\bpat[A-Za-z0-9]{14}\.[0-9a-f]{64}\b`},
	}
	// The fields are the id, the prefixes and, unless it is the default, the pattern of the rest.
	for _, vendor := range [][3]string{
		{"anthropic-key", "sk-ant-"}, {"openai-key", "sk-proj- sk-svcacct- sk-admin-"}, {"openrouter-key", "sk-or-"}, {"xai-key", "xai-"},
		{"groq-key", "gsk_"}, {"replicate-token", "r8_"}, {"huggingface-token", "hf_"}, {"langsmith-key", "lsv2_"},
		{"google-oauth-secret", "GOCSPX-"}, {"google-oauth-token", "ya29. 1//0"}, {"stripe-webhook-secret", "whsec_"},
		{"github-token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_"}, {"slack-token", "xoxb- xoxp- xoxc- xoxd-"}, {"npm-token", "npm_"},
		{"docker-token", "dckr_pat_ dckr_oat_"}, {"supabase-key", "sbp_ sb_secret_"}, {"tailscale-key", "tskey-"}, {"vault-token", "hvs."},
		{"figma-token", "figd_"}, {"circleci-token", "CCIPAT_"}, {"netlify-token", "nfp_"}, {"heroku-key", "HRKU-"}, {"pypi-token", "pypi-Ag"},
		{"atlassian-token", "ATATT3"}, {"sonar-token", "squ_ sqp_ sqa_"}, {"sendgrid-key", "SG."}, {"doppler-token", "dp.st. dp.sa."},
		{"api-key", "nvapi- pcsk_ tvly- bkua_ cfut_ vcp_ apify_api_ wandb_v1_ NRAK- pat-na1- pat-eu1-"},
		{"api-key", "sk- sk_ csk- secret_ napi_ phx_", `[A-Za-z0-9]{32,}`}, {"resend-key", "re_", `[A-Za-z0-9]{8}_[A-Za-z0-9]{24}\b`},
		{"database-password", "npg_ AVNS_", `[\w-]{12,}`}, {"dropbox-token", "sl.", `[\w.-]{130,}`}, {"meta-token", "EAA", `[A-Za-z0-9]{100,}`},
	} {
		alternatives := strings.ReplaceAll(regexp.QuoteMeta(vendor[1]), " ", "|")
		pattern := `\b(?:` + alternatives + `)` + cmp.Or(vendor[2], `[\w-]{20,}(?:\.[\w-]{16,})*`)
		rules = append(rules, ruleDefinition{ID: vendor[0], Keywords: strings.Fields(strings.ToLower(vendor[1])), Entropy: 3.5, Regex: pattern})
	}
	return rules
}

// compile sets r.definition and r.pattern, which it adapts to prose.
func (r *tokenRule) compile() {
	r.compileOnce.Do(func() {
		if r.source != "" {
			var decoded struct{ Rules []ruleDefinition }
			if err := toml.Unmarshal([]byte(ruleHeader+r.source), &decoded); err != nil {
				panic("cannot decode the gitleaks rule " + r.id + ": " + err.Error())
			}
			r.definition = decoded.Rules[0]
		}
		// This optional prefix changes no captured value, and multiplies the cost of matching.
		source := strings.ReplaceAll(r.definition.Regex, `[\w.-]{0,50}?`, "")
		// In source code only a quote or a space ends a token; in prose any punctuation can.
		if index := strings.LastIndex(source, `(?:[\x60`); index > 0 && strings.HasSuffix(source, "$)") {
			source = source[:index] + `(?:[^\w-]|$)`
		}
		r.pattern = regexp.MustCompile(source)
	})
}

// isAllowed reports whether value has too little entropy, or an allowlist exempts it or the match that includes its name.
// Allowlists for paths and whole lines are ignored: only the value and its own name can exempt it.
func (r *tokenRule) isAllowed(match, value string) bool {
	hasLowEntropy := computeEntropy(value) < min(r.definition.Entropy, 3.5) // A short token can miss a higher threshold by chance.
	return hasLowEntropy || slices.ContainsFunc(r.definition.Allowlists, func(list *allowlist) bool {
		if list.RegexTarget == "line" || len(list.Regexes) == 0 {
			return false
		}
		if containsAnyOf(strings.ToLower(value), list.Stopwords...) {
			return true
		}
		list.compileOnce.Do(func() { list.pattern = regexp.MustCompile("(?:" + strings.Join(list.Regexes, ")|(?:") + ")") })
		if list.RegexTarget == "match" {
			return list.pattern.MatchString(match)
		}
		return list.pattern.MatchString(value)
	})
}

// computeEntropy returns the Shannon entropy of text in bits per byte.
func computeEntropy(text string) (entropy float64) {
	var counts [256]int
	for i := range len(text) {
		counts[text[i]]++
	}
	for _, count := range counts {
		if count > 0 {
			frequency := float64(count) / float64(len(text))
			entropy -= frequency * math.Log2(frequency)
		}
	}
	return entropy
}
