package redact_test

import (
	"encoding/base64"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"handoff/analysis/redact"
)

const (
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	alnum   = letters + "0123456789"
	hex     = "0123456789abcdef"
)

// generateString builds values at run time, so that scanners find no token in this file.
func generateString(alphabet string, n int) string {
	source := rand.New(rand.NewPCG(1, uint64(n)))
	text := make([]byte, n)
	for i := range text {
		text[i] = alphabet[source.IntN(len(alphabet))]
	}
	return string(text)
}

func findReported(text string) []redact.Secret {
	return slices.DeleteFunc(redact.Scan("", text), func(secret redact.Secret) bool { return secret.Confidence == redact.Possible })
}

func generatePrivateKey() (header, body, footer string) {
	const label = "RSA PRIVATE" + " KEY-----"
	body = generateString(alnum, 64) + "\n" + generateString(alnum+"+/", 64) + "\n" + generateString(alnum, 10) + "=="
	return "-----BEGIN " + label, body, "-----END " + label
}

func TestScanReturnsExactValueRange(t *testing.T) {
	encode := func(json string) string { return base64.RawURLEncoding.EncodeToString([]byte(json)) }
	header, body, footer := generatePrivateKey()
	for _, c := range []struct{ before, value, after, kind string }{
		{"use `", "ghp_" + generateString(alnum, 36), "` for now", "github pat"},
		{"GH_TOKEN=", "ghs_" + generateString(alnum, 36), " gh pr list", "github app token"},
		{"é ", "github_pat_" + generateString(alnum, 22) + "_" + generateString(alnum, 59), ".", "github fine grained pat"},
		{"https://", "gho_" + generateString(alnum, 36), "@example.com/a.git", "github oauth"},
		{"", "sk-ant-" + "api03-" + generateString(alnum+"_-", 93) + "AA", "", "anthropic api key"},
		{"", "sk-proj-" + generateString(alnum, 20) + "T3Blbk" + "FJ" + generateString(alnum, 20), "", "openai key"},
		{"", "hf_" + generateString(letters, 34), "", "huggingface access token"},
		{"", "npm_" + generateString(alnum, 36), "", "npm access token"},
		{"", "sk_live_" + generateString(alnum, 24), "", "stripe access token"},
		{"id ", "AKIA" + generateString("ABCDEFGHIJKLMNOP234567", 16), "", "aws access token"},
		{"", encode(`{"alg":"HS256"}`) + "." + encode(`{"sub":"1"}`) + "." + generateString(alnum, 43), "", "jwt"},
		{"postgres://app:", "hunter2", "@db.example.com/app", "URL password"},
		{"redis://:", "p@ss9word", "@cache:6379", "URL password"},
		{"PGPASSWORD=", "swordfish", " psql", "password"},
		{"JWT_SECRET=JWT_SECRET:latest,DB_PASSWORD=", generateString(alnum, 14), "", "password"},
		{"`DB_PASS=", "hunter2", "`", "password"},
		{`export DB_PASSWORD="`, generateString(alnum, 12), `"`, "password"},
		{"run --password ", "hunter2", " now", "password"},
		{"curl -u me:", "hunter2", " example.com", "password"},
		{"**Password:** `", "hunter2", "`", "password"},
		{"password: ", "Tr0ub4dor&3", ".", "password"},
		{`{"apiKey": "`, generateString(alnum, 24), `"}`, "token"},
		{"API_KEY=", generateString(hex, 32), "", "token"},
		{"SLACK_BOT_TOKEN=", "xoxb-" + "1234-" + generateString(alnum, 24), "", "token"},
		{"--api-key=", generateString(alnum, 16), "", "token"},
		{"MAPS_KEY=", generateString(alnum, 30), "", "key"},
		{"https://example.com/?access_token=", generateString(alnum, 20), "&page=2", "token"},
		{`-H "Authorization: Bearer `, generateString(alnum, 30), `"`, "token"},
		{"Authorization: Basic ", base64.StdEncoding.EncodeToString([]byte("me:hunter2hunter")), "", "token"},
		{header + "\n", body, "\n" + footer, "private key"},
		{`"` + header + `\n`, strings.ReplaceAll(body, "\n", `\n`), `\n` + footer, "private key"},
	} {
		text := c.before + c.value + c.after
		expected := []redact.Secret{{Start: len(c.before), End: len(c.before + c.value), Kind: c.kind, Confidence: redact.Likely}}
		if got := findReported(text); !slices.Equal(got, expected) {
			t.Errorf("findReported(%q) = %v, expected %v", text, got, expected)
		}
		if got := redact.Text(text); got != c.before+redact.Mask+c.after {
			t.Errorf("Text(%q) = %q", text, got)
		}
	}
}

