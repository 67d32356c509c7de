package live

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const stateDir = ".streamgen/sums"

// begin starts a job, and waits until it has written one window and holds 2 in the next.
func (w *world) begin() *process {
	w.t.Helper()
	job := w.run()
	w.send(0, "10:1 70:2")
	job.await(w.table("minutes"), "a|60|1")
	job.await(w.offsets(), "0|2")
	return job
}

// finish checks that a job goes on from where begin left it.
func (w *world) finish(job *process) {
	w.t.Helper()
	w.send(0, "80:4 130:0")
	job.await(w.table("minutes"), "a|60|1", "a|120|6")
	job.await(w.offsets(), "0|4")
	job.stop()
	w.expect(w.file("minutes"), "a|60|1", "a|120|6")
	w.expect(w.late())
}

// contents returns the files under a folder of the world's.
func (w *world) contents(dir string) map[string]string {
	files := map[string]string{}
	check(filepath.WalkDir(w.path(dir), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = string(must(os.ReadFile(path)))
		}
		return err
	}))
	return files
}

// untouched checks that action leaves the files under a folder as they are.
func (w *world) untouched(dir string, action func()) {
	w.t.Helper()
	before := w.contents(dir)
	action()
	if diff := cmp.Diff(before, w.contents(dir)); diff != "" {
		w.t.Errorf("files changed (-before +after):\n%.2000s", diff)
	}
}

func TestTerminatedJobGoesOnWhereItStopped(t *testing.T) {
	w := newSums(t, 1)
	job := w.run("--set=checkpoint.interval=1h")
	w.send(0, "10:1 70:2")
	job.await(w.table("minutes"), "a|60|1")
	w.send(0, "80:4 20:8")
	job.await(w.late(), orders("20:8")...)
	job.stop()
	w.expect(w.offsets(), "0|4")
	w.send(0, "130:0")
	job = w.run("--parallelism=3")
	job.await(w.table("minutes"), "a|60|1", "a|120|6")
	job.stop().said("events=5") // the count outlives a run
	w.expect(w.file("minutes"), "a|60|1", "a|120|6")
	w.expect(w.late(), orders("20:8")...)
}

func TestSecondCopyStopsAndTheFirstRunsOn(t *testing.T) {
	w := newSums(t, 1)
	job := w.begin()
	w.run().refuses("another copy")
	w.run("--state=other").refuses()
	elsewhere := *w
	elsewhere.dir = t.TempDir()
	elsewhere.run().refuses("group")
	w.finish(job)
}

func TestDeletedStateIsRefusedUntilTheGroupIsNew(t *testing.T) {
	w := newSums(t, 1)
	w.begin().stop()
	check(os.RemoveAll(w.path(stateDir)))
	for range 2 {
		w.untouched("out", func() { w.run().refuses("state", "group") })
	}
	w.group += "-new"
	w.finish(w.run())
}

func TestOlderStateIsRefused(t *testing.T) {
	w := newSums(t, 1)
	w.begin().stop()
	check(os.CopyFS(w.path("older"), os.DirFS(w.path(stateDir))))
	w.finish(w.run())
	check(os.RemoveAll(w.path(stateDir)))
	check(os.Rename(w.path("older"), w.path(stateDir)))
	for range 2 {
		w.untouched("out", func() { w.run().refuses("older", "group") })
	}
}

func TestDamagedStateIsRefused(t *testing.T) {
	w := newSums(t, 1)
	w.begin().stop()
	for _, log := range must(filepath.Glob(w.path(stateDir + "/*/*.log"))) {
		check(os.Truncate(log, 0))
	}
	w.untouched("out", func() { w.run().refuses("damaged") })
}

func TestTrialRunsLeaveTheLiveJobAlone(t *testing.T) {
	w := newSums(t, 1)
	trial := []string{"--out=minutes_table=trial/out/table.jsonl", "--out=minutes_file=trial/out/minutes.jsonl", "--out=late_file=trial/late", "--out=invalid_file=trial/invalid"}
	results := *w
	results.dir = w.path("trial")

	job := w.begin()
	w.run(append(trial, "--bounded")...).succeeds()
	w.expect(results.file("table"), "a|60|1", "a|120|2")
	w.untouched("out", func() { w.run("--bounded", trial[0]).refuses("running job") })
	job.stop()

	w.send(0, "80:4 130:0")
	w.untouched(stateDir, func() {
		w.run(append(trial, "--bounded")...).succeeds()
		check(os.RemoveAll(results.dir))
		endless := w.run(trial...)
		endless.await(results.file("table"), "a|60|1", "a|120|6")
		endless.stop()
	})
	w.expect(w.offsets(), "0|2")
	w.expect(w.table("minutes"), "a|60|1")
	job = w.run()
	job.await(w.table("minutes"), "a|60|1", "a|120|6")
	job.await(w.file("minutes"), "a|60|1", "a|120|6")
}

func TestOffsetsLostToRetentionAreRefusedUntilReset(t *testing.T) {
	w := newSums(t, 1)
	job := w.run()
	w.send(0, "10:1 11:1 12:1")
	job.await(w.offsets(), "0|3")
	job.stop()
	w.send(0, "13:1 14:1 15:1 16:1 17:1 18:1 70:0")
	w.kafka.DeleteBefore(w.topic, 0, 7)
	w.run().refuses(w.topic, "partition 0", "3 to 6", "--reset orders")
	w.expect(w.table("minutes"))
	w.expect(w.file("minutes"))
	w.run("--reset=orders").await(w.offsets(), "0|10")
}

func TestChangedJobKeepsTheStateThatFits(t *testing.T) {
	w := newSums(t, 1)
	job := w.run()
	w.send(0, "10:1")
	job.await(w.offsets(), "0|1")
	job.stop()

	grown := []string{
		"streams:\n  minutes:\n", `streams:
  added:
    from: orders
    key: [Category]
    window: {tumbling: 60s}
    type: Sum
    select: {WindowEnd: window.End.Unix(), Amount: sum(Amount)}
  minutes:
    where: Amount >= 0
`,
		"sinks:\n", "sinks:\n  added_file: {from: added, file: {path: out/added.jsonl}}\n",
	}
	w.binary = build(t, "sums", grown...)
	job = w.run()
	w.send(0, "20:2 70:4 130:0")
	job.await(w.table("minutes"), "a|60|3", "a|120|4")
	job.await(w.file("added"), "a|120|4") // it saw only a part of the first window
	job.stop()

	w.binary = build(t, "sums", append(grown, "tumbling: 1m", "tumbling: 2m")...)
	w.command("check").refuses("--reset minutes")
	w.run().refuses("--reset minutes")
	job = w.run("--reset=minutes")
	w.send(0, "250:8 370:0")
	job.await(w.table("minutes"), "a|60|3", "a|120|4", "a|360|8")
	job.await(w.file("added"), "a|120|4", "a|180|0", "a|300|8")
}
