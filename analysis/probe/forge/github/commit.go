package github

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"time"

	"handoff/analysis/fact"
	"handoff/analysis/redact"
)

// validateSHA checks that sha is a full SHA that starts with prefix. GitHub resolves a prefix as a ref name first.
func validateSHA(prefix, sha string) error {
	switch {
	case !fact.IsFullID(sha):
		return errInvalidResponse
	case !strings.HasPrefix(sha, strings.ToLower(prefix)):
		return errShadowedByRef
	}
	return nil
}

func redactFirstLine(text string) string {
	text = strings.TrimSpace(text) + "\n"
	return redact.Text(text[:strings.IndexAny(text, "\r\n")])
}

// sanitizeCommit validates the SHAs of commit against id, redacts its text, and truncates Subject to the first line.
func sanitizeCommit(id string, commit fact.Commit) (fact.Commit, error) {
	if slices.ContainsFunc(commit.Parents, func(parent string) bool { return !fact.IsFullID(parent) }) {
		return fact.Commit{}, errInvalidResponse
	}
	commit.Subject, commit.Author = redactFirstLine(commit.Subject), redact.Text(commit.Author)
	return commit, validateSHA(id, commit.SHA)
}

func selectCommit(q fact.ForgeCommit) *fieldSelection {
	const field = "object(expression: %s) { __typename ... on Commit { oid message committedDate author { name } " +
		"parents(first: 20) { nodes { oid } } } }"
	type node struct {
		Kind          string `json:"__typename"`
		OID, Message  string
		CommittedDate time.Time
		Author        struct{ Name string }
		Parents       connection[gitObject]
	}
	return &fieldSelection{q, q.Repo, field, []argument{{"String!", q.ID}}, newDecoder(func(decoded *node) (any, error) {
		if decoded == nil || decoded.Kind == "Blob" || decoded.Kind == "Tree" || decoded.Kind == "Tag" {
			return fact.Commit{}, nil
		}
		commit := fact.Commit{SHA: decoded.OID, Subject: decoded.Message, Author: decoded.Author.Name, CommittedAt: decoded.CommittedDate}
		for _, parent := range decoded.Parents.Nodes {
			commit.Parents = append(commit.Parents, parent.OID)
		}
		return sanitizeCommit(q.ID, commit)
	})}
}

func (s *session) getCommit(ctx context.Context, q fact.ForgeCommit) (fact.Commit, error) {
	var decoded struct {
		SHA     string
		Parents []struct{ SHA string }
		Commit  struct {
			Message   string
			Author    struct{ Name string }
			Committer struct{ Date time.Time }
		}
	}
	// per_page limits the list of changed files, which is unused.
	if err := s.getResource(ctx, q.Repo, "/commits/"+q.ID+"?per_page=1", &decoded); err != nil {
		return fact.Commit{}, replaceNotFound(nil, err)
	}
	details := decoded.Commit
	commit := fact.Commit{SHA: decoded.SHA, Subject: details.Message, Author: details.Author.Name, CommittedAt: details.Committer.Date}
	for _, parent := range decoded.Parents {
		commit.Parents = append(commit.Parents, parent.SHA)
	}
	return sanitizeCommit(q.ID, commit)
}

func selectBranch(q fact.ForgeBranch) *fieldSelection {
	field, arguments := "ref(qualifiedName: %s) { target { oid } }", []argument{{"String!", "refs/heads/" + q.Branch}}
	return &fieldSelection{q, q.Repo, field, arguments, newDecoder(func(ref *struct{ Target gitObject }) (any, error) {
		if ref == nil {
			return "", nil
		}
		return ref.Target.OID, validateSHA("", ref.Target.OID)
	})}
}

func (s *session) getBranch(ctx context.Context, q fact.ForgeBranch) (string, error) {
	var ref struct{ Object struct{ SHA string } }
	path := url.URL{Path: "/git/ref/heads/" + q.Branch}
	if err := s.getResource(ctx, q.Repo, path.EscapedPath(), &ref); err != nil {
		return "", replaceNotFound(nil, err)
	}
	return ref.Object.SHA, validateSHA("", ref.Object.SHA)
}