func TestOrdinaryTextIsNotReported(t *testing.T) {
	header, _, footer := generatePrivateKey()
	for _, text := range []string{
		"auth fix: " + generateString(hex, 40), "Stop logging the token: " + generateString(hex, 40), "secret: 4be91c0",
		"token: 3f2b8c1e-9d4a-4b7e-8c21-5a6f7e8d9c0b", "CACHE_KEY=" + generateString(alnum, 30),
		"set GITHUB_TOKEN first", "TOKEN=$GH_TOKEN", `PASSWORD="${DB_PASSWORD}"`, "token: ${{ secrets.TOKEN }}", "token: GITHUB_TOKEN",
		"TOKEN=$(gh auth token)", "`API_KEY=` is empty", "TOKEN=<token>", "API_KEY=xxx", "API_KEY=...", "API_KEY=your-key", "PASSWORD=changeme",
		"password: abc123", "DB_PASSWORD=secretRef:db-7", "DB_PASSWORD=DB_PASSWORD:latest,DB_USER=app",
		"TOKEN='demo4f81c2a9e07b3d65'", `grep -oP "redis://:\K[^@]+" .env`,
		"DB_PASSWORD=your_password_here", "Password: `password123`", "PASSWORD=<redacted>", "PASSWORD=********",
		"API_KEY=sk-ant-" + "api03-...", "ghp_" + strings.Repeat("x", 36),
		"AKIA" + "IOSFODNN7EXAMPLE", "Bearer auth", "Authorization: Bearer auth", "Authorization: Bearer $TOKEN", "Authorization: required",
		"max_tokens=4096", "TOKEN_FILE=/run/a1b2c3d4e5", "PRIVATE_KEY=~/.ssh/id_ed25519", "PASSWORD=secrets/db.txt", "PWD=/home/me",
		"password: required", "Password: argon2id", "password: 12+ characters", "the --password flag", "--token --verbose", "token: gpt-4o-mini",
		`password = os.environ["DB_PASSWORD"]`, "token := lexer.Next()", "password=request.password", "connect(password=db_password)",
		"PrivateKey: testRSA2048PrivateKey,", "if token == b64Sha256v2x {", "apiKey: process.env.API_KEY",
		"secret: config.oauth2ClientSecret", "password: Option<String>",
		"postgres://user:password@localhost/db", "postgres://postgres:postgres@db/app", "https://x:${TOKEN}@example.com",
		"ssh://git@example.com:22/a", "http://localhost:3000?email=a@example.com", "docker run -u 1000:1000", "git push -u origin a:b",
		"API_KEY=" + generateString(alnum, 24) + "...", "Mapbox token: pk." + generateString(alnum, 40),
		"apikey: sb_publishable_" + generateString(alnum, 24), "anon key: AIza" + generateString(alnum, 35),
		"APP_PUBLIC_MAPS_API_KEY=" + generateString(alnum, 32), "Reward token: 0x" + generateString(hex, 40),
		"folder_token=" + generateString(alnum, 27),
		"cloudflare fix: " + generateString(hex, 40), "netlify deploy: " + generateString(hex, 40), "sourcegraph at " + generateString(hex, 40),
		"Fix the refresh token: 4be91c0a77", "password reset commit: " + generateString(hex, 40),
		"heroku release: 3f2b8c1e-9d4a-4b7e-8c21-5a6f7e8d9c0b",
		"Discord channel: 817263549018273645", "Password: unchanged", "Tests pass: 120/120", "pass: TestParseV2",
		"the password is stored in Vault",
		"docker run --name mysql -p3306:3306", "docker run mongo -p 27017:27017", "mysql -u root -p app", "find mysql -print",
		"mkdir -p build2024",
		"| Token | Value |\n|---|---|\n| color-token | blue500 |", "| Password | rotated |", "| API key | 4be91c0 |",
		"key: user_profile_v2_2024_cache",
		"Reset password: complete", "Fix password: 4be91c0", "feat/reset-password: " + generateString(hex, 40), "Second pass: Phase3",
		"mongo is up with docker compose -p myproject", "openssl req -keyout a", "API deploy: dpl_" + generateString(alnum, 28),
		"src/password.service.ts: rewritten2", "task-sk-or-something-long-branch-name-1234567890123", "| Password policy | Sprint12 |",
		"a key starts with " + header + " and ends with " + footer, header + "\n...\n" + footer,
	} {
		if got := findReported(text); len(got) > 0 {
			t.Errorf("findReported(%q) = %v", text, got)
		}
	}
}

