package redact

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
)

// binding is how explicitly the syntax assigns a value to a name.
type binding uint8

const (
	// adjacent values follow the name in a sentence: "the password is x".
	adjacent binding = iota
	// labeled values follow a colon or a similar operator, or are in a table cell.
	labeled
	// literal values cannot be prose or an expression: NAME=value, --name=value, a quoted string.
	literal
)

// assignment is a name and the value that follows it.
type assignment struct {
	name
	value   string
	binding binding
	// isDelimited is set if the value is a whole code span or the only word in the rest of its line or cell.
	isDelimited, isQuoted bool
}

// nameClosers are the characters that end the quoting or emphasis of a name.
const nameClosers = "\"'`*\\]"

// scanAssignment scans the value after the word text[start:end], if that word names a credential.
func (s *scanner) scanAssignment(start, end int) {
	if start < s.valueEnd || end == len(s.text) || s.text[end-1] == '.' {
		return
	}
	a := assignment{name: parseNameAt(s.text, start, end)}
	if a.role == noRole {
		return
	}
	inQuery := start > 0 && startsWithAny(s.text[start-1:], "?&;")
	rest := truncate(s.text[end:], 2*maxNameLength)
	length := 1
	if rest[0] != '=' || startsWithAny(rest[1:], "=> \t") {
		length, a.binding = a.parseSeparator(rest)
	} else if a.binding = labeled; inQuery || a.text[0] == '-' || isEnvName(a.text) {
		a.binding = literal
	}
	if length > 0 {
		s.scanValue(a, end+length, inQuery)
	}
}

// namedValueSeparator matches the text between the name and the value of a Kubernetes variable, an XML attribute pair and the like.
var namedValueSeparator = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^,?\s*"?(?i:value)"?(?:: ?|=)`) })

// parseSeparator returns the length of the text between the name and its value at the start of rest, or 0 if no value follows.
func (n *name) parseSeparator(rest string) (int, binding) {
	after := strings.TrimLeft(rest, nameClosers)
	isQuoted := len(after) < len(rest) && startsWithAny(rest, `"'\`)
	switch {
	case n.text[0] == '-' && strings.HasPrefix(rest, " ") && !startsWithAny(rest[1:], "-"):
		return 1, labeled
	case isQuoted && hasAnyPrefix(after, `, "`, `, '`, `,"`, `,'`) && !containsAnyOf(after, `alue"`):
		return len(rest) - len(strings.TrimLeft(after, ", ")), adjacent
	case containsAnyOf(truncate(after, 40), "alue:", "alue=", `alue":`) && namedValueSeparator().MatchString(after):
		return len(rest) - len(after) + len(namedValueSeparator().FindString(after)), labeled
	}
	const maxSkippedWords = 8
	explicitness := labeled
	for i, inPhrase := 0, false; i < maxSkippedWords; i++ {
		after = strings.TrimLeft(after, " ")
		if value, found := cutOperator(after); found {
			return len(rest) - len(value), explicitness
		}
		var word string
		word, after, inPhrase = cutQualifier(after, inPhrase)
		if word == "" {
			break
		}
		if word[0] >= utf8.RuneSelf {
			n.isAmbiguous = true // The word can mean "policy" as well as "for the database".
		} else if word[0] != '(' && !isOneOf(word, qualifiers) {
			explicitness = adjacent
		}
	}
	if offset := len(rest) - len(after); offset > 0 && (rest[offset-1] == ' ' || rest[offset-1] >= utf8.RuneSelf) {
		return offset, adjacent
	}
	return 0, adjacent
}

// cutOperator removes an assignment operator and the space after it from the start of text.
func cutOperator(text string) (value string, found bool) {
	for _, operator := range []string{":=", "=>", "?=", "->", "→", "— ", "– ", "- ", ":", "=", ">", "\t", "是", "为", "為", "は", "는"} {
		value, found := strings.CutPrefix(text, operator)
		if !found || startsWithAny(value, ":=") {
			continue
		}
		if unemphasized := strings.TrimLeft(value, "*_"); startsWithAny(unemphasized, " \n") {
			value = unemphasized
		}
		value = strings.TrimLeft(value, " \t")
		if hasAnyPrefix(value, "string = ", "str = ", "String = ") {
			_, value, _ = strings.Cut(value, "= ")
		}
		// A YAML scalar or the value of a label can be alone on the next line.
		if next, wraps := strings.CutPrefix(strings.TrimLeft(value, "|>-\r"), "\n"); wraps && operator == ":" {
			next = strings.TrimLeft(next, " \t\r\n")
			if line, _, _ := strings.Cut(next, "\n"); !strings.ContainsAny(line, " :") && !strings.Contains(strings.TrimRight(line, "=\r"), "=") {
				return next, true
			}
		}
		return value, true
	}
	return text, false
}

