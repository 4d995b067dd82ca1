package ast

func (s *Alter) print(p *printer) {
	p.table("ALTER TABLE ", s.Table)
	p.text(" ")
	list(p, s.Commands, func(c AlterCommand) {
		// A command that ends in a list would take in the next.
		enclosed := len(s.Commands) > 1 && (c.Settings != nil || c.TTL != nil) || c.Query != nil
		p.textIf(enclosed, "(")
		c.print(p)
		p.textIf(enclosed, ")")
	})
	s.printTo(p)
}

var alterVerbs = [...]string{
	AddColumn: "ADD COLUMN ", DropColumn: "DROP COLUMN ", ModifyColumn: "MODIFY COLUMN ", RemoveCodec: "MODIFY COLUMN ",
	AddIndex: "ADD INDEX ", DropIndex: "DROP INDEX ", MaterializeIndex: "MATERIALIZE INDEX ", ClearIndex: "CLEAR INDEX ",
	DeleteWhere: "DELETE", UpdateWhere: "UPDATE ", RemoveDefault: "MODIFY COLUMN ", RenameColumn: "RENAME COLUMN ",
	ClearColumn: "CLEAR COLUMN ", MaterializeColumn: "MATERIALIZE COLUMN ", AddConstraint: "ADD CONSTRAINT ",
	DropConstraint: "DROP CONSTRAINT ", ModifyComment: "MODIFY COMMENT ", ModifySettings: "MODIFY SETTING",
	ModifyQuery: "MODIFY QUERY ", ModifyOrderBy: "MODIFY ORDER BY ", MaterializeTTL: "MATERIALIZE TTL",
	MaterializeStatistics: "MATERIALIZE STATISTICS ALL", DropPartition: "DROP", DetachPartition: "DETACH",
	AttachPartition: "ATTACH", ReplacePartition: "REPLACE", MovePartition: "MOVE", DropDetached: "DROP DETACHED", DropPart: "DROP PART ",
}

func (c AlterCommand) print(p *printer) {
	p.text(alterVerbs[c.Kind])
	if c.Guarded {
		p.text("IF ")
		p.textIf(c.Kind == AddColumn || c.Kind == AddIndex || c.Kind == AddConstraint, "NOT ")
		p.text("EXISTS ")
	}
	c.printSubject(p)
	p.textIf(c.First, " FIRST")
	if c.After != "" {
		p.clause(" AFTER ", NewIdent(c.After))
	}
	p.textIf(c.Partition != nil && c.Kind < DropPartition, " IN")
	p.partition(" ", c.Partition)
	p.clause(" WHERE ", c.Where)
	if c.Kind == MovePartition {
		p.table(" TO TABLE ", *c.Table)
	} else if c.Table != nil {
		p.table(" FROM ", *c.Table)
	}
}

func (c AlterCommand) printSubject(p *printer) {
	switch c.Kind {
	case AddColumn, DropColumn, ModifyColumn, RemoveCodec, ClearColumn, MaterializeColumn:
		p.column(c.Column)
		p.textIf(c.Kind == RemoveCodec, " REMOVE CODEC")
	case RemoveDefault:
		p.name(c.Column.Name)
		p.text(" REMOVE ", c.Column.Kind)
	case RenameColumn:
		p.name(c.Column.Name)
		p.clause(" TO ", NewIdent(c.Text))
	case AddIndex:
		p.index(c.Index)
	case DropIndex, MaterializeIndex, ClearIndex:
		p.name(c.Index.Name)
	case UpdateWhere:
		list(p, c.Assignments, func(a Assignment) {
			p.name(a.Column)
			p.clause(" = ", a.Value)
		})
	case AddConstraint, DropConstraint:
		p.constraint(c.Constraint)
	case ModifyComment, DropPart:
		p.text(QuoteString(c.Text))
	case ModifySettings:
		p.settings(" ", c.Settings)
	case ModifyQuery:
		c.Query.print(p)
	case ModifyOrderBy:
		c.Key.print(p)
	case ModifyTTL:
		p.textIf(c.TTL == nil, "REMOVE TTL")
		p.ttl("MODIFY TTL ", c.TTL)
	}
}