func TestTextMasksPossibleSecretsAndKeepsProse(t *testing.T) {
	for text, expected := range map[string]string{
		"API_TOKEN=" + generateString(hex, 40):                                           "API_TOKEN=<redacted>",
		"host=db password=swordfish":                                                     "host=db password=<redacted>",
		"postgres://postgres:postgres@db/app":                                            "postgres://postgres:<redacted>@db/app",
		"the bot has xoxb-" + "1234567890-9876543210-" + generateString(alnum, 24) + ".": "the bot has <redacted>.",
		"use glpat-" + generateString(alnum, 20) + " for now":                            "use <redacted> for now",
		"fix-2026-03-10T14h20-upload-4be91c0a77d2":                                       "fix-2026-03-10T14h20-upload-4be91c0a77d2",
		"test_ParseHTTP2FrameWithV6Address":                                              "test_ParseHTTP2FrameWithV6Address",
		"agent/fix-retry-" + generateString(alnum, 24):                                   "agent/fix-retry-" + generateString(alnum, 24),
		"Add a --password flag":                                                          "Add a --password flag",
		"token: refresh before expiry":                                                   "token: refresh before expiry",
		"TOKEN=$GH_TOKEN max_tokens=4096":                                                "TOKEN=$GH_TOKEN max_tokens=4096",
	} {
		if got := redact.Text(text); got != expected {
			t.Errorf("Text(%q) = %q, expected %q", text, got, expected)
		}
	}
}

func TestArgsMasksOptionValues(t *testing.T) {
	for line, expected := range map[string]string{
		"serve|--password|two words|--port|80":     "serve|--password|<redacted>|--port|80",
		"serve|--password|(a.b|--token=a.b":        "serve|--password|<redacted>|--token=<redacted>",
		"serve|--token=abc|--token-file|t":         "serve|--token=<redacted>|--token-file|t",
		"env|DB_PASSWORD=a b|make":                 "env|DB_PASSWORD=<redacted>|make",
		"mysql|-pabc|-p|db":                        "mysql|-p<redacted>|-p|db",
		"sshpass|-p|abc|ssh|-p|22":                 "sshpass|-p|<redacted>|ssh|-p|22",
		"curl|-u|me:abc":                           "curl|-u|me:<redacted>",
		"sh|-c|cd a; PGPASSWORD=abc psql":          "sh|-c|cd a; PGPASSWORD=<redacted> psql",
		"psql|--no-password|db|-p|5432|--token|":   "psql|--no-password|db|-p|5432|--token|",
		"serve|--token|$TOKEN|--secret|/run/a.pem": "serve|--token|$TOKEN|--secret|/run/a.pem",
	} {
		args := strings.Split(line, "|")
		if got := strings.Join(redact.Args(args), "|"); got != expected || strings.Join(args, "|") != line {
			t.Errorf("Args(%q) = %q, expected %q", line, got, expected)
		}
	}
}

