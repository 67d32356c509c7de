package spec

import (
	"flag"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/tools/txtar"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/spec/diag"
)

var update = flag.Bool("update", false, "rewrite the expected diagnostics")

const wholeJob = `job: order-stats
parallelism: 2
sources:
  orders: &orders
    type: Order
    kafka: {brokers: "${BROKERS:-localhost:9092}", topic: [a, b]}
    format: json
    time: EventTime
  returns:
    <<: *orders
    kafka: {brokers: b, topic: c, tls: true}
    watermark: {bound: "${BOUND}"}
streams:
  stats:
    from: [orders, returns]
    where: &real "!IsTest" # a "comment
    key: [Category, {Host: "hostOf(URL, 1)"}]
    window: {tumbling: 1d}
    type: Stats
    select:
      Amount: sum(Amount) # it's fine
    having: *real
sinks:
  stats: {from: stats, stdout}
watermark: {bound: 10s}
`

// withStream returns a job whose one stream ends with the given lines, the first of which is line 8.
func withStream(lines string) string {
	return `job: j
sources:
  in: {type: T, time: At, file: {path: x}, watermark: {bound: 0s}}
sinks: {out: {from: s, stdout: {}}}
streams:
  s:
    from: in
    ` + lines + "\n"
}

func render(text string, mistakes diag.List) string {
	return mistakes.Render(func(string) ([]byte, error) { return []byte(text), nil })
}

func parseClean(t *testing.T, text string) *Job {
	t.Helper()
	job, mistakes := Parse("job.yaml", []byte(text))
	if len(mistakes) > 0 {
		t.Fatal(render(text, mistakes))
	}
	return job
}

func TestWholeJob(t *testing.T) {
	v := func(value string) Text { return Text{Value: value} }
	want := &Job{
		Name: v("order-stats"),
		Sources: []*Source{
			{Name: v("orders"), Type: v("Order"), Connector: v("kafka"), Format: v("json"), Time: v("EventTime")},
			{Name: v("returns"), Type: v("Order"), Connector: v("kafka"), Format: v("json"), Time: v("EventTime")},
		},
		Streams: []*Stream{{
			Name: v("stats"), From: []Text{v("orders"), v("returns")}, Where: v("!IsTest"),
			Key:    []Binding{{v("Category"), v("Category")}, {v("Host"), v("hostOf(URL, 1)")}},
			Window: &Window{At: v("window"), Kind: Tumbling, Size: 24 * time.Hour},
			Type:   v("Stats"), Select: []Binding{{v("Amount"), v("sum(Amount)")}}, Having: v("!IsTest"),
		}},
		Sinks: []*Sink{{Name: v("stats"), From: v("stats"), Connector: v("stdout")}},
		Settings: []Setting{
			{"parallelism", "2"}, {"watermark.bound", "10s"}, {"sinks.stats.stdout", ""},
			{"sources.orders.kafka.brokers", "${BROKERS:-localhost:9092}"}, {"sources.orders.kafka.topic", "a,b"},
			{"sources.returns.kafka.brokers", "b"}, {"sources.returns.kafka.topic", "c"},
			{"sources.returns.kafka.tls.enabled", "true"}, {"sources.returns.watermark.bound", "${BOUND}"},
		},
	}
	for _, text := range []string{wholeJob, "\ufeff" + strings.ReplaceAll(wholeJob, "\n", "\r\n"), "---\n" + wholeJob + "---\n"} {
		job := parseClean(t, text)
		if diff := cmp.Diff(want, job,
			cmp.Comparer(func(a, b Text) bool { return a.Value == b.Value }),
			cmpopts.SortSlices(func(a, b Setting) bool { return a.Path < b.Path })); diff != "" {
			t.Error(diff)
		}
		if _, err := config.Load(job.Values(), config.Overrides{Getenv: func(string) (string, bool) { return "1s", true }}); err != nil {
			t.Error(err)
		}
	}
}

// However it is laid out, a condition is either kept whole or refused.
func TestConditionIsNeverChanged(t *testing.T) {
	conditions := []string{
		"! IsTest", "!IsTest", "!IsTest && A > 1", "!(A)", "!(A || B) && C", "!!x", "!!str && A", "! !A", "!\tA",
		"&x", "&x != nil", "&x == p", "*Ptr > 1", "*Ptr", `!f(A, "b")`, `A == "a #b"`, `A == "a: b"`, `"a" == X`, `'a' == X`,
		"f(A, B)", `A == "a,b"`, "A[0] > 1", "A == T{1}", "A != B", "A && !B",
	}
	layouts := []string{
		"where: @", "where:\n      @", "where: # note\n\n      @", "where: &a @\n    having: *a", "where: &a # note\n      @\n    having: *a",
		"select: {X: &a @}\n    where: *a", "<<: {where: @}", "<<: {where: @, type: T}", "<<: {type: é, where:\n      @}", "? where\n    : @",
	}
	for _, condition := range conditions {
		for _, layout := range layouts {
			text := withStream(strings.ReplaceAll(layout, "@", condition))
			job, mistakes := Parse("job.yaml", []byte(text))
			if len(mistakes) == 0 && job.Streams[0].Where.Value != condition {
				t.Errorf("read %q from\n%s", job.Streams[0].Where.Value, text)
			}
		}
		fix := strings.TrimPrefix(quoteFix("where", condition), "quote the expression: ")
		if got := parseClean(t, withStream(fix)).Streams[0].Where.Value; got != condition {
			t.Errorf("the advice %s reads as %q", fix, got)
		}
	}
}

