package extract

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"handoff/analysis/claim"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/pathutil"
	"handoff/analysis/phrase"
)

// Symbol extracts identifiers and quoted lines of code from code spans and code blocks.
var Symbol = &Extractor{extractCode: (*blockExtractor).extractSymbols}

var (
	codeRemovalWords = phrase.Named("extract.code_removal_words")
	codeRemovedWords = phrase.Named("extract.code_removed_words")
	// getNamePattern matches a qualified name after an optional keyword or sigil. Its groups are the owner, the name and the arguments.
	getNamePattern = sync.OnceValue(func() *regexp.Regexp {
		const name, separator = `[\pL_][\pL\pN_]*`, `(?:\.|::|#|->|\\)`
		return regexp.MustCompile(`^(?:(?:func|def|fn|function|class|struct|enum|interface|trait|type|const) |[@$.#*&]|::)?` +
			`(?:(?:\(\*)?(` + name + `)\)?` + separator + `)*(` + name + `(?:-[\pL\pN_]+)*)[?!]?(?:<[^()]*>|\[[^()]*\])?(\([^()]*\))?;?$`)
	})
)

const minNameLength, minQuotationLength, maxQuotationLength = 3, 8, 200

func (x *blockExtractor) extractSymbols() {
	if x.isCode {
		x.extractQuotedLines()
		return
	}
	// others are in text order, so one pass finds the claim in each code span.
	others := x.claims[:x.idCount]
	for _, code := range x.CodeSpans {
		for len(others) > 0 && others[0].last < code.First {
			others = others[1:]
		}
		if code.Last < code.First || code.End-code.Start > maxQuotationLength {
			continue
		}
		var other *candidate
		if len(others) > 0 && others[0].first <= code.Last {
			other = &x.claims[x.idCount-len(others)]
		}
		if c := x.extractSymbol(code, other); c != nil {
			x.setSymbolState(c, others)
		}
	}
}

// extractSymbol adds the symbol in code, or returns nil. other is the first claim of another kind in code, or nil.
func (x *blockExtractor) extractSymbol(code document.CodeSpan, other *candidate) *candidate {
	span, text := code.Span, x.CodeText(code)
	file, name := splitFileQualifier(text)
	if file == "" && other != nil && (other.KindIsExplicit || other.Kind != claim.Path) && code.First == code.Last {
		return nil
	}
	reference, ok := parseCodeReference(name)
	if !ok {
		return nil
	}
	if file != "" {
		span.Start += len(text) - len(name)
		reference.File, reference.IsPlainWord, reference.HasCodeSyntax = file, false, true
		// The path claim keeps only the file, so that each part has its own hover.
		if other != nil && other.Kind == claim.Path && other.Span.Start == code.Start {
			other.Span.End, other.Text = code.Start+len(file), file
		}
	}
	c := x.addSpan(claim.Symbol, code.First, code.Last, span, strings.TrimSuffix(name, "()"))
	c.Operand = reference
	return c
}

// splitFileQualifier splits "file.go::name" and "file.go:name". For any other text, file is empty and name is text.
func splitFileQualifier(text string) (file, name string) {
	file, name, _ = strings.Cut(text, ":")
	name = strings.TrimPrefix(name, ":")
	isLineNumber := name == "" || strings.Trim(name, digits+"Ll-–,:") == "" || isDigit(name[0])
	if isLineNumber || strings.Contains(file, " ") || !pathutil.HasKnownExtension(file) || !fact.IsCodeFile(file) {
		return "", text
	}
	return file, name
}

// parseCodeReference reports false unless text is a name or a line of code.
func parseCodeReference(text string) (reference claim.CodeReference, ok bool) {
	ownerSpan, nameSpan, argumentSpan := matchName(text)
	owner, name := text[ownerSpan.Start:ownerSpan.End], text[nameSpan.Start:nameSpan.End]
	arguments := text[argumentSpan.Start:argumentSpan.End]
	if name == "" || strings.ContainsAny(arguments, " \"'"+digits) {
		reference.Quotation = parseQuotation(text)
	}
	if len(name) < minNameLength || arguments == "" && pathutil.HasKnownExtension(text) {
		return reference, reference.Quotation.Keyword != ""
	}
	reference.Name, reference.Owner = fact.NewCodeTerm(name), fact.NewCodeTerm(owner)
	reference.NameSpan, reference.OwnerSpan = nameSpan, ownerSpan
	reference.HasCodeSyntax = arguments != "" || strings.Contains(text, "::")
	isCompound := strings.Contains(name, "_") || strings.ContainsFunc(name[1:], unicode.IsUpper) && strings.ContainsFunc(name, unicode.IsLower)
	reference.IsPlainWord = !reference.HasCodeSyntax && (!isCompound || strings.Contains(name, "-"))
	return reference, true
}

