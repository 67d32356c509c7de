package s3

import (
	"context"
	"errors"
	"io"
	"time"
)

// Retry calls try until it succeeds, fails for good, or ctx is done. It tells trouble of each passing failure, and of their end with nil.
func Retry(ctx context.Context, trouble func(error), try func() error) error {
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, 5*time.Second) {
		err := try()
		if !Passing(err) {
			trouble(nil)
			return err
		}
		if ctx.Err() == nil {
			trouble(err)
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(pause):
		}
	}
}

// Reader reads a listed object from an offset to its end. It retries as Retry does, from where it broke off.
func (b *Bucket) Reader(ctx context.Context, o Object, offset int64, trouble func(error)) io.ReadCloser {
	return &reader{ctx: ctx, bucket: b, object: o, offset: offset, trouble: trouble}
}

type reader struct {
	ctx     context.Context
	bucket  *Bucket
	object  Object
	offset  int64
	trouble func(error)
	body    io.ReadCloser // nil between requests
}

func (r *reader) Read(into []byte) (n int, err error) {
	if r.offset >= r.object.Size {
		return 0, io.EOF
	}
	err = Retry(r.ctx, r.trouble, func() (err error) {
		if r.body == nil {
			if r.body, err = r.bucket.Get(r.ctx, r.object, r.offset); err != nil {
				return err
			}
		}
		if n, err = r.body.Read(into); err != nil {
			_ = r.Close() // it has nothing more to give
		}
		if r.offset += int64(n); n > 0 || err == nil {
			return nil
		}
		if errors.Is(err, io.EOF) {
			err = errors.New("the answer ended before the object did")
		}
		return passing{err}
	})
	return n, err
}

func (r *reader) Close() error {
	body := r.body
	if r.body = nil; body == nil {
		return nil
	}
	return body.Close()
}
