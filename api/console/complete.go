package console

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/reeflective/readline"

	"searchd/loaders"
)

var keywords = strings.Fields(`ADD ALL ALTER AND ANTI ANY APPEND ARRAY AS ASC ASOF BETWEEN BY CASE CAST CODEC COLUMN COMMENT CREATE CROSS
	DATABASE DATABASES DEFAULT DELETE DESC DESCRIBE DISTINCT DROP ELSE END ENGINE EXCEPT EXISTS EXPLAIN FALSE FINAL FORMAT FROM FULL GROUP
	HAVING IF ILIKE IN INDEX INNER INSERT INTERSECT INTERVAL INTO IS JOIN KEY KILL LEFT LIKE LIMIT MATERIALIZED MODIFY NOT NULL OFFSET ON
	OPTIMIZE OR ORDER OUTFILE OVER PARTITION PREWHERE PRIMARY QUALIFY QUERY RECURSIVE RENAME REPLACE RIGHT SELECT SEMI SET SETTINGS SHOW
	TABLE TABLES TEMPORARY THEN TO TOTALS TRUE TRUNCATE TYPE UNION UNIQUE UPDATE USE USING VALUES VIEW WHEN WHERE WINDOW WITH`)

// namesQuery lists the names that need no quotes, each with its kind.
const namesQuery = `SELECT DISTINCT name, kind FROM (
	SELECT name, 'column' AS kind FROM system.columns WHERE lower(database) NOT IN ('system', 'information_schema')
	UNION ALL SELECT name, 'table' FROM system.tables
	UNION ALL SELECT name, 'database' FROM system.databases
	UNION ALL SELECT name, 'function' FROM system.functions
	UNION ALL SELECT name, 'type' FROM system.data_type_families
	UNION ALL SELECT name, 'engine' FROM system.table_engines
	UNION ALL SELECT name, 'format' FROM system.formats
	UNION ALL SELECT name, 'setting' FROM system.settings
) WHERE match(name, '^[A-Za-z_][A-Za-z0-9_]*$')`

// kindsAfter says what alone can follow a keyword.
var kindsAfter = map[string][]string{
	"FROM": {"table", "database"}, "JOIN": {"table", "database"}, "TABLE": {"table", "database"}, "INTO": {"table", "database"},
	"USE": {"database"}, "FORMAT": {"format"}, "SET": {"setting"}, "SETTINGS": {"setting"},
}

var lastWords = regexp.MustCompile(`(?:(\w+)\s+)?(\w*)$`)

// names is what completion offers. They are fetched when first wanted after each statement.
type names struct {
	connection *connection
	known      []readline.Completion
}

func (n *names) forget() { n.known = nil }

func (n *names) load(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	listed, err := n.connection.fetch(ctx, nil, namesQuery)
	if err != nil {
		return err
	}
	for line := range strings.Lines(listed) {
		name, kind, _ := strings.Cut(strings.Map(loaders.Visible, strings.TrimSpace(line)), "\t")
		n.known = append(n.known, readline.Completion{Value: name, Tag: kind})
	}
	for _, keyword := range keywords {
		n.known = append(n.known, readline.Completion{Value: keyword, Tag: "keyword"})
	}
	return nil
}

// complete returns the names that could end a text. Those that suit the word before are preferred.
func (n *names) complete(ctx context.Context, text string) readline.Completions {
	words := lastWords.FindStringSubmatch(text)
	kinds, prefix := kindsAfter[strings.ToUpper(words[1])], words[2]
	if prefix == "" && kinds == nil {
		return readline.Completions{}
	}
	if n.known == nil {
		if err := n.load(ctx); err != nil {
			return readline.CompleteMessage("%s", strings.Map(loaders.Visible, err.Error()))
		}
	}
	var matching, suited []readline.Completion
	for _, name := range n.known {
		if len(name.Value) >= len(prefix) && strings.EqualFold(name.Value[:len(prefix)], prefix) {
			if matching = append(matching, name); slices.Contains(kinds, name.Tag) {
				suited = append(suited, name)
			}
		}
	}
	if suited != nil {
		matching = suited
	}
	completions := readline.CompleteRaw(matching)
	completions.PREFIX = prefix
	return completions
}
