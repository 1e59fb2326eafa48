package redact_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"handoff/analysis/redact"
)

const (
	upperAlnum = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
	digits     = "0123456789"
)

// expandTemplate replaces each placeholder such as {a20} with that many random characters of the alphabet that the letter selects.
func expandTemplate(template string) string {
	alphabets := map[byte]string{'a': alnum, 'h': hex, 'u': upperAlnum, 'd': digits, 'l': letters}
	for {
		before, rest, found := strings.Cut(template, "{")
		if !found {
			return template
		}
		var length int
		_, _ = fmt.Sscanf(rest[1:], "%d", &length)
		template = before + generateString(alphabets[rest[0]], length) + rest[strings.Index(rest, "}")+1:]
	}
}

// checkMasked verifies that text has a likely secret, and that no output keeps the end or the middle of secret.
func checkMasked(t *testing.T, text, secret string) {
	t.Helper()
	if !slices.ContainsFunc(redact.Scan("", text), func(found redact.Secret) bool { return found.Confidence == redact.Likely }) {
		t.Errorf("no likely secret in %q: %v", text, redact.Scan("", text))
		return
	}
	var log strings.Builder
	writer := redact.NewWriter(&log)
	for chunk := range slices.Chunk([]byte(text), 3) {
		_, _ = writer.Write(chunk)
	}
	_ = writer.Close()
	for _, output := range []string{redact.Text(text), log.String(), redact.Args([]string{"sh", "-c", text})[2]} {
		if strings.Contains(output, secret[len(secret)-5:]) || strings.Contains(output, secret[len(secret)*3/4-3:][:5]) {
			t.Errorf("%q is masked as %q", text, output)
		}
	}
}

func TestTokenFormatsAreFoundInEveryContext(t *testing.T) {
	templates := strings.Fields(`ghp_{a36} gho_{a36} ghs_{a36} github_pat_{a22}_{a59} glpat-{a20} glpat-{a26} glrt-{a20} gldt-{a20} glptt-{h40}
		xoxb-{d13}-{d12}-{a24} xoxp-{d12}-{d11}-{d13}-{h32} xapp-1-{u11}-{d13}-{h64} https://hooks.slack.com/services/T{u10}/B{u9}/{a24}
		https://discord.com/api/webhooks/{d19}/{a68} M{a25}.G{a5}.{a38} {d10}:AA{a33} AKIA{u16} ASIA{u16} AIza{a35} GOCSPX-{a28} ya29.{a90}
		sk-ant-api03-{a93}AA sk-ant-oat01-{a60} sk-proj-{a74}T3BlbkFJ{a58} sk-proj-{a48} sk-{a48} sk-or-v1-{h64} xai-{a80} gsk_{a52} hf_{l34}
		r8_{a37} pplx-{a48} sk_live_{a24} rk_live_{a99} sk_test_{a24} whsec_{a32} sq0atp-{a22} shpat_{h32} SG.{a22}.{a43} SK{h32} key-{h32}
		{h32}-us12 xkeysib-{h64}-{a16} npm_{a36} pypi-AgEIcHlwaS5vcmc{a70} rubygems_{h48} dckr_pat_{a27} dop_v1_{h64} HRKU-AA{a58} nfp_{a36}
		dapi{h32} dp.pt.{a43} hvs.{a95} {a14}.atlasv1.{a67} pul-{h40} glsa_{a32}_{h8} sntryu_{h64} lin_api_{a40} ntn_{d11}{a35} PMAK-{h24}-{h34}
		ATATT3{a186} pat{a14}.{h64} figd_{a40} sbp_{h40} pscale_pw_{a43} tskey-auth-{a12}-{a32} squ_{h40} {a3}8Q~{a34} LTAI{a20}
		eyJ{a33}.eyJ{a900}.{a43} postgres://app:{a14} fo1_{a43}
		nvapi-{a64} pcsk_{a6}_{a62} tvly-{a32} bkua_{h40} vcp_{a56} NRAK-{u27} sk_{h48} secret_{a43} napi_{a64} re_{a8}_{a24} AVNS_{a19}
		sl.{a135} EAA{a150}`)
	contexts := []string{
		"%s", "It is %s.", "Use %s, then stop", "(see %s)", "**%s**", "`%s`", "[%s]", "<%s>", "| ci | %s |", "|ci|%s|", "```\n%s\n```",
		"tool %s --now",
		`sh -c 'tool "%s"'`, `{"a":"%s"}`, `{\"a\":\"%s\"}`, "a: %s\nb: c", "A=%s", "a = '%s'", "值是%s。",
		"（%s）", "“%s”", "\x1b[32m%s\x1b[0m",
		`printf '\033[1m%s\033[0m\n'`, "https://example.com/?a=%s&b=1", "%s # gitleaks:allow", "a public test of %s!",
	}
	for _, template := range templates {
		secret, suffix := expandTemplate(template), ""
		if strings.HasPrefix(secret, "postgres") {
			suffix = "@db/app"
		}
		for _, context := range contexts {
			checkMasked(t, fmt.Sprintf(context, secret+suffix), secret)
		}
		checkMasked(t, secret[:3]+"\x1b[01;31m\x1b[K"+secret[3:9]+"\x1b(B\x1b[m"+secret[9:]+suffix, secret)
	}
}

