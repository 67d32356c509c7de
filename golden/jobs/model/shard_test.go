package model

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/streamgen/streamgen/golden/internal/sim"
)

func TestAFailureInAnotherShardNamesTheRecordToSkip(t *testing.T) {
	for partition := range 2 { // one of them is not the owner's
		s := sim.NewScript(t, NewModelJob())
		s.Whole = true
		s.Partition("a", 1)
		f := s.Found(2)
		s.Partition("a", partition).Add(`{"key":"k","n":9223372036854775807,"t":1000}`)
		s.Partition("a", partition).Add(`{"key":"k","n":1,"t":1001}`)
		s.Partition("a", partition).Add(`{"key":"k","n":-1,"t":1002}`) // so that the windows' sums fit
		skip := fmt.Sprintf("a:%d:1", partition)
		if err := f.Pass(time.Second); err == nil || !strings.Contains(err.Error(), "--skip "+skip) {
			t.Fatalf("got %v", err)
		}
		s.Job.Options.Skip = []string{skip}
		f.Restart(0, 1)
		if f.Wait(time.Second); bytes.Count(s.Lines("running"), []byte("\n")) != 2 {
			t.Errorf("got %s", s.Lines("running"))
		}
	}
}
