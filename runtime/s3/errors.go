package s3

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
)

// ErrChanged is the failure to read an object that has been replaced.
var ErrChanged = errors.New("the object has been replaced since it was listed")

type passing struct{ error }

func (p passing) Unwrap() error { return p.error }

// Passing reports whether a request that failed is worth trying again.
func Passing(err error) bool { return errors.As(err, new(passing)) }

func credentialsError(err error) error {
	// An endpoint that hangs up gives io.EOF, which must never reach a Reader's caller as the end of its object.
	if errors.Is(err, io.EOF) || retry.IsErrorRetryables(retry.DefaultRetryables).IsErrorRetryable(err).Bool() {
		return passing{fmt.Errorf("fetching AWS credentials: %w", err)}
	}
	return fmt.Errorf("there are no AWS credentials; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, "+
		"or for an EC2 instance's role AWS_EC2_METADATA_DISABLED=false: %w", err)
}

// refusal quotes only the code and the message of an answer, since the rest may repeat the request's token.
func refusal(response *http.Response) error {
	var body struct{ Code, Message string }
	_ = xml.NewDecoder(io.LimitReader(response.Body, 64<<10)).Decode(&body) // a proxy's answer has no such body
	status, region := response.StatusCode, response.Header.Get("X-Amz-Bucket-Region")
	err := fmt.Errorf("S3 answers %d %s %q", status, cmp.Or(body.Code, http.StatusText(status)), body.Message)
	switch {
	case status == http.StatusPreconditionFailed:
		return ErrChanged
	case body.Code == "NoSuchKey":
		return fmt.Errorf("%w: %w", fs.ErrNotExist, err)
	case status >= 500 && status != http.StatusNotImplemented, status == http.StatusTooManyRequests, status == http.StatusRequestTimeout,
		body.Code == "RequestTimeout", body.Code == "ConditionalRequestConflict":
		return passing{err}
	case status == http.StatusForbidden:
		return fmt.Errorf("%w; check the AWS credentials, and what they may do in this bucket", err)
	case region != "" && status != http.StatusNotFound:
		return fmt.Errorf("%w; the bucket is in AWS_REGION=%s", err, region)
	}
	return err
}
