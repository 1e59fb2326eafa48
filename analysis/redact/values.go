package redact

import (
	"path"
	"slices"
	"strings"
)

// minTokenLength is the minimum length of a random value that counts as a token without an explicit name.
const minTokenLength = 20

const commitIDLength, minPasswordLength = 40, 6

// classify returns the confidence that a.value is a secret.
func (a assignment) classify() Confidence {
	switch {
	case isReference(a.value), a.isIdentifier():
		return notSecret
	case isHashOrUUID(a.value):
		return a.classifyHash()
	case !strings.Contains(a.value, " ") && a.hasSecretFormat():
		return a.classifyMatch(a.value)
	case a.role != passwordRole || a.isAmbiguous:
		return notSecret
	case a.binding == literal:
		return max(Possible, a.classifyWords())
	}
	return a.classifyWords()
}

// classifyMatch returns the confidence for a value that has the format of a secret, and is assigned to n.
func (n name) classifyMatch(value string) Confidence {
	switch {
	case isPlaceholder(value), n.isPublic(), isPublishableKey(value):
		return Possible
	case n.role == passwordRole && n.hasWord(testQualifiers) && !n.hasWord("prod production prd live non not"):
		return TestOnly
	}
	return Likely
}

// isIdentifier reports whether an unquoted value is a variable in source code, such as testP256PrivateKey.
func (a assignment) isIdentifier() bool {
	identifier, _, _ := strings.Cut(a.value, "(")
	return a.binding != literal && identifier != "" && containsOnly(identifier, isWordByte) && isLetter(identifier[len(identifier)-1]) &&
		hasAnySuffix(strings.ToLower(identifier), "key", "token", "secret", "password")
}

// classifyHash classifies a value with the format of a hash or a UUID, which is a secret only under an unambiguous name.
func (a assignment) classifyHash() Confidence {
	const minHashLength = 32
	isSpecific := strings.Contains(a.text, "_") || len(a.words) > 1 && a.hasWord(keyPurposes+" key apikey") ||
		a.role == passwordRole && len(a.value) != commitIDLength || len(a.value) == commitIDLength && a.isDelimited && !a.endsPhrase
	mayBeCommit := len(a.value) < minHashLength || len(a.value) == commitIDLength
	switch {
	case a.isAmbiguous, a.role == keyRole && (!isEnvName(a.text) || mayBeCommit), mayBeCommit && a.binding == adjacent,
		len(a.value) < minHashLength && a.role != passwordRole && (a.binding != literal || len(a.value) < 16):
		return notSecret
	case a.isPublic(), isPlaceholder(a.value), strings.HasPrefix(a.value, "0x"):
		return Possible
	case isSpecific, a.binding == literal, !mayBeCommit && containsOnly(a.value, isHex):
		return Likely
	}
	return Possible
}

// hasSecretFormat reports whether a.value is plausible as a secret. The weaker the name and the binding, the more it requires.
func (a assignment) hasSecretFormat() bool {
	value := a.value
	switch {
	case a.role == keyRole:
		return len(value) >= minTokenLength && (isGenerated(value) || isEnvName(a.text) && isRandom(value))
	case a.isAmbiguous:
		digitCount := countTrailing(value, isDigit)
		isNumberedName := isUpper(value[0]) && digitCount > 0 && digitCount <= 2 // As in "Phase3".
		return len(value) >= 8 && isGenerated(value) ||
			a.role == passwordRole && a.binding != adjacent && isWordWithSuffix(value) && !isNumberedName
	case a.role == passwordRole:
		return a.hasPasswordFormat()
	case a.binding == adjacent:
		return len(value) >= 16 && isGenerated(value)
	}
	return len(value) >= 12 && isRandom(value) || len(value) >= 8 && isGenerated(value) || a.hasChosenTokenFormat()
}

