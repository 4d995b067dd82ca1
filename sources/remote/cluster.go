package remote

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"searchd/internal/errcode"
	"searchd/internal/parallel"
	"searchd/sql/external"
	"searchd/sql/settings"
	"searchd/sql/shards"
)

const (
	// hop is added to the id of a query each time that it is passed on, which shows a circle of remote tables.
	hop     = "/remote-"
	maxHops = 5
)

// cluster is the servers that one statement talks to.
type cluster struct {
	transport      http.RoundTripper // which follows no redirect, so the password goes nowhere else
	scheme         string
	shards         [][]string
	user, password string
	call           external.Call
	foreignZone    bool // their time zone is not ours
}

// selectFromAll implements shards.Servers. No row is passed on until every shard has begun to answer.
func (c *cluster) selectFromAll(ctx context.Context, s shards.Select) iter.Seq2[external.Piece, error] {
	return func(yield func(external.Piece, error) bool) {
		answers, begun := make([]*answer, len(c.shards)), make(chan error, len(c.shards))
		for i, replicas := range c.shards {
			go func() {
				begun <- parallel.Guard(func() (err error) {
					answers[i], err = c.selectFrom(ctx, replicas, s)
					return err
				})
			}()
		}
		for range c.shards {
			if err := <-begun; err != nil { // the others end with ctx
				yield(nil, err)
				return
			}
		}
		for _, a := range answers {
			if !yield(a.push, nil) {
				return
			}
		}
	}
}

// selectFrom tries the replicas of a shard in turn, until one gives its first rows or refuses the statement.
func (c *cluster) selectFrom(ctx context.Context, replicas []string, s shards.Select) (*answer, error) {
	var failures []string
	for _, address := range replicas {
		response, err := c.post(ctx, address, c.parameters(s), strings.NewReader(s.Text+" FORMAT Native"))
		var a *answer
		if err == nil {
			a, err = readAnswer(ctx, address, response, s.Header)
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if errcode.Of(err) != errcode.NetworkError {
			return a, err
		}
		failures = append(failures, err.Error())
	}
	return nil, errcode.NetworkError.Errorf("a shard is down: %s", strings.Join(failures, "; "))
}

// parameters returns the settings that a shard must share: those that change a search's result or bound its work.
func (c *cluster) parameters(s shards.Select) url.Values {
	values, usual := url.Values{}, settings.Default()
	shared := usual
	if own := s.Settings; own != nil {
		shared.Vector, shared.Final, shared.FinalWithinPartitions = own.Vector, own.Final, own.FinalWithinPartitions
		shared.MaxRowsToRead, shared.MaxMemoryUsage, shared.MaxExecutionTime = own.MaxRowsToRead, own.MaxMemoryUsage, own.MaxExecutionTime
	}
	if shared != usual {
		for _, d := range settings.All() {
			if value := d.Get(&shared); value != d.Get(&usual) {
				values.Set(d.Name, value)
			}
		}
	}
	if size := len(s.Text) + len(" FORMAT Native"); size > usual.MaxQuerySize {
		values.Set("max_query_size", strconv.Itoa(size+1))
	}
	if c.foreignZone {
		values.Set("session_timezone", "UTC")
	}
	return values
}

func (c *cluster) insert(ctx context.Context, statement string, rows *io.SectionReader) error {
	response, err := c.post(ctx, c.shards[0][0], url.Values{"query": {statement}, "wait_end_of_query": {"1"}}, rows)
	if errcode.Of(err) == errcode.NetworkError {
		return errcode.NetworkError.Errorf("the INSERT was not confirmed: %w", err)
	}
	if err != nil {
		return err
	}
	return response.Body.Close()
}

type sizedReader interface {
	io.Reader
	Size() int64
}

// post returns a successful response, or else the server's error.
func (c *cluster) post(ctx context.Context, address string, parameters url.Values, body sizedReader) (*http.Response, error) {
	if strings.Count(c.call.QueryID, hop) >= maxHops {
		return nil, errcode.TooDeepRecursion.Errorf("remote tables lead to each other more than %d times, perhaps in a circle", maxHops)
	}
	parameters.Set("query_id", c.call.QueryID+hop+rand.Text()[:12])
	target := url.URL{Scheme: c.scheme, Host: address, Path: "/", RawQuery: parameters.Encode()}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target.String(), body)
	if err != nil {
		return nil, errcode.BadArguments.Errorf("%s is not an address", address)
	}
	request.ContentLength = body.Size()
	request.SetBasicAuth(c.user, c.password)
	if !parameters.Has("query") { // lets the transport send a SELECT again if an idle connection proves closed
		request.Header["Idempotency-Key"] = nil
	}
	response, err := c.transport.RoundTrip(request)
	switch {
	case errors.Is(err, errcode.AccessDenied):
		return nil, err
	case err != nil:
		return nil, errcode.NetworkError.Errorf("%s: %v", address, err)
	case response.StatusCode == http.StatusOK:
		return response, nil
	}
	defer response.Body.Close()
	message, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes))
	if err := exceptionIn(message); err != nil {
		return nil, fmt.Errorf("received from %s: %w", address, err)
	}
	return nil, errcode.NetworkError.Errorf("%s answered with the status %d %s", address, response.StatusCode, http.StatusText(response.StatusCode))
}
