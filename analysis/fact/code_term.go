package fact

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	lru "github.com/hashicorp/golang-lru/v2"
)

// CodeTerm is an identifier or a fragment of a line. It matches whole tokens, whatever the spacing and the style of quotes.
type CodeTerm struct {
	// Keyword is the longest identifier in the term.
	Keyword string
	tokens  string
}

// NewCodeTerm returns the term for text.
func NewCodeTerm(text string) CodeTerm {
	if text == "" {
		return CodeTerm{}
	}
	term := CodeTerm{tokens: normalizeCode(text)}
	for identifier := range splitIdentifiers(text) {
		if len(identifier) > len(term.Keyword) {
			term.Keyword = identifier
		}
	}
	return term
}

// String returns the tokens of t without spaces.
func (t CodeTerm) String() string { return strings.ReplaceAll(t.tokens, " ", "") }

// normalizeCode returns the tokens of text, with one space before and after each.
func normalizeCode(text string) string {
	var tokens strings.Builder
	tokens.Grow(2*len(text) + 1)
	inIdentifier := false
	for _, r := range strings.ReplaceAll(text, "'", `"`) {
		continuesIdentifier := inIdentifier && IsIdentifierRune(r)
		inIdentifier = IsIdentifierRune(r)
		if unicode.IsSpace(r) {
			continue
		}
		if !continuesIdentifier {
			tokens.WriteByte(' ')
		}
		tokens.WriteRune(r)
	}
	tokens.WriteByte(' ')
	return tokens.String()
}

var commentPrefixes = []string{"//", "/*", "* ", "# ", "## ", "-- ", ";;", "% ", "<!--"}

// Matches reports whether line contains t and is not a comment.
func (t CodeTerm) Matches(line string) bool {
	if t.Keyword == "" || !strings.Contains(line, t.Keyword) {
		return false
	}
	line = strings.TrimSpace(line)
	return !slices.ContainsFunc(commentPrefixes, func(prefix string) bool { return strings.HasPrefix(line, prefix) }) &&
		strings.Contains(normalizeCode(line), t.tokens)
}

// FilterLines returns the lines that match t.
func (t CodeTerm) FilterLines(lines []CodeLine) (matching []CodeLine) {
	for _, line := range lines {
		if t.Matches(line.Text) {
			matching = append(matching, line)
		}
	}
	return matching
}

// FindReplacement returns the identifier that added has in place of t in removed, or "". The rest of the two lines must
// be equal, up to the end or, in a definition, up to the next token.
func (t CodeTerm) FindReplacement(removed, added string) string {
	prefix, suffix, _ := strings.Cut(normalizeCode(removed), t.tokens)
	rest, hasPrefix := strings.CutPrefix(normalizeCode(added), prefix+" ")
	name, newSuffix, _ := strings.Cut(rest, " ")
	nextToken, _, _ := strings.Cut(suffix, " ")
	isSame := suffix == newSuffix || t.RankLine(removed) == Declaration && strings.HasPrefix(newSuffix, nextToken+" ")
	if !hasPrefix || !isSame || t.tokens != " "+t.Keyword+" " || strings.TrimFunc(name, IsIdentifierRune) != "" {
		return ""
	}
	return name
}

// DefinitionRank says how likely a line is to define a term.
type DefinitionRank uint8

// The ranks.
const (
	Reference DefinitionRank = iota
	// PossibleDefinition is an assignment, a field, a local variable or a signature with no keyword.
	PossibleDefinition
	// Declaration follows a keyword such as func, def or class.
	Declaration
)

// definitionPatterns match the normalized text of a line, in which NUL replaces the term.
var definitionPatterns = sync.OnceValue(func() (patterns struct{ declaration, variable, statement, other *regexp.Regexp }) {
	patterns.declaration = regexp.MustCompile(` (func|func \([^()]*\)|function( \*)?|fn|fun|def( self \.)?|defp|defn|defun|defmacro|` +
		`defmodule|sub|proc|class|struct|enum|union|interface|trait|protocol|record|object|module|type|data|define|macro_rules !) \x00`)
	patterns.variable = regexp.MustCompile(` (const|let|var|val|static|mut) \x00`)
	patterns.statement = regexp.MustCompile(`^ (return|await|new|else|if|while|for|throw|raise|yield|go|defer|case|assert|import|from) `)
	patterns.other = regexp.MustCompile(`^ (\w[\w *&<>\[\],:?]* )?\x00 (= [^=]|: [^:]|\(.*\{ (\} )?$)|^ \w[\w *&<>\[\],:?]* \x00 \([^;]*$`)
	return patterns
})

// ranksByLine caches RankLine by a term's tokens and a line, because every request of an editor verifies the same symbols.
var ranksByLine, _ = lru.New[[2]string, DefinitionRank](4096)

// RankLine returns the rank of line, which must match t.
func (t CodeTerm) RankLine(line string) DefinitionRank {
	key := [2]string{t.tokens, line}
	rank, isCached := ranksByLine.Get(key)
	if !isCached {
		rank = t.computeRank(line)
		ranksByLine.Add(key, rank)
	}
	return rank
}

func (t CodeTerm) computeRank(line string) DefinitionRank {
	patterns, text := definitionPatterns(), strings.Replace(normalizeCode(line), t.tokens, " \x00 ", 1)
	switch isVariable := patterns.variable.MatchString(text); {
	case patterns.statement.MatchString(text):
		return Reference
	case patterns.declaration.MatchString(text), isVariable && !unicode.IsSpace(rune(line[0])):
		return Declaration
	case isVariable, patterns.other.MatchString(text):
		return PossibleDefinition
	}
	return Reference
}

// SelectDefinition returns the first of lines with the highest rank, and that rank.
func (t CodeTerm) SelectDefinition(lines []CodeLine) (best CodeLine, bestRank DefinitionRank) {
	for index := 0; index < len(lines) && bestRank < Declaration; index++ {
		if rank := t.RankLine(lines[index].Text); index == 0 || rank > bestRank {
			best, bestRank = lines[index], rank
		}
	}
	return best, bestRank
}
