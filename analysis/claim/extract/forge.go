package extract

import (
	"net/url"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/fact"
)

// parseRepo parses "owner/name", or returns nil.
func parseRepo(text string) *fact.Repo {
	owner, name, _ := strings.Cut(text, "/")
	if !isRepoPart(name) || !isRepoPart(owner) {
		return nil
	}
	return &fact.Repo{Owner: owner, Name: name}
}

func isRepoPart(part string) bool {
	return part != "" && part[0] != '-' && strings.Trim(part, ".") != "" && !strings.ContainsFunc(part, func(r rune) bool {
		return r != '-' && r != '_' && r != '.' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
	})
}

// findRepoFlag returns the value of the -R flag of a gh command around token i, or nil.
func (x *blockExtractor) findRepoFlag(i int) *fact.Repo {
	for other := max(i-5, 0); other <= i+5; other++ {
		if flag := x.Raw(other); (flag == "-R" || flag == "--repo") && x.SameSentence(other, i) {
			if repo := parseRepo(x.Raw(other + 1)); repo != nil {
				return repo
			}
		}
	}
	return nil
}

// parseURL returns token i as an HTTP URL, or nil.
func (x *blockExtractor) parseURL(i int) *url.URL {
	if !strings.HasPrefix(x.Word(i), "http") {
		return nil
	}
	if address, err := url.Parse(x.Raw(i)); err == nil && address.Host != "" {
		return address
	}
	return nil
}

// extractForgeURL reads token i as the URL OWNER/NAME/ROUTE/ID of a claim of kind, and reports whether it is one.
func (x *blockExtractor) extractForgeURL(i int, kind claim.Kind, route string) bool {
	address := x.parseURL(i)
	if address == nil || address.User != nil {
		return false
	}
	parts := strings.SplitN(strings.Trim(address.Path, "/"), "/", 3)
	if len(parts) < 3 || !strings.HasPrefix(parts[2], route+"/") {
		return false
	}
	id, _, _ := strings.Cut(strings.ToLower(parts[2][len(route)+1:]), "/")
	repo := parseRepo(parts[0] + "/" + parts[1])
	number, isNumber := parseNumber(id)
	if repo == nil || kind == claim.Commit && !fact.IsObjectID(id) || kind != claim.Commit && !isNumber {
		return false
	}
	repo.Host = strings.TrimPrefix(strings.ToLower(address.Host), "www.")
	// A link's text and its destination are one claim.
	c := x.lastClaim()
	if c != nil && c.last >= i-2 && c.Kind == kind && hasID(&c.Claim, id) {
		c.InCode = c.InCode || x.Tokens[i].IsLinkTarget
	} else {
		c = x.addToken(kind, i, id)
		c.Number, c.InCode = number, true
	}
	c.Repo, c.KindIsExplicit, c.MayBeExternal = repo, true, false
	return true
}
