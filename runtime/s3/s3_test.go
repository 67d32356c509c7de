package s3_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/internal/s3test"
	"github.com/streamgen/streamgen/runtime/s3"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestObjects(t *testing.T) {
	bucket, prefix := s3test.Folder(t)
	ctx, key := t.Context(), prefix+"a b+c%2F?&ü=/d"
	must(t, bucket.Put(ctx, key, []byte("0123456789")))
	objects, err := bucket.List(ctx, prefix+"a b+")
	must(t, err)
	if len(objects) != 1 || objects[0].Key != key || objects[0].Size != 10 {
		t.Fatalf("listed %v", objects)
	}
	body, err := bucket.Get(ctx, objects[0], 4)
	must(t, err)
	rest, err := io.ReadAll(body)
	if must(t, errors.Join(err, body.Close())); string(rest) != "456789" {
		t.Errorf("got %q", rest)
	}
	must(t, bucket.Put(ctx, key, []byte("9876543210")))
	if _, err := bucket.Get(ctx, objects[0], 4); !errors.Is(err, s3.ErrChanged) {
		t.Errorf("replaced: got %v", err)
	}
	must(t, bucket.Delete(ctx, key))
	if _, err := bucket.Get(ctx, s3.Object{Key: key}, 0); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("deleted: got %v", err)
	}

	t.Setenv("AWS_SECRET_ACCESS_KEY", "mistyped")
	bucket, err = s3.Open(ctx, "streamgen")
	must(t, err)
	if _, err := bucket.List(ctx, prefix); err == nil || s3.Passing(err) || !strings.Contains(err.Error(), "credentials") || strings.Contains(err.Error(), "mistyped") {
		t.Errorf("with a wrong key: got %v", err)
	}
}

func TestListFollowsPages(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		token := r.URL.Query().Get("continuation-token")
		fmt.Fprintf(w, `<ListBucketResult><IsTruncated>%t</IsTruncated><NextContinuationToken>%s+</NextContinuationToken>
			<Contents><Key>k%[2]s</Key></Contents></ListBucketResult>`, len(token) < 2, token)
	}))
	defer server.Close()
	s3test.Use(t, server.URL)
	bucket, err := s3.Open(t.Context(), "bucket")
	must(t, err)
	objects, err := bucket.List(t.Context(), "")
	must(t, err)
	if diff := cmp.Diff([]s3.Object{{Key: "k"}, {Key: "k+"}, {Key: "k++"}}, objects); diff != "" {
		t.Error(diff)
	}
}

func TestMetadataServiceIsAskedOnlyOnRequest(t *testing.T) {
	var asked atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		asked.Store(true)
		w.WriteHeader(http.StatusNotFound)
	}))
	defer server.Close()
	s3test.Use(t, server.URL)
	t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", server.URL)
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	for _, disabled := range []string{"", "false"} {
		t.Setenv("AWS_EC2_METADATA_DISABLED", disabled)
		bucket, err := s3.Open(t.Context(), "bucket")
		must(t, err)
		_, err = bucket.List(t.Context(), "")
		if err == nil || !strings.Contains(err.Error(), "no AWS credentials") || asked.Load() != (disabled == "false") {
			t.Errorf("with %q: asked %t, got %v", disabled, asked.Load(), err)
		}
	}
}

func TestAnEmptyAnswerForCredentialsIsNotTheEndOfAnObject(t *testing.T) {
	var answered atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/credentials" {
			fmt.Fprint(w, "text")
		} else if answered.Swap(true) {
			fmt.Fprint(w, `{"AccessKeyId":"a","SecretAccessKey":"b"}`)
		}
	}))
	defer server.Close()
	s3test.Use(t, server.URL)
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", server.URL+"/credentials")
	bucket, err := s3.Open(t.Context(), "bucket")
	must(t, err)
	reader := bucket.Reader(t.Context(), s3.Object{Key: "k", Size: 4}, 0, func(error) {})
	defer reader.Close()
	if text, err := io.ReadAll(reader); string(text) != "text" || err != nil {
		t.Errorf("got %q, %v", text, err)
	}
}
