package redact

import (
	"slices"
	"strings"
)

// foreignPasswordWords mean "password" in languages that use the Latin script, without diacritics.
const foreignPasswordWords = "passwort passord kennwort senha contrasena wachtwoord haslo heslo losenord sifre parola matkhau" +
	" salasana jelszo adgangskode lozinka"

// nameStems has a substring of every name that parseName accepts.
const nameStems = "pass pw secret token key auth bearer cred cookie _pat identified login sig= sessionid psk clave sandi " +
	foreignPasswordWords

// maxNameLength bounds the cost of parsing a name.
const maxNameLength = 100

// role is the type of credential that a name denotes.
type role uint8

const (
	noRole role = iota
	// passwordRole values are chosen by people, so they can be short and contain words.
	passwordRole
	// tokenRole values are generated.
	tokenRole
	// keyRole names often denote something else, such as a map key, so only a long random value counts.
	keyRole
)

var roleKinds = [...]string{passwordRole: "password", tokenRole: "token", keyRole: "key"}

// name is a parsed identifier, option or label.
type name struct {
	text  string
	words []string
	role  role
	// isAmbiguous is set if the name may denote something other than the credential, as "pass" and "password_policy" do.
	isAmbiguous bool
	// endsPhrase is set if several words precede the name, as in "Stop logging the token".
	endsPhrase bool
}

const (
	testQualifiers = "test tests testing demo seed seeded local example sample"
	// qualifiers can follow the credential word of a name without changing its meaning.
	qualifiers = testQualifiers + " prod production prd live staging stage stg dev development qa uat ci admin root old new current" +
		" primary secondary backup base value plain plaintext raw b64 base64 hex v1 v2 ro rw"
	// attributes after the credential word denote a property of the credential.
	attributes = "file files path dir id ids name names url uri endpoint ttl length len size type count limit usage expiry expires at" +
		" header prefix env var ref arn version hash sha sha1 sha256 md5 digest fingerprint address stdin command cmd fd commit fix branch" +
		" go ts tsx js py rs md json"
	// actions before the credential word make a label the name of a feature or a task, as in "Reset password".
	actions     = "reset forgot change fix fixes fixed add hash validate rotate rename remove update refactor revert parse"
	keyPurposes = "api access secret private auth signing encryption master account license app application" +
		" admin service client subscription"
	nonSecretPurposes = "site cache idempotency gpg page next continuation primary foreign partition sort object s3 host no max"
)

// splitWords splits an identifier or phrase into lower-case words, at punctuation and camel-case boundaries.
func splitWords(text string) (words []string) {
	start := 0
	for i := 0; i <= len(text); i++ {
		isSeparator := i == len(text) || !isAlnum(text[i])
		if !isSeparator && (i == start || !isUpper(text[i]) || !isLower(text[i-1])) {
			continue
		}
		if start < i {
			words = append(words, strings.ToLower(text[start:i]))
		}
		if start = i; isSeparator {
			start++
		}
	}
	return words
}

// parseName classifies text by its last credential word. The precedingWord of a label in prose, such as "API", may be empty.
func parseName(precedingWord, text string) name {
	if len(text) > maxNameLength {
		return name{}
	}
	n := name{text: text, words: splitWords(text)}
	if len(n.words) == 1 && text[0] != '-' && containsOnly(precedingWord, isAlnum) {
		n.words = append(splitWords(precedingWord), n.words...)
	}
	for i, word := range slices.Backward(n.words) {
		if n.role = n.classifyWord(i); n.role != noRole || isOneOf(word, attributes) {
			break
		}
		n.isAmbiguous = n.isAmbiguous || !isOneOf(word, qualifiers) && !containsOnly(word, isDigit)
	}
	n.isAmbiguous = n.isAmbiguous || !isEnvName(text) && n.hasWord(actions)
	return n
}

// classifyWord returns the role of n.words[index], and sets n.isAmbiguous for a word that has other meanings.
func (n *name) classifyWord(index int) role {
	word, previous := strings.TrimRight(n.words[index], "0123456789"), ""
	if index > 0 {
		previous = n.words[index-1]
	}
	isCompound := strings.ContainsAny(n.text, "_-")
	switch {
	case previous == "no":
		return noRole
	case hasAnySuffix(word, "password", "passwd", "passphrase"), isOneOf(word, foreignPasswordWords),
		isOneOf(word, "passcode sshpass requirepass masterauth storepass keypass rootpw bindpw dbpass"):
		return passwordRole
	case isOneOf(word, "pass passe pw pwd identified login creds credential credentials psk clave sandi"):
		isAbbreviation := isCompound && isOneOf(word, "pass pw pwd") && (isEnvName(n.text) || n.text == "--pass") // As in SMTP_PASS.
		n.isAmbiguous = n.isAmbiguous || !isAbbreviation
		return passwordRole
	case isOneOf(previous, nonSecretPurposes) && n.text != n.words[index] || isOneOf(previous, "cache idempotency page"):
		return noRole
	case hasAnySuffix(word, "secret", "token") || isOneOf(word, "authorization bearer") || word == "pat" && isCompound:
		return tokenRole
	case strings.HasSuffix(word, "key") && (isOneOf(strings.TrimSuffix(word, "key"), keyPurposes) || isOneOf(previous, keyPurposes)):
		return tokenRole
	case isOneOf(word, "key auth cookie sessionid"), n.text == "sig":
		return keyRole
	}
	return noRole
}

func (n name) hasWord(list string) bool {
	return slices.ContainsFunc(n.words, func(word string) bool { return isOneOf(word, list) })
}

func (n name) isCredential() bool { return n.role != noRole && !n.isAmbiguous }

// isPublic reports whether the name denotes a key that is meant to be published, or the id of a document.
func (n name) isPublic() bool {
	return n.hasWord("public pub publishable anon") && !n.hasWord("secret private") && n.role > passwordRole ||
		isOneOf(strings.TrimSuffix(n.text, "_token"), "parent folder file doc node")
}

// parseNameAt parses text[start:end] together with the word before it.
func parseNameAt(text string, start, end int) name {
	before := text[max(0, start-maxNameLength):start]
	trimmed := strings.TrimSuffix(before, " ")
	wordStart := len(trimmed) - countTrailing(trimmed, isWordByte)
	n := parseName(trimmed[wordStart:], text[start:end])
	n.endsPhrase = !strings.HasPrefix(n.text, "-") && countTrailing(strings.TrimSuffix(trimmed[:wordStart], " "), isLetter) > 0
	// After a directory, the word is a file or branch name.
	n.isAmbiguous = n.isAmbiguous || len(before) > 1 && before[len(before)-1] == '/' && isWordByte(before[len(before)-2])
	return n
}

// parseNameBefore parses the name that the value at offset is assigned to.
func parseNameBefore(text string, offset int) name {
	limit := max(0, offset-maxNameLength)
	end := limit + len(strings.TrimRight(text[limit:offset], " \t\"'`*:=|,>?"))
	return parseNameAt(text, end-countTrailing(text[limit:end], isWordByte), end)
}

func isEnvName(text string) bool {
	return text != "" && !isDigit(text[0]) && containsOnly(text, func(c byte) bool { return isUpper(c) || isDigit(c) || c == '_' })
}
