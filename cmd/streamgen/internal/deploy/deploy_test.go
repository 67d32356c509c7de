package deploy

import (
	"encoding/json"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v4"

	"github.com/streamgen/streamgen/spec"
)

const checkout = "../../../.."

// Names that a job may have, with those of its objects.
var names = map[string]string{
	"order_stats":                 "order-stats",
	"No":                          "no",
	"2024":                        "job-2024-93c9aa62",
	"a_":                          "a--c6eb047c",
	strings.Repeat("x", 80) + "1": strings.Repeat("x", 31) + "-2d2cadf2",
	strings.Repeat("x", 80) + "2": strings.Repeat("x", 31) + "-b425fc48",
}

func TestObjectNames(t *testing.T) {
	for job, want := range names {
		if got := objectName(job); got != want || !validName.MatchString(got) {
			t.Errorf("%s: got %s, want %s", job, got, want)
		}
	}
}

func TestCommandsCanBePasted(t *testing.T) {
	if diff := cmp.Diff(`cp 'my jobs/it'\''s' '$HOME' a/b`, shell("cp", "my jobs/it's", "$HOME", "a/b")); diff != "" {
		t.Error(diff)
	}
}

func TestQueriesNameOnlyMetricsThatExist(t *testing.T) {
	listed := read(t, checkout+"/docs/metrics.md") // a test of package metrics keeps it true
	for _, query := range append(dashboardQueries(t, "shop"), ruleQueries(t, "shop")...) {
		selectors := regexp.MustCompile(`(streamgen_\w+)(\{job_name="shop")?`).FindAllStringSubmatch(query, -1)
		if selectors == nil {
			t.Errorf("%s names no metric of the job", query)
		}
		for _, s := range selectors {
			if !strings.Contains(listed, "| `"+s[1]+"` |") || s[2] == "" {
				t.Errorf("%s: %s does not exist, or is not limited to the job", query, s[1])
			}
		}
	}
}

func TestRulesLinkToHeadingsThatExist(t *testing.T) {
	for _, r := range rules(t, "shop") {
		_, link, _ := strings.Cut(r.Annotations["runbook_url"], "/blob/main/")
		page, anchor, _ := strings.Cut(link, "#")
		if !regexp.MustCompile(`(?im)^#+ ` + strings.ReplaceAll(anchor, "-", "[- ]") + `$`).MatchString(read(t, checkout+"/"+page)) {
			t.Errorf("%s links to %s, which does not exist", r.Alert, link)
		}
	}
}

// render returns one of the files for a job of that name.
func render(t *testing.T, job, file string) string {
	t.Helper()
	settings := []spec.Setting{{Path: "sinks.db.mysql.dsn", Value: "${ON}${null:-x}"}}
	var text strings.Builder
	must(t, describe(&spec.Job{Name: spec.Text{Value: job}, Settings: settings}, "").Write(&text, file))
	return text.String()
}

type rule struct {
	Alert, Expr string
	Annotations map[string]string
}

func rules(t *testing.T, job string) []rule {
	t.Helper()
	var file struct{ Groups []struct{ Rules []rule } }
	must(t, yaml.Unmarshal([]byte(render(t, job, "alerts.yaml")), &file))
	return file.Groups[0].Rules
}

func ruleQueries(t *testing.T, job string) (queries []string) {
	t.Helper()
	for _, r := range rules(t, job) {
		queries = append(queries, r.Expr)
	}
	return queries
}

func dashboardQueries(t *testing.T, job string) (queries []string) {
	t.Helper()
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	must(t, json.Unmarshal([]byte(render(t, job, "dashboard.json")), &dashboard))
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, strings.ReplaceAll(target.Expr, "$__rate_interval", "1m"))
		}
	}
	return queries
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// need skips a test on a machine that lacks one of the programs.
func need(t *testing.T, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(err)
		}
	}
}

// run runs a program to its end, in dir.
func run(t *testing.T, dir, stdin, program string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(stdin)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s %q: %v\n%s", program, args, err, out)
	}
}

// start runs a server in a folder of its own until the test ends.
func start(t *testing.T, program string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = t.TempDir(), t.Output()
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	return cmd
}

func freeAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

func eventually(t *testing.T, try func() error) {
	t.Helper()
	deadline := time.Now().Add(2 * time.Minute)
	for err := try(); err != nil; err = try() {
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
		time.Sleep(200 * time.Millisecond)
	}
}
