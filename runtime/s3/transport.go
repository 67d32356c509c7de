package s3

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"time"

	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
)

const (
	// stallTimeout is how long a server may send nothing.
	stallTimeout = 30 * time.Second
	// slowestUpload is in bytes a second.
	slowestUpload = 64 << 10
)

var errStalled = errors.New("the server has stopped answering")

func newTransport() *awshttp.BuildableClient {
	return awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) { t.MaxIdleConnsPerHost = 32 })
}

// exchange gives up on a server that stalls, before its answer or within it.
func (b *Bucket) exchange(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	timer := time.AfterFunc(stallTimeout+time.Duration(request.ContentLength/slowestUpload)*time.Second, func() { cancel(errStalled) })
	defer timer.Stop()
	response, err := b.settings.HTTPClient.Do(request.WithContext(ctx))
	if err != nil {
		cancel(nil)
		if errors.As(err, new(*tls.CertificateVerificationError)) {
			return nil, err
		}
		return nil, passing{err}
	}
	response.Body = &watched{response.Body, timer, cancel}
	return response, nil
}

// watched is a body whose timer runs only during a Read, since its reader may take its time.
type watched struct {
	io.ReadCloser
	timer  *time.Timer
	cancel context.CancelCauseFunc
}

func (w *watched) Read(b []byte) (int, error) {
	w.timer.Reset(stallTimeout)
	defer w.timer.Stop()
	return w.ReadCloser.Read(b)
}

func (w *watched) Close() error {
	defer w.cancel(nil)
	return w.ReadCloser.Close()
}
