package collection

import (
	"context"
	"reflect"

	"searchd/api/access"
	"searchd/sql"
)

// Series runs searches of one state of a collection, in turn and on one thread, which leaves the other cores to other series.
type Series struct {
	reader
	fresh   sql.Session // as it was before any search changed its settings
	options Search      // of the last search
	repeat  sql.Repeat
}

// RunSeries calls do with a Series that lasts until it returns.
func (k *Catalog) RunSeries(ctx context.Context, user access.User, c *Collection, do func(*Series)) error {
	s := &Series{reader: reader{ctx: ctx, c: c, session: k.session(user)}}
	s.session.Settings.MaxThreads = 1
	s.fresh = *s.session
	_, err := k.pin(&s.reader)
	defer s.snapshot.Release()
	if err == nil {
		do(s)
	}
	return err
}

// AppendSearch runs a search and appends its SearchResult.
func (s *Series) AppendSearch(q *Search, dst []byte) ([]byte, error) {
	options := *q
	options.Vector, options.decoded, options.Like = nil, nil, nil
	if !reflect.DeepEqual(&options, &s.options) {
		s.options, s.repeat, *s.session = options, sql.Repeat{}, s.fresh
	}
	r := &searchRun{reader: s.reader, q: q, repeat: &s.repeat, out: dst, start: len(dst)}
	err := r.answer()
	return r.out, err
}
