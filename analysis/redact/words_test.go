package redact_test

import (
	"fmt"
	"strings"
	"testing"

	"handoff/analysis/redact"
)

func TestPassphrasesAreFound(t *testing.T) {
	for _, passphrase := range []string{"copper walrus mango trellis", "Violet anchor pickled thunder moss", "qhzx wmtr bkpl dnvc"} {
		for _, context := range []string{
			"Password: %s", "The GPG passphrase: %s. Keep it.", "**Password:** **%s**", "Wi-Fi password: `%s`", `The passphrase is "%s".`,
			"password: %s\r\nuser: a", "密码：%s", "| Host | Password |\n|---|---|\n| db | %s |", "Password: %s (prod)",
		} {
			text := fmt.Sprintf(context, passphrase)
			checkMasked(t, text, passphrase)
			if actual, expected := redact.Text(text), fmt.Sprintf(context, redact.Mask); actual != expected {
				t.Errorf("Text(%q) = %q, expected %q", text, actual, expected)
			}
		}
	}
}

func TestPasswordLabelsInOtherLanguagesAreFound(t *testing.T) {
	const password = "Xk9mP2" + "vL8qRw"
	for context := range strings.SplitSeq("口令：%s|密码已改为%s，请保存|暗証番号: %s|비밀번호는 %s 입니다|암호: %s|ПАРОЛЬ: %s|Пароль от базы: %s|"+
		"CONTRASEÑA: %s|Contraseña de la base: %s|Clave: %s|Das Passwort lautet %s|Wachtwoord: %s|Hasło: %s|Lösenord: %s|Şifre: %s|"+
		"Mật khẩu: %s|Kata sandi: %s|Jelszó: %s|סיסמה: %s|كلمة المرور: %s|पासवर्ड: %s|รหัสผ่าน: %s|Κωδικός πρόσβασης: %s", "|") {
		checkMasked(t, fmt.Sprintf(context, password), password)
	}
}

func TestLabeledHexTokensAreFound(t *testing.T) {
	token := generateString(hex, 40)
	for _, context := range []string{"token: %s", "- GitHub token: `%s`", "Authorization: token %s", "Run it with --token %s", "secret: %s"} {
		checkMasked(t, fmt.Sprintf(context, token), token)
	}
}

func TestPositionalPasswordsAreFound(t *testing.T) {
	const password = "Xk9mP2" + "vL8qRw"
	for _, context := range []string{
		"gh secret set DB --body %s", `ConvertTo-SecureString "%s" -AsPlainText`, "rabbitmqctl add_user app %s", "sqlplus app/%s@db",
		`echo "root:%s" | chpasswd`,
	} {
		checkMasked(t, fmt.Sprintf(context, password), password)
	}
}

func TestPasswordDescriptionsAreNotReported(t *testing.T) {
	commit := generateString(hex, 40)
	for description := range strings.SplitSeq("temporary|confidential|redundant|automatic|inactive|passwordless|obsolete|one-time|Doppler|"+
		"same as staging|minimum twelve characters|eye icon toggle|Google Secret Manager|generated randomly inside containers|"+
		`user picks during signup|"must contain one digit"|"passwords do not match"|`+"`terraform output -raw dbpw`", "|") {
		if actual := findReported("Password: " + description); len(actual) > 0 {
			t.Errorf("the description %q is reported: %v", description, actual)
		}
	}
	for _, text := range []string{
		"Contraseña: desconocida", "Passwort: siehe interner Tresor bitte", "密码：已重置", "密码字段：utf8mb4", "Clave: rendimiento",
		"| DB_PASSWORD | Primary database connection string |", "Rename token: " + commit, "token: " + commit + " adds rotation",
	} {
		if actual := findReported(text); len(actual) > 0 {
			t.Errorf("findReported(%q) = %v", text, actual)
		}
	}
}

func TestUncertainWordsAreMaskedAndDescriptionsAreNot(t *testing.T) {
	for text, expected := range map[string]string{
		"Password: elephant": "Password: <redacted>", "Password: plum otter canyon": "Password: <redacted>",
		"Password: see the vault": "Password: see the vault", "Password: unchanged": "Password: unchanged",
	} {
		if actual := redact.Text(text); actual != expected {
			t.Errorf("Text(%q) = %q, expected %q", text, actual, expected)
		}
	}
}
