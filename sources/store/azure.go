package store

import (
	"context"
	"errors"
	"io"
	"iter"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/bloberror"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blockblob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"searchd/internal/errcode"
)

// AzureOptions says where a container is and who asks.
type AzureOptions struct {
	Service      string // a connection string, or the URL of an account, which may end in a shared access signature
	Container    string
	Account, Key string
}

// Azure is a container of Azure Blob Storage.
type Azure struct {
	name   string
	client *container.Client
}

// NewAzure returns a container. It uses no credentials but those given.
func NewAzure(o AzureOptions, transport http.RoundTripper) (*Azure, error) {
	options := &container.ClientOptions{ClientOptions: azcore.ClientOptions{
		Transport: &http.Client{Transport: transport},
		Retry:     policy.RetryOptions{MaxRetries: tries - 1, RetryDelay: 50 * time.Millisecond},
	}}
	a := &Azure{name: o.Container}
	service, signature, _ := strings.Cut(o.Service, "?")
	address := strings.TrimSuffix(strings.TrimSuffix(service, "/")+"/"+url.PathEscape(o.Container)+"?"+signature, "?")
	var err error
	switch {
	case !strings.HasPrefix(service, "http://") && !strings.HasPrefix(service, "https://"):
		a.client, err = container.NewClientFromConnectionString(o.Service, o.Container, options)
	case o.Key == "":
		a.client, err = container.NewClientWithNoCredential(address, options)
	default:
		var key *container.SharedKeyCredential
		if key, err = container.NewSharedKeyCredential(o.Account, o.Key); err == nil {
			a.client, err = container.NewClientWithSharedKeyCredential(address, key, options)
		}
	}
	if err != nil {
		return nil, errcode.BadArguments.Errorf("cannot use the Azure account: %v", err)
	}
	return a, nil
}

func azureError(err error) error {
	if refusal, ok := errors.AsType[*azcore.ResponseError](err); ok {
		return statusError(refusal.StatusCode, ": "+refusal.ErrorCode)
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}

func (a *Azure) object(path string, size *int64, modified *time.Time, tag *azcore.ETag) (Object, error) {
	if size == nil || modified == nil || tag == nil {
		return Object{}, errcode.RemoteServerError.Errorf("the server does not say the size, time and version of %s", path)
	}
	return Object{Store: a, Path: path, Size: *size, Modified: *modified, Version: `"` + strings.Trim(string(*tag), `"`) + `"`}, nil
}

// Show implements Store.
func (a *Azure) Show(path string) string { return a.name + "/" + path }

// Stat implements Store.
func (a *Azure) Stat(ctx context.Context, path string) (Object, error) {
	p, err := a.client.NewBlobClient(path).GetProperties(ctx, nil)
	if err != nil {
		return Object{}, azureError(err)
	}
	return a.object(path, p.ContentLength, p.LastModified, p.ETag)
}

// List implements Lister. It is always deep.
func (a *Azure) List(ctx context.Context, prefix string, _ bool) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		for pager := a.client.NewListBlobsFlatPager(&container.ListBlobsFlatOptions{Prefix: &prefix}); pager.More(); {
			page, err := pager.NextPage(ctx)
			if err != nil {
				yield(Object{}, azureError(err))
				return
			}
			for _, item := range page.Segment.BlobItems {
				if p := item.Properties; !yield(a.object(*item.Name, p.ContentLength, p.LastModified, p.ETag)) {
					return
				}
			}
		}
	}
}

// Open implements Store.
func (a *Azure) Open(ctx context.Context, o Object, offset, length int64) (io.ReadCloser, error) {
	options := &blob.DownloadStreamOptions{Range: blob.HTTPRange{Offset: offset, Count: length}}
	if o.Version != "" {
		options.AccessConditions = &blob.AccessConditions{ModifiedAccessConditions: &blob.ModifiedAccessConditions{IfMatch: new(azcore.ETag(o.Version))}}
	}
	response, err := a.client.NewBlobClient(o.Path).DownloadStream(ctx, options)
	return response.Body, azureError(err)
}

// Put implements Store.
func (a *Azure) Put(ctx context.Context, path string, content *io.SectionReader, replace bool) error {
	const maxBlocks = 50_000
	options := &blockblob.UploadStreamOptions{BlockSize: max(segmentBytes, content.Size()/maxBlocks+1), Concurrency: 4}
	if !replace {
		options.AccessConditions = &blob.AccessConditions{ModifiedAccessConditions: &blob.ModifiedAccessConditions{IfNoneMatch: new(azcore.ETagAny)}}
	}
	_, err := a.client.NewBlockBlobClient(path).UploadStream(ctx, content, options)
	if bloberror.HasCode(err, bloberror.BlobAlreadyExists, bloberror.ConditionNotMet) {
		return errExists()
	}
	return azureError(err)
}
