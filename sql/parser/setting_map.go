package parser

import (
	"strings"

	"searchd/sql/ast"
)

// settingMap reads {'key': 'value', ...}, which is kept as text.
func (p *parser) settingMap() ast.Expr {
	quoted := func() string { return ast.Format(ast.NewString(p.stringLiteral())) }
	var entries []string
	if p.expect("{"); !p.at("}") {
		entries = commaList(p, func() string {
			key := quoted()
			p.expect(":")
			return key + ":" + quoted()
		})
	}
	p.expect("}")
	return ast.NewString("{" + strings.Join(entries, ",") + "}")
}
