package file

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/s3"
)

// listTries is how often a listing may fail before the job gives up starting.
const listTries = 6

// list finds the objects that s3://BUCKET/GLOB names.
func (s *source) list(ctx context.Context, url string) (err error) {
	name, pattern := s3.Split(url)
	if s.bucket, err = s3.Open(ctx, name); err != nil {
		return err
	}
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	prefix, failures := pattern[:strings.IndexAny(pattern+"*", `*?[\`)], 0
	err = s3.Retry(ctx, func(error) {
		if failures++; failures == listTries {
			giveUp()
		}
	}, func() (err error) {
		s.objects, err = s.bucket.List(ctx, prefix)
		return err
	})
	if err != nil {
		return fmt.Errorf("listing %s: %w", url, err)
	}
	exact := slices.ContainsFunc(s.objects, func(o s3.Object) bool { return o.Key == pattern }) // even if its name looks like a pattern
	if _, err := path.Match(pattern, ""); err != nil && !exact {
		return fmt.Errorf("%s: %w", url, err)
	}
	s.objects = slices.DeleteFunc(s.objects, func(o s3.Object) bool {
		matches := o.Key == pattern
		if !exact {
			matches, _ = path.Match(pattern, o.Key)
		}
		return !matches || hides(pattern, o.Key) || strings.HasSuffix(o.Key, "/") // the marker of a folder
	})
	if len(s.objects) == 0 {
		return fmt.Errorf("no object matches %s; a * stands for one level, as in s3://%s/FOLDER/*/*.jsonl.gz", url, name)
	}
	slices.SortFunc(s.objects, func(a, b s3.Object) int { return strings.Compare(a.Key, b.Key) })
	for _, o := range s.objects {
		s.paths = append(s.paths, s.bucket.URL(o.Key))
	}
	return nil
}

// An object's Detail is the version, 1 if it has been read to its end, a checksum of its ETag, and then a file's Detail.
const (
	objectVersion = 1
	objectHeader  = 2 + 8
)

// An object reads from S3. One whose ETag is as at the checkpoint cannot be refused, so it is not downloaded again
// if it was finished, and otherwise only when its turn comes.
type object struct {
	*fetched
	env      connector.Env
	tag      uint64
	finished bool
	pending  *connector.Position // where the reader has yet to get to
	caughtUp chan error          // nil until it has set out
}

func (s *source) readObject(ctx context.Context, r *reader, listed s3.Object, at *connector.Position, wake func()) (connector.Reader, error) {
	o := &object{env: s.env, tag: xxh3.HashString(listed.ETag)}
	o.fetched = s.fetch(r, listed.Size, wake, func(f *fetched, offset int64) (io.ReadCloser, error) {
		return s.bucket.Reader(s.crew.ctx, listed, offset, f.retrying.Retry), nil
	})
	o.ahead.glance = max(o.ahead.glance, chunkBytes) // a request costs more than the bytes do
	if at == nil || at.Offset == 0 {
		return o, nil
	}
	if len(at.Detail) < objectHeader || at.Detail[0] != objectVersion {
		return nil, errVersion
	}
	within := connector.Position{Offset: at.Offset, Detail: at.Detail[objectHeader:]}
	if listed.ETag == "" || binary.LittleEndian.Uint64(at.Detail[2:]) != o.tag {
		return o, r.resume(patient{ctx, o.ahead}, within, s.env)
	}
	o.pending, o.finished = &within, at.Detail[1] == 1
	return o, nil
}

func (o *object) Poll(batch *connector.Batch) (connector.Status, error) {
	if o.finished {
		return connector.Finished, nil
	}
	if o.pending != nil {
		if o.caughtUp == nil {
			o.catchUp()
		}
		select {
		case err := <-o.caughtUp:
			if err != nil {
				return 0, fmt.Errorf("reading %s: %w", o.name, err)
			}
			o.pending = nil
		default:
			return connector.Waiting, nil
		}
	}
	status, err := o.reader.Poll(batch)
	o.finished = status == connector.Finished
	return status, err
}

func (o *object) catchUp() {
	crew, at := o.ahead.crew, *o.pending
	o.caughtUp = make(chan error, 1)
	crew.working.Go(func() {
		crew.turns <- struct{}{}
		o.caughtUp <- o.resume(patient{crew.ctx, o.ahead}, at, o.env)
		<-crew.turns
		o.ahead.wake()
	})
}

func (o *object) Position() connector.Position {
	at := o.pending
	if at == nil {
		at = new(o.reader.Position())
	}
	detail := []byte{objectVersion, 0}
	if o.finished {
		detail[1] = 1
	}
	return connector.Position{Offset: at.Offset, Detail: append(binary.LittleEndian.AppendUint64(detail, o.tag), at.Detail...)}
}
