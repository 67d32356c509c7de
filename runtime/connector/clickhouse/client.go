package clickhouse

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector/database"
)

var errDSN = errors.New("the dsn is not valid (it is not shown, as it may hold a password): " +
	"write http://USER:PASSWORD@HOST:8123/DATABASE or https://, with one host, any options after a ?, and each part URL-encoded")

// refuseNative spells out the HTTP form of a dsn for the native protocol, with the usual port.
func refuseNative(u *url.URL) error {
	scheme, port := "http", "8123"
	if isOn(u.Query(), "secure") || u.Port() == "9440" {
		scheme, port = "https", "8443"
	}
	return fmt.Errorf("the dsn is for ClickHouse's native protocol, and the sink uses HTTP: write %s://USER:PASSWORD@%s%s",
		scheme, net.JoinHostPort(u.Hostname(), port), u.EscapedPath())
}

// driverOptions are those of clickhouse-go's DSNs that are not the server's settings.
var driverOptions = []string{
	"username", "password", "secure", "skip_verify", "http_path", "http_proxy", "debug", "compress", "compress_level",
	"dial_timeout", "read_timeout", "block_buffer_size", "max_compression_buffer", "connection_open_strategy",
	"max_open_conns", "max_idle_conns", "conn_max_lifetime", "client_info_product",
}

// settings override the DSN's and the user's profile.
var settings = map[string]string{
	"wait_end_of_query":                          "1", // or a failure may follow the status 200
	"async_insert":                               "0",
	"insert_deduplicate":                         "0",
	"final":                                      "0", // it would hide the versions of deletions
	"max_partitions_per_insert_block":            "0",
	"input_format_skip_unknown_fields":           "0",
	"input_format_native_allow_types_conversion": "1",
}

const maxAnswer = 16 << 20

type client struct {
	*database.HTTP
	url            url.URL // without the login
	user, password string
}

func newClient(dsn config.Secret) (*client, error) {
	u, err := url.Parse(string(dsn))
	switch {
	case err != nil, u.Host == "", strings.Contains(u.Host, ","), database.SpillsPassword(string(dsn)):
		return nil, errDSN
	case u.Scheme == "clickhouse", u.Scheme == "tcp":
		return nil, refuseNative(u)
	case u.Scheme != "http" && u.Scheme != "https":
		return nil, errDSN
	}
	options, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return nil, errDSN
	}
	if isOn(options, "secure") && u.Scheme == "http" {
		return nil, errors.New("the dsn asks for secure, but starts with http://: write https://")
	}
	web := database.NewHTTP(&tls.Config{InsecureSkipVerify: isOn(options, "skip_verify")}, maxAnswer)
	if options.Has("http_proxy") {
		proxy, err := url.Parse(options.Get("http_proxy"))
		if err != nil {
			return nil, errDSN
		}
		web.Transport.Proxy = http.ProxyURL(proxy)
	}
	password, _ := u.User.Password()
	c := &client{
		HTTP:     web,
		url:      url.URL{Scheme: u.Scheme, Host: u.Host, Path: "/" + strings.TrimPrefix(options.Get("http_path"), "/")},
		user:     cmp.Or(options.Get("username"), u.User.Username(), "default"),
		password: cmp.Or(options.Get("password"), password),
	}
	for _, name := range driverOptions {
		options.Del(name)
	}
	if name := strings.TrimPrefix(u.Path, "/"); name != "" && !options.Has("database") {
		options.Set("database", name)
	}
	for name, value := range settings {
		options.Set(name, value)
	}
	c.url.RawQuery = options.Encode()
	return c, nil
}

// isOn takes an option with no value for true.
func isOn(options url.Values, name string) bool {
	on, _ := strconv.ParseBool(cmp.Or(options.Get(name), "true"))
	return on && options.Has(name)
}

// post runs an insert on the data in body, or if insert is empty the statement in body.
func (c *client) post(ctx context.Context, insert string, body []byte) ([]byte, error) {
	target := c.url
	if insert != "" {
		target.RawQuery += "&query=" + url.QueryEscape(insert)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target.String(), bytes.NewReader(body))
	if err != nil {
		return nil, &database.Permanent{Cause: errDSN}
	}
	request.SetBasicAuth(c.user, c.password)
	status, header, answer, err := c.Exchange(request)
	if err != nil {
		return nil, err
	}
	return answer, failure(status, header.Get("X-ClickHouse-Exception-Code"), answer)
}

var (
	// CANNOT_CONVERT_TYPE, CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN, FUNCTION_THROW_IF_VALUE_IS_NON_ZERO, DECIMAL_OVERFLOW, VIOLATED_CONSTRAINT
	rejections = []string{"70", "349", "395", "407", "469"}
	permanents = []string{
		"192", "193", "194", "195", "516", // the login
		"164", "291", "452", "497", // rights
		"16", "47", "53", "60", "62", "81", "115", // a column, table, database or setting that is missing or different
	}
)

// failure marks the errors that no retry mends. Outages, too many parts, memory limits and read-only replicas are left as they are.
func failure(status int, code string, answer []byte) error {
	if status == http.StatusOK && code == "" {
		return nil
	}
	err := fmt.Errorf("%d %s: %.500s", status, http.StatusText(status), strings.Join(strings.Fields(string(answer)), " "))
	switch {
	case slices.Contains(rejections, code):
		return &database.Rejection{Cause: err}
	case slices.Contains(permanents, code),
		code == "" && status < 500 && status != http.StatusRequestTimeout && status != http.StatusTooManyRequests: // from a proxy
		return &database.Permanent{Cause: err}
	}
	return err
}

func selectAll[T any](ctx context.Context, c *client, query string) (rows []T, err error) {
	answer, err := c.post(ctx, "", []byte(query+" FORMAT JSONEachRow"))
	if err != nil {
		return nil, err
	}
	for line := range bytes.Lines(answer) {
		var row T
		if err := json.Unmarshal(line, &row); err != nil {
			return nil, &database.Permanent{Cause: fmt.Errorf("the answer is not ClickHouse's: %w", err)}
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func selectOne[T any](ctx context.Context, c *client, query string) (row T, err error) {
	rows, err := selectAll[T](ctx, c, query)
	if err != nil || len(rows) == 0 {
		return row, cmp.Or[error](err, &database.Permanent{Cause: errors.New("the answer is empty, so it is not ClickHouse's")})
	}
	return rows[0], nil
}
