package collection

import (
	"context"
	"reflect"

	"searchd/api/access"
	"searchd/api/jsonscan"
	"searchd/sql"
)

// Series runs searches in turn and on one thread, which leaves the other cores to other series.
type Series struct {
	reader
	fresh   *sql.Session // which no search has changed
	q       Search
	options Search // of the last search
	repeat  sql.Repeat
	result  []byte
}

// WithSeries gives use a number of series, which all read one state of a collection.
func (k *Catalog) WithSeries(ctx context.Context, user access.User, c *Collection, count int, use func([]Series) error) error {
	r, fresh := reader{ctx: ctx, c: c}, k.session(user)
	_, err := k.pin(&r)
	defer r.snapshot.Release()
	if err != nil {
		return err
	}
	fresh.Settings.MaxThreads = 1
	series := make([]Series, count)
	for i := range series {
		series[i].reader, series[i].fresh = r, fresh
	}
	return use(series)
}

// Search answers the JSON of a Search with that of a SearchResult, which lasts until the next call.
func (s *Series) Search(request []byte) ([]byte, error) {
	if err := jsonscan.Read(request, s.q.Read); err != nil {
		return nil, err
	}
	options := s.q
	options.Vector, options.decoded, options.Like = nil, nil, nil
	if s.session == nil || !reflect.DeepEqual(&options, &s.options) {
		s.options, s.repeat, s.session = options, sql.Repeat{}, new(*s.fresh)
	}
	r := &searchRun{reader: s.reader, q: &s.q, repeat: &s.repeat, out: s.result[:0]}
	err := r.answer()
	s.result = r.out
	return r.out, err
}
