package database

import (
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"time"
)

// maxHTTPIdle is below the time after which servers and firewalls drop a connection.
const maxHTTPIdle = 2 * time.Second

// HTTP is the client of a store that speaks it.
type HTTP struct {
	Transport *http.Transport
	maxAnswer int64
}

// NewHTTP returns a client that reads at most maxAnswer bytes of an answer. secure may be nil.
func NewHTTP(secure *tls.Config, maxAnswer int64) *HTTP {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: secure, IdleConnTimeout: maxHTTPIdle, DisableCompression: true}
	return &HTTP{transport, maxAnswer}
}

// Exchange returns an answer of any status, with its body. Its errors leave out the URL, which may hold secrets.
// It follows no redirect: a POST would become a GET, whose success says nothing of the rows.
func (h *HTTP) Exchange(request *http.Request) (status int, header http.Header, body []byte, err error) {
	response, err := h.Transport.RoundTrip(request)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return 0, nil, nil, &Permanent{Cause: err}
	} else if err != nil {
		return 0, nil, nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, h.maxAnswer))
	return response.StatusCode, response.Header, body, err
}

// Close closes the connections.
func (h *HTTP) Close() error {
	h.Transport.CloseIdleConnections()
	return nil
}
