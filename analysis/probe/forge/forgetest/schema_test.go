package forgetest

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

func requireSchemas(t *testing.T) {
	if !hasSchemas(t) {
		t.Skip("HANDOFF_TEST_SCHEMAS is not set")
	}
}

func TestGraphQLValidation(t *testing.T) {
	requireSchemas(t)
	for _, test := range []struct {
		field        string
		owner, login any
		isValid      bool
	}{
		{"login", "acme", "acme", true},
		{"nickname", "acme", "acme", false},
		{"login", nil, "acme", false},
		{"login", "acme", nil, false},
		{"login", "acme", 7, false},
	} {
		document, err := parser.ParseQuery(&ast.Source{Input: "query($owner: String!) { user(login: $owner) { " + test.field + " } }"})
		if err != nil {
			t.Fatal(err)
		}
		executor := queryExecutor{variables: jsonObject{"owner": test.owner}}
		err = validateQuery(document, executor.variables)
		executor.executeSelections(jsonObject{"user": jsonObject{test.field: test.login}}, document.Operations[0].SelectionSet, nil, jsonObject{})
		if (err == nil && executor.testErrors == nil) != test.isValid {
			t.Errorf("%+v: got %v and %v", test, err, executor.testErrors)
		}
	}
}

func TestRESTValidation(t *testing.T) {
	requireSchemas(t)
	for _, test := range []struct {
		route, query string
		item         jsonObject
		isValid      bool
	}{
		{"/pulls", "state=all", jsonObject{"number": 1, "merged_at": nil, "head": jsonObject{"ref": "main"}}, true},
		{"/pull", "", jsonObject{}, false},
		{"/pulls", "state=merged", jsonObject{}, false},
		{"/pulls", "branch=main", jsonObject{}, false},
		{"/pulls", "", jsonObject{"number": "1"}, false},
		{"/pulls", "", jsonObject{"title": nil}, false},
		{"/pulls", "", jsonObject{"head": jsonObject{"branch": "main"}}, false},
	} {
		request := httptest.NewRequest(http.MethodGet, "/?"+test.query, nil)
		err := validateREST("/repos/{owner}/{repo}"+test.route, request, http.StatusOK, []jsonObject{test.item})
		if (err == nil) != test.isValid {
			t.Errorf("%+v: got %v", test, err)
		}
	}
}
