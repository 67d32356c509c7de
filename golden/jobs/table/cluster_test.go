package table

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestUpdatesAndTombstonesThroughClustersAndBack(t *testing.T) {
	for _, memory := range []string{"1GiB", "1B"} {
		s := newScript(t, "state.memory="+memory)
		s.Whole = true
		s.Partition("rates", 2)
		writers := map[string]int{"w": 0, "x": 1, "y": 2, "z": 1}
		write := func(writer, value string) { s.write(writers[writer], writer, value) }
		var want []int64
		ask := func(wait func(time.Duration), rates ...int64) {
			t.Helper()
			wait(time.Second)
			for i, n := range rates {
				s.Send(0, fmt.Sprintf("%c@%d:1", 'a'+i, len(want)))
				want = append(want, n)
			}
			wait(time.Second)
			if diff := cmp.Diff(want, s.amounts()); diff != "" {
				t.Fatalf("in %s of memory (-want +got):\n%s", memory, diff)
			}
		}
		for i, writer := range []string{"w", "x", "y", "z"} {
			write(writer, rate("abcd"[i:i+1], i+1))
		}
		s.Restart(2)
		ask(s.Wait, 1, 2, 3, 4, 0)

		f := s.Found(3)
		write("x", rate("e", 5)) // the row moves to another key
		write("y", "")
		ask(f.Wait, 1, 0, 0, 4, 5)
		f.Restart(2, 0)
		ask(f.Wait, 1, 0, 0, 4, 5)
		f.Dissolve()
		write("w", "")
		ask(s.Wait, 0, 0, 0, 4, 5)

		f = s.Found(2)
		write("z", "")
		ask(f.Wait, 0, 0, 0, 0, 5)
		f.Dissolve()
		write("x", "")
		ask(s.Wait, 0, 0, 0, 0, 0)
		for key := range s.Store.Entries {
			if strings.Contains(key, "converted") {
				t.Errorf("the table is empty, but the checkpoint has %q", key)
			}
		}
	}
}

func TestAfterARestartEventsWaitForTheTableInOtherShards(t *testing.T) {
	s := newScript(t)
	s.Whole = true
	slow := s.Partition("rates", 1)
	f := s.Found(3)
	f.Wait(time.Second)
	f.KillAll()
	for i, code := range strings.Fields("a b c d e f") { // so that each shard owns some
		s.write(1, code, rate(code, i+1))
		s.Send(0, fmt.Sprintf("%s@%d:1", code, i))
	}
	f.Restart(0, 2)
	f.Wait(time.Second)
	slow.Unreachable = true
	f.Restart(1)
	f.Wait(time.Second)
	slow.Unreachable = false
	slow.Wake()
	f.Wait(time.Second)
	if diff := cmp.Diff([]int64{1, 2, 3, 4, 5, 6}, s.amounts()); diff != "" {
		t.Errorf("amounts (-want +got):\n%s", diff)
	}
}
