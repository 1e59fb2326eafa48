package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"handoff/analysis/fact"
	"handoff/analysis/redact"
)

// fieldSelection is the part of a GraphQL request that resolves one fact query.
type fieldSelection struct {
	query fact.Query
	// repo is the parent of field. If it is zero, field is a root field.
	repo fact.Repo
	// field is a format string with one %s per argument.
	field     string
	arguments []argument
	decode    decodeFunc
}

// decodeFunc receives a field's value, or nil after a NOT_FOUND error. It returns the result, or a *fieldSelection for the next page.
type decodeFunc func(json.RawMessage) (any, error)

// argument is a value with its GraphQL type, sent as a query variable.
type argument struct {
	typeName string
	value    any
}

// newDecoder returns a decodeFunc that unmarshals a T and passes it to convert. JSON null is passed as the zero value.
func newDecoder[T any](convert func(T) (any, error)) decodeFunc {
	return func(raw json.RawMessage) (any, error) {
		var value T
		if raw != nil && json.Unmarshal(raw, &value) != nil {
			return nil, errInvalidResponse
		}
		return convert(value)
	}
}

type graphQLResponse struct {
	Data   map[string]json.RawMessage
	Errors []graphQLError
}

type graphQLError struct {
	Type string
	Path []any
}

// executeBatch sends batch as one request, stores the results, and returns the selections for any next pages.
func (s *session) executeBatch(ctx context.Context, batch []*fieldSelection) (nextPages []*fieldSelection) {
	request, paths := buildRequest(batch)
	resp, requestErr := s.postGraphQL(ctx, request)
	fields := resp.indexFields()
	for i, selection := range batch {
		value, err := any(nil), requestErr
		if err == nil {
			value, err = selection.resolveValue(fields[paths[i].field], paths[i], resp.Errors)
		}
		if next, ok := value.(*fieldSelection); ok {
			nextPages = append(nextPages, next)
		} else {
			s.storeResult(selection.query, value, err)
		}
	}
	return nextPages
}

// aliasPath holds the aliases of a selection's repository, if any, and of its field.
type aliasPath struct{ repo, field string }

func buildRequest(batch []*fieldSelection) (body []byte, paths []aliasPath) {
	variables := map[string]any{}
	var declarations []string
	bindArguments := func(field string, arguments ...argument) string {
		names := make([]any, len(arguments))
		for i, arg := range arguments {
			name := fmt.Sprint("v", len(variables))
			variables[name], names[i] = arg.value, "$"+name
			declarations = append(declarations, "$"+name+": "+arg.typeName)
		}
		return fmt.Sprintf(field, names...)
	}

	paths = make([]aliasPath, len(batch))
	var rootFields []string
	var repos []fact.Repo
	fieldsByRepo := map[fact.Repo][]string{}
	for i, selection := range batch {
		paths[i].field = fmt.Sprint("q", i)
		field := paths[i].field + ": " + bindArguments(selection.field, selection.arguments...)
		if selection.repo == (fact.Repo{}) {
			rootFields = append(rootFields, field)
			continue
		}
		if fieldsByRepo[selection.repo] == nil {
			repos = append(repos, selection.repo)
		}
		fieldsByRepo[selection.repo] = append(fieldsByRepo[selection.repo], field)
		paths[i].repo = fmt.Sprint("r", slices.Index(repos, selection.repo))
	}
	for i, repo := range repos {
		field := bindArguments("repository(owner: %s, name: %s)", argument{"String!", repo.Owner}, argument{"String!", repo.Name})
		rootFields = append(rootFields, fmt.Sprintf("r%d: %s {\n%s\n}", i, field, strings.Join(fieldsByRepo[repo], "\n")))
	}
	operation := "query Handoff"
	if len(declarations) > 0 {
		operation += "(" + strings.Join(declarations, ", ") + ")"
	}
	// Marshal cannot fail, because each variable is a string, an int or nil.
	body, _ = json.Marshal(map[string]any{"query": operation + " {\n" + strings.Join(rootFields, "\n") + "\n}", "variables": variables})
	return body, paths
}

