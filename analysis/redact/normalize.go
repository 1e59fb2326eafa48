package redact

import (
	"regexp"
	"sort"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// terminalEscape matches an ECMA-48 control sequence, control string or other escape sequence, or a lone ESC.
var terminalEscape = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:\x1b\[|\x{9b})[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[ -/]+[0-~]|\x1b[0-?cDEHM]?`)
})

// quotedEscape matches the start of a color sequence as source code and JSON spell it.
var quotedEscape = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\\{1,2}(?i:0?33|e|x1b|u001b)\[[0-9;]{0,40}[mK]`)
})

func stripEscapes(text string) string {
	if !containsAnyOf(text, "\x1b", "\u009b") {
		return text
	}
	return terminalEscape().ReplaceAllLiteralString(text, "")
}

// substitutions maps the first character of a non-ASCII spelling, in either case, to pairs of that spelling and its replacement.
var substitutions = sync.OnceValue(func() map[rune][][2]string {
	pairs := map[rune][][2]string{}
	for substitute, spellings := range map[string]string{
		"": "\u00ad,\u200b,\u200c,\u200d,\u2060,\ufeff", " ": "\u00a0,\u202f,\u3000", `"`: "“,”,「,」,«,»", "'": "‘,’", "|": "│,┃",
		" password": "密码,密碼,口令,パスワード,パスフレーズ,暗証番号,비밀번호,패스워드,암호,비번,пароль,парола,סיסמה,كلمة المرور,كلمة السر," +
			"رمز عبور,पासवर्ड,รหัสผ่าน,κωδικός πρόσβασης",
		" secret": "密钥,秘钥,密鑰,金鑰,シークレット,시크릿,секрет", " token": "令牌,トークン,토큰,токен", " key": "キー,ключ",
		// These complete the entries of foreignPasswordWords.
		"na": "ña", "lo": "ło", "osenord": "ösenord", "sifre": "şifre", "atkhau": "ật khẩu", "o": "ó",
	} {
		for spelling := range strings.SplitSeq(spellings, ",") {
			first, _ := utf8.DecodeRuneInString(spelling)
			pairs[first] = append(pairs[first], [2]string{spelling, substitute})
			pairs[unicode.ToUpper(first)] = pairs[first]
		}
	}
	return pairs
})

// replacement records that a range of the normalized text stands for a range of the original.
type replacement struct{ start, end, originalStart, originalEnd int }

// offsetMap lists the replacements that normalize made, in order.
type offsetMap []replacement

// normalize removes the formatting that can split a secret or separate it from its label, and converts punctuation to ASCII.
func normalize(text string) (string, offsetMap) {
	var normalized strings.Builder
	var offsets offsetMap
	copied := 0
	for offset := 0; offset < len(text); offset++ {
		if c := text[offset]; c < 0xc2 && c != '\\' && c != '<' && c != 0x1b {
			continue
		}
		substitute, length := findSubstitute(text[offset:])
		if length == 0 {
			continue
		}
		normalized.WriteString(text[copied:offset])
		offsets = append(offsets, replacement{normalized.Len(), normalized.Len() + len(substitute), offset, offset + length})
		normalized.WriteString(substitute)
		copied = offset + length
		offset = copied - 1
	}
	if offsets == nil {
		return text, nil
	}
	return normalized.String() + text[copied:], offsets
}

// findSubstitute returns the replacement for the first length bytes of text. The length is 0 if there is none.
func findSubstitute(text string) (substitute string, length int) {
	char, size := utf8.DecodeRuneInString(text)
	switch {
	case char == 0x1b:
		// Include the ESC of a string terminator, but no further sequence.
		end := 1 + countLeading(text[1:], func(c byte) bool { return c != 0x1b })
		return "", len(terminalEscape().FindString(truncate(text, end+2)))
	case char == '\\' && startsWithAny(text[1:], "_-"):
		return "", 1
	case char == '\\' && strings.Contains(truncate(text, len(`\\u001b[`)), "["):
		return "", len(quotedEscape().FindString(text))
	case char == '<':
		tag, _, found := strings.Cut(truncate(text[1:], len("/strong>")), ">")
		if found && isOneOf(strings.TrimPrefix(tag, "/"), "b i em strong code kbd") {
			return "", len(tag) + len("<>")
		}
	case char >= '！' && char <= '～':
		return string(char - '！' + '!'), size
	case char >= utf8.RuneSelf:
		for _, pair := range substitutions()[char] {
			if strings.EqualFold(truncate(text, len(pair[0])), pair[0]) {
				return pair[1], len(pair[0])
			}
		}
	}
	return "", 0
}

// mapOffset converts an offset in the normalized text to the original. A range's end excludes removed bytes that follow it.
func (m offsetMap) mapOffset(offset int, isEnd bool) int {
	index := sort.Search(len(m), func(i int) bool { return m[i].start > offset || isEnd && m[i].start == offset })
	if index == 0 {
		return offset
	}
	previous := m[index-1]
	if offset < previous.end && !isEnd {
		return previous.originalStart
	}
	return previous.originalEnd + max(0, offset-previous.end)
}
