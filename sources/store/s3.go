package store

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"net/http"
	"net/url"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"searchd/internal/errcode"
)

// S3Options says where a bucket is and who asks. Without a key, requests are not signed.
type S3Options struct {
	Endpoint           string // a scheme and a host
	Bucket, Region     string // the region is asked for unless it is given
	InHost             bool   // the bucket's name goes before the host's, not in the path
	Key, Secret, Token string
}

// S3 is a bucket behind Amazon's API, which Google's and Alibaba's stores and many others offer too.
type S3 struct {
	S3Options
	client minio.Core
}

// NewS3 returns a bucket. It uses no credentials but those given.
func NewS3(o S3Options, transport http.RoundTripper) (*S3, error) {
	scheme, host, _ := strings.Cut(o.Endpoint, "://")
	options := &minio.Options{
		Creds: credentials.NewStaticV4(o.Key, o.Secret, o.Token), Secure: scheme == "https", Region: o.Region,
		Transport: transport, MaxRetries: tries,
	}
	if o.InHost {
		options.BucketLookup = minio.BucketLookupDNS
	}
	client, err := minio.New(strings.TrimSuffix(host, "/"), options)
	if err != nil {
		return nil, errcode.BadArguments.Errorf("cannot use the endpoint %s: %v", Web{}.Show(o.Endpoint), err)
	}
	return &S3{o, minio.Core{Client: client}}, nil
}

func s3Error(err error) error {
	if refusal, ok := errors.AsType[minio.ErrorResponse](err); ok && refusal.StatusCode != 0 {
		if strings.HasPrefix(refusal.Message, "<") { // the page of some proxy
			return statusError(refusal.StatusCode, "")
		}
		return statusError(refusal.StatusCode, ": "+refusal.Code+": "+refusal.Message)
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}

// findRegion has the client learn the bucket's region, which it would otherwise ask for only once, even if throttled.
func (s *S3) findRegion(ctx context.Context) error {
	_, err := Retry(ctx, func() (string, int, error) {
		region, err := s.client.GetBucketLocation(ctx, s.Bucket)
		return region, minio.ToErrorResponse(err).StatusCode, s3Error(err)
	})
	return err
}

func (s *S3) object(path string, info minio.ObjectInfo) Object {
	return Object{Store: s, Path: path, Size: info.Size, Modified: info.LastModified, Version: info.ETag}
}

// Show implements Store.
func (s *S3) Show(path string) string { return s.Bucket + "/" + path }

// Stat implements Store.
func (s *S3) Stat(ctx context.Context, path string) (Object, error) {
	if err := s.findRegion(ctx); err != nil {
		return Object{}, err
	}
	info, err := s.client.StatObject(ctx, s.Bucket, path, minio.StatObjectOptions{})
	return s.object(path, info), s3Error(err)
}

// List implements Lister.
func (s *S3) List(ctx context.Context, prefix string, deep bool) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		if err := s.findRegion(ctx); err != nil {
			yield(Object{}, err)
			return
		}
		for info := range s.client.ListObjectsIter(ctx, s.Bucket, minio.ListObjectsOptions{Prefix: prefix, Recursive: deep}) {
			if !yield(s.object(info.Key, info), s3Error(info.Err)) {
				return
			}
		}
		if err := ctx.Err(); err != nil { // the library then ends a listing as if it were whole
			yield(Object{}, err)
		}
	}
}

// Open implements Store.
func (s *S3) Open(ctx context.Context, o Object, offset, length int64) (io.ReadCloser, error) {
	var options minio.GetObjectOptions
	if err := cmp.Or(s.findRegion(ctx), options.SetRange(offset, offset+length-1)); err != nil {
		return nil, err
	}
	body, info, _, err := s.client.GetObject(ctx, s.Bucket, o.Path, options)
	if err != nil {
		return nil, s3Error(err)
	}
	if o.Version != "" && info.ETag != o.Version || info.Size >= 0 && info.Size != length {
		return nil, errors.Join(errChanged, body.Close())
	}
	return body, nil
}

// Put implements Store.
func (s *S3) Put(ctx context.Context, path string, content *io.SectionReader, replace bool) error {
	if err := s.findRegion(ctx); err != nil {
		return err
	}
	var options minio.PutObjectOptions
	if !replace {
		if err := checkFree(ctx, s, path); err != nil {
			return err
		}
		if !strings.HasSuffix(s.Endpoint, ".googleapis.com") && !strings.HasSuffix(s.Endpoint, ".aliyuncs.com") { // these refuse the condition
			options.SetMatchETagExcept("*")
		}
	}
	_, err := s.client.Client.PutObject(ctx, s.Bucket, path, content, content.Size(), options)
	if err = s3Error(err); errors.Is(err, errChanged) {
		return errExists()
	}
	return err
}
