package collection

import (
	"slices"
	"strings"

	"searchd/internal/errcode"
)

// Envelope is the format of one JSON object with the members documents and, optionally, replace.
const Envelope = "JSON"

// FileFormat is a format that documents can be uploaded in.
type FileFormat struct {
	Name       string // as package loaders has it
	MediaTypes []string
	// VectorsOnly is set if a row is one vector, with no name and no key.
	VectorsOnly bool
}

var fileFormats = []FileFormat{
	{Name: Envelope, MediaTypes: []string{"application/json", "application/x-www-form-urlencoded", ""}}, // curl -d labels anything as a form
	{Name: "JSONEachRow", MediaTypes: []string{"application/x-ndjson", "application/ndjson", "application/jsonl", "application/x-jsonlines"}},
	{Name: "CSV", MediaTypes: []string{"text/csv"}},
	{Name: "TabSeparated", MediaTypes: []string{"text/tab-separated-values"}},
	{Name: "Parquet", MediaTypes: []string{"application/vnd.apache.parquet", "application/x-parquet"}},
	{Name: "Arrow", MediaTypes: []string{"application/vnd.apache.arrow.file"}},
	{Name: "ArrowStream", MediaTypes: []string{"application/vnd.apache.arrow.stream"}},
	{Name: "Npy", MediaTypes: []string{"application/x-npy"}, VectorsOnly: true},
	{Name: "Fvecs", MediaTypes: []string{"application/x-fvecs"}, VectorsOnly: true},
	{Name: "Bvecs", MediaTypes: []string{"application/x-bvecs"}, VectorsOnly: true},
}

// FileFormats returns every FileFormat.
func FileFormats() []FileFormat { return slices.Clone(fileFormats) }

// FormatOf returns the format that a media type stands for.
func FormatOf(mediaType string) (FileFormat, error) {
	var known []string
	for _, format := range fileFormats {
		if slices.Contains(format.MediaTypes, mediaType) {
			return format, nil
		}
		known = append(known, format.MediaTypes[0])
	}
	return FileFormat{}, errcode.UnknownFormat.Errorf("the content type %q is not one of %s", mediaType, strings.Join(known, ", "))
}