// matchName returns the groups of getNamePattern in text. They are empty if it does not match.
func matchName(text string) (owner, name, arguments document.Span) {
	// Most code spans are one identifier, a path or a command, which need no pattern.
	head, _, _ := strings.Cut(text, "(")
	if text == "" || isDigit(text[0]) || strings.Contains(head, "/") || strings.Count(head, " ") > 1 {
		return owner, name, arguments
	} else if strings.TrimLeftFunc(text, fact.IsIdentifierRune) == "" {
		return owner, document.Span{End: len(text)}, arguments
	}
	var groups [4]document.Span
	for index, offsets := 0, getNamePattern().FindStringSubmatchIndex(text); index < len(offsets); index += 2 {
		groups[index/2] = document.Span{Start: max(offsets[index], 0), End: max(offsets[index+1], 0)}
	}
	return groups[1], groups[2], groups[3]
}

// parseQuotation returns the zero term unless text has the punctuation of code.
func parseQuotation(text string) fact.CodeTerm {
	hasPunctuation := strings.ContainsAny(text, "([{") || strings.HasSuffix(text, ";") ||
		slices.ContainsFunc([]string{"= ", " < ", " > ", "=>", ": ", "return ", "#define "}, func(part string) bool {
			return strings.Contains(text, part)
		})
	if !hasPunctuation || len(text) < minQuotationLength || len(text) > maxQuotationLength {
		return fact.CodeTerm{}
	}
	if term := fact.NewCodeTerm(strings.TrimRight(text, ";,{ ")); len(term.Keyword) >= minNameLength {
		return term
	}
	return fact.CodeTerm{}
}

// setSymbolState reads whether c is described as removed, and the file in "`name` in `file`". later are the claims from c on.
func (x *blockExtractor) setSymbolState(c *candidate, later []candidate) {
	isListedAfterRemoved := false
	if count := len(x.claims); count > 1 {
		previous := &x.claims[count-2]
		isAdjacent := previous.last == c.first-1 || previous.last == c.first-2 && x.isWord(c.first-1, "and", "or", "/", "+")
		isListedAfterRemoved = previous.Kind == claim.Symbol && previous.RetiresID && isAdjacent && x.SameSentence(previous.last, c.first)
	}
	if isListedAfterRemoved || x.isDescribedAsRemoved(c.first, c.last) {
		c.State, c.RetiresID = claim.NotAsserted, true
	}
	reference := claim.OperandOf[claim.CodeReference](&c.Claim)
	for _, other := range later[:min(len(later), 2)] {
		if other.Kind == claim.Path && other.first == c.last+2 && x.Word(c.last+1) == "in" && reference.File == "" {
			reference.File = other.ID
			c.Operand = reference
		}
	}
}

// isDescribedAsRemoved reports whether the text says that tokens first to last were removed or renamed, or asks for that.
func (x *blockExtractor) isDescribedAsRemoved(first, last int) bool {
	next := last + 1
	for next <= last+2 && x.isWord(next, "is", "was", "are", "were", "has", "been", "now") {
		next++
	}
	return x.listsRemovals || x.findColumn(first) == pastColumn || x.hasPrefix(codeRemovalWords, first) ||
		x.SameSentence(last, next) && x.Matches(codeRemovedWords, next)
}

// extractQuotedLines adds a claim for each of the first lines of a code block that has the punctuation of code.
func (x *blockExtractor) extractQuotedLines() {
	const maxLineCount = 40
	for index, span := range x.listCodeFragments() {
		text, first := x.Text[span.Start:span.End], x.TokenAfter(span.Start)
		if index == maxLineCount || first == len(x.Tokens) {
			return
		}
		if term := parseQuotation(text); term.Keyword != "" {
			x.addSpan(claim.Symbol, first, first, span, text).Operand = claim.CodeReference{Quotation: term}
		}
	}
}

// listCodeFragments returns the trimmed, non-empty lines of a code block, or the code spans of any other block.
func (x *blockExtractor) listCodeFragments() (spans []document.Span) {
	if !x.isCode {
		for _, code := range x.CodeSpans {
			spans = append(spans, code.Span)
		}
		return spans
	}
	offset := 0
	for line := range strings.Lines(x.Text) {
		if text := strings.TrimSpace(line); text != "" {
			spans = append(spans, document.Span{End: len(text)}.Shift(offset+strings.Index(line, text)))
		}
		offset += len(line)
	}
	return spans
}
