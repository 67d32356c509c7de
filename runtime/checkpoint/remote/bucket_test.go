package remote

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/internal/s3test"
	"github.com/streamgen/streamgen/runtime/s3"
)

func openBucket(t *testing.T, address string) Bucket {
	t.Helper()
	b, err := OpenBucket(t.Context(), address, nil)
	must(t, err)
	return b
}

func TestBuckets(t *testing.T) {
	for name, address := range map[string]func(*testing.T) string{
		"folder": func(t *testing.T) string { return "file://" + t.TempDir() + "/a%20b" },
		"s3":     func(t *testing.T) string { bucket, prefix := s3test.Folder(t); return bucket.URL(prefix + "a b/") },
	} {
		t.Run(name, func(t *testing.T) {
			b, ctx := openBucket(t, address(t)), t.Context()
			if _, err := b.Get(ctx, "x"); !errors.Is(err, fs.ErrNotExist) {
				t.Fatalf("got %v for a missing file", err)
			}
			must(t, errors.Join(b.Put(ctx, "s/1/a", nil), b.Put(ctx, "s/b", nil), b.Put(ctx, "ss", nil), b.Delete(ctx, "x")))
			for folder, want := range map[string][]string{"": {"s/1/a", "s/b", "ss"}, "s": {"s/1/a", "s/b"}, "none": nil} {
				got, err := b.List(ctx, folder)
				if slices.Sort(got); err != nil || !cmp.Equal(want, got) {
					t.Errorf("%q lists %v, %v; want %v", folder, got, err, want)
				}
			}
			for _, c := range []struct {
				old, content string
				want         error
			}{{"a", "b", ErrChanged}, {"", "a", nil}, {"", "a", nil}, {"", "b", ErrChanged}, {"a", "b", nil}, {"a", "c", ErrChanged}} {
				if err := b.Swap(ctx, "x", []byte(c.old), []byte(c.content)); !errors.Is(err, c.want) {
					t.Errorf("%v: got %v", c, err)
				}
			}
			run(t, t.TempDir(), b, 6)
			run(t, t.TempDir(), b, 12)
			published(t, b, 12)
		})
	}
}

func TestS3HeedsConditions(t *testing.T) {
	bucket, prefix := s3test.Folder(t)
	version := s3.Object{Key: prefix + "x"}
	for _, content := range []string{"a", "b"} {
		must(t, bucket.PutOver(t.Context(), version, []byte(content)))
		err := bucket.PutOver(t.Context(), version, []byte("late"))
		if !errors.Is(err, s3.ErrChanged) {
			t.Fatalf("got %v for a write over %q", err, content)
		}
		_, version, err = bucket.Read(t.Context(), version.Key)
		must(t, err)
	}
}

func TestLostAnswersAreRetried(t *testing.T) {
	bucket, prefix := s3test.Folder(t)
	target, err := url.Parse(os.Getenv("AWS_ENDPOINT_URL"))
	must(t, err)
	proxy, writes := httputil.NewSingleHostReverseProxy(target), new(atomic.Int32)
	proxy.ModifyResponse = func(r *http.Response) error {
		if r.Request.Method == http.MethodPut && writes.Add(1)%3 > 0 {
			r.StatusCode = http.StatusServiceUnavailable
		}
		return nil
	}
	server := httptest.NewServer(proxy)
	defer server.Close()
	s3test.Use(t, server.URL)
	b := openBucket(t, bucket.URL(prefix))
	run(t, t.TempDir(), b, 3)
	published(t, b, 3)
}

func TestOutageEnds(t *testing.T) {
	stopping, stop := context.WithCancel(t.Context())
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		stop()
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	defer server.Close()
	s3test.Use(t, server.URL)
	o := Options{Bucket: openBucket(t, "s3://bucket/job")}
	if _, err := Open(stopping, t.TempDir(), o); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after a stop", err)
	}
	o.Patience = 100 * time.Millisecond
	_, err := Open(t.Context(), t.TempDir(), o)
	refused(t, err, "s3://bucket/job", "out of reach")
}

func TestBadURLsAreNotQuoted(t *testing.T) {
	for _, address := range []string{
		"s3://key:hunter2@bucket/x", "s3://key:hunter2/more@bucket", "s3://key:hunter2", "s3://bucket/x?secret=hunter2",
		"https://host/hunter2", "file://hunter2/x", "s3:/hunter2", "s3://",
	} {
		_, err := OpenBucket(t.Context(), address, nil)
		if refused(t, err, "checkpoint.url"); strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", address, err)
		}
	}
}
