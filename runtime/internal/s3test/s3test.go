// Package s3test points a test at the S3 server of scripts/servers.
package s3test

import (
	"context"
	"crypto/rand"
	"os"
	"strings"
	"testing"

	"github.com/streamgen/streamgen/runtime/s3"
)

// Use replaces the AWS_* variables, so that nothing but the endpoint is asked.
func Use(t testing.TB, endpoint string) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": endpoint, "AWS_ACCESS_KEY_ID": "streamgen", "AWS_SECRET_ACCESS_KEY": "only-for-tests",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_EC2_METADATA_DISABLED": "true",
	} {
		t.Setenv(name, value)
	}
}

// Folder returns a bucket and a prefix in it that is the test's own. It skips the test if there is no server.
func Folder(t testing.TB) (bucket *s3.Bucket, prefix string) {
	t.Helper()
	endpoint := os.Getenv("STREAMGEN_TEST_S3")
	if endpoint == "" && os.Getenv("CI") != "" {
		t.Fatal("STREAMGEN_TEST_S3 is not set")
	} else if endpoint == "" {
		t.Skip("STREAMGEN_TEST_S3 is not set; see scripts/servers")
	}
	Use(t, endpoint)
	ctx, prefix := context.WithoutCancel(t.Context()), rand.Text()+"/"
	bucket, err := s3.Open(ctx, "streamgen")
	if err == nil {
		err = bucket.Put(ctx, prefix+".made", nil) // SeaweedFS makes the bucket on the first write
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		objects, err := bucket.List(ctx, prefix)
		for i := 0; i < len(objects) && err == nil; i++ {
			err = bucket.Delete(ctx, objects[i].Key)
		}
		if err != nil {
			t.Error(err)
		}
	})
	return bucket, prefix
}
