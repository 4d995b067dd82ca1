package openapi

import (
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"searchd/api/collection"
)

func newSpec() *huma.OpenAPI {
	schemas := huma.NewMapRegistry("#/components/schemas/", huma.DefaultSchemaNamer)
	schemas.RegisterTypeAlias(reflect.TypeFor[collection.Fields](), reflect.TypeFor[map[string]collection.FieldSpec]())
	schemas.RegisterTypeAlias(reflect.TypeFor[collection.Params](), reflect.TypeFor[map[string]any]())
	schemas.RegisterTypeAlias(reflect.TypeFor[collection.Filter](), reflect.TypeFor[filterSchema]())
	schemas.RegisterTypeAlias(reflect.TypeFor[collection.Embedding](), reflect.TypeFor[vectorSchema]())
	schemas.RegisterTypeAlias(reflect.TypeFor[collection.ID](), reflect.TypeFor[idSchema]())
	allowShorthand[collection.Search](schemas, "highlight", &huma.Schema{Type: huma.TypeBoolean})
	allowShorthand[collection.Search](schemas, "fusion", &huma.Schema{Type: huma.TypeString, Enum: []any{"rrf", "weighted"}})
	for _, request := range []any{collection.Search{}, collection.Fusion{}, collection.Highlight{}, collection.RecallRequest{}, Documents{}} {
		allowNulls(schemas.Schema(reflect.TypeOf(request), false, ""))
	}
	return &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info: &huma.Info{
			Title: "searchd", Version: "1",
			Description: "Collections of documents, and vector and text search over them. Integers are accepted as numbers or strings, and those beyond 2^53 are written as strings.",
		},
		Components: &huma.Components{Schemas: schemas, SecuritySchemes: map[string]*huma.SecurityScheme{
			"bearer": {Type: "http", Scheme: "bearer", Description: "A user's password."},
			"basic":  {Type: "http", Scheme: "basic"},
		}},
		Security: []map[string][]string{{}, {"bearer": {}}, {"basic": {}}},
	}
}

// allowShorthand lets a member of T, an object, also be given in a shorter form.
func allowShorthand[T any](schemas huma.Registry, member string, short *huma.Schema) {
	members := schemas.Schema(reflect.TypeFor[T](), false, "").Properties
	members[member] = &huma.Schema{OneOf: []*huma.Schema{short, members[member]}}
}

// allowNulls says that null stands for an optional member left out.
func allowNulls(object *huma.Schema) {
	for name, member := range object.Properties {
		switch {
		case slices.Contains(object.Required, name):
		case member.OneOf != nil:
			member.OneOf = append(member.OneOf, &huma.Schema{Type: "null"})
		case member.Enum != nil:
			member.Nullable, member.Enum = true, append(member.Enum, nil)
		default:
			member.Nullable = true
		}
	}
}

// The values that have no Go shape of their own.
type (
	filterSchema struct{}
	vectorSchema struct{}
	idSchema     struct{}
)

func (filterSchema) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{
		Type: huma.TypeObject, AdditionalProperties: true,
		Description: "Every member must hold. A member is a field with a value, or with an object of the operators eq, ne, gt, gte, lt, lte, " +
			"in, contains, match and exists; or it is `and` or `or` with a list of filters, or `not` with a filter.",
		Examples: []any{map[string]any{"lang": "en", "price": map[string]any{"gte": 10}}},
	}
}

func (vectorSchema) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{OneOf: []*huma.Schema{
		{Type: huma.TypeArray, Items: &huma.Schema{Type: huma.TypeNumber}},
		{Type: huma.TypeString, ContentEncoding: "base64"},
	}}
}

func (idSchema) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{OneOf: []*huma.Schema{{Type: huma.TypeInteger}, {Type: huma.TypeString}}}
}

var pathParameters = []parameter{
	{"name", "The collection, or database.collection."},
	{"id", "The document's key."},
}

func (r *route) operation(schemas huma.Registry) *huma.Operation {
	content := func(mediaType string, value any) map[string]*huma.MediaType {
		if value == nil {
			return nil
		}
		return map[string]*huma.MediaType{mediaType: {Schema: schemas.Schema(reflect.TypeOf(value), true, "")}}
	}
	op := &huma.Operation{
		Method: r.method, Path: r.path, OperationID: r.id, Summary: r.summary, Parameters: r.parameters(),
		Responses: map[string]*huma.Response{"default": {Description: "An error", Content: content(problemType, Problem{})}},
	}
	statuses := r.statuses
	if statuses == nil {
		statuses = []int{http.StatusOK}
	}
	for _, status := range statuses {
		op.Responses[strconv.Itoa(status)] = &huma.Response{Description: http.StatusText(status), Content: content("application/json", r.answer)}
	}
	if r.request != nil {
		op.RequestBody = &huma.RequestBody{Required: !r.bodyIsOptional, Content: content("application/json", r.request)}
	}
	if r.takesFiles {
		for _, format := range collection.FileFormats() {
			if format.Name != collection.Envelope {
				op.RequestBody.Content[format.MediaTypes[0]] = &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}
			}
		}
	}
	return op
}

func (r *route) parameters() (list []*huma.Param) {
	text := &huma.Schema{Type: huma.TypeString}
	for _, p := range pathParameters {
		if strings.Contains(r.path, "{"+p.name+"}") {
			list = append(list, &huma.Param{Name: p.name, In: "path", Description: p.doc, Required: true, Schema: text})
		}
	}
	for _, p := range r.query {
		list = append(list, &huma.Param{Name: p.name, In: "query", Description: p.doc, Schema: text})
	}
	return list
}

func (h *Handler) describeAPI(c *call) error { return c.sendValue(http.StatusOK, h.spec) }
