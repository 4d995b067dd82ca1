package textsearch

import (
	"context"
	"sync"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/internal/bitmap"
	"searchd/sql/function/fulltext"
	"searchd/textindex"
	"searchd/textindex/query"
)

// search is a call over a text of one table. It answers for a part from its index, or else from its text.
type search struct {
	*fulltext.Search
	index   *index
	table   *engine.TableView
	indexed bool // the index's tokens are the search's, and may be used
}

// reader returns a part's index if the search may use it, or nil.
func (s *search) reader(p engine.PartView) (*textindex.Reader, error) {
	if !s.indexed {
		return nil, nil
	}
	return s.index.reader(p)
}

// wholeReader is reader for an index that can answer the whole query.
func (s *search) wholeReader(p engine.PartView) (*textindex.Reader, error) {
	if s.Query.NeedsPositions() && !s.index.positions {
		return nil, nil
	}
	return s.reader(p)
}

// match returns the allowed rows that match; nil allows all.
func (s *search) match(ctx context.Context, p engine.PartView, allowed bitmap.Bitmap) (bitmap.Bitmap, error) {
	reader, err := s.reader(p)
	switch {
	case reader == nil:
	case reader.HasPositions() || !s.Query.NeedsPositions():
		return reader.Match(ctx, s.Query, allowed)
	default:
		allowed, err = reader.Match(ctx, s.Query.WithoutPositions(), allowed)
	}
	if err != nil {
		return nil, err
	}
	matching := bitmap.New(p.Rows())
	return matching, s.index.scan(ctx, p, allowed, func(rows []uint32, texts column.Column) error {
		matches, err := s.Matches(texts)
		for i, row := range rows {
			if matches[i] != 0 {
				matching.Add(row)
			}
		}
		return err
	})
}

// weigh gives the search the statistics of the table's live rows.
func (s *search) weigh(ctx context.Context) error {
	stats := query.NewStats(s.Query)
	for _, p := range s.table.Parts {
		reader, err := s.reader(p)
		if reader != nil {
			err = reader.AddStats(ctx, stats, s.Query, p.Deleted, p.DeletedRows) // a part's deletes only grow
		} else if err == nil {
			err = s.addScannedStats(ctx, stats, p)
		}
		if err != nil {
			return err
		}
	}
	s.Weigh(stats)
	return nil
}

func (s *search) addScannedStats(ctx context.Context, stats *query.Stats, p engine.PartView) error {
	var mu sync.Mutex
	return s.index.scan(ctx, p, p.Live(), func(_ []uint32, texts column.Column) error {
		own, err := s.Stats(texts)
		mu.Lock()
		defer mu.Unlock()
		stats.Add(own)
		return err
	})
}

// scores returns the scores of some rows, which ascend.
func (s *search) scores(ctx context.Context, p engine.PartView, rows []uint32) ([]float64, error) {
	reader, err := s.wholeReader(p)
	if err != nil {
		return nil, err
	}
	if reader != nil {
		scores := make([]float64, len(rows))
		return scores, reader.Scores(ctx, s.Scorer, rows, scores)
	}
	texts, err := s.index.fetch(p, rows)
	if err != nil {
		return nil, err
	}
	return s.Scores(texts)
}