// hasChosenTokenFormat reports whether a.value is a token or signing secret that a person may have chosen.
func (a assignment) hasChosenTokenFormat() bool {
	hasDigit, isSingleWord := containsByte(a.value, isDigit), containsOnly(a.value, isAlnum)
	if a.binding != literal {
		return a.isDelimited && len(a.value) >= minTokenLength && isSingleWord && !containsByte(a.value, isUpper)
	}
	return len(a.value) >= 10 && (hasDigit && isSingleWord || isEnvName(a.text) && (hasDigit || isSingleWord))
}

func (a assignment) hasPasswordFormat() bool {
	value := a.value
	switch {
	case len(value) < minPasswordLength, isAlgorithmOrQuantity(value):
		return false
	case a.binding == literal, isGenerated(value), isWordWithSuffix(value),
		containsByte(value, isDigit) && containsByte(value, isLetter) && !strings.ContainsAny(value, "-_./:"):
		return true
	case a.binding == adjacent:
		return containsByte(value, isDigit) && containsByte(value, isLetter) && strings.ContainsAny(value, "!#%^&")
	}
	return isRandom(value)
}

// classifyPassword classifies the value in a position that can only hold a password.
func classifyPassword(value string) Confidence {
	const minLength = 4
	switch {
	case !containsOnly(value, isDigit) && isReference(value), isOneOf(value, "flag option"):
		return notSecret
	case isPlaceholder(value), len(value) < minLength:
		return Possible
	}
	return Likely
}

// isWordWithSuffix reports whether value is a word followed by digits and optional symbols, such as "Winter-2024!".
func isWordWithSuffix(value string) bool {
	stem := strings.TrimRight(value, "!@#$%^&*?")
	word := strings.TrimRight(stem, "0123456789")
	return len(word) < len(stem) && len(word) >= 5 && !isUpper(word[len(word)-1]) && !isAlgorithmOrQuantity(value) &&
		(containsOnly(word, isLetter) || isUpper(word[0]) && containsByte(word, isLower) && !strings.ContainsAny(word, "/:"))
}

// isReference reports whether value refers to a secret that is stored elsewhere, or states that there is none.
func isReference(value string) bool {
	switch {
	case value == "", containsAnyOf(value, "://", "${", "$(", "{{", Mask), hasAnyPrefix(value, "./", "../", "~/", "<", "arn:"):
		return true
	case startsWithAny(value, "${[(%/~"):
		isPassword := isGenerated(value) || containsByte(value, isDigit) && hasAnySuffix(value, "!", "#", "@")
		return !isPassword || value[0] == '/' && countLeading(value[1:], isLower) >= 3
	case isEnvName(value) && !isRandom(value) && (strings.Contains(value, "_") || hasAnySuffix(value, "PASSWORD", "TOKEN", "SECRET", "KEY")),
		!containsByte(value, isAlnum), containsOnly(value, isDigit) && len(value) < minPasswordLength:
		return true
	}
	entry, _, _ := strings.Cut(value, ",")
	isStoreEntry := strings.HasSuffix(entry, ":latest") && !isRandom(entry) // As in DB_PASSWORD:latest.
	return isOneOf(strings.ToLower(value), "true false yes no on off none null nil undefined unset set required optional string str") ||
		isStoreEntry || isExpression(value) || isPath(value)
}

// isExpression reports whether value is a call, an index expression or a selector.
func isExpression(value string) bool {
	operand := value[:countLeading(value, func(c byte) bool { return isWordByte(c) || c == ':' || c == '?' })]
	rest := value[len(operand):]
	isSelector := strings.Contains(operand, "::") || rest == "" && strings.Contains(operand, ".") && !containsByte(operand, isDigit)
	return (isSelector || startsWithAny(rest, "([<{") && !isGenerated(rest)) && !isRandom(operand)
}

