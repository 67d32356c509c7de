package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"github.com/streamgen/streamgen/runtime/s3"
)

// ErrChanged is the failure of a Swap.
var ErrChanged = errors.New("someone else has written it")

// A Bucket holds the files under a url. Their names may have slashes. It may be used from any goroutine,
// and retries during an outage until ctx is done.
type Bucket interface {
	// Get returns a file. A missing one is fs.ErrNotExist.
	Get(ctx context.Context, name string) ([]byte, error)
	// Put durably stores a file, whole or not at all.
	Put(ctx context.Context, name string, content []byte) error
	// Swap is Put if the file holds old, or content already. An empty old stands for no file. Otherwise it fails with ErrChanged.
	Swap(ctx context.Context, name string, old, content []byte) error
	// List returns the names of the files at any depth in a folder, from the url on. The folder "" is the url.
	List(ctx context.Context, folder string) ([]string, error)
	// Delete removes a file, if it is there.
	Delete(ctx context.Context, name string) error
	// String is the url in one spelling. It holds no secret.
	String() string
}

// OpenBucket opens a folder, given as a path or file://, or s3://BUCKET/PREFIX. It sends and creates nothing. log may be nil.
func OpenBucket(ctx context.Context, address string, log *slog.Logger) (Bucket, error) {
	// None of these errors quotes the address, which may hold a password.
	scheme, rest, isURL := strings.Cut(address, "://")
	switch {
	case isURL && strings.ContainsAny(rest, "@?"):
		return nil, errors.New("checkpoint.url has a user or a query; remove it, and give credentials and the endpoint in the AWS_* variables")
	case s3.IsURL(address):
		name, prefix := s3.Split(address)
		if strings.Contains(name, ":") {
			return nil, errors.New("checkpoint.url has a colon in the bucket's name; write s3://BUCKET/PREFIX, and give the endpoint in AWS_ENDPOINT_URL")
		}
		bucket, err := s3.Open(ctx, name)
		if err != nil {
			return nil, fmt.Errorf("checkpoint.url: %w", err)
		}
		return &objects{bucket, strings.Trim(path.Clean("/"+prefix), "/"), cmp.Or(log, slog.New(slog.DiscardHandler))}, nil
	case isURL:
		parsed, err := url.Parse(address)
		if err != nil || scheme != "file" || parsed.Host != "" || parsed.Path == "" || parsed.Fragment != "" {
			return nil, errors.New("checkpoint.url is not a folder or on S3; write a path, file:///PATH or s3://BUCKET/PREFIX")
		}
		address = filepath.FromSlash(parsed.Path)
	case strings.HasPrefix(strings.ToLower(address), "s3:"), strings.HasPrefix(address, "file:"):
		return nil, errors.New("checkpoint.url lacks a slash; write file:///PATH or s3://BUCKET/PREFIX")
	}
	root, err := filepath.Abs(address)
	return folder(root), err
}

// objects is a Bucket on S3.
type objects struct {
	bucket *s3.Bucket
	prefix string
	log    *slog.Logger
}

func (o *objects) String() string         { return o.bucket.URL(o.prefix) }
func (o *objects) key(name string) string { return path.Join(o.prefix, name) }

// retry keeps the cause of an outage in the error with which ctx ends it.
func (o *objects) retry(ctx context.Context, try func() error) error {
	var outage error
	err := s3.Retry(ctx, func(err error) {
		if outage = err; err != nil {
			o.log.Warn("checkpoint.url cannot be reached, and is tried again", "url", o.String(), "cause", err)
		}
	}, try)
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("%w: %w", context.Cause(ctx), cmp.Or(outage, err))
	}
	return err
}

func (o *objects) Get(ctx context.Context, name string) (content []byte, err error) {
	err = o.retry(ctx, func() (err error) {
		content, _, err = o.bucket.Read(ctx, o.key(name))
		return err
	})
	return content, err
}

func (o *objects) Put(ctx context.Context, name string, content []byte) error {
	return o.retry(ctx, func() error { return o.bucket.Put(ctx, o.key(name), content) })
}

func (o *objects) Swap(ctx context.Context, name string, old, content []byte) error {
	swap := func() error {
		present, version, err := o.bucket.Read(ctx, o.key(name))
		switch {
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return err
		case bytes.Equal(present, content): // the answer to an earlier try was lost
			return nil
		case !bytes.Equal(present, old):
			return ErrChanged
		}
		return o.bucket.PutOver(ctx, version, content)
	}
	err := o.retry(ctx, swap)
	if errors.Is(err, s3.ErrChanged) { // perhaps by an earlier try that arrived late
		err = o.retry(ctx, swap)
	}
	return err
}

func (o *objects) List(ctx context.Context, folder string) (names []string, err error) {
	within := func(key string) string { return strings.TrimPrefix(key+"/", "/") }
	err = o.retry(ctx, func() error {
		listed, err := o.bucket.List(ctx, within(o.key(folder)))
		for _, object := range listed {
			names = append(names, strings.TrimPrefix(object.Key, within(o.prefix)))
		}
		return err
	})
	return names, err
}

func (o *objects) Delete(ctx context.Context, name string) error {
	return o.retry(ctx, func() error { return o.bucket.Delete(ctx, o.key(name)) })
}
