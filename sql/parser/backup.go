package parser

import (
	"slices"
	"strings"

	"searchd/sql/ast"
)

// backup reads a BACKUP or a RESTORE.
func (p *parser) backup() ast.Statement {
	s, preposition := &ast.Backup{Restore: p.at("RESTORE")}, "TO"
	if p.next(); s.Restore {
		preposition = "FROM"
	}
	s.Items = commaList(p, p.backupItem)
	p.refuse("", "ON CLUSTER")
	p.expect(preposition)
	s.Place = p.word("File, Disk, S3 or AzureBlobStorage")
	for more := p.accept("SETTINGS"); more; more = p.accept(",") {
		p.backupSetting(s)
	}
	p.refuse("a backup or a restore that is ", "ASYNC")
	p.accept("SYNC")
	return s
}

func (p *parser) backupItem() (item ast.BackupItem) {
	switch {
	case p.accept("TABLE", "VIEW", "DICTIONARY"):
		if item.Table = p.tableName(); p.accept("AS") {
			item.As = p.tableName()
		}
		p.refuse("a backup or a restore of single ", "PARTITIONS", "PARTITION")
		return item
	case p.accept("DATABASE"):
		if item.Table.Database = p.databaseName(); p.accept("AS") {
			item.As.Database = p.databaseName()
		}
	case p.accept("ALL"):
		if p.accept("EXCEPT DATABASES", "EXCEPT DATABASE") {
			item.ExceptDatabases = exceptions(p, p.databaseName)
		}
	default:
		p.refuseWord("a backup or a restore of a ", "TABLE, DATABASE or ALL", "TEMPORARY TABLE")
	}
	if p.accept("EXCEPT TABLES", "EXCEPT TABLE") {
		item.ExceptTables = exceptions(p, p.tableName)
	}
	return item
}

// exceptions is commaList, but stops at a comma that leads to the next item of a backup.
func exceptions[T any](p *parser, name func() T) []T {
	names := []T{name()}
	for !p.at(", TABLE", ", VIEW", ", DICTIONARY", ", DATABASE") && p.accept(",") {
		names = append(names, name())
	}
	return names
}

// backupSetting takes the settings of a backup itself, and leaves the others to the statement.
func (p *parser) backupSetting(s *ast.Backup) {
	for _, name := range []string{"base_backup", "password", "compression_method", "compression_level", "id", "create_table", "create_database"} {
		if p.at(strings.ToUpper(name)) {
			p.unsupported("the backup setting " + name)
		}
	}
	setting := p.setting()
	value := ""
	if setting.Value != nil {
		value = strings.Trim(p.formatted(setting.Value), "'")
	}
	isOn := func() bool {
		if value != "0" && value != "false" && value != "1" && value != "true" {
			p.syntaxError(setting.Name + " is 0 or 1")
		}
		return value == "1" || value == "true"
	}
	switch setting.Name {
	case "structure_only":
		s.StructureOnly = isOn()
	case "create_function":
		s.CreateFunction = strings.ReplaceAll(strings.ToLower(value), "-", " ")
		if !slices.Contains([]string{ast.MustCreate, ast.CreateIfNotExists, ast.CreateOrReplace}, s.CreateFunction) {
			p.syntaxError("create_function is 'create', 'if not exists' or 'replace'")
		}
	case "async", "allow_non_empty_tables", "allow_different_table_def", "allow_different_database_def":
		if isOn() {
			p.unsupported("the backup setting " + setting.Name)
		}
	default:
		s.Settings = append(s.Settings, setting)
	}
}

// check reads the rest of a CHECK statement.
func (p *parser) check() ast.Statement {
	s := &ast.Check{}
	if p.accept("ALL TABLES") {
		return s
	}
	if !p.accept("TABLE") {
		p.refuseWord("CHECK ", "TABLE or ALL TABLES", "DATABASE", "GRANT")
	}
	if s.Table = p.localTable(); p.accept("PART") {
		s.Part = p.stringLiteral()
	}
	p.refuse("CHECK TABLE ... ", "PARTITION")
	return s
}
