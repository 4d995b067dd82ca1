// Package store reads and writes whole files wherever they lie: on disk, behind HTTP, in S3, Azure or HDFS.
//
// A read that is cut resumes where it stopped, and fails if the file has changed meanwhile. A write
// appears whole or not at all.
package store

import (
	"context"
	"errors"
	"io"
	"iter"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"

	"searchd/internal/errcode"
)

// Store is a folder, a bucket or a web server. Paths are separated by slashes.
type Store interface {
	// Stat fails with errcode.FileDoesntExist if there is no such file.
	Stat(ctx context.Context, path string) (Object, error)
	// Open returns the bytes of an object from an offset. A length of -1 is all the rest.
	Open(ctx context.Context, o Object, offset, length int64) (io.ReadCloser, error)
	// Put fails with errcode.FileAlreadyExists unless the path is free, or it may replace.
	Put(ctx context.Context, path string, content *io.SectionReader, replace bool) error
	// Show returns a path as a user knows it, without secrets.
	Show(path string) string
}

// Lister is a store that can name its files.
type Lister interface {
	// List yields the files whose paths start with prefix. Unless deep, no slash follows it in them.
	List(ctx context.Context, prefix string, deep bool) iter.Seq2[Object, error]
}

// Object is one version of a file.
type Object struct {
	Store    Store
	Path     string
	Size     int64 // -1 if it is not known
	Modified time.Time
	Version  string // if set, Open fails for any other
	Stream   bool   // it can be read only from its start
}

func (o Object) String() string { return o.Store.Show(o.Path) }

// tries is how often a request is made before its failure counts.
const tries = 6

func newBackOff() backoff.BackOff {
	b := backoff.NewExponentialBackOff()
	b.InitialInterval, b.Multiplier = 100*time.Millisecond, 2
	return b
}

var errChanged = errcode.CannotReadAllData.Errorf("the file changed while it was being read")

func errExists() error { return errcode.FileAlreadyExists.Errorf("the file exists") }

// statusError classifies an answer by its HTTP status.
func statusError(status int, detail string) error {
	code := errcode.RemoteServerError
	switch status {
	case http.StatusNotFound:
		code = errcode.FileDoesntExist
	case http.StatusUnauthorized, http.StatusForbidden:
		code = errcode.AccessDenied
	case http.StatusPreconditionFailed:
		return errChanged
	}
	return code.Errorf("the server answered %d %s%.300s", status, http.StatusText(status), detail)
}

// networkError classifies a failure that has no class yet. It does not wrap it, lest an io.EOF pass for the end of a file.
func networkError(err error) error {
	if err == nil || errcode.Of(err) != errcode.Unknown {
		return err
	}
	return errcode.NetworkError.Errorf("%v", err)
}

// NewReader returns a reader of a part of an object, which opens it when first read. A length of -1 is all the rest.
func (o Object) NewReader(ctx context.Context, offset, length int64) io.ReadCloser {
	if length < 0 && o.Size >= 0 && !o.Stream {
		length = o.Size - offset
	}
	return &resuming{ctx: ctx, object: o, offset: offset, left: length, pause: newBackOff()}
}

// ReadAll returns the content of an object that must not be larger than limit.
func (o Object) ReadAll(ctx context.Context, limit int64) ([]byte, error) {
	r := o.NewReader(ctx, 0, -1)
	defer r.Close()
	content, err := io.ReadAll(io.LimitReader(r, limit+1))
	if int64(len(content)) > limit {
		err = errcode.LimitExceeded.Errorf("the file is larger than the limit of %d MiB", limit>>20)
	}
	return content, err
}

type resuming struct {
	ctx          context.Context
	object       Object
	offset, left int64
	body         io.ReadCloser
	pause        backoff.BackOff
	failures     int // since the last byte came
}

func (r *resuming) Read(p []byte) (n int, err error) {
	for n == 0 && len(p) > 0 {
		if r.left == 0 {
			return 0, io.EOF
		}
		if r.body == nil {
			if r.body, err = r.object.Store.Open(r.ctx, r.object, r.offset, r.left); err != nil {
				return 0, networkError(err)
			}
		}
		if r.left > 0 {
			p = p[:min(int64(len(p)), r.left)]
		}
		if n, err = r.body.Read(p); n > 0 {
			r.advance(int64(n))
		}
		if err == io.EOF && r.left < 0 { //nolint:errorlint // a wrapped one is a connection that was cut
			r.left = 0
		} else if err != nil && r.left != 0 {
			if err := r.recover(err); err != nil {
				return n, err
			}
		}
	}
	return n, nil
}

func (r *resuming) advance(n int64) {
	if r.offset, r.failures = r.offset+n, 0; r.left > 0 {
		r.left -= n
	}
	r.pause.Reset()
}

// recover waits before the rest is asked for, if that is of any use.
func (r *resuming) recover(cause error) error {
	_ = r.Close()
	if r.failures++; r.ctx.Err() == nil && (r.failures == tries || r.object.Stream) {
		return errcode.CannotReadAllData.Errorf("the file was cut off at byte %d: %v", r.offset, cause)
	}
	select {
	case <-time.After(r.pause.NextBackOff()):
		return nil
	case <-r.ctx.Done():
		return context.Cause(r.ctx)
	}
}

func (r *resuming) Close() error {
	if r.body == nil {
		return nil
	}
	body := r.body
	if r.body = nil; r.left == 0 {
		_, _ = body.Read(make([]byte, 1)) // a connection is used again only once its body has ended
	}
	return body.Close()
}

// isMissing reports whether err says that a file is not there.
func isMissing(err error) bool { return errors.Is(err, errcode.FileDoesntExist) }

// checkFree is for stores that may ignore a condition on a write.
func checkFree(ctx context.Context, s Store, path string) error {
	_, err := s.Stat(ctx, path)
	if err == nil {
		return errExists()
	} else if isMissing(err) || errors.Is(err, errcode.AccessDenied) { // one who may write need not be allowed to look
		return nil
	}
	return err
}
