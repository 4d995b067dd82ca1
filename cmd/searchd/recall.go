package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"text/tabwriter"

	"searchd/api/client"
	"searchd/api/collection"
)

type recallCommand struct {
	Collection string `arg:"" help:"A collection or table, as name or database.name."`
	serverFlag
	Queries     string `placeholder:"FILE" help:"Up to 1,000 query vectors, in any format that load reads (default: random documents)."`
	Filter      string `placeholder:"JSON" help:"A filter for every search."`
	K           int    `short:"k" name:"neighbours" default:"10" help:"The neighbours of each query."`
	VectorField string `placeholder:"NAME" help:"The field to measure, if there are several."`
}

func (r *recallCommand) Run(ctx context.Context, out io.Writer) error {
	report, err := r.client().Recall(ctx, client.Recall{
		Collection: r.Collection, QueriesFile: r.Queries, Filter: json.RawMessage(r.Filter), K: r.K, VectorField: r.VectorField,
	})
	if err != nil {
		return err
	}
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "The %d nearest by %s in the field %s.\n\nAs it is, on %d documents:\n", report.K, report.Metric, report.VectorField, report.Current.Rows)
	printTrials(w, report.Current.Trials)
	if report.Sample != nil {
		fmt.Fprintf(w, "\nAs it could be, on a sample of %d in memory:\n", report.Sample.Rows)
		printTrials(w, report.Sample.Trials)
		if report.Sample.Rows < report.Current.Rows/2 {
			fmt.Fprintln(w, "\nOn more rows than the sample has, a scan slows in proportion, and a graph hardly at all.")
		}
	}
	for _, choice := range report.Choices {
		printChoice(w, choice)
	}
	return w.Flush()
}

func printTrials(w io.Writer, trials []collection.Trial) {
	fmt.Fprintf(w, "\n  \trecall\t%8s\t%12s\tbytes a row\tqueries\tran as\n", "ms", "bytes read")
	for _, t := range trials {
		fmt.Fprintf(w, "  %s\t%6.3f\t%8.3f\t%12d\t%11d\t%7d\t%s\n", t.Name, t.Recall, t.Ms, t.BytesRead, t.BytesStored, t.Queries, t.Method)
	}
}

func printChoice(w io.Writer, c collection.Choice) {
	state := "As it is"
	if c.Sample {
		state = "As it could be"
	}
	search, _ := json.Marshal(c.Trial.Search) // plain fields always encode
	fmt.Fprintf(w, "\n%s, the %s: %s\n  search with\t%s\n", state, c.Aim, c.Trial.Name, search)
	if c.Sample {
		field, _ := json.Marshal(c.Trial.Field)
		fmt.Fprintf(w, "  field\t%s\n  or in SQL\t%s\n", field, c.Trial.DDL)
	}
}