func (s *session) postGraphQL(ctx context.Context, body []byte) (graphQLResponse, error) {
	resp, err := s.sendRequest(ctx, http.MethodPost, s.graphQLURL, body, "")
	if err != nil {
		return graphQLResponse{}, err
	}
	var decoded graphQLResponse
	if resp.status != http.StatusOK || json.Unmarshal(resp.body, &decoded) != nil {
		return graphQLResponse{}, errInvalidResponse
	}
	for _, queryError := range decoded.Errors {
		cause := queryError.toError()
		if errors.Is(cause, errRateLimited) && !s.rateLimiter.isBlocked(s.token, true) {
			s.rateLimiter.blockRequests(defaultBackoff, rateLimitKey{s.token, true})
		}
		if len(queryError.Path) == 0 {
			return graphQLResponse{}, cause
		}
	}
	return decoded, nil
}

// indexFields maps each field alias to its value, across all repositories in the response.
func (g graphQLResponse) indexFields() map[string]json.RawMessage {
	fields := map[string]json.RawMessage{}
	for alias, raw := range g.Data {
		var repoFields map[string]json.RawMessage
		if !strings.HasPrefix(alias, "r") {
			fields[alias] = raw
		} else if json.Unmarshal(raw, &repoFields) == nil {
			maps.Copy(fields, repoFields)
		}
	}
	return fields
}

// resolveValue decodes raw, unless one of queryErrors applies to the field at aliases.
func (s *fieldSelection) resolveValue(raw json.RawMessage, aliases aliasPath, queryErrors []graphQLError) (any, error) {
	for _, queryError := range queryErrors {
		relativePath := queryError.Path
		if relativePath[0] == aliases.repo {
			relativePath = relativePath[1:]
		}
		notFound := queryError.Type == "NOT_FOUND"
		switch {
		case len(relativePath) == 0 && notFound:
			return nil, newNoAccessError(s.repo)
		case len(relativePath) == 0:
			return nil, queryError.toError()
		case relativePath[0] != aliases.field:
			// An error in a non-null field propagates up and makes the repository null.
			if raw == nil && queryError.Path[0] == aliases.repo && !notFound {
				return nil, queryError.toError()
			}
		case len(relativePath) == 1 && notFound && raw != nil:
			return s.decode(nil)
		case relativePath[len(relativePath)-1] == "workflowRun":
			// A token may have the Checks permission without Actions; workflowRun is optional.
		default:
			return nil, queryError.toError()
		}
	}
	if raw == nil {
		return nil, errInvalidResponse
	}
	return s.decode(raw)
}

func (e graphQLError) toError() error {
	switch e.Type {
	case "RATE_LIMITED", "RATE_LIMIT":
		return errRateLimited
	case "FORBIDDEN", "INSUFFICIENT_SCOPES":
		return errForbidden
	}
	return errServer
}

// connection is one page of a GraphQL list.
type connection[T any] struct {
	Nodes    []T
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
}

const pageFields = "pageInfo { hasNextPage endCursor }"

// buildSelection returns nil if query must use REST.
func (s *session) buildSelection(query fact.Query) *fieldSelection {
	if s.token == "" {
		return nil
	}
	switch q := query.(type) {
	case fact.Login:
		return &fieldSelection{query: q, field: "viewer { login }", decode: newDecoder(func(viewer actor) (any, error) {
			if viewer.Login == "" {
				return nil, errInvalidResponse
			}
			return fact.LoginStatus{LoggedIn: true, Description: "logged in as " + redact.Text(viewer.Login)}, nil
		})}
	case fact.Pull:
		return s.selectPull(q)
	case fact.OpenPulls:
		return s.selectOpenPulls(q)
	case fact.BranchPulls:
		return s.selectBranchPulls(q, nil, nil, 1)
	case fact.PullChecks:
		return selectPullChecks(q)
	case fact.CommitChecks:
		return checksPager{query: q, repo: q.Repo}.selectPage(q.SHA, nil)
	case fact.PullComments:
		return s.selectComments(q)
	case fact.ForgeCommit:
		return selectCommit(q)
	case fact.ForgeBranch:
		return selectBranch(q)
	}
	return nil
}

func selectByNumber(query fact.Query, repo fact.Repo, number int, fields string, decode decodeFunc) *fieldSelection {
	field := "issueOrPullRequest(number: %s) { " + fields + " }"
	return &fieldSelection{query, repo, field, []argument{{"Int!", number}}, func(raw json.RawMessage) (any, error) {
		// Unlike a missing ref or object, a missing number always produces a NOT_FOUND error.
		if string(raw) == "null" {
			return nil, errInvalidResponse
		}
		return decode(raw)
	}}
}

// expandListLength replaces $size in fields with maxListLength.
func expandListLength(fields string) string {
	return strings.ReplaceAll(fields, "$size", strconv.Itoa(maxListLength))
}
