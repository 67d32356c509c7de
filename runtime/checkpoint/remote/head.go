package remote

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
)

// A Head names the published checkpoint. A checkpoint is complete once Write has returned nil for it.
type Head interface {
	// Read returns "" if nothing has been published.
	Read(ctx context.Context) (name string, err error)
	// Write publishes a name durably. It must fail if someone else has published since this Head last read or wrote.
	Write(ctx context.Context, number uint64, name string) error
}

const headName = "head"

// fileHead is the Head that is a file at the url.
type fileHead struct {
	bucket Bucket
	seen   []byte
}

// NewHead returns the default Head, which is a file in the bucket.
func NewHead(bucket Bucket) Head { return &fileHead{bucket: bucket} }

func (h *fileHead) Read(ctx context.Context) (_ string, err error) {
	if h.seen, err = h.bucket.Get(ctx, headName); errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	name, err := unpack(headName, h.seen)
	return string(name), err
}

func (h *fileHead) Write(ctx context.Context, _ uint64, name string) error {
	content := pack(headName, []byte(name))
	err := h.bucket.Swap(ctx, headName, h.seen, content)
	if errors.Is(err, ErrChanged) {
		return fmt.Errorf("%w: another copy of the job is running with this url, or its files were removed. Run one copy, and give each job a url of its own", err)
	} else if err == nil {
		h.seen = content
	}
	return err
}
