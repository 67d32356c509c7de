// Package s3 is a small client of S3 and its likes. The AWS SDK finds the credentials and signs the requests;
// its S3 service, which is many times as large, stays out of jobs' binaries.
package s3

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/aws/smithy-go/encoding/httpbinding"
)

const scheme = "s3://"

// IsURL reports whether a path is on S3.
func IsURL(path string) bool { return strings.HasPrefix(path, scheme) }

// Split takes s3://BUCKET/KEY apart. The key is text, in which ? and % are nothing special.
func Split(path string) (bucket, key string) {
	bucket, key, _ = strings.Cut(strings.TrimPrefix(path, scheme), "/")
	return bucket, key
}

// A Bucket may be used from any goroutine. Except in a Reader, each request is tried once: see Passing.
type Bucket struct {
	name     string
	base     url.URL
	settings aws.Config
	signer   *v4.Signer
}

// Open reads the AWS_* variables and files, and sends nothing. It uses the instance's metadata service
// only if AWS_EC2_METADATA_DISABLED is false.
func Open(ctx context.Context, name string) (*Bucket, error) {
	if name == "" || httpbinding.EscapePath(name, true) != name {
		return nil, fmt.Errorf("%q is not the name of a bucket; write s3://BUCKET/KEY", name)
	}
	metadata := imds.ClientDisabled
	if strings.EqualFold(os.Getenv("AWS_EC2_METADATA_DISABLED"), "false") {
		metadata = imds.ClientEnabled
	}
	settings, err := config.LoadDefaultConfig(ctx, config.WithEC2IMDSClientEnableState(metadata),
		config.WithDefaultRegion("us-east-1"), config.WithDefaultsMode(aws.DefaultsModeStandard), config.WithHTTPClient(newTransport()))
	if err != nil {
		return nil, fmt.Errorf("reading the AWS settings: %w", err)
	}
	b := &Bucket{name: name, settings: settings, signer: v4.NewSigner(func(o *v4.SignerOptions) { o.DisableURIPathEscaping = true })}
	b.base, err = baseURL(name, settings.Region, cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), aws.ToString(settings.BaseEndpoint)))
	return b, err
}

func baseURL(bucket, region, endpoint string) (url.URL, error) {
	if endpoint != "" {
		u, err := url.Parse(endpoint)
		if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return url.URL{}, errors.New("the S3 endpoint is not a URL; set AWS_ENDPOINT_URL to one such as https://HOST:PORT")
		}
		return url.URL{Scheme: u.Scheme, Host: u.Host, Path: strings.TrimSuffix(u.Path, "/") + "/" + bucket}, nil
	}
	host := "s3." + region + ".amazonaws.com"
	if strings.HasPrefix(region, "cn-") {
		host += ".cn"
	}
	if strings.Contains(bucket, ".") { // which the certificate's wildcard does not cover
		return url.URL{Scheme: "https", Host: host, Path: "/" + bucket}, nil
	}
	return url.URL{Scheme: "https", Host: bucket + "." + host}, nil
}

// URL names a key.
func (b *Bucket) URL(key string) string { return scheme + b.name + "/" + key }

// An Object is one version of a key's content.
type Object struct {
	Key  string
	ETag string
	Size int64
}

// List returns the objects whose keys begin with prefix.
func (b *Bucket) List(ctx context.Context, prefix string) (objects []Object, err error) {
	query := url.Values{"list-type": {"2"}, "prefix": {prefix}, "encoding-type": {"url"}}
	for {
		var page struct {
			XMLName                             xml.Name `xml:"ListBucketResult"`
			Contents                            []Object
			EncodingType, NextContinuationToken string
			IsTruncated                         bool
		}
		response, err := b.send(ctx, http.MethodGet, "", query, nil, nil)
		if err != nil {
			return nil, err
		}
		if err := errors.Join(xml.NewDecoder(response.Body).Decode(&page), response.Body.Close()); err != nil {
			return nil, passing{err}
		}
		for _, o := range page.Contents {
			if page.EncodingType == "url" {
				if o.Key, err = url.QueryUnescape(o.Key); err != nil {
					return nil, err
				}
			}
			objects = append(objects, o)
		}
		if !page.IsTruncated {
			return objects, nil
		}
		if page.NextContinuationToken == "" {
			return nil, errors.New("the server lists only some of the objects, and gives no token for the rest")
		}
		query.Set("continuation-token", page.NextContinuationToken)
	}
}

