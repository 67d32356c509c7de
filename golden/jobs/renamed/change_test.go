package renamed

import (
	"context"
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/golden/internal/sim"
	"github.com/streamgen/streamgen/golden/jobs/original"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/job"
)

// A shop is one world, to which versions of the job are deployed in turn.
type shop struct{ *sim.Script }

func newShop(t *testing.T) shop {
	t.Chdir(t.TempDir())
	s := shop{&sim.Script{T: t, World: sim.New(1)}}
	s.Whole = true
	s.Partition("events", 0)
	s.Partition("others", 0)
	return s
}

func (s shop) first() *job.Job  { return s.connect(original.NewShopJob()) }
func (s shop) second() *job.Job { return s.connect(NewShopJob()) }

// connect finds topics and tables by their own names, as real connectors do, and has real files and a real state folder.
func (s shop) connect(generated job.Generated) *job.Job {
	j := s.Connect(generated)
	j.Options.Store, j.Options.State = nil, "state"
	for i, def := range j.Graph.Sources {
		j.Graph.Sources[i].Open = func(ctx context.Context, settings *config.Source, env connector.Env) (connector.Source, error) {
			env.Name = j.Settings["sources."+def.Name+".kafka.topic"]
			return def.Open(ctx, settings, env)
		}
	}
	for i, def := range j.Graph.Sinks {
		j.Graph.Sinks[i].Open = func(ctx context.Context, settings *config.Sink, env connector.SinkEnv) (connector.Sink, error) {
			if env.Name = env.FirstName; settings.MySQL != nil {
				env.Name = settings.MySQL.Table
			}
			return def.Open(ctx, settings, env)
		}
		if j.Settings["sinks."+def.Name+".file.path"] != "" {
			j.Graph.Sinks[i].Open = nil
		}
	}
	return j
}

// forget removes was from the parts with these names, or from all.
func forget(j *job.Job, names ...string) *job.Job {
	drop := func(name string, was *[]string) {
		if len(names) == 0 || slices.Contains(names, name) {
			*was = nil
		}
	}
	for i, s := range j.Graph.Sources {
		drop(s.Name, &j.Graph.Sources[i].Was)
	}
	for i, s := range j.Graph.Steps {
		drop(s.Name, &j.Graph.Steps[i].Was)
	}
	for i, s := range j.Graph.Sinks {
		drop(s.Name, &j.Graph.Sinks[i].Was)
	}
	return j
}

func step(j *job.Job, name string) *engine.Step {
	return &j.Graph.Steps[slices.IndexFunc(j.Graph.Steps, func(s engine.Step) bool { return s.Name == name })]
}

// rebase changes a step as the generator would.
func rebase(j *job.Job, name, from, to string) *job.Job {
	s := step(j, name)
	s.Basis = strings.Replace(s.Basis, from, to, 1)
	s.Layout = engine.Fingerprint(s.Basis)
	return j
}

// run deploys a version, lets it read the events and one of the others, and stops it.
func (s shop) run(j *job.Job, events, other string) {
	s.Helper()
	s.Job = j
	s.Restart(2)
	if s.Send(0, events); other != "" {
		s.Partition("others", 0).Add(other)
	}
	s.Wait(time.Second)
	s.Wait(0)
	if err := s.Live.Close(); err != nil {
		s.Fatal(err)
	}
}

func (s shop) results() map[string][]string {
	file, _ := os.ReadFile("out/a.jsonl")
	results := map[string][]string{"file": slices.Sorted(strings.Lines(string(file)))}
	for _, name := range []string{"minutes", "topic", "odds", "evens"} {
		results[name] = slices.Sorted(strings.Lines(string(s.Lines(name))))
	}
	return results
}

// command returns what a command line prints, with runs of spaces as one.
func (s shop) command(j *job.Job, status int, args ...string) string {
	s.Helper()
	var out, log strings.Builder
	j.Options.Log = slog.New(slog.DiscardHandler)
	if got := j.Command(s.Context(), args, &out, &log); got != status {
		s.Errorf("%s exits with %d, want %d:\n%s%s", args, got, status, &out, &log)
	}
	return strings.Join(strings.FieldsFunc(out.String()+log.String(), func(c rune) bool { return c == ' ' }), " ")
}

