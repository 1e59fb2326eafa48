package forgetest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

// resolver is a field that takes arguments.
type resolver = func(arguments jsonObject) any

// fieldError, as a field's value, makes it null and adds an error of that type.
type fieldError string

// queryExecutor runs one query over objects whose values are scalars, objects, lists or resolvers.
type queryExecutor struct {
	variables jsonObject
	errors    []jsonObject
	// testErrors are defects in the query or in the fake server, and fail the test.
	testErrors []error
}

func (s *Server) serveGraphQL(w http.ResponseWriter, body []byte) {
	var request struct {
		Query     string
		Variables jsonObject
	}
	err := json.Unmarshal(body, &request)
	var document *ast.QueryDocument
	if err == nil {
		document, err = parser.ParseQuery(&ast.Source{Input: request.Query})
	}
	if err == nil && s.hasSchemas {
		err = validateQuery(document, request.Variables)
	}
	if err != nil || len(document.Operations) != 1 {
		s.t.Errorf("forgetest: bad GraphQL request: %v\n%s", err, body)
		writeJSON(w, http.StatusOK, jsonObject{"errors": []jsonObject{{"message": "invalid query"}}})
		return
	}
	executor := queryExecutor{variables: request.Variables}
	response := jsonObject{}
	s.mu.Lock()
	response["data"] = executor.executeSelections(s.buildQueryNode(), document.Operations[0].SelectionSet, nil, jsonObject{})
	s.mu.Unlock()
	for _, testErr := range executor.testErrors {
		s.t.Errorf("forgetest: %v", testErr)
	}
	if executor.errors != nil {
		response["errors"] = executor.errors
	}
	writeJSON(w, http.StatusOK, response)
}

func (e *queryExecutor) executeSelections(node jsonObject, selections ast.SelectionSet, path []any, result jsonObject) jsonObject {
	for _, selection := range selections {
		switch selected := selection.(type) {
		case *ast.InlineFragment:
			if selected.TypeCondition == node["__typename"] {
				e.executeSelections(node, selected.SelectionSet, path, result)
			}
		case *ast.Field:
			value, found := node[selected.Name]
			if !found {
				e.testErrors = append(e.testErrors, fmt.Errorf("no field %s at %v", selected.Name, path))
			}
			if resolve, ok := value.(resolver); ok {
				value = resolve(e.resolveArguments(selected))
			}
			if err := validateField(selected, value); err != nil {
				e.testErrors = append(e.testErrors, err)
			}
			result[selected.Alias] = e.completeValue(value, selected.SelectionSet, append(slices.Clip(path), selected.Alias))
		default:
			e.testErrors = append(e.testErrors, fmt.Errorf("unsupported selection type %T", selection))
		}
	}
	return result
}

func (e *queryExecutor) resolveArguments(field *ast.Field) jsonObject {
	arguments := jsonObject{}
	for _, argument := range field.Arguments {
		value, err := argument.Value.Value(e.variables)
		if err != nil {
			e.testErrors = append(e.testErrors, err)
		}
		arguments[argument.Name] = value
	}
	return arguments
}

func (e *queryExecutor) completeValue(value any, selections ast.SelectionSet, path []any) any {
	switch value := value.(type) {
	case fieldError:
		e.errors = append(e.errors, jsonObject{"type": value, "path": path, "message": "Could not resolve the field"})
		return nil
	case jsonObject:
		return e.executeSelections(value, selections, path, jsonObject{})
	case []jsonObject:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = e.completeValue(item, selections, append(slices.Clip(path), i))
		}
		return list
	}
	return value
}

// newConnection returns a resolver that paginates nodes, and enforces GitHub's page size range of 1 to 100.
func newConnection(nodes []jsonObject) resolver {
	return func(arguments jsonObject) any {
		first, last := parseInt(arguments["first"]), parseInt(arguments["last"])
		if first+last < 1 || first+last > 100 {
			return fieldError("EXCESSIVE_PAGINATION")
		}
		start := min(parseInt(arguments["after"]), len(nodes))
		if last > 0 {
			start = max(0, len(nodes)-last)
		}
		end := min(start+first+last, len(nodes))
		return jsonObject{"nodes": nodes[start:end], "pageInfo": jsonObject{"hasNextPage": end < len(nodes), "endCursor": strconv.Itoa(end)}}
	}
}

// parseInt converts a JSON number, GraphQL literal or numeric string to an int. It returns 0 for any other value.
func parseInt(value any) int {
	parsed, _ := strconv.ParseFloat(fmt.Sprint(value), 64)
	return int(parsed)
}
