package console

import (
	"errors"
	"io"
	"slices"
	"strings"

	"searchd/sql/ast"
	"searchd/sql/parser"
)

// statement is one of a script, without what only the client understands.
type statement struct {
	text     string
	vertical bool // it ended in \G
	ended    bool // by a semicolon or \G
	hasRows  bool // in a format, up to the end of the script
	outfile  *outfile
	// wantsData is set for an INSERT that stops where its rows would begin. data gives them.
	wantsData bool
	data      io.Reader
}

func (s statement) body() io.Reader {
	if s.data == nil {
		return strings.NewReader(s.text)
	}
	return io.MultiReader(strings.NewReader(strings.TrimSpace(s.text)+"\n"), s.data)
}

// split returns the statements of a script. params fills each {name:Identifier}.
func split(script string, params map[string]string) (statements []statement, err error) {
	for script != "" {
		var s statement
		if s, script, err = cutStatement(script, params); err != nil {
			return nil, err
		}
		if s.text != "" {
			statements = append(statements, s)
		}
	}
	return statements, nil
}

func cutStatement(script string, params map[string]string) (s statement, rest string, err error) {
	var first, previous parser.Token
	end, into, dataAt := len(script), -1, -1
	for t := range parser.Tokens(script) {
		if s.vertical = previous.Is(`\`) && t.Text == "G"; s.vertical || t.Is(";") {
			if s.ended, end, rest = true, t.Start, script[t.End:]; s.vertical {
				end = previous.Start
			}
			break
		}
		if first.End == 0 {
			first = t
		}
		switch {
		case dataAt >= 0:
		case first.Is("INSERT") && (t.Is("VALUES") || previous.Is("FORMAT")) && isInsertHead(script[:t.End], params):
			// Rows in a format have no quoting that SQL knows, so they take the rest of the script.
			if dataAt = t.End; !t.Is("VALUES") && hasRows(script[dataAt:]) {
				return statement{text: script[first.Start:], hasRows: true}, "", nil
			}
		case previous.Is("INTO") && t.Is("OUTFILE"):
			into = previous.Start
		}
		previous = t
	}
	if first.End == 0 {
		return s, rest, nil
	}
	s.text, s.wantsData = script[first.Start:end], previous.End == dataAt
	if into >= 0 {
		err = s.cutOutfile(into - first.Start)
	}
	return s, rest, err
}

// isInsertHead reports whether text is an INSERT up to where its rows begin.
func isInsertHead(text string, params map[string]string) bool {
	parsed, _ := parser.ParseWithNames(text, params) // the server reports what is wrong
	insert, ok := parsed.(*ast.Insert)
	return ok && insert.Select == nil
}

// hasRows reports whether what follows the name of a format is more than the statement's semicolon.
func hasRows(rest string) bool {
	return strings.TrimSpace(rest) != "" && !strings.HasPrefix(strings.TrimLeft(rest, " \t"), ";")
}

// cutOutfile blanks the INTO OUTFILE clause at an offset, so that errors keep their positions.
func (s *statement) cutOutfile(at int) error {
	clause := append(slices.Collect(parser.Tokens(s.text[at:]))[2:], parser.Token{}, parser.Token{})
	if clause[0].Kind != parser.String {
		return nil // such as INSERT INTO outfile
	}
	s.outfile = &outfile{path: clause[0].Text, appends: clause[1].Is("APPEND"), replaces: clause[1].Is("TRUNCATE")}
	if s.outfile.appends || s.outfile.replaces {
		clause = clause[1:]
	}
	if clause[1].Is("COMPRESSION") || clause[1].Is("AND") {
		return errors.New("INTO OUTFILE does not support AND STDOUT or COMPRESSION; a name such as rows.csv.gz compresses")
	}
	s.text = s.text[:at] + strings.Repeat(" ", clause[0].End) + s.text[at+clause[0].End:]
	return nil
}