func (s shop) has(text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func TestRenamesLoseNothing(t *testing.T) {
	story := func(versions func(shop) []*job.Job) map[string][]string {
		s := newShop(t)
		jobs := versions(s)
		s.Down = true // so that rows wait
		s.run(jobs[0], "a@10:1 b@20:2 a@70:4", `{"k":"a","n":3,"t":65}`)
		s.Down = false
		s.run(jobs[1], "a@10:1 a@15:9 b@80:2", `{"k":"b","n":5,"t":130}`) // a's first minute is deleted
		s.run(jobs[2], "b@20:2 a@140:3", `{"k":"a","n":1,"t":200}`)
		s.run(jobs[3], "a@70:4 b@210:7", `{"k":"b","n":1,"t":300}`)
		return s.results()
	}
	want := story(func(s shop) []*job.Job { return []*job.Job{s.first(), s.first(), s.first(), s.first()} })
	if len(want["minutes"]) != 5 || len(want["topic"]) == 0 || len(want["file"]) == 0 {
		t.Fatalf("the undisturbed run gives %q", want)
	}
	for name, versions := range map[string]func(shop) []*job.Job{
		"left in place": func(s shop) []*job.Job { return []*job.Job{s.first(), s.second(), s.second(), s.second()} },
		"removed again": func(s shop) []*job.Job {
			return []*job.Job{s.first(), s.second(), forget(s.second()), forget(s.second())}
		},
		"rolled back and forth": func(s shop) []*job.Job {
			back := s.first()
			step(back, "odd").Was, step(back, "even").Was = []string{"even"}, []string{"odd"}
			return []*job.Job{s.first(), s.second(), forget(s.second(), "odd", "even"), back}
		},
	} {
		if diff := cmp.Diff(want, story(versions)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestCheckForetellsWhetherOrNotTheJobRuns(t *testing.T) {
	s := newShop(t)
	s.run(s.first(), "a@10:1", "")
	verdicts := func() {
		s.has(s.command(s.second(), 0, "check"), "source orders renamed it was events\n", "stream minutes kept\n", "stream odd renamed it was even\n", "sink db renamed")
		for name, old := range map[string]string{"orders": "events", "unique": "fresh", "db": "table"} {
			text := s.command(forget(s.second(), name), 1, "check")
			if s.has(text, name+" refused", "was: "+old, "--reset "+name); strings.Count(text, " refused ") != 1 {
				t.Errorf("more than %s is refused:\n%s", name, text)
			}
		}
		s.has(s.command(forget(s.second(), "matched"), 0, "check", "--reset", "matched"), "stream matched starts empty", "stream paired dropped")
		s.has(s.command(forget(s.second(), "unique"), 1, "check", "--reset", "unique"), "minutes has changed its input, from [fresh] to [unique]")
		s.has(s.command(rebase(s.second(), "unique", "key K", "key Other"), 1, "check"), "its key, from [K string, T int64] to [Other string, T int64]", "--reset unique")
		s.has(s.command(rebase(s.second(), "minutes", "sum", "max"), 0, "check", "--reset", "minutes", "--reset", "fresh"), "stream minutes dropped", "new: max(N)", "gone: sum(N)")
		s.has(s.command(s.second(), 0, "check", "--reset", "minutes"), "stream minutes kept\n")
	}
	verdicts()
	s.Restart(1)
	defer s.Live.Close()
	verdicts()
	s.has(s.command(s.first(), 1, "state"), "the job is running")
}

func TestARenameReplacesNoStateUnasked(t *testing.T) {
	s := newShop(t)
	s.run(s.first(), "a@10:1", "")
	j := s.first()
	step(j, "odd").Was, step(j, "even").Was = []string{"even"}, []string{"never"}
	s.has(s.command(j, 1, "check"), "odd has state of its own", "--reset odd")
}

func TestDeletesReachOnlyTheSinkThatTheyWereNotedFor(t *testing.T) {
	for name, change := range map[string]func(*engine.Sink){
		"unchanged":      func(*engine.Sink) {},
		"another key":    func(s *engine.Sink) { s.Table.Key = s.Table.Key[:1] },
		"another stream": func(s *engine.Sink) { s.Inputs = []string{"odd"} },
	} {
		s := newShop(t)
		s.run(s.first(), "a@10:1 a@70:1", `{"k":"b","n":1,"t":70}`)
		j := s.first()
		change(&j.Graph.Sinks[0])
		s.run(j, "a@15:9", `{"k":"b","n":1,"t":80}`)
		if deleted := len(s.Tables["minutes"]) == 0; deleted != (name == "unchanged") {
			t.Errorf("%s: the table holds %s", name, s.Lines("minutes"))
		}
	}
}

func TestWaitingEventsKeepTheirOrderWhenSourcesMove(t *testing.T) {
	s := newShop(t)
	s.Partition("others", 0).Add(`{"k":"a","n":0,"t":50}`)
	s.Partition("events", 0).Unreachable = true // so that the others wait
	s.run(s.first(), "", `{"k":"a","n":1,"t":10}`)
	s.Partition("events", 0).Unreachable = false
	s.run(s.second(), "b@99:0", `{"k":"a","n":2,"t":10}`)
	if diff := cmp.Diff([]string{`{"k":"a","n":0,"t":50}` + "\n", `{"k":"a","n":1,"t":10}` + "\n"}, s.results()["file"]); diff != "" {
		t.Errorf("first events (-want +got):\n%s", diff)
	}
}

func TestStateShowsTheCheckpoint(t *testing.T) {
	s := newShop(t)
	s.has(s.command(s.first(), 1, "state"), "there is no checkpoint in state")
	s.Down = true
	s.run(s.first(), "a@10:1 b@70:3", `{"k":"a","n":2,"t":90}`)
	s.run(s.second(), "", "")
	s.has(s.command(s.first(), 0, "state"), "job shop, checkpoint 6, format ", "orders events0 2 1970-01-01T00:01:10Z\n",
		"even running "+step(s.second(), "even").Layout+" 2 ", "\nodds 2 ", "\nevens 0 0\n")
	s.has(s.command(s.first(), 0, "state", "--json"), `"position": 2,`, `"kind": "tumbling 1m",`, `"waitingRows": 2,`)
}
