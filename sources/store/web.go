package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/cenkalti/backoff/v5"

	"searchd/internal/errcode"
)

// Web is the servers that speak HTTP. A path is a whole URL.
type Web struct {
	Transport http.RoundTripper
	Headers   http.Header
}

// Show implements Store.
func (Web) Show(path string) string {
	path, _, _ = strings.Cut(path, "?")
	if scheme, rest, ok := strings.Cut(path, "://"); ok {
		host, _, _ := strings.Cut(rest, "/")
		return scheme + "://" + rest[strings.LastIndexByte(host, '@')+1:]
	}
	return path
}

// Retry repeats a request while it ends in a lost connection, or in an HTTP status that may pass.
func Retry[T any](ctx context.Context, request func() (_ T, status int, _ error)) (T, error) {
	return backoff.Retry(ctx, func() (T, error) {
		result, status, err := request()
		err = networkError(err)
		passing := status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= 500 || errcode.Of(err) == errcode.NetworkError
		if err != nil && !passing {
			return result, backoff.Permanent(err)
		}
		return result, err
	}, backoff.WithBackOff(newBackOff()), backoff.WithMaxTries(tries))
}

// Get takes an answer that is no success for an error.
func (w Web) Get(ctx context.Context, address string, headers http.Header) (*http.Response, error) {
	return Retry(ctx, func() (*http.Response, int, error) { return w.send(ctx, http.MethodGet, address, headers, nil) })
}

func (w Web) send(ctx context.Context, method, address string, headers http.Header, content *io.SectionReader) (_ *http.Response, status int, _ error) {
	request, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil {
		return nil, 0, errcode.BadArguments.Errorf("it is not a URL")
	}
	for _, list := range []http.Header{w.Headers, headers} {
		for name, values := range list {
			request.Header[name] = values
		}
	}
	if content != nil && content.Size() > 0 {
		request.GetBody = func() (io.ReadCloser, error) {
			return io.NopCloser(io.NewSectionReader(content, 0, content.Size())), nil
		}
		request.Body, request.ContentLength = io.NopCloser(content), content.Size()
	}
	response, err := (&http.Client{Transport: w.Transport, CheckRedirect: w.checkRedirect}).Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok { // which would repeat the query of the URL
		return nil, 0, networkError(failed.Err)
	}
	if status = response.StatusCode; status/100 == 2 || status == http.StatusRequestedRangeNotSatisfiable {
		return response, status, nil
	}
	defer response.Body.Close()
	detail, _ := io.ReadAll(io.LimitReader(response.Body, 300))
	if len(detail) == 0 || strings.Contains(response.Header.Get("Content-Type"), "html") {
		return nil, status, statusError(status, "")
	}
	return nil, status, statusError(status, ": "+strings.Join(strings.Fields(strings.ToValidUTF8(string(detail), "")), " "))
}

// checkRedirect keeps the user's headers, which may be secret, from other servers, and a write from turning into a read.
func (w Web) checkRedirect(next *http.Request, via []*http.Request) error {
	const maxRedirects = 10
	if len(via) > maxRedirects || next.Method != via[0].Method {
		return errcode.RemoteServerError.Errorf("the server redirects too often, or redirects a write")
	}
	if next.Header.Del("Referer"); next.URL.Host != via[0].URL.Host || next.URL.Scheme != via[0].URL.Scheme {
		for name := range w.Headers {
			next.Header.Del(name)
		}
	}
	return nil
}

// Stat implements Store. It asks for one byte, since a signed URL allows no HEAD.
func (w Web) Stat(ctx context.Context, path string) (Object, error) {
	response, err := w.Get(ctx, path, http.Header{"Range": {"bytes=0-0"}})
	if err != nil {
		return Object{}, err
	}
	defer response.Body.Close()
	o := Object{Store: w, Path: path, Size: response.ContentLength, Version: versionOf(response), Stream: true}
	o.Modified, _ = http.ParseTime(response.Header.Get("Last-Modified")) // it may be left out
	switch response.StatusCode {
	case http.StatusRequestedRangeNotSatisfiable:
		o.Size, o.Stream = 0, false
	case http.StatusPartialContent:
		_, total, _ := strings.Cut(response.Header.Get("Content-Range"), "/")
		if o.Size, err = strconv.ParseInt(total, 10, 64); err != nil {
			o.Size = -1
		}
		o.Stream = o.Size < 0
		_, _ = io.CopyN(io.Discard, response.Body, 2) // to use the connection again
	}
	return o, nil
}

func versionOf(response *http.Response) string {
	return cmp.Or(response.Header.Get("ETag"), response.Header.Get("Last-Modified"))
}

// Open implements Store.
func (w Web) Open(ctx context.Context, o Object, offset, length int64) (io.ReadCloser, error) {
	headers := http.Header{}
	if !o.Stream {
		headers.Set("Range", fmt.Sprintf("bytes=%d-%d", offset, offset+length-1))
	}
	response, err := w.Get(ctx, o.Path, headers)
	if err != nil {
		return nil, err
	}
	asked := fmt.Sprintf("bytes %d-%d/%d", offset, offset+length-1, o.Size)
	isWhole := response.StatusCode == http.StatusOK && offset == 0 && response.ContentLength == o.Size
	if !o.Stream && (!isWhole && response.Header.Get("Content-Range") != asked || o.Version != "" && versionOf(response) != o.Version) {
		return nil, errors.Join(errChanged, response.Body.Close())
	}
	return response.Body, nil
}

// Put implements Store by one POST, which is not repeated, since it may have taken effect.
func (w Web) Put(ctx context.Context, path string, content *io.SectionReader, _ bool) error {
	response, _, err := w.send(ctx, http.MethodPost, path, nil, content)
	if err != nil {
		return err
	}
	return response.Body.Close()
}
