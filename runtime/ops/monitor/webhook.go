package monitor

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/internal/backoff"
)

// A notice is the body of a call. Chat services show its text.
type notice struct {
	Job    string    `json:"job"`
	Alert  string    `json:"alert"`
	Status string    `json:"status"`
	Since  time.Time `json:"since"`
	At     time.Time `json:"at"`
	Text   string    `json:"text"`
}

// A webhook posts notices in order, on a goroutine of its own. A nil one drops them.
type webhook struct {
	url     string
	log     *slog.Logger
	client  http.Client
	notices chan notice
	cancel  context.CancelFunc
	done    chan struct{}
}

const (
	queuedNotices = 256
	callTimeout   = 10 * time.Second
	closeTimeout  = 2 * time.Second
)

// CheckWebhook refuses an address that cannot be called, without showing it.
func CheckWebhook(address config.Secret) error {
	if u, err := url.Parse(string(address)); address != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		return errors.New("alerts.webhook is not a URL; write one that begins with https:// or http://")
	}
	return nil
}

func newWebhook(address config.Secret, log *slog.Logger) *webhook {
	if address == "" {
		return nil
	}
	ctx, cancel := context.WithCancel(context.Background())
	h := &webhook{url: string(address), log: log, notices: make(chan notice, queuedNotices), cancel: cancel, done: make(chan struct{})}
	// Following a redirect would turn the POST into a GET, which passes for a delivery.
	h.client = http.Client{Timeout: callTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	go func() {
		defer close(h.done)
		for n := range h.notices {
			h.deliver(ctx, n)
		}
	}()
	return h
}

func (h *webhook) send(n notice) {
	if h == nil {
		return
	}
	select {
	case h.notices <- n:
	default:
		h.log.Warn("the webhook is so far behind that an alert is dropped", "alert", n.Alert, "status", n.Status)
	}
}

func (h *webhook) deliver(ctx context.Context, n notice) {
	for failures := 1; ; failures++ {
		mayPass, err := h.post(ctx, n)
		if err == nil {
			return
		}
		if failures == 1 && mayPass {
			h.log.Warn("the webhook does not take an alert, which is retried", "alert", n.Alert, "cause", err)
		}
		if !mayPass || !backoff.Wait(ctx, failures) {
			h.log.Warn("the webhook has not got an alert", "alert", n.Alert, "status", n.Status, "cause", err)
			return
		}
	}
}

func (h *webhook) post(ctx context.Context, n notice) (mayPass bool, err error) {
	n.Text = markup.Replace(n.Text)
	body, _ := json.Marshal(n) // plain data cannot fail
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, h.url, bytes.NewReader(body))
	if err != nil {
		return false, errors.Unwrap(err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Close = true
	response, err := h.client.Do(request)
	if err != nil {
		// The URL is a secret, and some services put the key in its host. The outer error has all of it.
		return true, errors.New(strings.ReplaceAll(errors.Unwrap(err).Error(), cmp.Or(request.URL.Hostname(), h.url), "HOST"))
	}
	_ = response.Body.Close()
	if code := response.StatusCode; code/100 != 2 {
		return code >= 500 || code == http.StatusTooManyRequests || code == http.StatusRequestTimeout, fmt.Errorf("it answers %d %s", code, http.StatusText(code))
	}
	return false, nil
}

// markup escapes what a chat service would read as a link or a mention.
var markup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func (h *webhook) close() {
	if h == nil {
		return
	}
	close(h.notices)
	defer time.AfterFunc(closeTimeout, h.cancel).Stop()
	<-h.done
	h.cancel()
}
