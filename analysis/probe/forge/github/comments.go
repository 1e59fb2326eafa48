package github

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"handoff/analysis/fact"
	"handoff/analysis/redact"
)

// comment is the GraphQL representation of a review, review comment or issue comment.
type comment struct {
	Author           actor
	Body, URL, State string
	// PublishedAt is zero for a pending review.
	PublishedAt time.Time
	Comments    connection[comment]
}

func (s *session) convertComments(comments []comment) []fact.Comment {
	comments = slices.DeleteFunc(comments, func(c comment) bool {
		return c.PublishedAt.IsZero() || c.State == "PENDING" || c.getDisplayText() == ""
	})
	slices.SortStableFunc(comments, func(a, b comment) int { return a.PublishedAt.Compare(b.PublishedAt) })
	var latest []fact.Comment
	for _, c := range comments[max(0, len(comments)-maxListLength):] {
		// GitHub shows a deleted account as "ghost".
		author, text := cmp.Or(redact.Text(c.Author.Login), "ghost"), redactFirstLine(c.getDisplayText())
		latest = append(latest, fact.Comment{Author: author, Text: text, URL: s.sanitizeURL(c.URL), CreatedAt: c.PublishedAt})
	}
	return latest
}

// getDisplayText returns Body, or the review state for an approval or change request without one.
func (c comment) getDisplayText() string {
	if c.State == "APPROVED" || c.State == "CHANGES_REQUESTED" {
		return cmp.Or(c.Body, formatEnum(c.State))
	}
	return c.Body
}

func (s *session) selectComments(q fact.PullComments) *fieldSelection {
	const (
		common   = "author { login } body url"
		comments = "comments(last: $size) { nodes { " + common + " publishedAt } }"
		reviews  = "reviews(last: $size) { nodes { " + common + " state publishedAt: submittedAt " + comments + " } }"
	)
	type node struct{ Comments, Reviews connection[comment] }
	fields := expandListLength("... on Issue { " + comments + " } ... on PullRequest { " + comments + " " + reviews + " }")
	return selectByNumber(q, q.Repo, q.Number, fields, newDecoder(func(p *node) (any, error) {
		if p == nil {
			return nil, errPullNotFound
		}
		if p.Comments.Nodes == nil {
			return nil, errInvalidResponse
		}
		all := p.Comments.Nodes
		for _, review := range p.Reviews.Nodes {
			if review.State != "PENDING" {
				all = append(append(all, review), review.Comments.Nodes...)
			}
		}
		return s.convertComments(all), nil
	}))
}

type restComment struct {
	User        actor
	Body, State string
	URL         string    `json:"html_url"`
	Created     time.Time `json:"created_at"`
	Submitted   time.Time `json:"submitted_at"`
}

func (s *session) getComments(ctx context.Context, q fact.PullComments) ([]fact.Comment, error) {
	info, err := s.getPull(ctx, fact.Pull{Repo: q.Repo, Number: q.Number})
	if !info.Exists {
		return nil, cmp.Or(err, errPullNotFound)
	}
	paths := []string{"/issues/%d/comments"}
	if !info.IsIssue {
		paths = append(paths, "/pulls/%d/reviews", "/pulls/%d/comments")
	}
	var all []comment
	for _, path := range paths {
		path = fmt.Sprintf(path+"?per_page=100", q.Number)
		decoded, err := getPages(ctx, s, q.Repo, path, func(page []restComment) []restComment { return page })
		if err != nil {
			return nil, err
		}
		for _, c := range decoded {
			all = append(all, comment{Author: c.User, Body: c.Body, URL: c.URL, State: c.State, PublishedAt: cmp.Or(c.Submitted, c.Created)})
		}
	}
	return s.convertComments(all), nil
}