func isPath(value string) bool {
	return isOneOf(path.Ext(strings.TrimRight(value, ":0123456789-")), ".json .pem .key .txt .env .yaml .yml .toml .md .go .py .ts .js .rs") ||
		strings.Contains(value, "/") && !isRandom(value) || len(value) > 2 && value[1] == ':' && startsWithAny(value[2:], `/\`)
}

// isPlaceholder reports whether value is an example, a common default, a truncated value or a pattern.
func isPlaceholder(value string) bool {
	lower := strings.ToLower(value)
	if containsAnyOf(lower, "...", "…", "***", "xxxx", "example", "placeholder", "redacted", "changeme", "dummy", "00000000", "[^") ||
		len(value) >= minTokenLength && strings.Count(value, value[len(value)-1:]) > len(value)/2 ||
		isOneOf(lower[:countLeading(lower, isLetter)], "demo fake mock secretref vault keychain") {
		return true
	}
	words := strings.FieldsFunc(lower, func(r rune) bool { return r == '-' || r == '_' || r == '.' || r == ' ' })
	isMixed := len(words) > 1 && isMixedCase(value) && containsByte(value, isDigit)
	return !isMixed && !isRandom(value) && slices.ContainsFunc(words, isPlaceholderWord) && len(strings.Fields(value)) < 3
}

func isPlaceholderWord(word string) bool {
	word = strings.TrimSuffix(strings.TrimSuffix(word, "1234"), "123")
	return hasAnyPrefix(word, "your", "testpass") || strings.HasSuffix(word, "password") ||
		isOneOf(word, "my here xxx change replace fake mock test testing dev demo local sample todo value hidden passwd pass pwd"+
			" secret mysecret token key postgres mysql root admin guest user abc foo bar foobar")
}

// isPublishableKey reports whether value has the prefix of a key that is meant to be sent to browsers.
func isPublishableKey(value string) bool {
	return hasAnyPrefix(value, "pk.", "pk_", "sb_publishable_", "phc_", "pubkey-", "FLWPUBK")
}

// isAlgorithmOrQuantity reports whether value is a term with a digit, such as "argon2id" or "12chars".
func isAlgorithmOrQuantity(value string) bool {
	unit := strings.TrimLeft(value, "0123456789+")
	return hasAnyPrefix(strings.ToLower(value), "argon2", "pbkdf2", "sha1", "sha2", "sha5", "base64", "aes1", "aes2", "oauth2", "1password",
		"varchar") || isDigit(value[0]) && unit != "" && containsOnly(unit, isLower)
}

// isHashOrUUID reports whether value has the format of a commit id, another hash, a UUID or a blockchain address.
func isHashOrUUID(value string) bool {
	if len(value) == 36 && strings.Count(value, "-") == 4 {
		value = strings.ReplaceAll(value, "-", "")
	} else if len(value) == 42 {
		value = strings.TrimPrefix(value, "0x")
	}
	return len(value) >= 7 && containsOnly(value, isHex) && !containsOnly(value, isDigit) &&
		(len(value) >= 32 || !containsByte(value, isUpper))
}

// isRandom reports whether some alphanumeric run of text switches character class more often than words and numbers do.
func isRandom(text string) bool {
	const minSwitches = 3
	return containsRun(text, minSwitches+1, func(run string) bool {
		switchCount := 0
		for i := 1; i < len(run); i++ {
			previous, c := run[i-1], run[i]
			isCamelCase := i+2 < len(run) && isLower(run[i+1]) && isLower(run[i+2])
			if isDigit(previous) != isDigit(c) || isLower(previous) && isUpper(c) && !isCamelCase {
				switchCount++
			}
		}
		return switchCount >= minSwitches && switchCount*8 >= len(run)
	})
}

// isGenerated is stricter than isRandom: it rejects dates, hashes, and identifiers that consist mostly of words.
func isGenerated(text string) bool {
	const minWordLength = 4
	wordBytes := 0
	for word := range strings.FieldsFuncSeq(text, func(char rune) bool { return char < 'a' || char > 'z' }) {
		if len(word) >= minWordLength {
			wordBytes += len(word)
		}
	}
	return wordBytes*5 < len(text)*2 && isMixedCase(text) && isRandom(strings.Map(keepAlphanumeric, text))
}

func keepAlphanumeric(char rune) rune {
	if char < 0x80 && isAlnum(byte(char)) {
		return char
	}
	return -1
}
