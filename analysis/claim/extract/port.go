package extract

import (
	"strconv"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/phrase"
)

// Port extracts local ports.
var Port = &Extractor{
	shapes: hasDigit, extractID: (*blockExtractor).extractPort, selectChecks: func(*claim.Claim) []ambiguityCheck { return portChecks },
}

var (
	portChecks = []ambiguityCheck{{claim.OutsideStatusSection, isOutsideStatusSection}}
	portLabels = phrase.Named("extract.port_labels")
)

func (x *blockExtractor) extractPort(i int) {
	port, ok := parseNumber(x.findPortDigits(i))
	if !ok || port <= 0 || port >= 1<<16 {
		return
	}
	c := x.addToken(claim.Port, i, strconv.Itoa(port))
	c.Number, c.KindIsExplicit, c.State = port, true, x.findLiveness(i, false)
	c.MayBeExternal = x.Contains(remoteAccessWords) || x.occursNear(remoteHostWords, i) && !strings.Contains(c.Text, "localhost")
	if x.isInstruction() && c.State == claim.Live {
		c.State = claim.NotAsserted
	}
}

// findPortDigits returns the port in a loopback URL, "localhost:3000", "on :3000" or "port 3000", or "".
func (x *blockExtractor) findPortDigits(i int) string {
	if address := x.parseURL(i); address != nil && isLoopback(address.Hostname()) {
		return address.Port()
	}
	host, rest, hasHost := strings.Cut(x.Word(i), ":")
	if !hasHost {
		rest = host
	}
	rest, _, _ = strings.Cut(rest, "/")
	if hasHost && (isLoopback(host) || host == "" && len(rest) >= 4 && x.Word(i-1) == "on") ||
		!hasHost && len(rest) >= 2 && x.hasPrefix(portLabels, i) {
		return rest
	}
	return ""
}

func isLoopback(host string) bool {
	return host == "localhost" || host == "127.0.0.1" || host == "0.0.0.0" || host == "::1"
}
