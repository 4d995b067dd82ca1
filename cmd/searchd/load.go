package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"searchd/api/client"
	"searchd/api/collection"
	"searchd/loaders"
)

type loadCommand struct {
	Collection string   `arg:"" help:"A collection or table, as name or database.name."`
	Files      []string `arg:"" name:"file" help:"Parquet, Arrow, JSON Lines, CSV, TSV, npy or fvecs, plain or compressed; a path, or a URL such as https://, s3://, gs://, az:// or hdfs://."`
	serverFlag
	Metric      string `enum:"cosine,l2,dot" default:"cosine" help:"The metric of a new collection: cosine, l2 or dot."`
	VectorField string `placeholder:"NAME" help:"The field that npy and fvecs files fill, if there are several."`
	FirstID     string `placeholder:"N" help:"Number rows that have no key from N, replacing any with those keys (default: from after the largest)."`
	Header      *bool  `negatable:"" help:"Whether CSV or TSV has a row of names, if that is unclear."`
	Escapes     *bool  `negatable:"" help:"Whether a backslash in TSV starts an escape, if that is unclear."`
}

func (l *loadCommand) Run(ctx context.Context, out io.Writer) error {
	load := client.Load{Collection: l.Collection, Metric: l.Metric, VectorField: l.VectorField, FirstID: l.FirstID}
	load.Stated = loaders.Stated{Header: l.Header, Escapes: l.Escapes}
	load.Created = func(info collection.Info) {
		fields := make([]string, len(info.Fields))
		for i, field := range info.Fields {
			fields[i] = fmt.Sprintf("%s (%s)", strings.Map(loaders.Visible, field.Name), field.Type)
		}
		fmt.Fprintf(out, "Created %s with %s\n", l.Collection, strings.Join(fields, ", "))
	}
	load.Done = func(path string, written collection.Written) {
		fmt.Fprintf(out, "%s: %d rows", path, written.Upserted)
		if written.FirstID != nil {
			fmt.Fprintf(out, ", numbered from %v", written.FirstID)
		}
		fmt.Fprintln(out)
	}
	if term.IsTerminal(int(os.Stderr.Fd())) {
		load.Progress = func(path string, size int64) io.WriteCloser {
			return bar{progressbar.DefaultBytes(size, filepath.Base(path))}
		}
	}
	inputs, err := findInputs(ctx, l.Files)
	if err != nil {
		return err
	}
	return l.client().Load(ctx, load, inputs)
}

// bar stays where it is when it is closed, so that a failed load does not show as complete.
type bar struct{ *progressbar.ProgressBar }

func (b bar) Close() error { return b.Exit() }
