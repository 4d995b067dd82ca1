package system

import (
	"searchd/engine/types"
	"searchd/loaders"
	"searchd/sql/ddl"
)

var engineFields = []field[ddl.TableEngine]{
	text("name", func(e ddl.TableEngine) string { return e.Name }),
	text("description", func(e ddl.TableEngine) string { return e.Doc }),
}

func listEngines(Context) ([]ddl.TableEngine, error) { return ddl.Engines(), nil }

// article is the documentation of one thing.
type article struct{ name, kind, description string }

var articleFields = []field[article]{
	text("name", func(a article) string { return a.name }),
	text("type", func(a article) string { return a.kind }),
	text("description", func(a article) string { return a.description }),
}

func appendArticles[T any](articles []article, c Context, list func(Context) ([]entry[T], error), describe func(T) (kind, doc string)) []article {
	entries, _ := list(c) // those of the dialect never fail
	for _, e := range entries {
		kind, doc := describe(e.value)
		if e.aliasTo != "" {
			doc = "Alias of `" + e.aliasTo + "`."
		}
		articles = append(articles, article{e.name, kind, doc})
	}
	return articles
}

func listArticles(c Context) (articles []article, err error) {
	articles = appendArticles(articles, c, listFunctions, func(f functionInfo) (string, string) {
		doc := f.doc + "\n\n```sql\n" + f.example.SQL + "\n```\n\n```\n" + f.example.Want + "\n```"
		if f.isAggregate {
			return "Aggregate Function", doc
		}
		return "Function", doc
	})
	articles = appendArticles(articles, c, listSettings, func(s settingInfo) (string, string) { return "Setting", s.Doc })
	articles = appendArticles(articles, c, listFormats, func(f *loaders.Format) (string, string) { return "Format", f.Doc })
	articles = appendArticles(articles, c, listFamilies, func(f types.Family) (string, string) { return "Data Type", f.Doc })
	for _, e := range ddl.Engines() {
		articles = append(articles, article{e.Name, "Table Engine", e.Doc})
	}
	return articles, nil
}