// cutQualifier removes a word that can stand between a label and its value, as in "password (prod) for the replica is".
// After a preposition, inPhrase is set and any word qualifies. The word is empty if text starts with none.
func cutQualifier(text string, inPhrase bool) (word, rest string, stillInPhrase bool) {
	if end := strings.IndexAny(text, ")\n"); strings.HasPrefix(text, "(") && end > 0 && text[end] == ')' {
		return text[:end+1], strings.TrimLeft(text[end+1:], "*"), inPhrase
	}
	if length := countLeading(text, func(c byte) bool { return c >= utf8.RuneSelf }); length > 0 {
		return text[:length], text[length:], inPhrase
	}
	length := countLeading(text, func(c byte) bool { return isWordByte(c) || inPhrase && (c == '`' || c == '@') })
	word, rest = strings.ToLower(text[:length]), strings.TrimLeft(text[length:], "*")
	switch {
	case !startsWithAny(rest, " :") || strings.HasSuffix(word, "."):
	case isOneOf(word, "is was now still currently set changed reset rotated updated to by ist lautet es est"):
		return word, rest, false
	case isOneOf(word, "for of on de del du da do"):
		return word, rest, true
	case inPhrase, isOneOf(word, qualifiers):
		return word, rest, inPhrase
	}
	return "", text, false
}

// scanValue classifies the value that starts at offset and belongs to a.
func (s *scanner) scanValue(a assignment, offset int, inQuery bool) {
	offset += measureAuthScheme(s.text[offset:])
	start, end, quote := s.parseValue(offset, inQuery)
	// In "Login: user / password", the secret is the second value.
	if rest, found := strings.CutPrefix(strings.TrimPrefix(s.text[end:], "`"), " / "); found && a.role == passwordRole && a.isAmbiguous {
		start, end, quote = s.parseValue(len(s.text)-len(rest), false)
	}
	a.value, a.isQuoted = s.text[start:end], quote != 0
	s.scanPassphrase(a, start)
	tail := strings.TrimLeft(truncate(s.text[end:], maxNameLength), " *\r")
	a.isDelimited = a.isQuoted || tail == "" || hasAnyPrefix(tail, "\n", "|", "</") || a.text[0] == '-' && a.binding == labeled
	if quote != 0 && quote != '`' && a.binding == labeled {
		a.binding = literal
	}
	confidence := a.classify()
	// NAME=value is not prose, so masking even a plain word there loses little.
	if confidence == notSecret && s.text[offset-1] == '=' && a.role != keyRole && !a.isAmbiguous && !isReference(a.value) {
		confidence = Possible
	}
	s.add(start, end, roleKinds[a.role], confidence)
	if confidence != notSecret || quote == 0 && len(a.value) > maxNameLength || strings.HasPrefix(a.value, "arn:") {
		s.valueEnd = end
	}
}

// measureAuthScheme returns the length of an HTTP authentication scheme such as "Bearer " at the start of text, with any quote before it.
func measureAuthScheme(text string) int {
	unquoted := strings.TrimLeft(text, "\"'`")
	scheme := unquoted[:countLeading(truncate(unquoted, len("bearer ")), isLetter)]
	if isOneOf(strings.ToLower(scheme), "bearer basic token bot apikey") && startsWithAny(unquoted[len(scheme):], " ") {
		return len(text) - len(unquoted) + len(scheme) + 1
	}
	return 0
}

// parseValue returns the range of the value at offset, without quotes, emphasis or sentence punctuation, and its quote character or 0.
func (s *scanner) parseValue(offset int, inQuery bool) (start, end int, quote byte) {
	if rest := s.text[offset:]; strings.HasPrefix(rest, "**") && !strings.HasPrefix(rest, "***") {
		offset += len("**")
	} else if strings.HasPrefix(rest, `'\''`) || strings.HasPrefix(rest, `'"'"'`) {
		offset += 1 + strings.Index(rest[1:], "'") + 1 + strings.Count(rest[:2], `"`)
	}
	isEscaped := strings.HasPrefix(s.text[offset:], `\"`)
	if isEscaped {
		offset++
	}
	rest := s.text[offset:]
	// A backtick directly after "=" closes a code span or opens a command substitution.
	if startsWithAny(rest, `"'`) || startsWithAny(rest, "`") && !strings.HasSuffix(s.text[:offset], "=") {
		body := truncate(rest[1:], maxValueLength)
		if length := findClosingQuote(body, rest[0], isEscaped); length >= 0 && !startsWithAny(body, " ,)") {
			return offset + 1, offset + 1 + length, rest[0]
		}
		offset, rest = offset+1, rest[1:]
	}
	return offset, offset + measureBareValue(rest, inQuery), 0
}

