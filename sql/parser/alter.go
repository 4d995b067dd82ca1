package parser

import (
	"strings"

	"searchd/sql/ast"
)

func (p *parser) alter() ast.Statement {
	return &ast.Alter{Table: p.localTable(), Commands: commaList(p, func() ast.AlterCommand {
		enclosed := p.accept("(")
		command := p.alterCommand()
		p.refuse("ALTER TABLE ... ", "IN PARTITION")
		if enclosed {
			p.expect(")")
		}
		return command
	})}
}

func (p *parser) alterCommand() ast.AlterCommand {
	for _, read := range []func() (ast.AlterCommand, bool){p.alterColumn, p.alterElement, p.alterProperty, p.alterRows} {
		if c, ok := read(); ok {
			return c
		}
	}
	if p.at("ADD", "DROP", "MODIFY", "RENAME", "CLEAR", "MATERIALIZE", "ATTACH", "DETACH", "REPLACE", "MOVE", "RESET",
		"REMOVE", "ALTER", "APPLY") && p.peek().kind == wordToken {
		p.unsupported("ALTER TABLE ... " + strings.ToUpper(p.tok.text+" "+p.peek().text))
	}
	p.refuseWord("ALTER TABLE ... ", "a change, such as ADD COLUMN or ADD INDEX", "FREEZE", "UNFREEZE", "FETCH")
	return ast.AlterCommand{}
}

func (p *parser) alterColumn() (c ast.AlterCommand, ok bool) {
	named := func(kind ast.AlterKind) ast.AlterCommand {
		return ast.AlterCommand{Kind: kind, Guarded: p.accept("IF EXISTS"), Column: ast.ColumnDef{Name: p.storedName()}}
	}
	switch {
	case p.accept("ADD COLUMN"):
		c = ast.AlterCommand{Kind: ast.AddColumn, Guarded: p.accept("IF NOT EXISTS"), Column: p.typedColumnDef()}
		p.position(&c)
	case p.accept("DROP COLUMN"):
		c = named(ast.DropColumn)
	case p.accept("MODIFY COLUMN"):
		c = p.modifyColumn()
	case p.accept("ALTER COLUMN"):
		c = named(ast.ModifyColumn)
		p.expect("TYPE")
		c.Column.Type = p.dataType()
	case p.accept("COMMENT COLUMN"):
		c = named(ast.ModifyColumn)
		c.Column.Comment = new(p.stringLiteral())
	case p.accept("RENAME COLUMN"):
		c = named(ast.RenameColumn)
		p.expect("TO")
		c.Text = p.storedName()
	case p.accept("CLEAR COLUMN"):
		c = named(ast.ClearColumn)
		c.Partition = p.inPartition()
	case p.accept("MATERIALIZE COLUMN"):
		c = named(ast.MaterializeColumn)
		c.Partition = p.inPartition()
	default:
		return c, false
	}
	return c, true
}

// alterElement reads a change of an index or a constraint.
func (p *parser) alterElement() (c ast.AlterCommand, ok bool) {
	switch {
	case p.accept("ADD INDEX"):
		c = ast.AlterCommand{Kind: ast.AddIndex, Guarded: p.accept("IF NOT EXISTS"), Index: p.indexDef()}
		p.position(&c)
	case p.accept("DROP INDEX"):
		c = p.indexCommand(ast.DropIndex)
	case p.accept("MATERIALIZE INDEX"):
		c = p.indexCommand(ast.MaterializeIndex)
	case p.accept("CLEAR INDEX"):
		c = p.indexCommand(ast.ClearIndex)
	case p.accept("ADD CONSTRAINT"):
		c = ast.AlterCommand{Kind: ast.AddConstraint, Guarded: p.accept("IF NOT EXISTS"), Constraint: p.constraint()}
	case p.accept("DROP CONSTRAINT"):
		c = ast.AlterCommand{Kind: ast.DropConstraint, Guarded: p.accept("IF EXISTS"), Constraint: ast.Constraint{Name: p.name("a constraint name")}}
	default:
		return c, false
	}
	return c, true
}

// alterProperty reads a change of the table as a whole.
func (p *parser) alterProperty() (c ast.AlterCommand, ok bool) {
	switch {
	case p.accept("MODIFY COMMENT"):
		c = ast.AlterCommand{Kind: ast.ModifyComment, Text: p.stringLiteral()}
	case p.accept("MODIFY SETTING"):
		c = ast.AlterCommand{Kind: ast.ModifySettings, Settings: commaList(p, p.setting)}
	case p.accept("RESET SETTING"):
		c = ast.AlterCommand{Kind: ast.ModifySettings, Settings: commaList(p, func() ast.Setting { return ast.Setting{Name: p.name("the name of a setting")} })}
	case p.accept("MODIFY QUERY"):
		c = ast.AlterCommand{Kind: ast.ModifyQuery, Query: p.query()}
	case p.accept("MODIFY ORDER BY"):
		c = ast.AlterCommand{Kind: ast.ModifyOrderBy, Key: p.expr()}
	case p.accept("MODIFY TTL"):
		c = ast.AlterCommand{Kind: ast.ModifyTTL, TTL: commaList(p, p.ttlRule)}
	case p.accept("REMOVE TTL"):
		c.Kind = ast.ModifyTTL
	case p.accept("MATERIALIZE TTL"):
		c.Kind = ast.MaterializeTTL
	case p.accept("MATERIALIZE STATISTICS ALL"):
		c.Kind = ast.MaterializeStatistics
	default:
		return c, false
	}
	return c, true
}

