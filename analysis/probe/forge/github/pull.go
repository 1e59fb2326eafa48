package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"handoff/analysis/fact"
	"handoff/analysis/redact"
)

const (
	pullFields = "number title url state createdAt closedAt mergedAt isDraft mergeable reviewDecision " +
		"headRefName headRefOid mergeCommit { oid } isCrossRepository headRepositoryOwner { login }"
	// Issue.state and PullRequest.state have different GraphQL types, so one needs an alias.
	issueFields = "number title url issueState: state createdAt closedAt"
)

type actor struct{ Login string }

type gitObject struct{ OID string }

// pull is the GraphQL representation of a pull request or issue.
type pull struct {
	Number                        int
	Title, URL                    string
	State, IssueState             string
	CreatedAt, ClosedAt, MergedAt time.Time
	IsDraft, IsCrossRepository    bool
	Mergeable, ReviewDecision     string
	HeadRefName, HeadRefOID       string
	MergeCommit                   gitObject
	HeadRepositoryOwner           actor
}

func (s *session) convertPull(p pull) (fact.PullInfo, error) {
	info := fact.PullInfo{
		Exists: true, IsIssue: p.IssueState != "", IsDraft: p.IsDraft, Number: p.Number,
		Title: redact.Text(p.Title), URL: s.sanitizeURL(p.URL), CreatedAt: p.CreatedAt,
		State:      fact.PullState(strings.ToLower(cmp.Or(p.State, p.IssueState))),
		HeadBranch: redact.Text(p.HeadRefName), HeadSHA: p.HeadRefOID,
	}
	switch p.ReviewDecision {
	case "APPROVED", "CHANGES_REQUESTED", "REVIEW_REQUIRED":
		info.ReviewDecision = formatEnum(p.ReviewDecision)
	}
	switch info.State {
	case fact.Open:
		info.HasConflicts = p.Mergeable == "CONFLICTING"
	case fact.Closed:
		info.ClosedAt = p.ClosedAt
	case fact.Merged:
		info.ClosedAt, info.MergeCommit = p.MergedAt, p.MergeCommit.OID
	default:
		return fact.PullInfo{}, errInvalidResponse
	}
	if p.Number <= 0 || (!info.IsIssue || info.HeadSHA != "") && !fact.IsFullID(info.HeadSHA) ||
		info.MergeCommit != "" && !fact.IsFullID(info.MergeCommit) {
		return fact.PullInfo{}, errInvalidResponse
	}
	return info, nil
}

func (p pull) toPull() pull { return p }

func convertPulls[T interface{ toPull() pull }](s *session, pulls []T) ([]fact.PullInfo, error) {
	if pulls == nil {
		return nil, errInvalidResponse
	}
	var infos []fact.PullInfo
	for _, p := range pulls {
		info, err := s.convertPull(p.toPull())
		if err != nil {
			return nil, err
		}
		infos = append(infos, info)
	}
	return infos, nil
}

func formatEnum(enumValue string) string {
	return strings.ToLower(strings.ReplaceAll(enumValue, "_", " "))
}

// sanitizeURL returns pageURL redacted, or "" unless it is an HTTPS URL on s.host.
func (s *session) sanitizeURL(pageURL string) string {
	if !strings.HasPrefix(pageURL, "https://"+s.host+"/") {
		return ""
	}
	return redact.Text(pageURL)
}

func (s *session) selectPull(q fact.Pull) *fieldSelection {
	const fields = "... on PullRequest { " + pullFields + " } ... on Issue { " + issueFields + " }"
	return selectByNumber(q, q.Repo, q.Number, fields, newDecoder(func(p *pull) (any, error) {
		if p == nil {
			return fact.PullInfo{Number: q.Number}, nil
		}
		return s.convertPull(*p)
	}))
}

func (s *session) selectOpenPulls(q fact.OpenPulls) *fieldSelection {
	field := expandListLength("pullRequests(states: [OPEN], first: $size, orderBy: {field: UPDATED_AT, direction: DESC}) { " +
		"nodes { " + pullFields + " } }")
	return &fieldSelection{q, q.Repo, field, nil, newDecoder(func(page connection[pull]) (any, error) {
		return convertPulls(s, page.Nodes)
	})}
}