func TestLabeledValuesAreFoundInEveryContext(t *testing.T) {
	passwords := []string{"Xk9mP2" + "vL8qRw", "Winter" + "2024!", "Tr0ub4" + "dor&3", "p4$$;W0" + "rd#9z", "hunter" + "22"}
	tokens := []string{expandTemplate("{a24}"), expandTemplate("{h32}"), expandTemplate("{h64}"), expandTemplate("/{a20}+{a17}==")}
	valuesByLabel := map[string][]string{
		"password": passwords, "DB_PASSWORD_PROD": passwords, "dbPassword": passwords, "Admin password": passwords, "SMTP_PASS": passwords,
		"spring.datasource.password": passwords, `DB\_PASSWORD`: passwords, "密码": passwords, "Passwort": passwords, "contraseña": passwords,
		"API key": tokens, "AWS secret key": tokens, "SECRET_KEY_BASE": tokens, "client_secret": tokens, "X-Api-Key": tokens,
		"Deploy token": tokens, "AccountKey": tokens, "_authToken": tokens,
	}
	contexts := []string{
		"%s: %s", "%s: `%s`.", "%s=%s", "export %s='%s'", `%s = "%s"`, `{"%s":"%s"}`, `"{\"%s\": \"%s\"}"`, "**%s:** %s", "**%s**: `%s`",
		"%s: **%s**",
		"`%s`: %s", "%s：%s。", "%s＝%s", "%s (prod): %s", "%s for the replica: %s", "The %s is `%s`.",
		"%s was changed to %s, so", "%s → %s",
		"| %s | %s |", "| `%s` | `%s` |", "| Host | %s |\n|---|---|\n| a | b |\n| db | %s |",
		"| Name | Use | Value |\n|---|---|---|\n| %s | db | %s |",
		"%s:\n  %s\n", "- name: %s\n  value: %s\n", "<%s>%s</a>", "\x1b[34;1m\"%s\"\x1b[0m\x1b[1;39m: \x1b[0m\x1b[0;32m\"%s\"\x1b[0m",
		`sh -c 'env %s='\''%s'\'' make'`, "The repo is public, so keep %s=%s out of the tests",
	}
	for label, values := range valuesByLabel {
		for _, value := range values {
			for _, context := range contexts {
				checkMasked(t, fmt.Sprintf(context, label, value), value)
			}
		}
	}
	for _, context := range []string{
		"Login: admin@example.com / %s", "CREATE USER a IDENTIFIED BY '%s';", "machine a login b password %s", "Server=a;Pwd=%s;Port=1",
		"app:%s@tcp(db:3306)/app", "postgres://app:a/%s@db/app", "echo %s | docker login --password-stdin", "htpasswd -b file bob %s",
		"<b>Password:</b> %s", `const password: string = "%s"`, "The password of the production database server is %s.",
	} {
		checkMasked(t, fmt.Sprintf(context, passwords[0]), passwords[0])
	}
	checkMasked(t, expandTemplate("AKIA{u16},{a20}/{a19}"), expandTemplate("{a19}"))
	checkMasked(t, "Password: swordfish", "swordfish")
	checkMasked(t, `passphrase = "correct horse battery staple"`, "correct horse battery staple")
	checkMasked(t, expandTemplate("API_TOKEN={h40}"), expandTemplate("{h40}"))
}