// Get returns an object's bytes from an offset on, which is 0 or below its size. Given an ETag, it fails with ErrChanged
// if the key now has other content. A missing key is fs.ErrNotExist.
func (b *Bucket) Get(ctx context.Context, o Object, offset int64) (io.ReadCloser, error) {
	header := http.Header{"Accept-Encoding": {"identity"}} // or net/http would unpack what is stored as gzip
	if o.ETag != "" {
		header.Set("If-Match", o.ETag)
	}
	if offset > 0 {
		header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	response, err := b.send(ctx, http.MethodGet, o.Key, nil, header, nil)
	if err != nil {
		return nil, err
	}
	switch tag := response.Header.Get("ETag"); {
	case o.ETag != "" && strings.Trim(tag, `"`) != strings.Trim(o.ETag, `"`):
		err = ErrChanged
	case offset > 0 && !strings.HasPrefix(response.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", offset)):
		err = errors.New("the server does not heed the range of a request")
	default:
		return response.Body, nil
	}
	return nil, errors.Join(err, response.Body.Close())
}

// Put stores an object of up to 5 GB, whole or not at all.
func (b *Bucket) Put(ctx context.Context, key string, content []byte) error {
	return b.put(ctx, key, nil, content)
}

// PutOver is Put, if the key is still as Read found it. Otherwise it fails with ErrChanged. No ETag stands for no object.
func (b *Bucket) PutOver(ctx context.Context, o Object, content []byte) error {
	if o.ETag == "" {
		return b.put(ctx, o.Key, http.Header{"If-None-Match": {"*"}}, content)
	}
	return b.put(ctx, o.Key, http.Header{"If-Match": {o.ETag}}, content)
}

// Read returns the whole of a small object, and its version. A missing key is fs.ErrNotExist.
func (b *Bucket) Read(ctx context.Context, key string) ([]byte, Object, error) {
	response, err := b.send(ctx, http.MethodGet, key, nil, nil, nil)
	if err != nil {
		return nil, Object{Key: key}, err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, Object{Key: key}, passing{err}
	}
	return content, Object{key, response.Header.Get("ETag"), int64(len(content))}, nil
}

func (b *Bucket) put(ctx context.Context, key string, header http.Header, content []byte) error {
	response, err := b.send(ctx, http.MethodPut, key, nil, header, content)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

// Delete removes an object, if it is there.
func (b *Bucket) Delete(ctx context.Context, key string) error {
	response, err := b.send(ctx, http.MethodDelete, key, nil, nil, nil)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

func (b *Bucket) send(ctx context.Context, method, key string, query url.Values, header http.Header, body []byte) (*http.Response, error) {
	credentials, err := b.settings.Credentials.Retrieve(ctx)
	if err != nil {
		return nil, credentialsError(err)
	}
	u := b.base
	u.Path += "/" + key
	u.RawPath, u.RawQuery = httpbinding.EscapePath(u.Path, false), query.Encode()
	request, err := http.NewRequestWithContext(ctx, method, u.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	maps.Copy(request.Header, header)
	sum := sha256.Sum256(body)
	digest := hex.EncodeToString(sum[:])
	request.Header.Set("X-Amz-Content-Sha256", digest)
	if err := b.signer.SignHTTP(ctx, credentials, request, digest, "s3", b.settings.Region, time.Now()); err != nil {
		return nil, err
	}
	response, err := b.exchange(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		defer response.Body.Close()
		return nil, refusal(response)
	}
	return response, nil
}