// selectBranchPulls filters by q.HeadOwner on the client, because the headRefName argument matches branches in every fork.
func (s *session) selectBranchPulls(q fact.BranchPulls, matches []fact.PullInfo, cursor any, pageCount int) *fieldSelection {
	const field = "pullRequests(headRefName: %s, first: 100, after: %s, orderBy: {field: CREATED_AT, direction: DESC}) { " +
		pageFields + " nodes { " + pullFields + " } }"
	arguments := []argument{{"String!", q.Branch}, {"String", cursor}}
	return &fieldSelection{q, q.Repo, field, arguments, newDecoder(func(page connection[pull]) (any, error) {
		infos, err := convertPulls(s, page.Nodes)
		if err != nil {
			return nil, err
		}
		for i, p := range page.Nodes {
			// A same-repository pull request matches even if the owner was renamed.
			if strings.EqualFold(p.HeadRepositoryOwner.Login, q.HeadOwner) || !p.IsCrossRepository && strings.EqualFold(q.HeadOwner, q.Repo.Owner) {
				matches = append(matches, infos[i])
			}
		}
		switch {
		case !page.PageInfo.HasNextPage || len(matches) >= maxListLength:
			return matches[:min(len(matches), maxListLength)], nil
		case pageCount == maxPages:
			return nil, errTooManyResults
		}
		return s.selectBranchPulls(q, matches, page.PageInfo.EndCursor, pageCount+1), nil
	})}
}

// restPull is the REST representation of a pull request or issue.
type restPull struct {
	Number       int
	Title, State string
	Draft        bool
	Mergeable    *bool
	Head         struct{ Ref, SHA string }
	URL          string    `json:"html_url"`
	Created      time.Time `json:"created_at"`
	Closed       time.Time `json:"closed_at"`
	Merged       time.Time `json:"merged_at"`
	MergeCommit  string    `json:"merge_commit_sha"`
}

func (r restPull) toPull() pull {
	p := pull{
		Number: r.Number, Title: r.Title, URL: r.URL, State: r.State, IsDraft: r.Draft,
		CreatedAt: r.Created, ClosedAt: r.Closed, MergedAt: r.Merged,
		HeadRefName: r.Head.Ref, HeadRefOID: r.Head.SHA, MergeCommit: gitObject{r.MergeCommit},
	}
	if !r.Merged.IsZero() {
		p.State = "MERGED"
	}
	if r.Mergeable != nil && !*r.Mergeable {
		p.Mergeable = "CONFLICTING"
	}
	return p
}

func (s *session) getPull(ctx context.Context, q fact.Pull) (fact.PullInfo, error) {
	var decoded restPull
	err := s.getResource(ctx, q.Repo, fmt.Sprint("/pulls/", q.Number), &decoded)
	isIssue := errors.Is(err, errNotFound)
	if isIssue {
		err = s.getResource(ctx, q.Repo, fmt.Sprint("/issues/", q.Number), &decoded)
	}
	if err != nil {
		return fact.PullInfo{Number: q.Number}, replaceNotFound(nil, err)
	}
	p := decoded.toPull()
	if isIssue {
		p.IssueState = p.State
	}
	return s.convertPull(p)
}

func (s *session) getBranchPulls(ctx context.Context, q fact.BranchPulls) ([]fact.PullInfo, error) {
	owner := q.HeadOwner
	if strings.EqualFold(owner, q.Repo.Owner) {
		// The head filter requires the owner's current name.
		var err error
		if owner, err = s.getOwner(ctx, q.Repo); err != nil {
			return nil, err
		}
	}
	return s.listPulls(ctx, q.Repo, "state=all&sort=created&head="+url.QueryEscape(owner+":"+q.Branch))
}

func (s *session) listPulls(ctx context.Context, repo fact.Repo, filter string) ([]fact.PullInfo, error) {
	var decoded []restPull
	if err := s.getResource(ctx, repo, fmt.Sprintf("/pulls?%s&direction=desc&per_page=%d", filter, maxListLength), &decoded); err != nil {
		return nil, err
	}
	return convertPulls(s, decoded)
}
