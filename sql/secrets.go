package sql

import (
	"net/url"
	"slices"
	"strings"

	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/parser"
)

// secrets are the passwords and keys that a statement has used. A library or a remote server may repeat one in an error.
type secrets struct{ values []string }

func (s *secrets) note(node ast.Node) {
	s.values = append(s.values, parser.Secrets(ast.Format(node))...)
}

// hide returns err, or one of the same class if its message holds a secret.
func (s *secrets) hide(err error) error {
	const shortest = 4 // hiding less would garble the message, and show what was hidden
	if err == nil {
		return nil
	}
	message := parser.MaskSecrets(err.Error())
	for _, value := range s.values {
		if len(value) >= shortest {
			message = strings.NewReplacer(value, parser.Hidden, url.QueryEscape(value), parser.Hidden).Replace(message)
		}
	}
	if message == err.Error() {
		return err
	}
	return errcode.Of(err).Errorf("%s", message)
}

// masked returns lines without the secrets of outside sources.
func masked(lines []string) []string {
	lines = slices.Clone(lines)
	for i, line := range lines {
		lines[i] = parser.MaskSecrets(line)
	}
	return lines
}

func maskedStatement(s ast.Statement) ast.Statement {
	if text := ast.Format(s); len(parser.Secrets(text)) > 0 {
		if reread, err := parser.Parse(parser.MaskSecrets(text)); err == nil {
			return reread
		}
	}
	return s
}
