package github

import (
	"errors"
	"strings"

	"handoff/analysis/fact"
	"handoff/analysis/redact"
)

// Each cause has one message, which includes no text from the server. formatReason substitutes {host} and {login}.
var (
	errUnreachable          = errors.New("could not reach {host}; check the network, or use --offline")
	errTimeout              = errors.New("the request to {host} timed out; try again, or use --offline")
	errServer               = errors.New("{host} returned a server error; try again later")
	errInvalidResponse      = errors.New("{host} returned an invalid response; try again later")
	errCrossOrigin          = errors.New("{host} redirected or linked to another host; the link was not followed")
	errTooManyResults       = errors.New("the response from {host} exceeds the size or page limit")
	errRateLimited          = errors.New("the rate limit of {host} is used up; wait for it to reset")
	errAnonymousRateLimited = errors.New("the rate limit of {host} for anonymous requests is used up; {login}")
	errTokenRejected        = errors.New("{host} rejected the token; {login}")
	errLoginRequired        = errors.New("{host} needs a login; {login}")
	errForbidden            = errors.New("{host} refused access; check the token's permissions and single sign-on")
	errPullNotFound         = errors.New("{host} has no such pull request")
	errCommitNotFound       = errors.New("{host} does not have the commit; push it")
	errShadowedByRef        = errors.New("a branch or tag on {host} has the same name as this commit id; use a longer id")
)

// errNotFound means that the repository is readable and the requested resource does not exist.
var errNotFound = errors.New("the requested resource was not found on {host}")

func newNoAccessError(repo fact.Repo) error {
	return errors.New(redact.Text(repo.String()) + " is private or does not exist on {host}; for access, {login}")
}

// replaceNotFound returns replacement, which may be nil, if err is errNotFound, and err otherwise.
func replaceNotFound(replacement, err error) error {
	if errors.Is(err, errNotFound) {
		return replacement
	}
	return err
}

func (s *session) formatReason(err error) string {
	loginHint := "run `gh auth login`"
	switch {
	case s.environmentVariable != "":
		loginHint = "put another token in " + s.environmentVariable
	case s.host != PublicHost:
		loginHint = "run `gh auth login --hostname " + s.host + "`"
	}
	return strings.NewReplacer("{host}", s.host, "{login}", loginHint).Replace(err.Error())
}
