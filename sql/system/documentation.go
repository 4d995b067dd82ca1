package system

import (
	"regexp"
	"slices"
	"strings"

	"searchd/engine/types"
	"searchd/loaders"
	"searchd/sql/aggregate"
	"searchd/sql/binder"
	"searchd/sql/ddl"
	"searchd/sql/external"
	"searchd/sql/function"
	"searchd/sql/settings"
)

// article is the documentation of one thing, in Markdown. Its source is the package that declares the thing.
type article struct{ name, kind, description, source, aliasTo string }

var articleFields = []field[article]{
	text("name", func(a article) string { return a.name }),
	text("type", func(a article) string { return a.kind }),
	text("description", func(a article) string { return a.description }),
	text("source", func(a article) string { return a.source }),
	text("alias_to", func(a article) string { return a.aliasTo }),
}

var namedArticleFields = []field[article]{
	text("name", func(a article) string { return a.name }),
	text("description", func(a article) string { return a.description }),
}

func articlesOf(kind string) func(Context) ([]article, error) {
	return func(c Context) ([]article, error) {
		all, err := listArticles(c)
		return slices.DeleteFunc(all, func(a article) bool { return a.kind != kind }), err
	}
}

type articles []article

func (list *articles) add(kind, source, name, description string, aliases ...string) {
	*list = append(*list, article{name, kind, description, source, ""})
	for _, alias := range aliases {
		*list = append(*list, article{alias, kind, "Alias of `" + name + "`.", source, name})
	}
}

// addSource describes an outside source under each of the names that it goes by.
func (list *articles) addSource(s external.Source) {
	engineKind := "Table Engine"
	if s.OpenCatalog != nil {
		engineKind = "Database Engine"
	}
	for _, use := range [][2]string{{"Table Function", s.Function}, {engineKind, s.Engine}} {
		if kind, name := use[0], use[1]; name != "" {
			list.add(kind, "sql/external", name, describeCall(name+"("+s.Syntax+"): "+s.Doc, function.Example{SQL: s.Example}))
		}
	}
}

func listArticles(c Context) ([]article, error) {
	var list articles
	for _, f := range allFunctions() {
		kind := "Function"
		if f.isAggregate {
			kind = "Aggregate Function"
		}
		list.add(kind, f.source, f.name, describeCall(f.doc, f.example), f.aliases...)
	}
	for _, f := range aggregate.Combinators() {
		list.add("Aggregate Function Combinator", "sql/aggregate", f.Suffix, describeCall(f.Doc, f.Example))
	}
	for _, f := range binder.TableFunctions() {
		list.add("Table Function", "sql/binder", f.Name, describeCall(f.Doc, f.Example), f.Aliases...)
	}
	for _, e := range ddl.Engines() {
		list.add("Table Engine", "sql/ddl", e.Name, prose(e.Doc))
	}
	for _, s := range c.Sources {
		list.addSource(s)
	}
	for _, f := range types.Families() {
		list.add("Data Type", "engine/types", f.Name, prose(f.Doc), f.Aliases...)
	}
	for _, f := range loaders.Formats() {
		list.add("Format", "loaders", f.Name, describeFormat(f), f.Aliases...)
	}
	for _, d := range settings.All() {
		list.add("Setting", "sql/settings", d.Name, describeSetting(d), d.Aliases...)
	}
	own := tables()
	for _, name := range Tables() {
		list.add("System Table", "sql/system", name, describeTable(name, own[name].header))
	}
	return list, nil
}

// markup escapes what Markdown would not read as text. Backquotes keep their meaning.
var markup = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `<`, `\<`, `[`, `\[`, `&`, `\&`, `~`, `\~`)

// prose turns the plain text of a declaration into Markdown. The text may end with a formula, as TeX between $$.
func prose(doc string) string {
	doc, formula, hasFormula := strings.Cut(doc, " $$")
	pieces := strings.Split(doc, "`")
	for i := 0; i < len(pieces); i += 2 {
		pieces[i] = markup.Replace(pieces[i])
	}
	if doc = strings.Join(pieces, "`"); hasFormula {
		doc += fenced("math", strings.TrimSuffix(formula, "$$"))
	}
	return doc
}

func fenced(language, code string) string { return "\n\n```" + language + "\n" + code + "\n```" }

// signature matches the call that opens "f(x): What it is." or "f(p)(x) is what it is."
var signature = regexp.MustCompile(`^(\w+(?:\((?:[^()]|\([^()]*\))*\))+)(: )?`)

func describeCall(doc string, example function.Example) string {
	var opening string
	if found := signature.FindStringSubmatch(doc); found != nil {
		if opening, doc = "`"+found[1]+"`", doc[len(found[0]):]; found[2] != "" {
			opening += "\n\n"
		}
	}
	description := opening + prose(doc)
	if example.SQL != "" {
		description += "\n\n## Example" + fenced("sql", example.SQL)
	}
	if example.Want != "" {
		description += fenced("response", example.Want)
	}
	return description
}

func describeFormat(f *loaders.Format) string {
	answer := map[bool]string{true: "yes", false: "no"}
	return prose(f.Doc) + "\n\n| Input | Output | Content type |\n|---|---|---|\n| " +
		answer[f.CanRead()] + " | " + answer[f.CanWrite()] + " | " + prose(f.ContentType) + " |"
}

func describeSetting(d settings.Declaration) string {
	value := "empty"
	if d.Default != "" {
		value = "`" + d.Default + "`"
	}
	return prose(d.Doc) + "\n\n| Type | Default |\n|---|---|\n| " + d.Type + " | " + value + " |"
}

func describeTable(name string, columns []types.Field) string {
	var rows strings.Builder
	for _, c := range columns {
		rows.WriteString("\n| " + c.Name + " | `" + c.Type.String() + "` |")
	}
	return "A table of the system database.\n\n| Column | Type |\n|---|---|" + rows.String() +
		"\n\n## Example" + fenced("sql", "SELECT * FROM "+Database+"."+name+" LIMIT 10")
}
