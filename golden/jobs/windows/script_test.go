package windows

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/streamgen/streamgen/golden/internal/sim"
)

type script struct{ *sim.Script }

// eachBudget runs a test with its state in memory, and then on disk.
func eachBudget(t *testing.T, test func(s script)) {
	for _, memory := range []string{"1GiB", "1B"} {
		t.Run(memory, func(t *testing.T) { test(start(t, "state.memory="+memory)) })
	}
}

func start(t *testing.T, set ...string) script {
	s := script{sim.NewScript(t, NewWindowsJob(), set...)}
	s.Restart(3)
	return s
}

// play sends events and lets the job handle them, while the clock stands still.
func (s script) play(events string) {
	s.Helper()
	s.Send(0, events)
	s.Wait(0)
}

// finish runs the job to the end of its input.
func (s script) finish() {
	s.Helper()
	s.Job.Options.Bounded = true
	if err := s.World.Run(s.Context(), s.Job, nil); err != nil {
		s.Fatal(err)
	}
}

type row struct {
	K                string
	Start, End, T, N int64
	Rank             int
	Deleted          bool `json:"_deleted"`
}

func (r row) String() string {
	text := r.K
	switch {
	case r.Deleted:
		return fmt.Sprintf("-%s,%d)", r.K, r.End)
	case r.End != 0:
		text += fmt.Sprintf("[%d,%d)", r.Start, r.End)
	case r.T != 0:
		text += fmt.Sprint("@", r.T)
	}
	if r.Rank > 0 {
		text += fmt.Sprint("#", r.Rank)
	}
	return fmt.Sprint(text, "=", r.N)
}

// want takes, in any order, rows such as a[0,60)=3, or a[0,60)#1=3 with a rank; events such as a@10=3; and deletes such as -a,60).
func (s script) want(sink, want string) {
	s.Helper()
	var got []string
	for _, r := range sim.Rows[row](s.Script, sink) {
		got = append(got, r.String())
	}
	slices.Sort(got)
	if diff := cmp.Diff(slices.Sorted(strings.FieldsSeq(want)), got, cmpopts.EquateEmpty()); diff != "" {
		s.Errorf("%s (-want +got):\n%s", sink, diff)
	}
}

// seconds replaces each UTC time in braces with its second, so that scripts can hold dates.
func seconds(text string) string {
	for {
		before, rest, found := strings.Cut(text, "{")
		if !found {
			return text
		}
		date, after, _ := strings.Cut(rest, "}")
		at, err := time.Parse(time.DateTime[:len(date)], date)
		if err != nil {
			panic(err)
		}
		text = fmt.Sprint(before, at.Unix(), after)
	}
}
