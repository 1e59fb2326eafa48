package forgetest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"
)

func hasSchemas(t testing.TB) bool {
	t.Helper()
	isSet := os.Getenv("HANDOFF_TEST_SCHEMAS") != ""
	if !isSet && os.Getenv("HANDOFF_TEST_ALL") == "1" {
		t.Fatal("set HANDOFF_TEST_SCHEMAS to a node_modules directory with @octokit/graphql-schema and @octokit/openapi")
	}
	return isSet
}

// newSchemaLoader returns a function that parses the file name of the @octokit packages on first use.
func newSchemaLoader[T any](name string, parse func([]byte) (*T, error)) func() (*T, error) {
	return sync.OnceValues(func() (*T, error) {
		text, err := os.ReadFile(filepath.Join(os.Getenv("HANDOFF_TEST_SCHEMAS"), "@octokit", name))
		if err != nil {
			return nil, err
		}
		return parse(text)
	})
}

var loadGraphQLSchema = newSchemaLoader("graphql-schema/schema.graphql", parseGraphQLSchema)

func parseGraphQLSchema(text []byte) (*ast.Schema, error) {
	document, err := parser.ParseSchemas(validator.Prelude, &ast.Source{Input: string(text)})
	if err != nil {
		return nil, err
	}
	// GitHub deprecates fields in ways that the specification forbids.
	for _, definition := range document.Definitions {
		for _, field := range definition.Fields {
			field.Directives = nil
		}
	}
	return validator.ValidateSchemaDocument(document)
}

// validateQuery validates document and variables against the schema, and binds each field to its definition for validateField.
func validateQuery(document *ast.QueryDocument, variables jsonObject) error {
	schema, err := loadGraphQLSchema()
	if err != nil {
		return err
	}
	if validationErrors := validator.ValidateWithRules(schema, document, nil); validationErrors != nil {
		return validationErrors
	}
	for _, operation := range document.Operations {
		if _, err := validator.VariableValues(schema, operation, variables); err != nil {
			return err
		}
	}
	return nil
}

// validateField checks value against the type of field, if field has a definition.
func validateField(field *ast.Field, value any) error {
	if field.Definition == nil {
		return nil
	}
	fieldType := field.Definition.Type
	schema, _ := loadGraphQLSchema() // validateQuery has already returned any error.
	definition := schema.Types[fieldType.Name()]
	var isValid bool
	switch value := value.(type) {
	case nil, fieldError:
		isValid = !fieldType.NonNull
	case []jsonObject:
		isValid = fieldType.Elem != nil
	case jsonObject:
		isValid = fieldType.Elem == nil && !definition.IsLeafType()
	case bool:
		isValid = fieldType.NamedType == "Boolean"
	case int:
		isValid = fieldType.NamedType == "Int"
	case string:
		isValid = definition.EnumValues.ForName(value) != nil ||
			slices.Contains([]string{"String", "ID", "URI", "DateTime", "GitObjectID"}, fieldType.NamedType)
	}
	if !isValid {
		return fmt.Errorf("field %s has type %s, got value %v", field.Name, fieldType, value)
	}
	return nil
}

var loadOpenAPI = newSchemaLoader("openapi/generated/api.github.com.json", func(text []byte) (*openAPI, error) {
	api := &openAPI{}
	return api, json.Unmarshal(text, api)
})

// openAPI leaves operations and named schemas undecoded until they are needed.
type openAPI struct {
	Paths      map[string]struct{ Get json.RawMessage }
	Components struct {
		Schemas    map[string]json.RawMessage
		Parameters map[string]parameter
	}
}

type operation struct {
	Parameters []parameter
	Responses  map[string]struct {
		Content map[string]struct{ Schema jsonSchema }
	}
}

type parameter struct {
	Ref      string `json:"$ref"`
	Name, In string
	Schema   jsonSchema
}

// jsonSchema is the validated subset of JSON Schema. Responses contain only the properties that the client reads, so each must be
// declared but none is required.
type jsonSchema struct {
	Ref        string `json:"$ref"`
	Type       string
	Nullable   bool
	Enum       []any
	Properties map[string]jsonSchema
	Items      *jsonSchema
}

func validateREST(route string, request *http.Request, status int, body any) error {
	api, err := loadOpenAPI()
	if err != nil {
		return err
	}
	var routeOperation operation
	if json.Unmarshal(api.Paths[route].Get, &routeOperation) != nil || request.Method != http.MethodGet {
		return fmt.Errorf("the OpenAPI description has no GET operation for %s", route)
	}
	for name, values := range request.URL.Query() {
		if !slices.ContainsFunc(routeOperation.Parameters, func(p parameter) bool { return api.acceptsParameter(p, name, values[0]) }) {
			return fmt.Errorf("query parameter %s=%s does not match the OpenAPI description", name, values[0])
		}
	}
	// The OpenAPI description omits many error responses, such as 404 for a workflow run.
	if status != http.StatusOK {
		return nil
	}
	return api.validateValue(routeOperation.Responses["200"].Content["application/json"].Schema, body)
}

func (api *openAPI) acceptsParameter(p parameter, name, text string) bool {
	if p.Ref != "" {
		p = api.Components.Parameters[path.Base(p.Ref)]
	}
	var value any = text
	if n, err := strconv.Atoi(text); err == nil && p.Schema.Type == "integer" {
		value = n
	} else if b, err := strconv.ParseBool(text); err == nil && p.Schema.Type == "boolean" {
		value = b
	}
	return p.In == "query" && p.Name == name && api.validateValue(p.Schema, value) == nil
}

func (api *openAPI) validateValue(schema jsonSchema, value any) error {
	if schema.Ref != "" {
		if err := json.Unmarshal(api.Components.Schemas[path.Base(schema.Ref)], &schema); err != nil {
			return err
		}
	}
	var isValid bool
	var nestedErrors []error
	switch value := value.(type) {
	case nil:
		isValid = schema.Nullable
	case bool:
		isValid = schema.Type == "boolean"
	case int, int64:
		isValid = schema.Type == "integer"
	case string:
		isValid = schema.Type == "string" && (schema.Enum == nil || slices.Contains(schema.Enum, any(value)))
	case []jsonObject:
		isValid = schema.Items != nil
		for i := 0; isValid && i < len(value); i++ {
			nestedErrors = append(nestedErrors, api.validateValue(*schema.Items, value[i]))
		}
	case jsonObject:
		isValid = schema.Type == "object"
		for name, property := range value {
			if err := api.validateValue(schema.Properties[name], property); err != nil {
				nestedErrors = append(nestedErrors, fmt.Errorf("%s: %w", name, err))
			}
		}
	}
	if !isValid {
		return fmt.Errorf("value %v does not match schema type %q", value, schema.Type)
	}
	return errors.Join(nestedErrors...)
}