func TestMistakeAt(t *testing.T) {
	for _, where := range []string{
		`é == "é" && Bad > 1`,
		"A &&\n      B &&\n\n         Bad",
		`'A == ''x'' && Bad'`,
		`"A == \"\u00e9\x20\\\"\t&&\n\ Bad"`,
		"\"A &\\\n      & B &&\n      Bad\"",
		"&a # Bat\n      'A || Bad'",
		"|\n      A == \"\\n\" &&\n        Bad\n",
		">- # Bat\n\n      A &&\n      B && Bad",
		"Bad",
	} {
		text := withStream("where: " + where)
		expr := parseClean(t, text).Streams[0].Where
		at := strings.Index(expr.Value, "Bad")
		head, _, _ := strings.Cut(text, "Bad")
		before := strings.Split(head, "\n")
		want := diag.Diagnostic{
			Pos:   diag.Pos{File: "job.yaml", Line: len(before), Column: len([]rune(before[len(before)-1])) + 1},
			Width: 3, Path: "streams.s.where",
		}
		if diff := cmp.Diff(want, expr.MistakeAt(at, at+3, "", "")); diff != "" {
			t.Errorf("%s:\n%s", where, diff)
		}
	}
}

func TestBroken(t *testing.T) {
	job, _ := Parse("job.yaml", []byte(strings.NewReplacer("bound: 0s", "bound: soon", "from: s", "form: s").Replace(withStream("where: ! A"))))
	got := []bool{job.Sources[0].Broken, job.Streams[0].Broken, job.Sinks[0].Broken, job.Streams[0].Where.IsSet(), job.Streams[0].From[0].IsSet()}
	if diff := cmp.Diff([]bool{false, true, true, false, true}, got); diff != "" {
		t.Error(diff)
	}
}

const mistakesFile = "testdata/mistakes.txtar"

// specOf returns a case's spec. A NAME.stream file holds only the last lines of withStream's.
func specOf(f txtar.File) string {
	if strings.HasSuffix(f.Name, ".stream") {
		return withStream(strings.TrimSpace(string(f.Data)))
	}
	return string(f.Data)
}

func TestMistakes(t *testing.T) {
	archive, err := txtar.ParseFile(mistakesFile)
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(archive.Files); i += 2 {
		text, want := specOf(archive.Files[i]), &archive.Files[i+1]
		_, mistakes := Parse("job.yaml", []byte(text))
		got := render(text, mistakes) + "\n"
		if *update {
			want.Data = []byte(got)
		}
		if diff := cmp.Diff(string(want.Data), got); diff != "" {
			t.Errorf("%s:\n%s", archive.Files[i].Name, diff)
		}
	}
	if *update {
		if err := os.WriteFile(mistakesFile, txtar.Format(archive), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestUnreadableCharacters(t *testing.T) {
	for text, want := range map[string]string{
		"\xff\xfej\x00":  "job.yaml:1:1: the file is not UTF-8",
		"a:\r\u00a0b: c": "job.yaml:2:1: this is a no-break or wide space, which YAML takes for text",
		"a:\u00a0b":      "job.yaml:1:3: this is a no-break or wide space, which YAML takes for text",
		"a: b\rc: d\n":   "job.yaml:1:5: the invisible character U+000D is not allowed",
		"a:\n b\u2028 c": "job.yaml:2:3: the invisible character U+2028 is not allowed",
	} {
		if _, mistakes := Parse("job.yaml", []byte(text)); len(mistakes) != 1 || mistakes[0].String() != want {
			t.Errorf("%q: got %v, want %s", text, mistakes, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	archive, err := txtar.ParseFile(mistakesFile)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(wholeJob)
	for i := 0; i < len(archive.Files); i += 2 {
		f.Add(specOf(archive.Files[i]))
	}
	f.Fuzz(func(t *testing.T, text string) {
		job, mistakes := Parse("job.yaml", []byte(text))
		if job == nil {
			job = &Job{}
		}
		for _, s := range job.Streams {
			if s.Where.IsSet() {
				mistakes.Add(s.Where.MistakeAt(len(text)%7, len(text)%11, "probe", "none"))
			}
		}
		for _, m := range mistakes {
			if m.Pos.Line < 1 || m.Pos.Column < 1 || m.Cause == "" || m.Fix == "" {
				t.Errorf("incomplete: %+v", m)
			}
		}
		if len(mistakes) > 0 && render(text, mistakes) == "" {
			t.Error("nothing rendered")
		}
		if len(mistakes) == 0 && (!job.Name.IsSet() || len(job.Sources) == 0 || len(job.Sinks) == 0) {
			t.Errorf("accepted an incomplete job: %+v", job)
		}
	})
}

func TestAMissingTimeIsReportedOnceBesideOtherMistakes(t *testing.T) {
	for source, want := range map[string]int{
		`{type: T, file: {path: x}}`:             1,
		`{file: {path: x}, colour: red}`:         1,
		`{type: T, file: {path: x}, tyme: At}`:   0,
		`{type: T, file: {path: x}, time: [At]}`: 0,
		`{type: T, file: {path: x}, time: }`:     0,
		`{type: T, file: {path: x}, time: ""}`:   0,
		`{type: T, file: {path: x}, table: []}`:  0,
		`{go: {}, colour: red}`:                  0,
		`text`:                                   0,
	} {
		text := "job: j\nwatermark: {bound: 0s}\nsinks: {out: {from: in, stdout: {}}}\nsources:\n  in: " + source + "\n"
		_, mistakes := Parse("job.yaml", []byte(text))
		if said := render(text, mistakes); len(mistakes) == 0 || strings.Count(said, "time is required") != want {
			t.Errorf("%s gives:\n%s", source, said)
		}
	}
}
