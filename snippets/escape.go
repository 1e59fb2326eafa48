package snippets

import (
	"strings"
	"unicode"
)

var markdownEscaper, snippetEscaper = newBackslashEscaper("\\`*_[]<>|~&$"), newBackslashEscaper(`\$}`)

// EscapeLine replaces line breaks and tabs in text with spaces, and other control and bidirectional characters with U+FFFD.
func EscapeLine(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r >= ' ' && r <= '~':
			return r
		case r == '\n' || r == '\r' || r == '\t' || r == '\u2028' || r == '\u2029':
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// EscapeMarkdown escapes text for use as inline markdown, except at the start of a line.
func EscapeMarkdown(text string) string { return markdownEscaper.Replace(EscapeLine(text)) }

// Quote returns untrusted text as escaped markdown in quotation marks. Double quotes in text become single quotes.
func Quote(text string) string {
	return "“" + EscapeMarkdown(strings.NewReplacer("“", "'", "”", "'", `"`, "'").Replace(text)) + "”"
}

// FormatCode returns a markdown code span that renders text literally.
func FormatCode(text string) string {
	text = EscapeLine(text)
	fence := buildFence(text, 1)
	if text == "" || strings.ContainsAny(text[:1]+text[len(text)-1:], "` ") {
		text = " " + text + " "
	}
	return fence + text + fence
}

// FormatFence returns a fenced code block with no final newline. The fence is longer than any backtick run in lines.
func FormatFence(language string, lines ...string) string {
	var body strings.Builder
	for _, line := range lines {
		body.WriteString(EscapeLine(line) + "\n")
	}
	fence := buildFence(body.String(), 3)
	return fence + language + "\n" + body.String() + fence
}

func buildFence(text string, minLength int) string {
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		minLength = max(minLength, len(run)+1)
	}
	return strings.Repeat("`", minLength)
}

// QuoteShell returns a POSIX shell command line that expands to exactly args.
func QuoteShell(args ...string) string {
	quoted := make([]string, len(args))
	for i, arg := range args {
		quoted[i] = arg
		if arg == "" || strings.ContainsFunc(arg, isShellSpecial) || arg[0] == '=' || i == 0 && strings.Contains(arg, "=") {
			quoted[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

func isShellSpecial(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_@%+=:,./-", r)
}

// newBackslashEscaper returns a replacer that inserts a backslash before each rune of special.
func newBackslashEscaper(special string) *strings.Replacer {
	var pairs []string
	for _, r := range special {
		pairs = append(pairs, string(r), `\`+string(r))
	}
	return strings.NewReplacer(pairs...)
}