// findClosingQuote returns the offset of the quote that ends the first line's string in body, or -1.
func findClosingQuote(body string, quote byte, isEscaped bool) int {
	for i := 0; i < len(body) && body[i] != '\n'; i++ {
		switch {
		case body[i] == quote, isEscaped && strings.HasPrefix(body[i:], `\"`):
			return i
		case body[i] == '\\' && quote == '"':
			i++
		}
	}
	return -1
}

// measureBareValue returns the length of the unquoted value at the start of text.
func measureBareValue(text string, inQuery bool) int {
	length := 0
	for length < len(text) && !isValueEnd(text[length:], inQuery) {
		length++
	}
	value := text[:length]
	switch {
	case strings.HasPrefix(text[length:], "…"):
		return length + len("…")
	case strings.HasSuffix(value, "..."), strings.HasSuffix(value, "***"):
		return length
	case strings.ContainsAny(value, "([{<"):
		return len(strings.TrimRight(value, ".:*"))
	}
	return len(strings.TrimRight(value, ")]}>.:*"))
}

func isValueEnd(rest string, inQuery bool) bool {
	switch c := rest[0]; c {
	case '"', '\'', '`', '|', '\\':
		return true
	case '&':
		return inQuery || startsWithAny(rest[1:], "&")
	case '<':
		return hasAnyPrefix(rest, "</", "<br", Mask)
	case ',', ';':
		// These separate fields only before a space or another name.
		next := strings.TrimLeft(truncate(rest[1:], maxNameLength), " ")
		length := countLeading(next, isWordByte)
		return length == 0 || startsWithAny(rest[1:], " ") || startsWithAny(next[length:], "=:") || inQuery
	default:
		// Code points from U+0800 are punctuation, or scripts that put no space after a value.
		return c <= ' ' || c >= 0xe0
	}
}

// scanUserInfo scans the user information of the URL whose authority starts at offset.
func (s *scanner) scanUserInfo(offset int) {
	authority := extractAuthority(s.text[offset:])
	separator := strings.LastIndexByte(authority, '@')
	if separator < 0 {
		return
	}
	user, password, _ := strings.Cut(authority[:separator], ":")
	queryStart := strings.IndexAny(password, "?#")
	switch {
	case strings.ContainsAny(user, "?#"), queryStart >= 0 && containsOnly(password[:queryStart], isDigit):
		// The "@" belongs to the query.
	case password == "" || password == "x-oauth-basic":
		if len(user) >= minTokenLength && isRandom(user) {
			s.add(offset, offset+len(user), "URL credential", Possible)
		}
	default:
		confidence := classifyPassword(password)
		if confidence == Likely && password == user {
			confidence = Possible
		} else if confidence == Likely && isTestHost(authority[separator+1:]) {
			confidence = TestOnly
		}
		s.add(offset+len(user)+1, offset+separator, "URL password", confidence)
		s.valueEnd = max(s.valueEnd, offset+separator)
	}
}

// extractAuthority returns the URL authority at the start of text, including a password with an unescaped slash.
func extractAuthority(text string) string {
	isAuthorityByte := func(c byte) bool { return c > ' ' && strings.IndexByte("/\"'`,", c) < 0 }
	length := countLeading(text, isAuthorityByte)
	_, afterColon, hasColon := strings.Cut(text[:length], ":")
	if hasColon && !strings.ContainsAny(text[:length], "@[{$<") && !containsOnly(afterColon, isDigit) && !containsOnly(afterColon, isUpper) {
		rest := truncate(text[length:], maxNameLength)
		if index := strings.IndexAny(rest, "@: \n\"'`"); index > 0 && rest[index] == '@' {
			length += index + countLeading(text[length+index:], isAuthorityByte)
		}
	}
	return text[:length]
}

// isTestHost reports whether address starts with a loopback host or one in the reserved domain "test".
func isTestHost(address string) bool {
	host := strings.TrimRight(strings.ToLower(address[:countLeading(address, isWordByte)]), ".")
	return isOneOf(host, "localhost 127.0.0.1 0.0.0.0") || strings.HasPrefix(address, "[::1]") || hasAnySuffix(host, ".localhost", ".test")
}
