package rule

import (
	"path"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"handoff/analysis/document"
	"handoff/analysis/phrase"
)

var _ = register(Rule{Name: "personal-data", Level: Warning, Check: checkPersonalData}, Doc{
	Summary:    "The handoff contains an e-mail address or a phone number. The finding does not include the value.",
	Rationale:  "Handoffs are committed, pasted and sent to models without that person's consent.",
	Contract:   "compact",
	Bad:        "## Goal\n\nRetry failed uploads, as asked by author@mail.internal (+44 20 7946 0123).",
	Good:       "## Goal\n\nRetry failed uploads in `git@github.com:acme/uploader.git` (+1204 -310 lines).",
	Fix:        "Replaces the value with `<redacted>`.",
	Exceptions: "Logins such as `git@host` and `ssh deploy@host`, no-reply addresses, and reserved example domains.",
})

var (
	emailPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:.*[<=:])?([\w.+-]+@(?:[a-z\d-]+\.)+[a-z]{2,})>?$`)
	})
	phonePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:\+[1-9]\d{9,13}|\+[1-9]\d{0,2}(?:[ .-]\(?\d{1,5}\)?){2,5}|\(\d{3}\) \d{3}-\d{4}|\d{3}-\d{3}-\d{4})\b`)
	})
	loginWord = phrase.Named("rule.login_word")
)

var findPersonalData = newBlockMemo(func(text *document.TokenizedText) (found []document.Span) {
	for i := range text.Tokens {
		span, ok := matchEmailAddress(text, i)
		if !ok {
			span, ok = matchPhoneNumber(text, i)
		}
		if ok && (len(found) == 0 || found[len(found)-1].End <= span.Start) {
			found = append(found, span)
		}
	}
	return found
})

func matchEmailAddress(text *document.TokenizedText, i int) (document.Span, bool) {
	word := text.Word(i)
	if !strings.Contains(word, "@") || strings.Contains(word, "/") || isPrecededBy(text, i, loginWord) {
		return document.Span{}, false
	}
	match := emailPattern().FindStringSubmatchIndex(word)
	if match == nil {
		return document.Span{}, false
	}
	user, domain, _ := strings.Cut(word[match[2]:match[3]], "@")
	isImpersonal := isOneOf(user, "git root ubuntu no-reply user test you") || strings.Contains(word, "noreply") ||
		strings.Contains("."+domain, ".example.") || strings.HasSuffix(domain, "gserviceaccount.com") ||
		isOneOf(path.Ext(domain), ".example .test .invalid .local .localhost .png .jpg .svg .webp .js .json .patch .service")
	return document.Span{Start: match[2], End: match[3]}.Shift(int(text.Tokens[i].Start)), !isImpersonal
}

func matchPhoneNumber(text *document.TokenizedText, i int) (document.Span, bool) {
	const minDigits, maxLength = 10, 32
	word, start := text.Word(i), int(text.Tokens[i].Start)
	if len(word) == 3 && start > 0 && text.Text[start-1] == '(' {
		start--
	} else if word[0] != '+' && (len(word) != len("555-555-0100") || word[3] != '-') {
		return document.Span{}, false
	}
	number, count := phonePattern().FindString(text.Text[start:min(start+maxLength, len(text.Text))]), 0
	for _, r := range number {
		if unicode.IsDigit(r) {
			count++
		}
	}
	return document.Span{Start: start, End: start + len(number)}, count >= minDigits
}

func checkPersonalData(p *Pass) {
	for _, block := range p.authoredBlocks {
		for _, span := range findPersonalData(block) {
			span, kind := span.Shift(block.Start), "a phone number"
			if strings.Contains(p.Doc.Slice(span), "@") {
				kind = "an e-mail address"
			}
			if !p.OverlapsSecret(span) {
				p.Report(span, "This is %s; name the person's role instead", kind).AddFixes(p.newRedactFix(span))
			}
		}
	}
}