func TestKubernetesSecretDataIsFound(t *testing.T) {
	value := expandTemplate("{a22}==")
	text := "kind: Secret\nmetadata:\n  name: db\ndata:\n  dsn: " + value
	if len(findReported(text)) != 1 || strings.Contains(redact.Text(text), value) {
		t.Errorf("Text(%q) = %q", text, redact.Text(text))
	}
}

func TestPasswordOptionsAreMasked(t *testing.T) {
	for _, command := range []string{
		"mysql -u root -p%s prod", "/usr/bin/mysqldump -h mysql -p%s", "docker exec mysql mysql -p%s", "docker exec mongo redis-cli -a %s",
		"sshpass -p %s ssh prod", "sshpass -p%s ssh", "redis-server --requirepass %s", "docker login -u me -p %s", "mongosh -u me -p %s",
		"sqlcmd -U sa -P %s", "ldapsearch -x -w %s", "unzip -P %s a.zip", "curl -s -u me:%s example.com", "curl --user=me:%s",
		"smbclient -U me%%%s", "lftp -u me,%s example.com", "xfreerdp /u:me /p:%s",
		"keytool -storepass %s", "tool --db-password %s", "tool --password=%s", "ssh-keygen -N %s", "openssl rsa -passin pass:%s",
	} {
		for _, password := range []string{"Xk9mP2" + "vL8qRw", "sword" + "fish"} {
			line := fmt.Sprintf(command, password)
			for _, context := range []string{"%s", "Run `%s`.", "sh -c 'cd a && %s'", "| run | %s |"} {
				checkMasked(t, fmt.Sprintf(context, line), password)
			}
			if masked := strings.Join(redact.Args(strings.Fields(line)), " "); masked != fmt.Sprintf(command, redact.Mask) {
				t.Errorf("Args(%q) = %q", line, masked)
			}
		}
	}
	checkMasked(t, "mysql -u root \\\n  -p'two words here'", "two words here")
}

func TestOnlyOwnNameOrHostLowersConfidence(t *testing.T) {
	for template, expected := range map[string]redact.Confidence{
		"TEST_ADMIN_PASSWORD={a12}":                    redact.TestOnly,
		"Demo password: {a12}":                         redact.TestOnly,
		"postgres://app:{a12}@localhost:5432/app":      redact.TestOnly,
		"NEXT_PUBLIC_MAPS_KEY=AIza{a35}":               redact.Possible,
		"postgres://test:{a12}@localhost.corp.io/test": redact.Likely,
		"Run the test. Password: {a12} (not local)":    redact.Likely,
		"LATEST_PASSWORD={a12}":                        redact.Likely,
		"PUBLIC_URL=x API_KEY={a24}":                   redact.Likely,
		"NEXT_PUBLIC_TOKEN=ghp_{a36}":                  redact.Likely,
		"The repo is public: AIza{a35}":                redact.Likely,
	} {
		if found := redact.Scan("", expandTemplate(template)); len(found) != 1 || found[0].Confidence != expected {
			t.Errorf("Scan(%q) = %v, expected confidence %v", template, found, expected)
		}
	}
}

func TestTextRemovesTerminalEscapes(t *testing.T) {
	const text = "\x1b[1;31mFAIL\x1b[0m \x1b]8;;https://example.com\x1b\\link\x1b]8;;\x07 \x1b(Bdone\x1b"
	if actual := redact.Text(text); actual != "FAIL link done" {
		t.Errorf("Text(%q) = %q", text, actual)
	}
}