func (p *parser) alterRows() (c ast.AlterCommand, ok bool) {
	switch {
	case p.accept("DELETE"):
		c = p.mutation(ast.AlterCommand{Kind: ast.DeleteWhere})
	case p.accept("UPDATE"):
		c = p.update()
	case p.accept("DROP PARTITION"):
		c = ast.AlterCommand{Kind: ast.DropPartition, Partition: p.partition()}
	case p.accept("DROP DETACHED PARTITION"):
		c = ast.AlterCommand{Kind: ast.DropDetached, Partition: p.partition()}
	case p.accept("DROP PART"):
		c = ast.AlterCommand{Kind: ast.DropPart, Text: p.stringLiteral()}
	case p.accept("DETACH PARTITION"):
		c = ast.AlterCommand{Kind: ast.DetachPartition, Partition: p.partition()}
	case p.accept("ATTACH PARTITION"):
		if c = (ast.AlterCommand{Kind: ast.AttachPartition, Partition: p.partition()}); p.accept("FROM") {
			c.Table = new(p.tableName())
		}
	case p.accept("REPLACE PARTITION"):
		c = ast.AlterCommand{Kind: ast.ReplacePartition, Partition: p.partition()}
		p.expect("FROM")
		c.Table = new(p.tableName())
	case p.accept("MOVE PARTITION"):
		c = ast.AlterCommand{Kind: ast.MovePartition, Partition: p.partition()}
		p.refuse("MOVE PARTITION ... ", "TO DISK", "TO VOLUME")
		p.expect("TO TABLE")
		c.Table = new(p.tableName())
	default:
		return c, false
	}
	return c, true
}

func (p *parser) update() ast.AlterCommand {
	return p.mutation(ast.AlterCommand{Kind: ast.UpdateWhere, Assignments: commaList(p, func() ast.Assignment {
		name := p.storedName()
		p.expect("=")
		return ast.Assignment{Column: name, Value: p.expr()}
	})})
}

// mutation reads which rows a DELETE or an UPDATE is of.
func (p *parser) mutation(c ast.AlterCommand) ast.AlterCommand {
	c.Partition = p.inPartition()
	p.expect("WHERE")
	c.Where = p.expr()
	return c
}

func (p *parser) inPartition() *ast.Partition {
	if p.accept("IN PARTITION") {
		return p.partition()
	}
	return nil
}

func (p *parser) partition() *ast.Partition {
	if p.accept("ALL") {
		return &ast.Partition{}
	}
	return &ast.Partition{ID: p.accept("ID"), Value: p.expr()}
}

func (p *parser) indexCommand(kind ast.AlterKind) ast.AlterCommand {
	c := ast.AlterCommand{Kind: kind, Guarded: p.accept("IF EXISTS"), Index: ast.IndexDef{Name: p.name("an index name")}}
	if kind == ast.MaterializeIndex {
		p.inPartition() // a part holds many partitions, and its index covers them all
	}
	return c
}

func (p *parser) modifyColumn() ast.AlterCommand {
	c := ast.AlterCommand{Kind: ast.ModifyColumn, Guarded: p.accept("IF EXISTS")}
	if p.peek().is("ADD") {
		p.unsupported("MODIFY COLUMN ... ADD ENUM VALUES")
	}
	c.Column = p.columnDef()
	if def := c.Column; def.Type == "" && def.Default == nil && def.Kind == "" && def.Comment == nil && def.Codecs == nil && def.TTL == nil {
		switch {
		case p.accept("REMOVE CODEC"):
			c.Kind = ast.RemoveCodec
			return c
		case p.accept("REMOVE COMMENT"):
			c.Column.Comment = new("")
		case p.at("REMOVE DEFAULT", "REMOVE MATERIALIZED", "REMOVE ALIAS", "REMOVE TTL") && p.accept("REMOVE"):
			c.Kind, c.Column.Kind = ast.RemoveDefault, strings.ToUpper(p.name("a kind of column"))
			return c
		case !p.at("FIRST", "AFTER"):
			p.refuseWord("MODIFY COLUMN ... ", "a data type, DEFAULT, COMMENT, CODEC, TTL or REMOVE", "MODIFY SETTING", "RESET SETTING")
		}
	}
	p.position(&c)
	return c
}

func (p *parser) position(c *ast.AlterCommand) {
	if c.First = p.accept("FIRST"); !c.First && p.accept("AFTER") {
		c.After = p.storedName()
	}
}

func (p *parser) deleteFrom() ast.Statement {
	table, c := p.localTable(), p.mutation(ast.AlterCommand{Kind: ast.DeleteWhere})
	if c.Partition != nil {
		return &ast.Alter{Table: table, Commands: []ast.AlterCommand{c}}
	}
	return &ast.Delete{Table: table, Where: c.Where}
}
