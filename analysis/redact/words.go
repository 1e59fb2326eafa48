package redact

import (
	"slices"
	"strings"
)

const (
	// functionWords occur in most sentences, and in few passphrases.
	functionWords = "the and but for from with without into via per not none are was were has have had can will its our your their this that" +
		" all any each every only also still now then when until after before during because instead anymore last next new old same see ask use"
	// descriptiveWords name a password, its form field or where it is stored.
	descriptiveWords = "password passwords passphrase passe secret secrets must should need needs match enter contact check user users team" +
		" admin login reset hash field form input textbox toggle length minimum characters policy prompt prompts option options argument" +
		" parameter environment env file config manager vault keychain keycloak bitwarden lastpass keepass vaultwarden doppler bcrypt scrypt"
	// statusWords describe a password if they stand alone.
	statusWords = "unknown default random hidden absent present invalid correct incorrect broken forgotten mandatory manual secure insecure" +
		" plaintext sensitive complete obsolete strong legacy overdue offline elsewhere withheld one-time switch boolean number object secretstr"
)

// classifyWords classifies a password that has no random part. It can be a word or a passphrase, or a description of the password.
func (a assignment) classifyWords() Confidence {
	lower := strings.ToLower(a.value)
	words := strings.Fields(lower)
	isDescription := slices.ContainsFunc(words, func(word string) bool { return isOneOf(word, descriptiveWords) })
	isProse := slices.ContainsFunc(words, func(word string) bool {
		return len(word) < 3 || isOneOf(word, functionWords) || len(words) > 1 && !containsOnly(word, isLetter)
	})
	switch {
	case !a.isPlainText(), isDescription && len(words) < 4, isOneOf(lower, statusWords):
		return notSecret
	case a.binding == literal && isLower(a.value[0]) && len(a.value) >= 12 && !isDescription:
		// A string literal is not prose, so it can be a whole sentence.
	case isProse, len(words) == 2, len(words) == 1 && hasAnySuffix(lower, "ed", "ing", "able", "ly"):
		return notSecret
	case isDescription, len(words) == 3, a.hasWord(foreignPasswordWords), resemblesDescription(lower):
		return Possible
	}
	return a.classifyMatch(a.value)
}

// isPlainText reports whether a.value is text that stands alone as the value, other than a date or an identifier.
func (a assignment) isPlainText() bool {
	isDate := strings.Contains(a.value, "-") && !containsByte(a.value, isLetter)
	isIdentifier := strings.Contains(a.value, "_") && countTrailing(a.value, isDigit) < 2
	return len(a.value) >= minPasswordLength && a.isDelimited && !isDate && !isAlgorithmOrQuantity(a.value) &&
		(a.binding != adjacent || a.isQuoted && strings.Contains(a.value, " ")) &&
		(a.binding == literal || !isIdentifier && containsOnly(a.value, func(c byte) bool { return c < 0x80 }))
}

// resemblesDescription reports whether text starts with a participle, or is one word with the suffix of an adjective or abstract noun.
func resemblesDescription(text string) bool {
	if first, _, isPhrase := strings.Cut(text, " "); isPhrase {
		return hasAnySuffix(first, "ed", "ing", "ly")
	}
	return hasAnySuffix(text, "al", "ant", "ent", "ary", "ory", "ate", "ible", "ic", "ive", "less", "ous", "ful", "ion")
}

// scanPassphrase scans three or more unquoted words at offset as the value of a, if they end a clause.
func (s *scanner) scanPassphrase(a assignment, offset int) {
	if a.role != passwordRole || a.binding != labeled || a.isQuoted || a.text[0] == '-' || s.text[offset-1] == '=' {
		return
	}
	length := countLeading(truncate(s.text[offset:], 2*maxNameLength), func(c byte) bool { return isLetter(c) || c == ' ' })
	a.value, a.isDelimited = strings.TrimRight(s.text[offset:offset+length], " "), true
	rest := strings.TrimPrefix(s.text[offset+length:], ".")
	if strings.Count(a.value, " ") >= 2 && (rest == "" || startsWithAny(rest, " \r\n|*(")) {
		s.add(offset, offset+len(a.value), "password", a.classify())
	}
}
