package sqlhttp

import (
	"cmp"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"slices"
	"strings"

	"searchd/api/httpbody"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/binder"
)

const (
	maxFormBytes = 64 << 20
	maxFormFiles = 100
)

// readForm takes the statement and its parameters from the fields of a multipart body, and tables from its files.
func (q *request) readForm(body io.Reader, contentType string) error {
	_, attributes, err := mime.ParseMediaType(contentType)
	if err != nil {
		return badForm(err)
	}
	limited := &io.LimitedReader{R: body, N: maxFormBytes}
	files := map[string]string{}
	for form := multipart.NewReader(limited, attributes["boundary"]); ; {
		part, err := form.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a form that was cut short
			return q.attach(files)
		}
		var value strings.Builder
		if err == nil {
			_, err = io.Copy(&value, part)
		}
		switch {
		case limited.N == 0:
			return errcode.LimitExceeded.Errorf("%w: the limit of a form is %d bytes", httpbody.ErrTooLarge, maxFormBytes)
		case err != nil:
			return badForm(err)
		case !isFile(part):
			err = q.set(part.FormName(), value.String())
		case files[part.FormName()] != "":
			err = errcode.TableAlreadyExists.Errorf("the form has two files named %q", part.FormName())
		case len(files) == maxFormFiles:
			err = errcode.LimitExceeded.Errorf("a form holds at most %d files", maxFormFiles)
		default:
			files[part.FormName()] = value.String()
		}
		if err != nil {
			return err
		}
	}
}

// isFile also counts a file with an empty name, which clickhouse-go sends.
func isFile(part *multipart.Part) bool {
	_, attributes, _ := mime.ParseMediaType(part.Header.Get("Content-Disposition"))
	_, named := attributes["filename"]
	return named
}

// attach makes a table of each file, as the parameters that begin with its name describe it.
func (q *request) attach(files map[string]string) error {
	q.attached = make(map[string]binder.Attachment, len(files))
	for name, data := range files {
		structure, list := q.takeSetting(name+"_structure"), q.takeSetting(name+"_types")
		if structure == "" && list != "" {
			tuple, err := types.Parse("Tuple(" + list + ")")
			if err != nil {
				return err
			}
			columns := make([]string, len(tuple.Fields))
			for i, field := range tuple.Fields {
				columns[i] = fmt.Sprintf("_%d %s", i+1, field.Type)
			}
			structure = strings.Join(columns, ", ")
		}
		format := cmp.Or(q.takeSetting(name+"_format"), "TabSeparated")
		q.attached[name] = binder.Attachment{Format: format, Structure: cmp.Or(structure, "auto"), Data: data}
	}
	return nil
}

// takeSetting returns and removes a parameter that was taken for a setting.
func (q *request) takeSetting(name string) (value string) {
	q.settings = slices.DeleteFunc(q.settings, func(setting [2]string) bool {
		if setting[0] == name {
			value = setting[1]
		}
		return setting[0] == name
	})
	return value
}

func badForm(err error) error {
	return errcode.BadArguments.Errorf("cannot read the multipart body: %w", err)
}
