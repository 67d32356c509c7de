package job

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/ops/console"
	"github.com/streamgen/streamgen/runtime/ops/status"
)

// printStatus asks the running job, and needs none of its secrets.
func (j *Job) printStatus(ctx context.Context, out io.Writer, asJSON bool) error {
	address, err := j.findAddress()
	if err != nil {
		return err
	}
	report, err := fetchStatus(ctx, address)
	switch {
	case err != nil:
		return fmt.Errorf("no job answers at %s: %w\nIf it is running, give its --http or --state, or run this in its folder", address, err)
	case report.Job != j.Graph.Name:
		return fmt.Errorf("the job at %s is %q; give this one's --http or --state, or run this in its folder", address, report.Job)
	case asJSON:
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(report)
	}
	_, err = io.WriteString(out, console.Describe(report))
	return err
}

func (j *Job) findAddress() (string, error) {
	where, err := config.LoadPlaces(j.Settings, config.Overrides{Set: j.Options.Set})
	if err != nil {
		return "", err
	}
	written, err := os.ReadFile(filepath.Join(cmp.Or(j.Options.State, j.defaultState(where)), addressFile))
	// Only a job with no state can be running without that file. Another job with this name may have the default address.
	if err != nil && j.Options.State != "" && j.Options.HTTP == "" {
		return "", fmt.Errorf("no job with the state in %s is serving: %w\nOne that ends serves only if it is given --http", j.Options.State, err)
	}
	address := cmp.Or(j.Options.HTTP, string(written), where.HTTP, defaultAddress)
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return "", fmt.Errorf("http is %q, so there is nothing to ask; give the address of the running job with --http", address)
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return net.JoinHostPort(host, port), nil
}

func fetchStatus(ctx context.Context, address string) (report status.Report, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+"/status", nil)
	if err != nil {
		return report, err
	}
	client := http.Client{Timeout: 10 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}} // and no proxy
	response, err := client.Do(request)
	if err != nil {
		return report, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return report, fmt.Errorf("/status gives %d", response.StatusCode)
	}
	err = json.NewDecoder(response.Body).Decode(&report)
	return report, err
}
