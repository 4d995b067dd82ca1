package store

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"iter"
	"net"
	"path"

	"github.com/colinmarc/hdfs/v2"

	"searchd/internal/egress"
	"searchd/internal/errcode"
)

// HDFS is a Hadoop file system with simple authentication. Each use has a connection of its own, which ends with its context.
type HDFS struct {
	NameNode, User string
	Dialer         *egress.Dialer
}

func (h HDFS) connect(ctx context.Context) (client *hdfs.Client, hangUp func(), err error) {
	ctx, cancel := context.WithCancel(ctx)
	var refusal error
	dial := func(_ context.Context, network, address string) (net.Conn, error) {
		conn, err := h.Dialer.DialContext(ctx, network, address)
		if err == nil {
			context.AfterFunc(ctx, func() { _ = conn.Close() })
		}
		return conn, err
	}
	client, err = hdfs.NewClient(hdfs.ClientOptions{
		Addresses: []string{h.NameNode}, User: h.User, DatanodeDialFunc: dial,
		NamenodeDialFunc: func(ctx context.Context, network, address string) (conn net.Conn, err error) {
			if conn, err = dial(ctx, network, address); client == nil {
				refusal = err // the library keeps only its text
			}
			return conn, err
		},
	})
	if err != nil {
		if cancel(); refusal != nil {
			err = refusal
		}
		return nil, nil, err
	}
	return client, func() { _ = client.Close(); cancel() }, nil
}

func (h HDFS) with(ctx context.Context, use func(*hdfs.Client) error) error {
	client, hangUp, err := h.connect(ctx)
	if err != nil {
		return err
	}
	defer hangUp()
	if err = use(client); errors.Is(err, fs.ErrPermission) {
		return errcode.AccessDenied.Errorf("the user %s is denied permission", h.User)
	}
	return fileError(err)
}

// Show implements Store.
func (HDFS) Show(path string) string { return path }

// Stat implements Store.
func (h HDFS) Stat(ctx context.Context, path string) (o Object, err error) {
	err = h.with(ctx, func(client *hdfs.Client) error {
		info, err := client.Stat(path)
		if err == nil {
			o, err = objectOf(h, path, info)
		}
		return err
	})
	return o, err
}

// List implements Lister.
func (h HDFS) List(ctx context.Context, prefix string, deep bool) iter.Seq2[Object, error] {
	return walk(ctx, h, prefix, deep, func(dir string) (entries []fs.FileInfo, err error) {
		err = h.with(ctx, func(client *hdfs.Client) (err error) {
			entries, err = client.ReadDir(path.Clean(dir))
			return err
		})
		return entries, err
	})
}

// Open implements Store.
func (h HDFS) Open(ctx context.Context, o Object, offset, _ int64) (io.ReadCloser, error) {
	client, hangUp, err := h.connect(ctx)
	if err != nil {
		return nil, err
	}
	file, err := client.Open(o.Path)
	if err == nil {
		err = checkUnchanged(o, file.Stat())
	}
	if err == nil {
		_, err = file.Seek(offset, io.SeekStart)
	}
	if err != nil {
		hangUp()
		return nil, fileError(err)
	}
	return hdfsFile{file, hangUp}, nil
}

type hdfsFile struct {
	io.Reader
	hangUp func()
}

func (f hdfsFile) Close() error {
	f.hangUp()
	return nil
}

// Put implements Store.
func (h HDFS) Put(ctx context.Context, name string, content *io.SectionReader, replace bool) error {
	temporary := path.Join(path.Dir(name), unfinished+rand.Text())
	return h.with(ctx, func(client *hdfs.Client) error {
		if err := client.MkdirAll(path.Dir(name), 0o755); err != nil {
			return err
		}
		file, err := client.Create(temporary)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, content)
		if closing := file.Close(); err == nil && !hdfs.IsErrReplicating(closing) { // by then every replica has the data
			err = closing
		}
		if err == nil && !replace {
			err = checkFree(ctx, h, name)
		}
		if err == nil {
			return client.Rename(temporary, name)
		}
		_ = client.Remove(temporary) // or else it stays hidden
		return err
	})
}
