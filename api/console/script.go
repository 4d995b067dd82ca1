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
	var previous parser.Token
	start, end, into, dataAt := -1, len(script), -1, -1
	for t := range parser.Tokens(script) {
		if s.vertical = previous.Is(`\`) && t.Text == "G"; s.vertical || t.Is(";") {
			if s.ended, end, rest = true, t.Start, script[t.End:]; s.vertical {
				end = previous.Start
			}
			break
		}
		if start < 0 {
			var isSQL bool
			if start = t.Start; t.Is("INSERT") {
				dataAt, isSQL = findData(script, params)
			}
			// Rows in a format have no quoting that SQL knows, so they take the rest of the script.
			if dataAt >= 0 && !isSQL && hasRows(script, dataAt) {
				return statement{text: script[start:], hasRows: true}, "", nil
			}
		}
		if previous.Is("INTO") && t.Is("OUTFILE") && dataAt < 0 {
			into = previous.Start
		}
		previous = t
	}
	if start < 0 {
		return s, rest, nil
	}
	s.text, s.wantsData = script[start:end], dataAt >= 0 && previous.End <= dataAt
	if into >= 0 {
		err = s.cutOutfile(into - start)
	}
	return s, rest, err
}

// findData returns where the rows of an INSERT begin, or -1, and whether they are VALUES.
func findData(script string, params map[string]string) (offset int, isSQL bool) {
	parsed, _ := parser.ParseWithNames(script, params) // the server reports what is wrong
	if insert, ok := parsed.(*ast.Insert); ok && insert.Select == nil {
		return insert.DataOffset, strings.EqualFold(insert.DataFormat, "Values")
	}
	return -1, false
}

// hasRows reports whether anything follows the name of an INSERT's format, other than a semicolon on the same line.
func hasRows(script string, offset int) bool {
	rest := script[offset:]
	return strings.TrimSpace(rest) != "" && (rest[0] != ';' || script[offset-1] == '\n')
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
