package elasticsearch

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector/database"
	"github.com/streamgen/streamgen/runtime/internal/tlsconfig"
)

// maxAnswerBytes bounds what is read of an answer.
const maxAnswerBytes = 256 << 20

// errURL stands in for the parser's errors, which quote the URL.
var errURL = errors.New("the url is not valid (it is not shown, as it may hold a password): " +
	"write https://USER:PASSWORD@HOST:9200, with the password URL-encoded")

// A client makes requests about one index.
type client struct {
	*database.HTTP
	host          string
	index         string // its URL, with no password
	authorization string
}

func newClient(settings *config.Elasticsearch) (*client, error) {
	u, err := url.Parse(string(settings.URL))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || database.SpillsPassword(string(settings.URL)) || u.RawQuery+u.Fragment != "" {
		return nil, errURL
	}
	if err := checkIndexName(settings.Index); err != nil {
		return nil, err
	}
	c := &client{host: u.Host}
	switch key := strings.TrimSpace(string(settings.APIKey)); {
	case key != "" && u.User != nil:
		return nil, errors.New("there is both an api_key and a user in the url: keep one")
	case key != "":
		c.authorization = "ApiKey " + key
	case u.User != nil:
		password, _ := u.User.Password()
		c.authorization = "Basic " + base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password))
	}
	u.User = nil
	c.index = strings.TrimSuffix(u.String(), "/") + "/" + url.PathEscape(settings.Index)

	secure, err := tlsconfig.Load("elasticsearch.tls", settings.TLS)
	if err != nil {
		return nil, err
	}
	if secure != nil && u.Scheme != "https" {
		return nil, errors.New("tls is set, but the url starts with http://: write https://")
	}
	c.HTTP = database.NewHTTP(secure, maxAnswerBytes)
	return c, nil
}

// checkIndexName keeps a name from being read as a pattern, a list, date math or another endpoint.
func checkIndexName(name string) error {
	if name == "" || name == "." || name == ".." || strings.ContainsAny(name, `\/*?"<>| ,#:`) || strings.ContainsAny(name[:1], "_-+") || name != strings.ToLower(name) {
		return fmt.Errorf(`%q cannot name an index: use lower case, no space and none of \/*?"<>|,#:, and do not start with _, - or +`, name)
	}
	return nil
}

// do returns the body of a successful answer. Its error is ready for package database.
func (c *client) do(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.index+path, bytes.NewReader(body))
	if err != nil {
		return nil, &database.Permanent{Cause: err}
	}
	request.Header.Set("Content-Type", "application/json") // _bulk takes it too
	if c.authorization != "" {
		request.Header.Set("Authorization", c.authorization)
	}
	status, _, answer, err := c.Exchange(request)
	if database.IsPermanent(err) {
		return nil, fmt.Errorf("%w; name the server's authority in tls.ca", err)
	}
	if err != nil || status/100 == 2 {
		return answer, err
	}
	f := new(failure)
	_ = json.Unmarshal(answer, f) // a proxy's answer is not JSON
	if f.Status = status; status == http.StatusRequestEntityTooLarge {
		return nil, &database.Rejection{Cause: errors.New("it is larger than the server's http.max_content_length, or a proxy's limit")}
	}
	return nil, f.classify()
}

// A failure is the server's refusal of a request, or of one of its items.
type failure struct {
	Status int
	Cause  cause `json:"error"`
}

type cause struct {
	Type, Reason string
	CausedBy     *cause `json:"caused_by"`
}

func (f *failure) Error() string {
	text := fmt.Sprint(f.Status, " ", cmp.Or(f.Cause.Type, http.StatusText(f.Status)))
	for c := &f.Cause; c != nil && c.Reason != ""; c = c.CausedBy {
		text += fmt.Sprintf(": %.400s", c.Reason)
	}
	return text
}

// classify marks a failure as permanent unless the server is overloaded, down, or blocks writes for now.
func (f *failure) classify() error {
	switch {
	case f.Status >= 500, f.Status == http.StatusTooManyRequests, f.Status == http.StatusRequestTimeout,
		f.Cause.Type == "cluster_block_exception", f.Cause.Type == "index_closed_exception":
		return f
	case f.Status == http.StatusUnauthorized:
		return &database.Permanent{Cause: errors.New("401 Unauthorized: the user, password or api_key is missing or wrong")}
	}
	return &database.Permanent{Cause: f}
}

func failedAs(err error, kind string) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && f.Cause.Type == kind
}
