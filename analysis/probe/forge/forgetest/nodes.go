package forgetest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"handoff/analysis/fact"
)

func (s *Server) buildQueryNode() jsonObject {
	return jsonObject{
		"viewer": jsonObject{"login": User},
		"repository": func(arguments jsonObject) any {
			r := s.findRepo(fmt.Sprint(arguments["owner"], "/", arguments["name"]))
			switch {
			case r == nil || r.access == Hidden:
				return fieldError("NOT_FOUND")
			case r.access == Forbidden:
				return fieldError("FORBIDDEN")
			}
			return r.buildRepoNode()
		},
	}
}

func (r *Repo) buildRepoNode() jsonObject {
	return jsonObject{
		"issueOrPullRequest": func(arguments jsonObject) any {
			if p, found := r.pulls[parseInt(arguments["number"])]; found {
				return r.buildPullNode(p)
			}
			return fieldError("NOT_FOUND")
		},
		"pullRequests": func(arguments jsonObject) any {
			branch, _ := arguments["headRefName"].(string)
			order, _ := arguments["orderBy"].(jsonObject)
			pulls := r.listPulls(branch, fmt.Sprint(arguments["states"]) == "[OPEN]", order["field"] == "UPDATED_AT")
			if order["direction"] != "DESC" {
				slices.Reverse(pulls)
			}
			return newConnection(encodeList(pulls, r.buildPullNode))(arguments)
		},
		"object": func(arguments jsonObject) any {
			if commit, found := r.resolveRevision(fmt.Sprint(arguments["expression"])); found {
				return r.buildCommitNode(commit)
			}
			return nil
		},
		"ref": func(arguments jsonObject) any {
			return buildOIDNode(r.branches[strings.TrimPrefix(fmt.Sprint(arguments["qualifiedName"]), "refs/heads/")], "target")
		},
	}
}

// buildOIDNode returns {"oid": sha} nested under fields, or nil if sha is empty.
func buildOIDNode(sha string, fields ...string) any {
	if sha == "" {
		return nil
	}
	node := jsonObject{"oid": sha}
	for _, field := range fields {
		node = jsonObject{field: node}
	}
	return node
}

func encodeEnum(text string) any {
	return encodeNullable(strings.ToUpper(strings.ReplaceAll(text, " ", "_")))
}

func (r *Repo) buildPullNode(p pull) jsonObject {
	node := jsonObject{
		"__typename": "Issue", "number": p.Number, "title": p.Title, "url": p.URL, "state": encodeEnum(string(p.State)),
		"createdAt": encodeTime(p.CreatedAt), "closedAt": encodeTime(p.ClosedAt),
		"comments": newConnection(encodeList(r.filterComments(p.Number, IssueComment), buildCommentNode)),
	}
	if p.IsIssue {
		return node
	}
	maps.Copy(node, jsonObject{
		"__typename": "PullRequest", "isDraft": p.IsDraft, "mergeable": "MERGEABLE", "reviewDecision": encodeEnum(p.ReviewDecision),
		"mergedAt": nil, "mergeCommit": buildOIDNode(p.MergeCommit), "headRefName": p.HeadBranch, "headRefOid": p.HeadSHA,
		"isCrossRepository": p.forkOwner != "", "headRepositoryOwner": jsonObject{"login": r.getHeadOwner(p)},
		"commits": newConnection([]jsonObject{{"commit": r.buildCommitNode(r.commits[p.HeadSHA])}}),
		"reviews": newConnection(encodeList(r.filterComments(p.Number, ReviewComment, Approval, PendingReview), buildReviewNode)),
	})
	if p.HasConflicts {
		node["mergeable"] = "CONFLICTING"
	}
	if p.State == fact.Merged {
		node["mergedAt"] = encodeTime(p.ClosedAt)
	}
	return node
}

func buildCommentNode(c comment) jsonObject {
	return jsonObject{"author": jsonObject{"login": c.Author}, "body": c.Text, "url": c.URL, "publishedAt": encodeTime(c.CreatedAt)}
}

func buildReviewNode(c comment) jsonObject {
	node := buildCommentNode(c)
	node["state"], node["submittedAt"] = c.getReviewState()
	node["comments"] = newConnection(nil)
	if c.kind == ReviewComment {
		node["body"], node["comments"] = "", newConnection([]jsonObject{buildCommentNode(c)})
	}
	return node
}

func (r *Repo) buildCommitNode(commit fact.Commit) jsonObject {
	node := jsonObject{
		"__typename": "Commit", "oid": commit.SHA, "message": commit.Subject, "committedDate": encodeTime(commit.CommittedAt),
		"author":            jsonObject{"name": commit.Author},
		"parents":           newConnection(encodeList(commit.Parents, func(sha string) jsonObject { return jsonObject{"oid": sha} })),
		"statusCheckRollup": nil,
	}
	var contexts []jsonObject
	for i, check := range r.checks[commit.SHA] {
		contexts = append(contexts, buildCheckNode(i+1, check))
	}
	if contexts != nil {
		node["statusCheckRollup"] = jsonObject{"contexts": newConnection(contexts)}
	}
	return node
}

func buildCheckNode(id int, c Check) jsonObject {
	if c.IsCommitStatus {
		return jsonObject{"__typename": "StatusContext", "context": c.Name, "state": encodeEnum(c.getCommitStatusState())}
	}
	suite := jsonObject{"id": fmt.Sprint("suite", id), "workflowRun": nil}
	if c.Workflow != "" {
		suite["workflowRun"] = jsonObject{"event": "push", "workflow": jsonObject{"id": c.Workflow}}
	}
	status, conclusion := encodeOutcome(c.Outcome)
	return jsonObject{
		"__typename": "CheckRun", "databaseId": id, "name": c.Name, "checkSuite": suite,
		"status": encodeEnum(status), "conclusion": encodeEnum(conclusion),
	}
}