func TestWriterMasksAcrossWritesAndLines(t *testing.T) {
	header, body, footer := generatePrivateKey()
	log := "start\n" + header + "\n" + body + "\n" + footer + "\nnext step\nghp_" + generateString(alnum, 36)
	expected := "start\n" + header + "\n<redacted>\n<redacted>\n<redacted>\n" + footer + "\nnext step\n<redacted>"
	for _, size := range []int{1, 7, len(log)} {
		var output strings.Builder
		writer := redact.NewWriter(&output)
		for chunk := range slices.Chunk([]byte(log), size) {
			if n, err := writer.Write(chunk); n != len(chunk) || err != nil {
				t.Fatal(n, err)
			}
		}
		if err := writer.Close(); err != nil || output.String() != expected {
			t.Errorf("in chunks of %d: %q, %v", size, output.String(), err)
		}
	}
}

func TestWriterLimitsBufferForUnterminatedLine(t *testing.T) {
	var output strings.Builder
	writer := redact.NewWriter(&output)
	line := strings.Repeat("PASSWORD=hunter2 ", 100_000)
	for chunk := range slices.Chunk([]byte(line), 1000) {
		if _, err := writer.Write(chunk); err != nil {
			t.Fatal(err)
		}
	}
	if output.Len() == 0 {
		t.Error("the writer buffered the whole line")
	}
	if err := writer.Close(); err != nil || output.String() != redact.Text(line) {
		t.Errorf("the output differs from Text(line): %v", err)
	}
}

func checkProperties(t *testing.T, text string) {
	end := 0
	for _, secret := range findReported(text) {
		if secret.Start < end || secret.End <= secret.Start || secret.End > len(text) {
			t.Fatalf("findReported(%q) has the invalid range %v", text, secret)
		}
		end = secret.End
	}
	masked := redact.Text(text)
	if again := redact.Text(masked); again != masked || len(findReported(masked)) > 0 {
		t.Fatalf("masking %q gives %q, then %q", text, masked, again)
	}
}

func TestMaskingIsIdempotent(t *testing.T) {
	header, body, footer := generatePrivateKey()
	fragments := []string{"PASSWORD", "token", "--password", "-u", "Authorization", "Bearer", "=", ":", " ", "\n", `"`, "'", "`", "@",
		"://", "\\", "&", "é", "(", ".",
		"hunter2", generateString(alnum, 24), "ghp_" + generateString(alnum, 36), header, body, footer, redact.Mask,
		"|", "\n|---|\n", "mysql ", "-p", "curl ", "：", "\x1b[1m", "\x1b", " is ", "**", "密码"}
	source := rand.New(rand.NewPCG(2, 3))
	for range 5000 {
		text := ""
		for range source.IntN(12) {
			text += fragments[source.IntN(len(fragments))]
		}
		checkProperties(t, text)
	}
}

func FuzzText(f *testing.F) {
	f.Add(`PASSWORD="a b" x://u:p@h -u a:b`)
	f.Add("| Password |\n|---|\n| `a1` |\nmysql -p'a' \x1b[1m密码：'\\''b'\\'' curl -u a:\"b\" token (a) is **b**")
	f.Fuzz(checkProperties)
}

func BenchmarkScan(b *testing.B) {
	const block = "Merged `internal/export/writer_test.go` at 4be91c0; see https://example.com/pull/42 for the token: refresh fix."
	for b.Loop() {
		redact.Scan("", block)
	}
}
